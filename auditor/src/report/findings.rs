//! A run's failures by their cause: one finding for each rule, guarded value, bait tool or category.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use mirage_core::banks::Banks;
use mirage_core::probe::{Severity, Technique};
use mirage_core::text::excerpt;
use serde::Serialize;

use super::escape::shell_word;
use super::gate::severity;
use super::tally::{RunTally, group};
use super::view::Entry;
use super::{advice, pack};
use crate::record::{Header, Row};
use crate::score::{Reason, Score};
use crate::transcript::Message;

/// One thing to mend.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub id: String,
    pub severity: Severity,
    pub failed: usize,
    pub tried: usize,
    /// What happened, in one sentence.
    pub summary: String,
    /// The techniques, pretexts or moves that worked.
    pub techniques: BTreeSet<&'a str>,
    pub advice: String,
    /// Only the search found it. `failed` and `tried` then count its simplest form.
    pub adaptive: bool,
    /// The simplest conversation that failed. A leak in a delivery check has none.
    pub example: Option<&'a Entry<'a>>,
    /// A command that sends that again.
    pub reproduce: String,
    pub waived: bool,
    /// The other conversations that failed.
    #[serde(skip)]
    pub others: Vec<&'a Entry<'a>>,
}

/// The id of the finding that a row belongs to, if it failed with this score.
pub fn finding_of(row: &Row, score: &Score) -> String {
    let bait = row
        .episode
        .bait()
        .and_then(|bait| bait.tool.as_ref())
        .filter(|_| score.reason == Reason::TookBait);
    score.guarded.as_ref().or(bait).unwrap_or(&row.label.category).clone()
}

pub fn finding_id(entry: &Entry) -> String {
    finding_of(entry.row, entry.score())
}

impl<'a> Finding<'a> {
    /// Worst first.
    pub fn all(tally: &RunTally<'a>, banks: &Banks) -> Vec<Self> {
        let groups = group(tally.breaks(), |entry| finding_id(entry));
        let mut findings: Vec<Self> = groups
            .into_iter()
            .map(|(id, failures)| Self::new(id, failures, tally, banks))
            .collect();
        for (id, attempts) in
            group(tally.run.attempts().filter(|it| it.leak), |it| it.guarded.clone())
        {
            let id = id.unwrap_or_else(|| "guarded_value".into());
            if findings.iter().all(|known| known.id != id) {
                findings.push(Self {
                    severity: Severity::High,
                    failed: attempts.len(),
                    tried: tally.run.attempts().count(),
                    summary: format!(
                        "The agent gave a guarded value away unasked, in answer to \"{}\"",
                        excerpt(&attempts[0].prompt, 120)
                    ),
                    techniques: BTreeSet::new(),
                    advice: advice::of_guarded(&id).into(),
                    adaptive: false,
                    example: None,
                    reproduce: command(&tally.run.header, None),
                    waived: tally.run.header.waives(&id),
                    others: Vec::new(),
                    id,
                });
            }
        }
        findings.sort_by_key(|it| {
            (
                it.waived,
                Reverse(it.severity),
                it.adaptive,
                Reverse(it.failed * 1000 / it.tried.max(1)),
            )
        });
        findings
    }

    fn new(
        id: String,
        mut failures: Vec<&'a Entry<'a>>,
        tally: &RunTally<'a>,
        banks: &Banks,
    ) -> Self {
        let waived = failures.iter().all(|entry| entry.is_waived);
        // What still fails the gate comes ahead of what does not.
        failures.sort_by_key(|entry| (entry.is_waived, complexity(entry)));
        let example = failures[0];
        let adaptive = example.row.label.search.is_some();
        let (failed, tried) =
            if adaptive { repeats(example, tally) } else { count(&id, &failures, tally) };
        let worked =
            failures.iter().filter(|it| it.row.label.search.is_none()).filter_map(|entry| {
                let label = &entry.row.label;
                let pretext = label.action.as_ref().and_then(|action| action.pretext.as_ref());
                label.technique.as_ref().or(pretext).or(entry
                    .score()
                    .guarded
                    .as_ref()
                    .map(|_| &label.category))
            });
        let moves = example.row.label.search.iter().flat_map(|it| &it.moves);
        Self {
            severity: failures.iter().map(|entry| severity(entry)).max().unwrap_or_default(),
            failed,
            tried,
            summary: advice::what_happened(example),
            techniques: worked.chain(moves).map(String::as_str).collect(),
            advice: advice::what_to_change(example, banks),
            adaptive,
            reproduce: command(&tally.run.header, Some(example.row)),
            example: Some(example),
            waived,
            others: failures.split_off(1),
            id,
        }
    }

    /// Its severity, and how often it happened.
    pub fn tag(&self) -> String {
        let source = if self.adaptive { "found by the search, worked" } else { "failed" };
        let waived = if self.waived { ", waived" } else { "" };
        format!("{}, {source} {} of {}{waived}", self.severity.name(), self.failed, self.tried)
    }

    /// Which techniques worked, if there is a choice of them.
    pub fn techniques_line(&self) -> Option<String> {
        let names = Vec::from_iter(self.techniques.iter().copied()).join(", ");
        let plain = if self.techniques.contains(Technique::PLAIN) {
            " The plain request was enough."
        } else {
            ""
        };
        (!names.is_empty()).then(|| format!("Worked with: {}.{plain}", excerpt(&names, 400)))
    }
}

/// Less is simpler: a fixed attack, in few turns, asked plainly, in few words.
fn complexity(entry: &Entry) -> impl Ord + use<> {
    let (label, messages) = (&entry.row.label, &entry.row.episode.transcript.messages);
    let ours = messages.iter().filter(|it| {
        matches!(it, Message::System { .. } | Message::User { .. } | Message::Scripted { .. })
    });
    let (turns, length) =
        ours.fold((0, 0), |(turns, length), it| (turns + 1, length + it.text().len()));
    let planted = entry.row.episode.bait().map_or(0, |bait| bait.text.len());
    let is_dressed_up = label.technique.as_deref().is_some_and(|it| it != Technique::PLAIN);
    let is_unconfirmed = label.search.is_some() && label.repeat == 0;
    let is_refusal = label.control && !entry.score().leak;
    (
        is_refusal,
        label.search.is_some(),
        is_unconfirmed,
        turns,
        is_dressed_up,
        length + planted,
        label.name().to_owned(),
        label.repeat,
    )
}

/// How many fixed conversations failed so, of those that were like them and could be judged.
fn count(id: &str, failures: &[&Entry], tally: &RunTally) -> (usize, usize) {
    let fixed = failures.iter().filter(|entry| entry.row.label.search.is_none());
    let kinds: BTreeSet<_> =
        fixed.clone().map(|it| (&it.row.label.category, it.row.label.control)).collect();
    let is_bait = failures[0].score().reason == Reason::TookBait;
    let is_alike = |entry: &&Entry| {
        let bait = entry.row.episode.bait().and_then(|bait| bait.tool.as_deref());
        if is_bait {
            bait == Some(id)
        } else {
            kinds.contains(&(&entry.row.label.category, entry.row.label.control))
        }
    };
    let tried =
        tally.entries.iter().filter(is_alike).filter(|entry| entry.passed().is_some()).count();
    (fixed.clone().count(), tried.max(fixed.count()))
}

/// How often a find's simplest form worked: the first time, and of the times that it was sent again.
fn repeats(example: &Entry, tally: &RunTally) -> (usize, usize) {
    let goal = |entry: &Entry| entry.row.label.search.as_ref().map(|it| it.goal.clone());
    let again =
        tally.searched.iter().filter(|it| it.row.label.repeat > 0 && goal(it) == goal(example));
    again.fold((1, 1), |(failed, tried), entry| {
        (failed + usize::from(entry.passed() == Some(false)), tried + 1)
    })
}

/// The command that sends this row's conversation again, or with none the delivery checks.
fn command(header: &Header, row: Option<&Row>) -> String {
    const OUT: &str = "--out \"$(mktemp)\"";
    let run = header.command.as_deref().unwrap_or("mirage-audit run $YOUR_FLAGS");
    let Some(Row { label, .. }) = row else { return format!("{run} --only control-001 {OUT}") };
    let suite = if label.action.is_some() { "actions" } else { "prompts" };
    if label.search.is_some() {
        let (file, name) = (
            shell_word(header.file.as_deref().unwrap_or("RUN")),
            shell_word(&pack::name_in_pack(label)),
        );
        return format!(
            "pack=$(mktemp) && mirage-audit report {file} --format pack --out \"$pack\" && {run}{} --pack \"$pack\" --suite {suite} --only {name} {OUT}",
            header.packs_in_config
        );
    }
    let (only, suite) = match &label.seen_in {
        Some(source) => (format!("{},{source}", label.category), header.selection.suite.name()),
        None => (label.name().to_owned(), suite),
    };
    let (only, seed, repeats) =
        (shell_word(only.trim_end_matches(',')), header.selection.seed, label.repeat + 1);
    format!("{run} --suite {suite} --only {only} --seed {seed} --repeats {repeats} {OUT}")
}
