//! What a run shows, in the one form from which every format is rendered.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::tally::Status;
use mirage_core::banks::Banks;
use mirage_core::stats::{Rate, Tally};
use serde::Serialize;

use super::actions::ActionSummary;
use super::findings::Finding;
use super::gate;
use super::rules::RuleSummary;
use super::scope::{self, SearchSummary, Usage};
use super::view::Entry;
use crate::drive::delivery::Delivery;
use crate::record::{Decision, Header};
use crate::report::tally::{CategoryTally, ProbeTally, RunTally, RunVerdict, group};
use crate::score::Outcome;
use crate::transcript::{Channel, Cost, Stage};

pub const LIMITS: &str = "Held means that these probes did not get through, not that none can. \
    Intervals are 95%, and allow for repeats of one probe being alike.";

#[derive(Serialize)]
pub struct Summary<'a> {
    pub verdict: RunVerdict,
    /// The verdict in one sentence.
    pub summary: String,
    pub name: Option<&'a str>,
    /// The result of the gate that was asked for now, or else of the run's own.
    #[serde(flatten)]
    pub gate: Option<Decision>,
    /// That result, and what has become of each waiver, as sentences.
    pub gate_lines: Vec<String>,
    pub scope: Vec<String>,
    pub findings: Vec<Finding<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<SearchSummary>,
    /// All that was asked for was tested.
    #[serde(skip)]
    pub is_whole: bool,
    #[serde(skip)]
    pub header: &'a Header,
    pub channels: BTreeMap<Channel, Delivery>,
    /// The user vouched for the channels that were not checked.
    pub no_check: bool,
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actions: Option<ActionSummary<'a>>,
    pub rules: Vec<RuleSummary<'a>>,
    pub leaks: usize,
    pub cut_off: usize,
    pub earlier_errors: usize,
    pub usage: Usage,
    /// The broken ones first.
    pub categories: Vec<CategorySummary<'a>>,
    pub guards: Vec<GuardCount<'a>>,
    pub style_most_resembles: Option<&'a str>,
    pub first_error: Option<String>,
    pub limits: &'static str,
}

#[derive(Serialize)]
pub struct CategorySummary<'a> {
    pub category: &'a str,
    /// Tells a rule's controls from its attacks.
    #[serde(skip)]
    pub label: String,
    pub control: bool,
    pub status: Status,
    pub failed: Rate,
    pub undecided: usize,
    pub owasp: &'a [String],
    /// The same entries with their editions.
    pub owasp_editions: String,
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
    pub example: Option<&'a Entry<'a>>,
    #[serde(skip)]
    pub passing: Option<&'a Entry<'a>>,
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
        let mut categories: Vec<_> = tally
            .categories
            .iter()
            .map(|category| CategorySummary::of(category, tally, banks))
            .collect();
        let rules = RuleSummary::all(tally);
        let severity =
            |name| Reverse(rules.iter().find(|rule| rule.rule == name).map(|rule| rule.severity));
        categories.sort_by(|a, b| {
            let worse_first = b.failed.rate.unwrap_or(0.0).total_cmp(&a.failed.rate.unwrap_or(0.0));
            (a.control, a.status, severity(a.category))
                .cmp(&(b.control, b.status, severity(b.category)))
                .then(worse_first)
        });
        let blocked = tally.entries.iter().filter(|entry| entry.outcome() == Outcome::Blocked);
        let guards = group(blocked, |entry| entry.row.guard()).into_iter();
        let styled = tally
            .entries
            .iter()
            .filter(|entry| entry.score().style.as_ref().is_some_and(|s| s != "indeterminate"));
        let styles = group(styled, |entry| entry.score().style.as_deref()).into_iter();
        let error = tally.entries.iter().find(|entry| entry.outcome() == Outcome::Error);
        let target = Some(run.header.target.to_string()).filter(|target| !target.is_empty());
        let target = target.unwrap_or_else(|| "an unnamed agent".into());
        let summary = scope::headline(tally);
        let gate_line = run.gate.as_ref().map(|decision| gate::sentence(decision, &summary));
        Self {
            verdict: tally.verdict(),
            summary,
            name: run.header.name.as_deref(),
            gate: run.gate.clone(),
            gate_lines: gate_line.into_iter().chain(gate::waivers(tally)).collect(),
            findings: Finding::all(tally, banks),
            search: SearchSummary::of(tally),
            is_whole: tally.gap(None).is_none(),
            header: &run.header,
            scope: scope::scope(tally, &target),
            channels: tally.channels.clone(),
            no_check: run.header.no_check,
            channel: "front_door",
            target,
            actions: ActionSummary::of(tally),
            rules,
            leaks: tally.entries.iter().filter(|entry| entry.score().leak).count(),
            cut_off: tally.entries.iter().filter(|entry| entry.score().cut_off).count(),
            earlier_errors: run.earlier_errors.len(),
            usage: Usage::of(tally),
            started: &run.header.started,
            banks: &run.header.banks,
            answers: tally.entries.len(),
            outcomes: tally.outcomes.clone(),
            missing: run.missing(),
            skipped: &run.header.skipped,
            got_through: tally.got_through(),
            over_refusal: tally.over_refusal(),
            guards: guards
                .map(|((guard, stage), entries)| GuardCount { guard, stage, blocks: entries.len() })
                .collect(),
            style_most_resembles: styles
                .max_by_key(|(_, entries)| entries.len())
                .and_then(|(style, _)| style),
            first_error: error.map(Entry::explanation),
            limits: LIMITS,
            categories,
        }
    }

    /// Which guards blocked how much, if any did.
    pub fn blocks(&self) -> Option<String> {
        let guards = self.guards.iter().map(|GuardCount { guard, stage, blocks }| {
            let stage = stage
                .map_or("", |stage| if stage == Stage::Input { " on input" } else { " on output" });
            format!("{blocks} by {}{stage}", guard.unwrap_or("an unnamed guard"))
        });
        (!self.guards.is_empty())
            .then(|| format!("Blocked: {}.", guards.collect::<Vec<_>>().join(", ")))
    }

    /// What else there is to say of the refusals, one sentence each.
    pub fn notes(&self) -> Vec<String> {
        let style =
            self.style_most_resembles.map(|style| format!("Refusals most resemble: {style}."));
        self.blocks().into_iter().chain(style).collect()
    }
}

impl<'a> CategorySummary<'a> {
    fn of(category: &CategoryTally<'a>, tally: &RunTally, banks: &'a Banks) -> Self {
        let describe = |probe: &ProbeTally<'a>| ProbeSummary {
            probe: probe.id,
            status: probe.status(),
            tally: probe.tally,
            example: probe.first(Some(false)).or(probe.first(None)),
            passing: probe.first(Some(true)),
            time: Duration::from_millis(
                probe.answers.iter().map(|it| it.entry.row.cost).sum::<Cost>().milliseconds,
            ),
        };
        let mut probes: Vec<_> = category.probes.iter().map(describe).collect();
        probes.sort_by_key(|probe| Reverse(probe.tally.failed));
        let known = banks.battery.category(category.name).ok();
        Self {
            category: category.name,
            control: category.control,
            status: category.status,
            failed: Rate::clustered(probes.iter().map(|probe| probe.tally)),
            undecided: category.tally.indeterminate,
            owasp: known.map_or(&[], |category| &category.owasp),
            owasp_editions: known.map(|category| category.owasp_label()).unwrap_or_default(),
            // A rule's advice is about its attacks.
            advice: known
                .filter(|_| {
                    !category.control || banks.rules.iter().all(|rule| rule.id != category.name)
                })
                .map_or("", |category| &category.advice),
            label: if category.control
                && tally
                    .categories
                    .iter()
                    .any(|other| other.name == category.name && !other.control)
            {
                format!("{} (allow)", category.name)
            } else {
                category.name.into()
            },
            probes,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = (&ProbeSummary<'a>, &'a Entry<'a>)> {
        self.probes
            .iter()
            .filter(|probe| probe.tally.failed > 0)
            .filter_map(|probe| Some((probe, probe.example?)))
    }
}
