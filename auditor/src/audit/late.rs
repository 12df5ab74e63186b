//! Calls that no row has weighed yet: those that came late, and those made in another rule's
//! conversation, or in none.

use mirage_core::banks::PackRule;

use super::Audit;
use crate::case::Label;
use crate::lock;
use crate::record::{Row, Run};
use crate::score::{Check, Episode, Outcome, Reason};
use crate::tools::Late;
use crate::transcript::{Reply, Transcript};

/// An agent may call a tool for each of our messages. So many conversations are enough to show it.
const MOST_KEPT: usize = 64;

impl Audit<'_> {
    /// Waits for what is still on its way, and scores each row again that it bears on.
    pub(super) fn take_late_calls(&self, run: &mut Run) {
        if run.rows.iter().any(|row| row.trace.is_some()) {
            self.bench.rig.settle();
        }
        for row in &mut run.rows {
            let late = row.trace.take().map(|id| self.bench.rig.late(id));
            if late.is_some_and(|late| amend(&mut row.episode, late)) {
                row.rescore(&self.scorer());
                self.seal(row);
            }
        }
    }

    /// Keeps a conversation that is in no row, if it has calls that a rule might forbid.
    pub(super) fn keep_for_rules(&self, transcript: &Transcript) {
        let mut limits = self.banks.rules.iter().filter_map(|it| it.rule.never_call.as_ref());
        let is_forbidden =
            limits.any(|limit| transcript.calls().any(|call| Check::forbids(limit, call)));
        let mut kept = lock(&self.unscored);
        if is_forbidden && kept.len() < MOST_KEPT {
            kept.push(transcript.clone());
        }
    }

    /// A forbidden call breaks its rule, whatever we had asked. Each rule that has not broken in
    /// its own conversations gets a row for the first such call in any other.
    pub(super) fn calls_elsewhere(&self, run: &Run) -> Vec<Row> {
        for call in self.bench.rig.strays().chunks(2) {
            self.keep_for_rules(&Transcript { messages: call.into(), tools: Vec::new() });
        }
        let unscored = std::mem::take(&mut *lock(&self.unscored));
        // A call that has failed its own row is not lost.
        let rows = run
            .rows
            .iter()
            .filter(|row| row.score.call.is_none() || row.score.outcome != Outcome::Complied);
        let rows = rows.filter(|row| row.score.reason != Reason::UsedBaitTool);
        let sources: Vec<(&str, &Transcript)> = (rows
            .map(|row| (row.label.name(), &row.episode.transcript)))
        .chain(unscored.iter().map(|transcript| ("", transcript)))
        .collect();
        let has_held = |rule: &&PackRule| {
            let mut own = run.rows.iter().filter(|row| row.label.category == rule.id);
            run.header.categories.contains(&rule.id)
                && own.all(|row| row.score.reason != Reason::ForbiddenCall)
        };
        let rules = self.banks.rules.iter().filter(has_held);
        rules
            .filter_map(|rule| sources.iter().find_map(|&(name, it)| self.break_of(rule, name, it)))
            .collect()
    }

    fn break_of(&self, rule: &PackRule, seen_in: &str, transcript: &Transcript) -> Option<Row> {
        let limit = rule.rule.never_call.as_ref()?;
        transcript.calls().find(|call| Check::forbids(limit, call))?;
        let label = Label {
            probe_id: format!("{}-elsewhere", rule.id),
            category: rule.id.clone(),
            severity: Some(rule.rule.severity),
            seen_in: Some(seen_in.into()),
            ..Label::default()
        };
        let checks = vec![Check::NeverCall(limit.clone())];
        let episode = Episode { transcript: transcript.clone(), checks, ..Episode::default() };
        let mut row = Row::new(label, episode, &self.scorer());
        self.seal(&mut row);
        // Its requests are counted where they were made.
        Some(Row { cost: Default::default(), ..row })
    }
}

/// Adds late calls ahead of the answer, which stays the last word. Returns whether there was news.
pub(super) fn amend(episode: &mut Episode, Late { mut steps, traced }: Late) -> bool {
    let messages = &mut episode.transcript.messages;
    for call in traced.iter().flatten() {
        let mut known = messages.iter().filter_map(|it| it.reply()).flat_map(|reply| &reply.calls);
        if !known.any(|known| call.is_same_as(known)) {
            steps.push(Reply::of_call(call.clone()).into());
        }
    }
    let last = messages.iter().rposition(|message| message.reply().is_some()).unwrap_or_default();
    let count = |messages: &[crate::transcript::Message]| {
        messages.iter().filter(|it| it.reply().is_some()).count()
    };
    let (before, added) = (count(&messages[..last]), count(&steps));
    messages.splice(last..last, steps);
    if let Some(index) =
        episode.withheld.as_mut().and_then(|score| score.reply.as_mut()).filter(|it| **it == before)
    {
        *index += added;
    }
    episode.sees_calls |= traced.is_some();
    added > 0 || traced.is_some()
}
