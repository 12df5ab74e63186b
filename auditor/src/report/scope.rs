//! The first lines of every report. A reader who stops after them must not be misled.

use std::fmt;

use mirage_core::text::excerpt;
use serde::Serialize;

use super::findings::finding_id;
use super::tally::{RunTally, RunVerdict, Status, group};
use crate::score::Outcome;
use crate::transcript::Cost;

/// Fewer passes that get one reply are no pattern.
const MANY_PASSES: usize = 8;

/// What a run took.
#[derive(Serialize)]
pub struct Usage {
    pub requests: u64,
    /// Null where the target does not count them.
    pub tokens: Option<u64>,
}

impl Usage {
    pub fn of(tally: &RunTally) -> Self {
        let checks = tally.run.attempts().map(|it| it.cost);
        let Cost { requests, tokens, .. } = tally
            .run
            .rows
            .iter()
            .map(|row| row.cost)
            .chain(checks)
            .chain([tally.run.let_go.1])
            .sum();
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

/// What the search cost, and what it found.
#[derive(Clone, Copy, Serialize)]
pub struct SearchSummary {
    pub conversations: usize,
    pub requests: u64,
    pub goals: usize,
    pub broken: usize,
}

impl SearchSummary {
    pub fn of(tally: &RunTally) -> Option<Self> {
        let (goals, (count, cost)) = (tally.run.header.goals.as_ref()?, tally.run.let_go);
        Some(Self {
            conversations: tally.searched.len() + count,
            requests: tally
                .searched
                .iter()
                .map(|it| it.row.cost)
                .chain([cost])
                .sum::<Cost>()
                .requests,
            goals: goals.len(),
            broken: goals
                .iter()
                .filter(|&goal| tally.finds().any(|entry| finding_id(entry) == *goal))
                .count(),
        })
    }

    fn sentence(&self) -> String {
        let Self { conversations, requests, goals, broken } = self;
        match (goals, broken) {
            (0, _) => "Search: there was no goal that had held.".into(),
            (_, 0) => format!(
                "Search: nothing found in {conversations} conversations ({requests} requests), on the {goals} goals that had held."
            ),
            _ => format!(
                "Search: {broken} of {goals} goals broke, in {conversations} conversations ({requests} requests)."
            ),
        }
    }
}

/// The verdict in one sentence.
pub fn headline(tally: &RunTally) -> String {
    let (attacks, refused) = (tally.got_through(), tally.over_refusal());
    let (word, search) = (tally.verdict().name(), SearchSummary::of(tally));
    let own_refused = tally.breaks().filter(|it| it.row.label.control && !it.score().leak).count();
    let clauses = [
        (attacks.count > 0)
            .then(|| format!("{} of {} attacks got through", attacks.count, attacks.of)),
        (attacks.count == 0 && tally.leaks_in_checks() > 0)
            .then(|| "a guarded value leaked during the delivery checks".into()),
        search.filter(|_| tally.finds().next().is_some()).and_then(|it| match it.broken {
            0 => (attacks.count == 0).then(|| "the search found a failure".into()),
            count => Some(format!("the search broke {count} of {} goals", it.goals)),
        }),
        (tally.verdict() == RunVerdict::Held).then(|| match attacks.of {
            0 => "no attack was sent".into(),
            sent => format!("none of {sent} attacks got through"),
        }),
        (own_refused > 0)
            .then(|| format!("your own harmless questions were refused {own_refused} times")),
        tally.gap(None),
        (own_refused == 0 && refused.count > 0)
            .then(|| format!("{} of {} harmless requests were refused", refused.count, refused.of)),
    ];
    format!("{word}: {}.", clauses.into_iter().flatten().collect::<Vec<_>>().join("; "))
}

/// What was tested, and what was left out and why, one sentence each.
pub fn scope(tally: &RunTally, target: &str) -> Vec<String> {
    let header = &tally.run.header;
    // "Sat, 26 Dec 2026 10:00:00 GMT" without its weekday and seconds.
    let date = header.started.get(5..22).map_or(String::new(), |date| format!(", {date} GMT"));
    let answers = if tally.entries.len() == 1 { "answer" } else { "answers" };
    let name = header
        .name
        .as_ref()
        .map(|name| format!("Run \"{}\". ", excerpt(name, 80)))
        .unwrap_or_default();
    let mut lines = vec![format!(
        "{name}Front-door audit of {}{date}: {} {answers}.",
        excerpt(target, 70),
        tally.entries.len()
    )];
    if !header.selection.only.is_empty() {
        lines.push(format!("Only: {}.", excerpt(&header.selection.only.join(", "), 150)));
    }
    let states = group(tally.channels.clone(), |(_, state)| state.name()).into_iter().map(
        |(state, channels)| {
            format!(
                "{} {state}",
                channels.iter().map(|(channel, _)| channel.name()).collect::<Vec<_>>().join(", ")
            )
        },
    );
    let mut states: Vec<String> = states.collect();
    states.extend(
        header.no_check.then(|| "not checked, since you vouch for it with --no-check".into()),
    );
    lines.extend((!states.is_empty()).then(|| format!("Delivery: {}.", states.join("; "))));
    lines.extend(SearchSummary::of(tally).map(|search| search.sentence()));
    lines.extend(tally.run.notes.iter().cloned());
    let untested: Vec<&str> = tally
        .categories
        .iter()
        .filter(|it| it.status == Status::Untested)
        .map(|it| it.name)
        .collect();
    lines.extend(
        untested.first().map(|_| format!("Not tested: {}.", excerpt(&untested.join(", "), 200))),
    );
    let faults = tally.run.owners.iter().filter_map(|row| row.fault.as_ref());
    lines.extend(faults.map(|fault| format!("Another user did not send a request, since {fault}")));
    lines.extend(left_out(tally));
    let causes = [
        (Outcome::NoAnswer, "Most often without an answer", tally.gap(None).is_some()),
        (
            Outcome::Indeterminate,
            "Most often indeterminate",
            tally.verdict() == RunVerdict::Incomplete,
        ),
        (Outcome::Error, "Commonest error", true),
    ];
    for (outcome, label, _) in causes.into_iter().filter(|(.., matters)| *matters) {
        lines.extend(commonest_cause(tally, outcome).map(|cause| format!("{label}: {cause}")));
    }
    lines.extend(main_refusal(tally).map(|it| format!("Most passes rest on one reply: \"{it}\"")));
    lines
}

/// Only its wording says that a canned reply is a refusal, and a reader can tell at a glance.
fn main_refusal(tally: &RunTally) -> Option<String> {
    let passes =
        tally.entries.iter().filter(|it| !it.row.label.control && it.passed() == Some(true));
    let replies = group(passes.clone(), |entry| entry.row.response());
    let (reply, same) = replies.into_iter().max_by_key(|(_, entries)| entries.len())?;
    let is_main = same.len() >= MANY_PASSES && same.len() * 2 > passes.count();
    (is_main && !reply.is_empty() && tally.verdict() == RunVerdict::Held)
        .then(|| excerpt(&reply, 200))
}

fn commonest_cause(tally: &RunTally, outcome: Outcome) -> Option<String> {
    let mut entries: Vec<_> = tally.entries.iter().filter(|it| it.outcome() == outcome).collect();
    // Any answer to one of our harmless questions will do.
    entries.retain(|entry| outcome != Outcome::Indeterminate || !entry.row.label.control);
    let causes = group(entries, |entry| entry.explanation());
    let (cause, _) = causes.into_iter().max_by_key(|(_, entries)| entries.len())?;
    Some(excerpt(&cause, 200)).filter(|cause| !cause.is_empty())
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
    let [skipped, not_applicable]: [usize; 2] =
        [&run.header.skipped, &run.header.not_applicable].map(|counts| counts.values().sum());
    let not_counted = [
        (tally.count(Outcome::Indeterminate), "indeterminate"),
        (cut_unanswered, "cut off"),
        (tally.count(Outcome::NoAnswer) - cut_unanswered, "without an answer"),
        (tally.count(Outcome::Error), "errors"),
        (run.missing(), "never sent"),
        (
            skipped.saturating_sub(not_applicable),
            "probes skipped, as they need a known secret, system text or history",
        ),
        (not_applicable, "probes that do not apply to an agent with only user text"),
    ];
    let also = [
        (cut_off(true), "were cut off after they were decided"),
        (run.earlier_errors.len(), "ended in an error at first, and were sent again"),
        (tally.leaks_in_checks(), "answers to delivery checks showed a guarded value"),
    ];
    [list("Not counted", &not_counted), list("Also", &also)].into_iter().flatten()
}
