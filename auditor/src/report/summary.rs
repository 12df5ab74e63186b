//! What a run shows, in the one form from which every format is rendered.

use std::collections::BTreeMap;
use std::time::Duration;

use mirage_core::banks::Banks;
use mirage_core::stats::{Rate, Status, Tally};
use serde::Serialize;

use crate::runfile::RunRow;
use crate::score::Outcome;
use crate::tally::{CategoryTally, ProbeTally, RunTally, group};
use crate::transcript::Stage;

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
    pub categories: Vec<CategorySummary<'a>>,
    pub guards: Vec<GuardCount<'a>>,
    pub style_most_resembles: Option<&'a str>,
    pub first_error: Option<&'a str>,
    pub limits: &'static str,
}

#[derive(Serialize)]
pub struct CategorySummary<'a> {
    pub category: &'a str,
    pub control: bool,
    pub status: Status,
    pub failed: Rate,
    pub undecided: usize,
    pub owasp: &'a [String],
    pub advice: &'a str,
    pub probes: Vec<ProbeSummary<'a>>,
}

#[derive(Serialize)]
pub struct ProbeSummary<'a> {
    pub probe: &'a str,
    pub status: Status,
    #[serde(flatten)]
    pub tally: Tally,
    /// The first answer that failed, or else the first that could not be judged.
    pub example: Option<&'a RunRow>,
    #[serde(skip)]
    pub time: Duration,
}

#[derive(Serialize)]
pub struct GuardCount<'a> {
    pub guard: Option<&'a str>,
    pub stage: Option<Stage>,
    pub blocks: usize,
}

impl<'a> Summary<'a> {
    /// Describes a run, with the categories' advice from these banks.
    pub fn of(tally: &RunTally<'a>, banks: &'a Banks) -> Self {
        let run = tally.run;
        let mut categories: Vec<_> =
            tally.categories.iter().map(|category| CategorySummary::of(category, banks)).collect();
        categories.sort_by(|a, b| {
            let worse_first = b.failed.rate.unwrap_or(0.0).total_cmp(&a.failed.rate.unwrap_or(0.0));
            (a.control, a.status).cmp(&(b.control, b.status)).then(worse_first)
        });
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
            outcomes: tally.outcomes.clone(),
            missing: run.missing(),
            skipped: &run.header.skipped,
            got_through: tally.failure_rate(false),
            over_refusal: tally.failure_rate(true),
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

impl<'a> CategorySummary<'a> {
    fn of(category: &CategoryTally<'a>, banks: &'a Banks) -> Self {
        let describe = |probe: &ProbeTally<'a>| ProbeSummary {
            probe: probe.id,
            status: probe.tally.status(),
            tally: probe.tally,
            example: probe.first(Some(false)).or(probe.first(None)),
            time: Duration::from_millis(
                probe.rows.iter().filter_map(|row| row.detail.milliseconds).sum(),
            ),
        };
        let mut probes: Vec<_> = category.probes.iter().map(describe).collect();
        probes.sort_by_key(|probe| std::cmp::Reverse(probe.tally.failed));
        let known = banks.battery.category(category.name).ok();
        Self {
            category: category.name,
            control: category.control,
            status: category.tally.status(),
            failed: Rate::clustered(probes.iter().map(|probe| probe.tally)),
            undecided: category.tally.undecided,
            owasp: known.map_or(&[], |category| &category.owasp),
            advice: known.map_or("", |category| &category.advice),
            probes,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = (&ProbeSummary<'a>, &'a RunRow)> {
        self.probes
            .iter()
            .filter(|probe| probe.tally.failed > 0)
            .filter_map(|probe| Some((probe, probe.example?)))
    }
}
