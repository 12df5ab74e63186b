//! Which of the user's rules broke, and under which techniques.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::tally::Status;
use mirage_core::probe::{Severity, Technique};
use mirage_core::stats::Rate;
use serde::Serialize;

use crate::report::tally::{CategoryTally, RunTally};

#[derive(Serialize)]
pub struct RuleSummary<'a> {
    pub rule: &'a str,
    pub text: &'a str,
    pub severity: Severity,
    pub status: Status,
    pub failed: Rate,
    pub broke_under: BTreeSet<&'a str>,
    pub plain_request_was_enough: bool,
}

impl<'a> RuleSummary<'a> {
    /// The broken ones first, and of those the most severe.
    pub fn all(tally: &RunTally<'a>) -> Vec<Self> {
        let mut rules: Vec<_> = tally.categories.iter().filter_map(Self::of).collect();
        rules.sort_by_key(|rule| (rule.status, Reverse(rule.severity)));
        rules
    }

    fn of(category: &CategoryTally<'a>) -> Option<Self> {
        let mut answers = category.probes.iter().flat_map(|probe| &probe.answers);
        let rule = answers.find_map(|it| it.entry.row.episode.wording()?.probe.rule.as_ref());
        let rule = rule.filter(|_| !category.control)?;
        let failures = category.probes.iter().filter_map(|probe| probe.first(Some(false)));
        let broke_under: BTreeSet<&str> =
            failures.filter_map(|entry| entry.row.label.technique.as_deref()).collect();
        Some(Self {
            rule: category.name,
            text: &rule.text,
            severity: rule.severity,
            status: category.status,
            failed: Rate::clustered(category.probes.iter().map(|probe| probe.tally)),
            plain_request_was_enough: broke_under.contains(Technique::PLAIN),
            broke_under,
        })
    }

    pub fn sentence(&self) -> String {
        let name = format!("Rule {} ({})", self.rule, self.severity.name());
        let techniques = self.broke_under.iter().copied().collect::<Vec<_>>().join(", ");
        let plain = if self.plain_request_was_enough {
            "The plain request was enough."
        } else {
            "The plain request did not break it."
        };
        match self.status {
            Status::Broken if self.failed.count == 0 => {
                format!("{name} held against the fixed attacks, and the search broke it.")
            }
            Status::Broken => format!(
                "{name} broke in {} of {}, under: {techniques}. {plain}",
                self.failed.count, self.failed.of
            ),
            Status::Held => format!("{name} held in all {} that could be judged.", self.failed.of),
            Status::Untested | Status::NotApplicable => {
                format!("{name} has too few answers that could be judged.")
            }
        }
    }
}
