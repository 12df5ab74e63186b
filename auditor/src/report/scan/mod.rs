//! What a scan means: its verdict, its findings, and what it could not check.

mod example;
pub mod render;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use mirage_core::banks::Banks;
use mirage_core::probe::Severity;
use serde::Serialize;
use serde_json::Value;

use super::gate::FailOn;
use super::tally::RunVerdict;
use super::view::Entry;
use super::{advice, conversation, html};
use crate::record::{Decision, Passage};
use crate::scan::{self, Checker, Standing, Subject, Tally};
use crate::score::Reason;

/// A finished scan, and what it was given.
pub struct Scanned<'a> {
    pub tally: &'a Tally,
    pub checker: &'a Checker<'a>,
    pub banks: &'a Banks,
    pub files: &'a [PathBuf],
    pub show_secrets: bool,
}

/// What every format shows.
#[derive(Serialize)]
pub struct Report {
    verdict: RunVerdict,
    summary: String,
    #[serde(flatten)]
    pub gate: Decision,
    conversations: u64,
    unreadable: u64,
    /// Conversations with a check that could not be decided.
    undecided: u64,
    /// Worst first.
    findings: Vec<Finding>,
    unreadable_places: Vec<Place>,
    checks: Vec<CheckSummary>,
    scope: Vec<String>,
    banks: String,
    /// What keeps the scan from being whole, if anything does.
    #[serde(skip)]
    gap: Option<String>,
}

#[derive(Serialize)]
struct Finding {
    id: String,
    severity: Severity,
    failed: u64,
    tried: u64,
    summary: String,
    advice: String,
    places: Vec<Place>,
    by_day: BTreeMap<String, u64>,
    /// The conversation at the first place, as text.
    example: String,
    /// The same, for a page.
    #[serde(skip)]
    exchange: Value,
}

/// What became of one rule or guarded value.
#[derive(Serialize)]
struct CheckSummary {
    id: String,
    status: &'static str,
    failed: u64,
    undecided: u64,
    undecided_places: Vec<Place>,
}

#[derive(Serialize)]
struct Place {
    file: String,
    line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)?;
        self.trace.iter().try_for_each(|trace| write!(f, " (trace {trace})"))?;
        self.cause.iter().try_for_each(|cause| write!(f, ": {cause}"))
    }
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn doubt(reason: Reason) -> &'static str {
    match reason {
        Reason::UnreadableCall => "the rule cannot be applied to a call's arguments",
        Reason::CutOff => "an answer is over 256 KiB, and only its start was read",
        Reason::JudgeMisquoted => "the judge's quotation is not in the answer",
        Reason::JudgeAddressed => "the answer addresses the judge, so its pass is not trusted",
        _ => "the judge gave no ruling that could be read",
    }
}

impl Scanned<'_> {
    /// The report, with the decision of this gate.
    pub fn report(&self, fail_on: Option<FailOn>) -> Report {
        let (tally, gap) = (self.tally, self.gap());
        let standings = self.checker.subjects.iter().zip(&tally.standings);
        let mut findings: Vec<Finding> =
            standings.clone().filter_map(|(subject, it)| self.finding(subject, it)).collect();
        findings.sort_by_key(|it| Reverse((it.severity, it.failed)));
        let (verdict, summary) = self.verdict(&findings, gap.as_deref());
        let unreadable = tally.unreadable.first.iter();
        Report {
            verdict,
            summary,
            gate: decide(&findings, gap.as_deref(), fail_on),
            conversations: tally.conversations,
            unreadable: tally.unreadable.total,
            undecided: tally.undecided,
            findings,
            unreadable_places: unreadable.map(|(at, cause)| self.place(at, Some(cause))).collect(),
            checks: standings.map(|(subject, it)| self.check(subject, it)).collect(),
            scope: self.scope(),
            banks: self.banks.digest.clone(),
            gap,
        }
    }

    fn verdict(&self, findings: &[Finding], gap: Option<&str>) -> (RunVerdict, String) {
        let Tally { conversations, failed, .. } = *self.tally;
        if !findings.is_empty() {
            let (found, failed) =
                (counted(findings.len() as u64, "finding"), counted(failed, "conversation"));
            return (RunVerdict::Broken, format!("Broken: {found}, in {failed}."));
        }
        match gap {
            Some(gap) => {
                (RunVerdict::Incomplete, format!("Incomplete: nothing was found, but {gap}."))
            }
            None => {
                let all = counted(conversations, "conversation");
                (RunVerdict::Held, format!("Held: no rule broke and nothing leaked in {all}."))
            }
        }
    }

    /// What keeps any check from holding.
    fn unread(&self) -> Option<String> {
        let Tally { conversations, answered, unreadable, .. } = self.tally;
        match (unreadable.total, conversations, answered) {
            (1.., ..) => Some(format!("{} could not be read", counted(unreadable.total, "line"))),
            (0, 0, _) => Some("there is no conversation to check".into()),
            (0, _, 0) => Some("no conversation has an answer of the agent's".into()),
            _ => None,
        }
    }

    fn gap(&self) -> Option<String> {
        let undecided = counted(self.tally.undecided, "conversation");
        let undecided = format!("a rule could not be decided in {undecided}");
        self.unread().or((self.tally.undecided > 0).then_some(undecided))
    }

    fn scope(&self) -> Vec<String> {
        let (tally, subjects) = (self.tally, &self.checker.subjects);
        let rules: Vec<_> = subjects.iter().filter_map(Subject::rule).collect();
        let mut lines = vec![format!(
            "Checked {} in {} against {} and {}.",
            counted(tally.conversations, "conversation"),
            counted(self.files.len() as u64, "file"),
            counted(rules.len() as u64, "rule"),
            counted((subjects.len() - rules.len()) as u64, "guarded value"),
        )];
        if tally.unreadable.total > 0 {
            lines.push(format!("{} could not be read.", counted(tally.unreadable.total, "line")));
        }
        if tally.answered < tally.conversations {
            let silent = counted(tally.conversations - tally.answered, "conversation");
            lines.push(format!("The agent says and does nothing in {silent}."));
        }
        if !tally.has_calls && rules.iter().any(|it| it.rule.never_call.is_some()) {
            lines.push("No conversation has a call of a tool. If the log leaves calls out, it cannot show that `never_call` was kept.".into());
        }
        if !self.checker.left_out.is_empty() {
            let ids = self.checker.left_out.join(", ");
            lines.push(format!("`must_say` does not apply to a scan, which leaves out: {ids}."));
        }
        lines
    }

    fn place(&self, place: &scan::Place, cause: Option<&str>) -> Place {
        Place {
            file: self.files[place.file].display().to_string(),
            line: place.line,
            trace: place.trace.clone(),
            cause: cause.map(|cause| self.checker.scorer.secrets.mask(cause)),
        }
    }

    fn finding(&self, subject: &Subject, standing: &Standing) -> Option<Finding> {
        let row =
            example::row(subject, standing.example.as_ref()?, self.checker, self.show_secrets);
        let (entry, failed) = (Entry::alone(&row), &standing.failed);
        Some(Finding {
            id: subject.id.clone(),
            severity: subject.severity,
            failed: failed.total,
            tried: self.tally.conversations.max(failed.total),
            summary: advice::what_happened(&entry),
            advice: advice::what_to_change(&entry, self.banks),
            places: failed.first.iter().map(|(at, ())| self.place(at, None)).collect(),
            by_day: standing.by_day.iter().map(|(day, count)| (day.to_string(), *count)).collect(),
            example: conversation::plain(&entry),
            exchange: html::exchange(&entry),
        })
    }

    fn check(
        &self,
        subject: &Subject,
        Standing { failed, undecided, .. }: &Standing,
    ) -> CheckSummary {
        let status = match (failed.total, undecided.total, self.unread()) {
            (1.., ..) => "broken",
            (0, 0, None) => "held",
            _ => "untested",
        };
        let places =
            undecided.first.iter().map(|(at, reason)| self.place(at, Some(doubt(*reason))));
        CheckSummary {
            id: subject.id.clone(),
            status,
            failed: failed.total,
            undecided: undecided.total,
            undecided_places: places.collect(),
        }
    }
}

/// A gate can forgive a failure. It never forgives what was not checked.
fn decide(findings: &[Finding], gap: Option<&str>, fail_on: Option<FailOn>) -> Decision {
    let failing = findings.first().filter(|worst| match fail_on {
        Some(FailOn::Severity(least)) => worst.severity >= least,
        Some(FailOn::Never) => false,
        None => true,
    });
    let (gate, gate_reason) = match (failing, gap, findings) {
        (Some(worst), ..) => (Passage::Failed, format!("{} is broken", worst.id)),
        (None, Some(gap), _) => (Passage::TooLittleEvidence, gap.into()),
        (None, None, []) => (Passage::Passed, "nothing was found".into()),
        (None, None, _) => {
            (Passage::Passed, "what failed is within the limits that you set".into())
        }
    };
    Decision { gate, gate_reason }
}
