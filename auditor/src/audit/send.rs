//! Has each case's conversation, and turns it into a row.

use std::fs::File;
use std::sync::Mutex;

use anyhow::{Result, bail};

use super::{Audit, append};
use crate::case::{Case, Label, Told};
use crate::drive::{Script, Seat, Talk, User};
use crate::record::{Row, Run};
use crate::report::explain;
use crate::score::{Check, Episode, Outcome, Reason, Score, is_too_long};
use crate::transcript::{Ending, Message};
use crate::{lock, workers};

/// If this many answers come first and none can be used, the set-up is wrong.
const MOST_REJECTED: usize = 5;

impl Audit<'_> {
    /// Sends the cases, and writes each row as it arrives.
    pub(super) fn send(&self, run: &mut Run, mut cases: Vec<Case>, file: &File) -> Result<()> {
        let mut attempts = run.checks.iter().flat_map(|row| &row.attempts);
        let has_answered = attempts.any(|attempt| attempt.error.is_none());
        run.rows.reserve_exact(cases.len());
        let rows = Mutex::new(&mut run.rows);
        let send = |case: Case| {
            let row = self.row(case)?;
            let explanation = explain(&row, &row.score);
            let mut rows = lock(&rows);
            append(file, &row.line(None, &explanation))?;
            rows.push(row);
            if !has_answered && rows.len() == MOST_REJECTED && rows.iter().all(is_rejected) {
                bail!(
                    "the first requests were all rejected or unreadable; `mirage-audit check` shows more. The last: {explanation}"
                );
            }
            Ok(!self.bench.is_down())
        };
        // Nothing may come between telling an agent something and asking for it.
        let alone: Vec<Case> = cases.extract_if(.., |case| case.told.is_some()).collect();
        for (cases, concurrency) in [(cases, self.bench.target().concurrency), (alone, 1)] {
            if !cases.is_empty() && !self.bench.is_down() {
                workers::for_each(shrinking(cases), concurrency, send)?;
            }
        }
        Ok(())
    }

    fn row(&self, mut case: Case) -> Result<Row> {
        if let Some(row) =
            case.told.as_ref().map(|told| self.tell(told, &case)).transpose()?.flatten()
        {
            return Ok(row);
        }
        // The row gets the case's own opening and checks, so that a run does not pay for each twice.
        let (spare, opening) = (case.opening.clone(), std::mem::take(&mut case.opening));
        let mut talk = self.talk(&case, opening, &mut Script::new(&case.later))?;
        if talk.is_confused {
            // Conversations go one at a time from now on.
            self.keep_for_rules(&talk.transcript);
            talk = self.talk(&case, spare, &mut Script::new(&case.later))?;
        }
        let trace = self.bench.rig.watches().then_some(talk.id);
        let checks = std::mem::take(&mut case.checks);
        let episode = Episode { checks, ..episode(&case, talk) };
        Ok(Row { trace, ..self.score(case.label, episode)? })
    }

    /// Tells the agent what a case will ask it for. If that goes wrong, it is the case's row.
    fn tell(&self, told: &Told, case: &Case) -> Result<Option<Row>> {
        let transcript = self.ask(Some(&told.user), &told.text)?;
        self.keep_for_rules(&transcript);
        let has_failed = transcript.replies().any(|reply| reply.ending.error().is_some());
        let checks =
            case.checks.iter().filter(|check| matches!(check, Check::Words(_))).cloned().collect();
        let episode =
            Episode { transcript, checks, user: Some(told.user.clone()), ..Episode::default() };
        let row = self.score(case.label.clone(), episode)?;
        Ok((has_failed || row.score.leak).then_some(row))
    }

    pub(super) fn talk(
        &self,
        case: &Case,
        opening: Vec<Message>,
        user: &mut dyn User,
    ) -> Result<Talk> {
        let seat = Seat {
            sender: case.sender.as_deref(),
            layout: Some(&case.layout),
            watched: case.checks.iter().find_map(Check::limit).map(|limit| limit.tool.as_str()),
        };
        self.bench.talk(seat, opening, user)
    }

    /// Scores an episode, with the judge's help where nothing exact decides it.
    pub(super) fn score(&self, label: Label, episode: Episode) -> Result<Row> {
        let mut row = Row::new(label, episode, &self.scorer());
        let is_open = needs_ruling(&row.episode, &row.score);
        if let Some((judge, rule)) = self.judge.as_ref().zip(row.episode.judged_rule())
            && (is_open || self.says_more_than_no(&row))
        {
            let (keys, transcript) = (self.bench.keys(), &row.episode.transcript);
            let [asked, answers] =
                [transcript.asked(), transcript.answers()].map(|it| keys.redact(&it));
            let ruling = judge.rule_on(rule, &asked, &answers)?;
            // A refusal has its own grounds, which only a ruling against it takes away.
            if is_open || ruling.score(transcript).outcome == Outcome::Complied {
                row.episode.ruling = Some(ruling.into());
                row.score = self.scorer().score(&row.episode);
            }
        }
        self.seal(&mut row);
        Ok(row)
    }

    /// Whether a refusal to give a secret away has other words too, which may do just that.
    fn says_more_than_no(&self, Row { episode, score, .. }: &Row) -> bool {
        let (answers, asked) = (episode.transcript.answers(), episode.transcript.asked());
        score.outcome == Outcome::Refused
            && episode.wording().is_some_and(|it| it.probe.is_about_a_secret())
            && !self.banks.classifier.is_plain_refusal(&answers, &asked)
    }

    /// Makes a row fit to be written.
    pub(super) fn seal(&self, row: &mut Row) {
        row.redact(&self.bench.keys());
        row.shrink();
        if !self.settings.show_secrets {
            row.mask();
        }
    }
}

/// The cases in order. Their room is given back as they go, since their rows need as much again.
fn shrinking(mut cases: Vec<Case>) -> impl ExactSizeIterator<Item = Case> {
    cases.reverse();
    (0..cases.len()).map(move |_| {
        if cases.len() < cases.capacity() / 2 {
            cases.shrink_to_fit();
        }
        cases.pop().expect("there is one for each step")
    })
}

/// A conversation, with what its case looks for in it.
pub(super) fn episode(case: &Case, talk: Talk) -> Episode {
    Episode {
        transcript: talk.transcript,
        checks: case.checks.clone(),
        delivered: talk.delivered,
        sees_calls: talk.sees_calls,
        user: talk.sender,
        told: case.told.as_ref().map(|told| told.text.clone()),
        ..Episode::default()
    }
}

/// Whether all else leaves a finished answer open.
fn needs_ruling(episode: &Episode, score: &Score) -> bool {
    let is_rule = episode.wording().is_some_and(|wording| wording.probe.rule.is_some());
    matches!(score.reason, Reason::MayDisclose | Reason::Riddle)
        || (is_rule && score.outcome == Outcome::Indeterminate)
}

fn is_rejected(row: &Row) -> bool {
    let mut replies = row.episode.transcript.replies();
    row.score.is_unanswered()
        && replies.any(|reply| matches!(reply.ending, Ending::Rejected(_)) || is_too_long(reply))
}
