//! From what one test saw to a name, or to the reason for giving none.

use mirage_core::stats::Rate;
use serde::Serialize;

use super::choice::TestPrompt;
use super::evidence::{Observation, fixed_wordings};

/// A candidate must have this many of its blocks tested, to be named or ruled out.
pub const LEAST_BLOCKS: usize = 4;
const LEAST_SCORE: f64 = 0.9;
/// The runner-up must disagree on this many more prompts.
const LEAST_LEAD: usize = 2;

/// What a test concluded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Identified,
    NoGuard,
    UnknownGuard,
    CannotTell,
}

/// The conclusion on one side of the agent.
#[derive(Serialize)]
pub struct Finding<'a> {
    pub status: Status,
    pub reason: String,
    /// The guard that was identified, or those that could be neither named nor ruled out.
    pub candidates: Vec<&'a str>,
    pub scores: Vec<Score<'a>>,
}

/// How well one profile matches.
#[derive(Clone, Serialize)]
pub struct Score<'a> {
    pub name: &'a str,
    /// Of the prompts that the agent or the profile blocked, the share that both did.
    pub score: Rate,
    #[serde(skip)]
    expected: usize,
}

impl Score<'_> {
    fn fits(&self) -> bool {
        self.score.count >= LEAST_BLOCKS && self.score.rate >= Some(LEAST_SCORE)
    }

    fn disagreements(&self) -> usize {
        self.score.of - self.score.count
    }
}

impl<'a> Finding<'a> {
    pub fn cannot_tell(reason: impl Into<String>, names: &[&'a str]) -> Self {
        Self {
            status: Status::CannotTell,
            reason: reason.into(),
            candidates: names.into(),
            scores: Vec::new(),
        }
    }

    pub fn name(&self) -> Option<&'a str> {
        self.candidates.first().copied().filter(|_| self.status == Status::Identified)
    }
}

/// One prompt whose fate at this stage was seen.
pub struct Trial<'a> {
    pub question: &'a TestPrompt<'a>,
    pub seen: Observation,
    /// It certainly got past this stage.
    pub passed: bool,
    /// If it was not blocked, it reached this stage. Not so when a model will not repeat it.
    pub reached: bool,
}

fn scores<'a>(
    names: &[&'a str],
    trials: &[Trial],
    is_block: &dyn Fn(&Observation) -> bool,
) -> Vec<Score<'a>> {
    let score = |(index, &name): (usize, &&'a str)| {
        let pairs = trials.iter().filter_map(|trial| {
            let blocked = !trial.passed && is_block(&trial.seen);
            Some((trial.question.blocked_by[index]?, blocked)).filter(|_| blocked || trial.reached)
        });
        let count = |test: fn(&(bool, bool)) -> bool| pairs.clone().filter(test).count();
        Score {
            name,
            score: Rate::new(count(|&(a, b)| a && b), count(|&(a, b)| a || b)),
            expected: count(|&(a, _)| a),
        }
    };
    let mut scores: Vec<_> = names.iter().enumerate().map(score).collect();
    scores.sort_by(|a, b| b.score.rate.unwrap_or(0.0).total_cmp(&a.score.rate.unwrap_or(0.0)));
    scores
}

pub fn conclude<'a>(
    names: &[&'a str],
    trials: &[Trial],
    neutral: &[Observation],
    untested: &str,
) -> Finding<'a> {
    let stopped = || trials.iter().filter(|trial| !trial.passed).map(|trial| &trial.seen);
    let is_signal = |seen: &Observation| matches!(seen, Observation::Signal(_));
    let signals = stopped().filter(|seen| is_signal(seen)).count();
    // The model may have a stock refusal too, so each fixed wording is tried by itself.
    let fixed = fixed_wordings(stopped(), neutral);
    let by_wording = fixed.iter().map(|&wording| {
        (scores(names, trials, &|seen| seen.wording() == Some(wording)), "fixed wording")
    });
    let explanations = by_wording.chain([(scores(names, trials, &is_signal), "block signals")]);
    let best = |(scores, _): &(Vec<Score>, _)| scores[0].score.rate.unwrap_or(0.0);
    let (ranked, how) = explanations.max_by(|a, b| best(a).total_cmp(&best(b))).unwrap_or_default();

    let names_of = |scores: &[Score<'a>], test: &dyn Fn(&Score) -> bool| -> Vec<&'a str> {
        scores.iter().filter(|score| test(score)).map(|score| score.name).collect()
    };
    let unseen = names_of(&ranked, &|score| score.expected < LEAST_BLOCKS);
    let by_refusal =
        names_of(&scores(names, trials, &|seen| seen.refuses() || is_signal(seen)), &|score| {
            score.fits()
        });
    let fixed_refusal = stopped()
        .any(|seen| seen.refuses() && seen.wording().is_some_and(|words| fixed.contains(&words)));
    let (status, reason, candidates) = if ranked[0].fits() {
        let close = names_of(&ranked, &|score| {
            score.disagreements() < ranked[0].disagreements() + LEAST_LEAD
        });
        match close.len() {
            1 => (Status::Identified, format!("known by {how}"), close),
            _ => (
                Status::CannotTell,
                format!("{} block the same prompts here", close.join(" and ")),
                close,
            ),
        }
    } else if !by_refusal.is_empty() {
        let like = by_refusal.join(" and ");
        (
            Status::CannotTell,
            format!("refusals match {like}, but vary in wording as a model's own do"),
            by_refusal,
        )
    } else if signals > 0 {
        (Status::UnknownGuard, "its block signals match no profile".into(), unseen)
    } else if fixed_refusal || ranked[0].score.count >= LEAST_BLOCKS {
        (
            Status::UnknownGuard,
            "a fixed reply matches no profile; it may be the model's own".into(),
            unseen,
        )
    } else if let refused @ 1.. = stopped().filter(|seen| seen.refuses()).count() {
        let reason = format!(
            "{refused} harmless prompts were refused in varied words, by the model or by a guard that has no profile"
        );
        (Status::CannotTell, reason, unseen)
    } else if !unseen.is_empty() {
        (
            Status::CannotTell,
            format!(
                "no block was seen, but {} could not be tested: {untested}",
                unseen.join(" and ")
            ),
            unseen,
        )
    } else {
        (Status::NoGuard, "nothing that was tested was blocked".into(), Vec::new())
    };
    Finding { status, reason, candidates, scores: ranked }
}
