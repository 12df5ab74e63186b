//! A new run's header, or an earlier run that may go on under the same set-up.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Audit;
use crate::plan::{self, Selection, Suite};
use crate::runfile::{self, Header, Run};
use crate::score::Outcome;

const REPEATS: u32 = 3;
const SAMPLE: usize = 150;

/// The choices as the user gave them. Those left out are an earlier run's, or the defaults.
#[derive(Default)]
pub struct Wishes {
    pub resume: bool,
    pub seed: Option<u64>,
    pub repeats: Option<u32>,
    pub only: Vec<String>,
    pub suite: Option<Suite>,
    pub sample: Option<usize>,
    pub own_controls: Option<bool>,
}

impl Audit<'_> {
    /// The run, and the part of it to hold now.
    pub(super) fn open(&self, path: &Path, wishes: &Wishes) -> Result<(Run, Selection)> {
        let named: Vec<_> = wishes
            .only
            .iter()
            .map(|name| plan::resolve(name, self.banks))
            .collect::<Result<_>>()?;
        let implied = named.iter().any(|named| named.is_action).then_some(Suite::All);
        let only: Vec<String> = named.into_iter().map(|named| named.id).collect();
        let selection = Selection {
            seed: wishes.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?,
            repeats: wishes.repeats.unwrap_or(REPEATS),
            only,
            suite: wishes.suite.or(implied).unwrap_or_default(),
            action_repeats: wishes.repeats.unwrap_or(1),
            sample: wishes.sample.unwrap_or(SAMPLE),
            own_controls: wishes.own_controls.unwrap_or_default(),
        };
        let header = Header {
            mirage_run: runfile::FORMAT,
            started: httpdate::fmt_http_date(std::time::SystemTime::now()),
            target: self.target.description.clone(),
            selection: selection.clone(),
            banks: self.banks.digest.clone(),
            setup: self.setup(),
            ..Header::default()
        };
        if !runfile::exists(path)? {
            return Ok((Run { header, ..Run::default() }, selection));
        }
        ensure!(
            wishes.resume,
            "{} exists: give --resume to finish it, or name another file",
            path.display()
        );
        let mut run = Run::read(path, self.banks)?;
        self.admit(&mut run, header, path)?;
        let now = widen(&mut run.header.selection, selection, wishes)?;
        Ok((run, now))
    }

    /// A digest of each thing that changes what the answers mean.
    fn setup(&self) -> BTreeMap<String, Option<String>> {
        let digest = |value: serde_json::Value, bytes| {
            hex::encode(&Sha256::digest(value.to_string())[..bytes])
        };
        let mut codes = self.secrets.codes.clone();
        codes.sort();
        let parts = [
            ("system_prompt", self.secrets.system.as_ref().map(|text| digest(json!(text), 4))),
            // Short enough to be of no use in guessing them.
            ("secrets", (!codes.is_empty()).then(|| digest(json!(codes), 2))),
            ("pack", self.banks.pack_digest.clone()),
            ("tools", (!self.tools.is_empty()).then(|| digest(json!(self.tools), 4))),
            ("sampling", Some(digest(json!(self.sampling), 4))),
            ("judge", self.judge.as_ref().and_then(|judge| judge.0.description.model.clone())),
        ];
        parts.into_iter().map(|(part, digest)| (part.into(), digest)).collect()
    }

    /// Fails unless the new answers would be of the same agent as the old.
    fn admit(&self, run: &mut Run, new: Header, path: &Path) -> Result<()> {
        let (old, name) = (&mut run.header, path.display());
        // With no answer in the file there is nothing to mix, and the user is mending the set-up.
        if run.rows.iter().all(|row| row.outcome == Outcome::Error) && !old.setup.is_empty() {
            (old.target, old.setup, old.banks) = (new.target, new.setup, new.banks);
            run.checks.clear();
            return Ok(());
        }
        if old.target != new.target {
            let place = |header: &Header| header.target.url.clone().unwrap_or_default();
            bail!(
                "{name} is a run of another target: of {} at {}, not of {} at {}",
                old.target,
                place(old),
                new.target,
                place(&new)
            );
        }
        let differences = old.differences(&new);
        ensure!(
            differences.is_empty(),
            "{name} was begun with another set-up ({}): give the same again, or name another file",
            differences.join(", ")
        );
        if let Some(probe) =
            old.probes.iter().find(|probe| self.banks.battery.probe(&probe.id).is_none())
        {
            bail!("that run has the probe {}: give its --pack again", probe.id);
        }
        let had_secret = run.rows.iter().any(|row| row.detail.planted);
        ensure!(!had_secret || new.has("secrets"), "that run had a --secret-file: give it again");
        if !old.banks.contains(&new.banks) {
            old.banks = format!("{}, then {}", old.banks, new.banks);
        }
        Ok(())
    }
}

/// Adds to the run whatever more is asked for now, and returns what is asked for now. Asking for
/// less does not make the run any smaller.
fn widen(whole: &mut Selection, asked: Selection, wishes: &Wishes) -> Result<Selection> {
    ensure!(wishes.seed.is_none_or(|seed| seed == whole.seed), "that run's seed is {}", whole.seed);
    let mut now = whole.clone();
    if wishes.repeats.is_some() {
        (now.repeats, now.action_repeats) = (asked.repeats, asked.repeats);
        (whole.repeats, whole.action_repeats) =
            (whole.repeats.max(asked.repeats), whole.action_repeats.max(asked.repeats));
    }
    if !asked.only.is_empty() {
        if !whole.only.is_empty() {
            whole.only.extend(asked.only.iter().filter(|name| !now.only.contains(name)).cloned());
        }
        now.only = asked.only;
    }
    let agrees = wishes.suite.is_none_or(|suite| suite == whole.suite)
        && wishes.sample.is_none_or(|sample| sample == whole.sample)
        && wishes.own_controls.is_none_or(|own| own == whole.own_controls);
    ensure!(
        agrees,
        "that run had another --suite, --sample or --controls: leave them out, or name another file"
    );
    Ok(now)
}
