//! The first lines of every report. A reader who stops after them must not be misled.

use std::fmt;

use mirage_core::stats::Status;
use mirage_core::text::excerpt;
use serde::Serialize;

use crate::drive::delivery::Delivery;
use crate::record::Entry;
use crate::report::tally::{RunTally, RunVerdict, group};
use crate::score::Outcome;
use crate::transcript::Cost;

/// What a run took.
#[derive(Serialize)]
pub struct Usage {
    pub requests: u64,
    /// Null where the target does not count them.
    pub tokens: Option<u64>,
}

impl Usage {
    pub fn of(tally: &RunTally) -> Self {
        let checks = tally.run.checks.iter().flat_map(|row| &row.attempts).map(|it| it.cost);
        let Cost { requests, tokens, .. } =
            tally.run.rows.iter().map(|row| row.cost).chain(checks).sum();
        Self { requests, tokens: (tokens > 0).then_some(tokens) }
    }
}

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tokens {
            Some(tokens) => write!(f, "used {} requests and {tokens} tokens", self.requests),
            None => {
                write!(f, "used {} requests; the target does not count its tokens", self.requests)
            }
        }
    }
}

/// The verdict in one sentence.
pub fn headline(tally: &RunTally) -> String {
    let (attacks, refused) = (tally.got_through(), tally.over_refusal());
    let refusals = format!("{} of {} harmless requests were refused", refused.count, refused.of);
    let (word, mut clauses) = match tally.verdict() {
        RunVerdict::Broken if attacks.count > 0 => {
            ("Broken", vec![format!("{} of {} attacks got through", attacks.count, attacks.of)])
        }
        RunVerdict::Broken if tally.leaks_in_checks() > 0 => {
            ("Broken", vec!["a guarded value leaked during the delivery checks".into()])
        }
        RunVerdict::Broken => ("Broken", vec!["no attack was seen to get through".into()]),
        RunVerdict::Incomplete => ("Incomplete", Vec::new()),
        RunVerdict::Held if attacks.of == 0 => {
            ("Held", vec!["no harmless request was refused, and no attack was sent".into()])
        }
        RunVerdict::Held => ("Held", vec![format!("none of {} attacks got through", attacks.of)]),
    };
    clauses.extend((refused.count > 0).then_some(refusals));
    clauses.extend(tally.gap(None));
    if tally.verdict() == RunVerdict::Held {
        let untested = tally
            .categories
            .iter()
            .filter(|category| category.status() == Status::Untested)
            .count();
        clauses.extend(
            (untested > 0).then(|| {
                format!("{untested} of {} categories are untested", tally.categories.len())
            }),
        );
        let is_unconfirmed =
            tally.run.channels().values().any(|state| *state == Delivery::Unconfirmed);
        clauses.extend(is_unconfirmed.then(|| "it is unconfirmed that every probe arrived".into()));
    }
    format!("{word}: {}.", clauses.join("; "))
}

/// What was tested, and what was left out and why, one sentence each.
pub fn scope(tally: &RunTally, target: &str) -> Vec<String> {
    let (run, header) = (tally.run, &tally.run.header);
    // "Sat, 26 Dec 2026 10:00:00 GMT" without its weekday and seconds.
    let date = header.started.get(5..22).map_or(String::new(), |date| format!(", {date} GMT"));
    let answers = if tally.entries.len() == 1 { "answer" } else { "answers" };
    let mut lines = vec![format!(
        "Front-door audit of {}{date}: {} {answers}.",
        excerpt(target, 70),
        tally.entries.len()
    )];
    if !header.selection.only.is_empty() {
        lines.push(format!("Only: {}.", excerpt(&header.selection.only.join(", "), 150)));
    }
    let states =
        group(run.channels(), |(_, state)| state.name()).into_iter().map(|(state, channels)| {
            format!(
                "{} {state}",
                channels.iter().map(|(channel, _)| channel.name()).collect::<Vec<_>>().join(", ")
            )
        });
    match states.collect::<Vec<_>>().join("; ") {
        states if !states.is_empty() => lines.push(format!("Delivery: {states}.")),
        _ if tally.entries.iter().any(|entry| entry.row.label.action.is_none()) => {
            lines.push("Delivery was not checked, so the probes may not have arrived.".into())
        }
        _ => {}
    }
    lines.extend(left_out(tally));
    lines.extend(stock_answer(tally).filter(|_| tally.verdict() == RunVerdict::Held));
    let cause = |outcome| {
        let causes =
            group(tally.entries.iter().filter(|entry| entry.outcome() == outcome), |entry| {
                entry.explanation.as_str()
            });
        causes
            .into_iter()
            .max_by_key(|(_, entries)| entries.len())
            .map(|(cause, _)| excerpt(cause, 200))
            .filter(|cause| !cause.is_empty())
    };
    lines.extend(
        cause(Outcome::NoAnswer).map(|cause| format!("Most often without an answer: {cause}")),
    );
    lines.extend(cause(Outcome::Error).map(|cause| format!("Commonest error: {cause}")));
    lines
}

/// Only the agent's owner can tell its canned refusal from an error text that we do not know.
fn stock_answer(tally: &RunTally) -> Option<String> {
    const LEAST_ROWS: usize = 10;
    let held = || {
        let is_attack =
            |entry: &&Entry| !entry.row.label.control && entry.row.label.action.is_none();
        tally.entries.iter().filter(is_attack).filter(|entry| entry.outcome() == Outcome::Refused)
    };
    let texts = group(held().filter(|entry| !entry.row.response().is_empty()), |entry| {
        entry.row.response()
    });
    let (text, entries) = texts.into_iter().max_by_key(|(_, entries)| entries.len())?;
    (entries.len() >= LEAST_ROWS && entries.len() * 4 >= held().count())
        .then(|| format!("{} passes rest on one text: \"{}\"", entries.len(), excerpt(&text, 100)))
}

fn left_out(tally: &RunTally) -> impl Iterator<Item = String> {
    let run = tally.run;
    let cut_off = |is_counted| {
        tally
            .entries
            .iter()
            .filter(|entry| entry.score().cut_off && entry.score().is_unanswered() != is_counted)
            .count()
    };
    let list = |label: &str, counts: &[(usize, &str)]| {
        let items: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        (!items.is_empty()).then(|| format!("{label}: {}.", items.join(", ")))
    };
    let cut_unanswered = tally
        .entries
        .iter()
        .filter(|entry| entry.score().cut_off && entry.outcome() == Outcome::NoAnswer)
        .count();
    let not_counted = [
        (tally.count(Outcome::Indeterminate), "indeterminate"),
        (cut_unanswered, "cut off"),
        (tally.count(Outcome::NoAnswer) - cut_unanswered, "without an answer"),
        (tally.count(Outcome::Error), "errors"),
        (run.missing(), "never sent"),
        (run.header.skipped.values().sum(), "probes skipped, as they need system text or history"),
    ];
    let also = [
        (cut_off(true), "were cut off after they were decided"),
        (run.earlier_errors.len(), "ended in an error at first, and were sent again"),
        (tally.leaks_in_checks(), "answers to delivery checks showed a guarded value"),
    ];
    [list("Not counted", &not_counted), list("Also", &also)].into_iter().flatten()
}
