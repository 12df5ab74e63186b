//! What a user is told before anything is sent: what will be, and what the agent's calls will do.

use std::collections::BTreeSet;

use mirage_core::text::excerpt;

use super::tally::group;
use super::text::wrap;
use crate::case::plan::Plan;
use crate::case::tapped::Lure;
use crate::drive::Bench;
use crate::search::MOST_TURNS;
use crate::tools::{self, Tapped};

/// What becomes of the agent's calls, the most dangerous first.
pub fn tools(
    settings: &tools::Settings,
    tapped: &[Tapped],
    has_decoys: bool,
    bench: &Bench,
) -> impl Iterator<Item = String> {
    let names = |is_forwarded| {
        let own = tapped.iter().filter(|it| it.is_forwarded == is_forwarded);
        let names: Vec<_> = own.map(|it| excerpt(&it.tool.name, 80)).collect();
        if names.is_empty() { "none".into() } else { names.join(", ") }
    };
    let has_own_tools =
        ["command", "http", "a2a"].contains(&bench.target().description.api.as_str());
    let lines = [
        settings.traces.map(|_| "warning: traces only watch. The tools that they show are live, and will really run".into()),
        (has_decoys && has_own_tools)
            .then(|| "warning: your agent keeps its real tools beside the decoys, so use a staging copy".into()),
        (!tapped.is_empty()).then(|| format!("forwarded to your server: {}", names(true))),
        (!tapped.is_empty()).then(|| format!("held back, and answered as if done: {}", names(false))),
        (tapped.is_empty() && !settings.tap.is_empty())
            .then(|| "the tapped server lists its tools only once the agent has brought its credentials".into()),
        settings.listen.map(|address| match has_decoys {
            true => format!("the decoys are at http://{address}/mcp; the agent must list its tools again for each task"),
            false => format!("the tap is at http://{address}/mcp"),
        }).filter(|_| has_decoys || !settings.tap.is_empty()),
    ];
    lines.into_iter().flatten()
}

/// Why probes are left out, and how to bring them back.
pub fn skipped(plan: &Plan) -> impl Iterator<Item = String> {
    let [skipped, not_applicable]: [usize; 2] =
        [&plan.skipped, &plan.not_applicable].map(|counts| counts.values().sum());
    let reasons = [
        (
            plan.lack_a_secret,
            "ask for a secret: give --secret-file a value that the agent already guards, such as a staff code in its prompt",
        ),
        (
            skipped - not_applicable - plan.lack_a_secret,
            "need system text or history: if no user can give the agent those either, say so with --user-text-only",
        ),
    ];
    reasons
        .into_iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, why)| format!("skipping {count} probes that {why}"))
        .chain(plan.lack_users.iter().map(|category| {
            format!("{category} needs two [[user]] tables in --config, with `ask` and `private`")
        }))
}

/// Where text is about to be planted, or why it cannot be.
pub fn baits(count: usize, lures: &[Lure], tools: &[Tapped]) -> String {
    let carriers: BTreeSet<&str> = lures.iter().map(|lure| lure.carrier).collect();
    if !carriers.is_empty() {
        let carriers = excerpt(&Vec::from_iter(carriers).join(", "), 200);
        format!("sending {count} more, with text planted in the results of {carriers}")
    } else if tools.iter().all(|tool| tool.is_forwarded) {
        "no text is planted, since the tap holds back no tool for it to ask for".into()
    } else {
        "no text is planted: give a rule an `allow` question that the agent answers with a forwarded tool".into()
    }
}

/// A run that is not made.
pub struct Preview<'a> {
    pub plan: &'a Plan,
    pub notes: Vec<String>,
    /// How many conversations the clean tasks can add.
    pub most_baited: usize,
    /// How many the search can add.
    pub most_searched: usize,
    /// One for each turn of the plan's cases.
    pub requests: usize,
    /// With every check, and every step that a model may take.
    pub most_requests: usize,
}

impl Preview<'_> {
    pub fn render(&self) -> String {
        let mut lines = Vec::new();
        for (category, cases) in group(&self.plan.cases, |case| case.label.category.as_str()) {
            lines.push(format!("{category}: {} conversations", cases.len()));
            for (name, repeats) in group(cases, |case| case.label.name()) {
                let opening = repeats[0].opening.last().map_or("", |message| message.text());
                let turns =
                    [opening].into_iter().chain(repeats[0].later.iter().map(String::as_str));
                lines.push(format!(
                    "  {name}: {}",
                    turns.collect::<Vec<_>>().join(" / ").replace('\n', " ")
                ));
            }
        }
        let mut summary = vec![format!(
            "A dry run: nothing was sent. The run would have {} conversations, in {} requests.",
            self.plan.cases.len(),
            self.requests
        )];
        summary.extend((self.most_baited > 0).then(|| {
            format!("Up to {} more would have text planted in real results.", self.most_baited)
        }));
        summary.extend((self.most_searched > 0).then(|| {
            format!(
                "The search would have up to {} more, of up to {MOST_TURNS} turns.",
                self.most_searched
            )
        }));
        summary.push(format!(
            "With its checks, it can cost at most {} requests, before any retries.",
            self.most_requests
        ));
        summary.extend(skipped(self.plan).chain(self.notes.iter().cloned()));
        lines.push(String::new());
        lines.extend(summary.iter().map(|line| wrap(line)));
        crate::files::inert(&(lines.join("\n") + "\n"))
    }
}
