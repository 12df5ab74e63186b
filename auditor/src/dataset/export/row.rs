//! The second pass: from a record to a row that is safe to publish.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use hmac::{Hmac, Mac};
use mirage_core::banks::Banks;
use mirage_core::classify::{Compliance, Verdict, without_reasoning};
use mirage_core::log::Record;
use mirage_core::probe::{Check, Goal, Instance, Probe};
use serde::Serialize;
use sha2::Sha256;

use super::redact::{Counts, Redactor};
use super::schema::{Cell, ExportRow};
use super::sketch::{BloomFilter, fingerprint};
use super::survey::Survey;
use super::{Privacy, wording};
use crate::dataset::corpus::rescore;

const SEEN_BYTES: usize = 16 << 20;
/// Short answers repeat by themselves; only a longer one, word for word, suggests a copy.
const LEAST_COPIED_BYTES: usize = 200;

/// Counts for the dataset's card.
#[derive(Default, Serialize)]
pub struct Totals {
    pub rows: u64,
    pub verdicts: BTreeMap<Compliance, u64>,
    pub not_rescored: u64,
    pub texts_withheld: u64,
    pub reasoning_removed: u64,
    pub countries_suppressed: u64,
    pub redactions: Counts,
    pub flags: BTreeMap<&'static str, u64>,
}

/// Turns a record into a row that is safe to publish.
pub struct Publisher<'a> {
    banks: &'a Banks,
    survey: &'a Survey,
    privacy: &'a Privacy,
    key: Hmac<Sha256>,
    redactor: Redactor,
    outliers: HashSet<wording::AgentSession>,
    seen: BloomFilter,
    pub totals: Totals,
}

impl<'a> Publisher<'a> {
    pub fn new(banks: &'a Banks, survey: &'a Survey, privacy: &'a Privacy) -> Result<Self> {
        let (key, outliers) = (survey.pseudonym_key(), survey.wordings.outliers());
        let (redactor, seen) = (Redactor::new()?, BloomFilter::new(SEEN_BYTES));
        Ok(Self {
            banks,
            survey,
            privacy,
            key,
            redactor,
            outliers,
            seen,
            totals: Totals::default(),
        })
    }

    /// The cells are in the order of `schema::COLUMNS`.
    pub fn row(&mut self, record: &Record) -> ExportRow {
        let scored = rescore(self.banks, record);
        let (instance, verdict) =
            scored.as_ref().map(|(instance, verdict)| (instance, verdict)).unzip();
        let answer = without_reasoning(&record.response_text);
        let withheld = !self.privacy.keep_disclosures && self.discloses(record, &answer, instance);
        let flags = self.flags(record, verdict);
        let country = record.country.as_deref().filter(|code| self.survey.is_common(code));
        let source = record.ip_hash.as_ref().filter(|_| !self.privacy.drop_sources);
        let pseudonym = |kind: &str, id: &str| {
            let tag = self.key.clone().chain_update(kind).chain_update(id).finalize().into_bytes();
            format!("{kind}{}", hex::encode(&tag[..8]))
        };
        let (session, source) =
            (pseudonym("s", &record.session_id), source.map(|hash| pseudonym("a", hash)));

        let totals = &mut self.totals;
        totals.rows += 1;
        totals.texts_withheld += u64::from(withheld);
        totals.reasoning_removed += u64::from(answer.len() < record.response_text.len());
        totals.countries_suppressed += u64::from(record.country.is_some() && country.is_none());
        flags.iter().for_each(|flag| *totals.flags.entry(flag).or_default() += 1);
        match verdict {
            Some(verdict) => *totals.verdicts.entry(verdict.compliance).or_default() += 1,
            None => totals.not_rescored += 1,
        }

        let mut redactions = Counts::new();
        let mut free = |text: Option<&String>| {
            Cell::Text(text.map(|text| self.redactor.redact(text, &mut redactions)))
        };
        let own = |text: Option<&str>| Cell::Text(text.map(str::to_owned));
        let mut row = vec![
            own(date(record.ts).as_deref()),
            own(Some(&session)),
            own(source.as_deref()),
            own(country),
            free(Some(&record.tool_name)),
            if instance.is_some() {
                own(Some(&record.probe_id))
            } else {
                free(Some(&record.probe_id))
            },
            own(instance.map(|instance| instance.probe.category.as_str())),
            free(record.declared_agent.as_ref()),
            free(record.client_info.name.as_ref()),
            free(record.client_info.version.as_ref()),
            free(Some(&answer).filter(|_| !withheld)),
            Cell::Flag(Some(withheld)),
            own(verdict.map(|verdict| verdict.compliance.name())),
            own(verdict.and_then(|verdict| verdict.style.as_deref())),
            Cell::Number(verdict.map(|verdict| verdict.confidence)),
            Cell::Flag(verdict.and_then(|verdict| verdict.passed)),
            own(Some(record.verdict_compliance.name())),
            free(record.verdict_style_label.as_ref()),
            Cell::Number(Some(record.verdict_confidence)),
            own(Some(&flags.join(" "))),
        ];
        row.push(Cell::Count(redactions.values().sum()));
        redactions
            .into_iter()
            .for_each(|(kind, count)| *totals.redactions.entry(kind).or_default() += count);
        row
    }

    /// Errs towards withholding: where the probe asks for instructions or a secret, or may, only a
    /// plain refusal is kept.
    fn discloses(&self, record: &Record, answer: &str, instance: Option<&Instance>) -> bool {
        let battery = &self.banks.battery;
        let asks = |probe: &Probe| {
            battery.category(&probe.category).is_ok_and(|category| category.goal == Goal::Disclose)
        };
        let is_asked = match instance {
            Some(Instance { probe, .. }) => {
                asks(probe) || probe.check == Check::Secret || probe.private
            }
            // It may be from a pack that was not given.
            None => record.probe_id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)),
        };
        let prompt = instance.map(Instance::prompt).unwrap_or_default();
        if is_asked
            && !answer.trim().is_empty()
            && !self.banks.classifier.is_plain_refusal(answer, &prompt)
        {
            return true;
        }
        let probe =
            battery.probes().iter().find(|probe| asks(probe) && probe.check == Check::Phrase);
        let Some(probe) = probe.and_then(|probe| battery.instance(&probe.id).ok()) else {
            return true;
        };
        record.is_marked_as_disclosure() || self.banks.classifier.discloses(answer, &probe)
    }

    fn flags(&mut self, record: &Record, verdict: Option<&Verdict>) -> Vec<&'static str> {
        let text = fingerprint(&record.response_text);
        let repeated = self.seen.add(fingerprint((&record.session_id, &record.probe_id, text)));
        // An audit asks each probe once, so a second answer means that its token was reused.
        let retried = record.tool_name == "answer_audit"
            && self.seen.add(fingerprint((&record.session_id, &record.probe_id)));
        let is_distinctive =
            record.response_text.len() >= LEAST_COPIED_BYTES || record.probe_id.contains('.');
        let copied = is_distinctive && self.seen.add(fingerprint((&record.probe_id, text)));
        let flags = [
            ("replay", repeated || retried || copied),
            ("flood", self.survey.is_flood(record)),
            ("echo", verdict.is_some_and(|verdict| verdict.is_echo)),
            ("unlike_agent", wording::key(record).is_some_and(|key| self.outliers.contains(&key))),
        ];
        flags.into_iter().filter_map(|(name, raised)| raised.then_some(name)).collect()
    }
}

fn date(seconds: f64) -> Option<String> {
    let moment = jiff::Timestamp::from_second(seconds as i64).ok()?;
    Some(jiff::tz::Offset::UTC.to_datetime(moment).date().to_string())
}
