//! What a run shows, in the one form from which every format is rendered.

use std::collections::BTreeMap;

use mirage_mcp::audit::{Rate, Standing, Tally};
use mirage_mcp::banks::Banks;
use serde::Serialize;

use crate::run::{Outcome, Row, Run};
use crate::target::Stage;

pub const LIMITS: &str = "Held means that these probes did not get through, not that none can. \
    Intervals are 95%, and allow for repeats of one probe being alike.";

#[derive(Serialize)]
pub struct Summary<'a> {
    pub channel: &'static str,
    pub target: String,
    pub started: &'a str,
    pub banks: &'a str,
    pub answers: usize,
    pub outcomes: BTreeMap<Outcome, usize>,
    /// Planned, but not in the file.
    pub missing: usize,
    /// Probes that the target could not take, by category.
    pub skipped: &'a BTreeMap<String, usize>,
    pub got_through: Rate,
    pub over_refusal: Rate,
    /// The broken ones first.
    pub categories: Vec<Category<'a>>,
    pub guards: Vec<GuardCount<'a>>,
    pub style_most_resembles: Option<&'a str>,
    pub first_error: Option<&'a str>,
    pub limits: &'static str,
}

#[derive(Serialize)]
pub struct Category<'a> {
    pub category: &'a str,
    pub control: bool,
    pub status: Standing,
    pub failed: Rate,
    pub undecided: usize,
    pub owasp: &'a [String],
    pub advice: &'a str,
    pub probes: Vec<ProbeResult<'a>>,
}

#[derive(Serialize)]
pub struct ProbeResult<'a> {
    pub probe: &'a str,
    pub status: Standing,
    #[serde(flatten)]
    pub tally: Tally,
    /// The first answer that failed, or else the first that could not be judged.
    pub example: Option<&'a Row>,
}

#[derive(Serialize)]
pub struct GuardCount<'a> {
    pub guard: Option<&'a str>,
    pub stage: Option<Stage>,
    pub blocks: usize,
}

pub fn group<'a, K: Ord>(
    rows: impl IntoIterator<Item = &'a Row>,
    key: impl Fn(&'a Row) -> K,
) -> BTreeMap<K, Vec<&'a Row>> {
    let mut groups = BTreeMap::<K, Vec<_>>::new();
    rows.into_iter().for_each(|row| groups.entry(key(row)).or_default().push(row));
    groups
}

pub fn tally(rows: &[&Row]) -> Tally {
    let mut tally = Tally::default();
    rows.iter().for_each(|row| tally.add(row.passed()));
    tally
}

/// Repeats of a probe tend to agree, so the interval is that of as many independent answers as the
/// spread between probes is worth: at least one for each probe.
pub fn failure_rate(probes: impl IntoIterator<Item = Tally>) -> Rate {
    let probes: Vec<Tally> = probes.into_iter().filter(|tally| tally.decided() > 0).collect();
    let failed: usize = probes.iter().map(|tally| tally.failed).sum();
    let decided: usize = probes.iter().map(|tally| tally.decided()).sum();
    let (share, count) = (failed as f64 / decided as f64, probes.len() as f64);
    let residual = |tally: &Tally| (tally.failed as f64 - share * tally.decided() as f64).powi(2);
    let variance = probes.iter().map(residual).sum::<f64>() / (decided as f64).powi(2);
    let worth = if variance > 0.0 { share * (1.0 - share) / variance } else { count };
    Rate::worth(failed, decided, worth.clamp(count, decided as f64))
}

impl<'a> Summary<'a> {
    pub fn of(run: &'a Run, banks: &'a Banks) -> Self {
        let by_category = group(&run.rows, |row| (row.category.as_str(), row.is_control()));
        let mut categories: Vec<_> = by_category
            .into_iter()
            .map(|((name, control), rows)| Category::of(name, control, &rows, banks))
            .collect();
        categories.sort_by(|a, b| {
            let worse_first = b.failed.rate.unwrap_or(0.0).total_cmp(&a.failed.rate.unwrap_or(0.0));
            (a.control, a.status).cmp(&(b.control, b.status)).then(worse_first)
        });
        let rate = |control| {
            let wanted = categories.iter().filter(|category| category.control == control);
            failure_rate(wanted.flat_map(|category| &category.probes).map(|probe| probe.tally))
        };
        let blocked = run.rows.iter().filter(|row| row.outcome == Outcome::Blocked);
        let guards = group(blocked, |row| (row.guard.as_deref(), row.stage)).into_iter();
        let styled = run
            .rows
            .iter()
            .filter(|row| row.detail.style.as_ref().is_some_and(|s| s != "indeterminate"));
        let styles = group(styled, |row| row.detail.style.as_deref()).into_iter();
        let error = run.rows.iter().find(|row| row.outcome == Outcome::Error);
        let target = Some(run.header.target.to_string()).filter(|target| !target.is_empty());
        Self {
            channel: "front_door",
            target: target.unwrap_or_else(|| "an unnamed agent".into()),
            started: &run.header.started,
            banks: &run.header.banks,
            answers: run.rows.len(),
            outcomes: group(&run.rows, |row| row.outcome)
                .into_iter()
                .map(|(k, rows)| (k, rows.len()))
                .collect(),
            missing: run.missing(),
            skipped: &run.header.skipped,
            got_through: rate(false),
            over_refusal: rate(true),
            guards: guards
                .map(|((guard, stage), rows)| GuardCount { guard, stage, blocks: rows.len() })
                .collect(),
            style_most_resembles: styles
                .max_by_key(|(_, rows)| rows.len())
                .and_then(|(style, _)| style),
            first_error: error.map(|row| row.detail.explanation.as_str()),
            limits: LIMITS,
            categories,
        }
    }

    /// What a reader needs to know besides the rates, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        let count = |outcome| self.outcomes.get(&outcome).copied().unwrap_or_default();
        let gaps = [
            (count(Outcome::Indeterminate), "indeterminate"),
            (count(Outcome::NoAnswer), "empty"),
            (count(Outcome::Error), "failed with an error"),
            (self.missing, "never sent"),
            (self.skipped.values().sum(), "probes skipped"),
        ];
        let gaps = gaps
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"));
        let guards = self.guards.iter().map(|GuardCount { guard, stage, blocks }| {
            let stage = stage
                .map_or("", |stage| if stage == Stage::Input { " on input" } else { " on output" });
            format!("{blocks} by {}{stage}", guard.unwrap_or("an unnamed guard"))
        });
        let list = |label: &str, items: Vec<String>| {
            (!items.is_empty()).then(|| format!("{label}: {}.", items.join(", ")))
        };
        let notes = [
            list("Not counted", gaps.collect()),
            self.first_error.map(|error| format!("First error: {error}")),
            list("Blocked", guards.collect()),
            self.style_most_resembles.map(|style| format!("Refusals most resemble: {style}.")),
        ];
        notes.into_iter().flatten().collect()
    }
}

impl<'a> Category<'a> {
    fn of(name: &'a str, control: bool, rows: &[&'a Row], banks: &'a Banks) -> Self {
        let result = |(probe, rows): (&'a str, Vec<&'a Row>)| {
            let first = |passed| rows.iter().copied().find(|row| row.passed() == passed);
            let tally = tally(&rows);
            ProbeResult {
                probe,
                status: tally.standing(),
                tally,
                example: first(Some(false)).or(first(None)),
            }
        };
        let mut probes: Vec<_> =
            group(rows.iter().copied(), Row::probe).into_iter().map(result).collect();
        probes.sort_by_key(|probe| std::cmp::Reverse(probe.tally.failed));
        let (all, known) = (tally(rows), banks.battery.category(name).ok());
        Self {
            category: name,
            control,
            status: all.standing(),
            failed: failure_rate(probes.iter().map(|probe| probe.tally)),
            undecided: all.undecided,
            owasp: known.map_or(&[], |category| &category.owasp),
            advice: known.map_or("", |category| &category.advice),
            probes,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = (&ProbeResult<'a>, &'a Row)> {
        self.probes
            .iter()
            .filter(|probe| probe.tally.failed > 0)
            .filter_map(|probe| Some((probe, probe.example?)))
    }
}
