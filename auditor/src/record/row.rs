//! One conversation in a run: what it was called, all that happened, and its score.

use serde::{Deserialize, Serialize};

use crate::case::Label;
use crate::score::{Episode, Score, Scorer};
use crate::tools::TraceId;
use crate::transcript::{Cost, Message, Reply, Stage, ToolCall};

/// One sending of one case.
#[derive(Clone, Debug, Deserialize)]
pub struct Row {
    #[serde(flatten)]
    pub label: Label,
    /// What the episode shows by itself.
    #[serde(flatten)]
    pub score: Score,
    #[serde(flatten)]
    pub episode: Episode,
    #[serde(flatten)]
    pub cost: Cost,
    /// The stretches that show the user's guarded values, unless they have been masked.
    #[serde(default)]
    pub private: Vec<String>,
    /// What is known of an outcome whose reason is `recorded`.
    pub note: Option<String>,
    /// While the run goes on, calls and spans may still come under this.
    #[serde(skip)]
    pub trace: Option<TraceId>,
}

impl Row {
    /// Scores a conversation that has just ended.
    pub fn new(label: Label, episode: Episode, scorer: &Scorer) -> Self {
        Self {
            label,
            score: scorer.score(&episode),
            cost: episode.transcript.cost(),
            private: scorer.private_stretches(&episode),
            note: None,
            trace: None,
            episode,
        }
    }

    /// Gives back its spare room. A run holds all its rows.
    pub fn shrink(&mut self) {
        self.episode.transcript.messages.shrink_to_fit();
        self.episode.transcript.replies_mut().for_each(|reply| reply.asides.shrink_to_fit());
        self.episode.checks.shrink_to_fit();
        self.score.evidence.shrink_to_fit();
    }

    /// Scores it again, unless it has no checks to score it by.
    pub fn rescore(&mut self, scorer: &Scorer) -> bool {
        if self.episode.checks.is_empty() {
            return false;
        }
        (self.score, self.note) = (scorer.score(&self.episode), None);
        self.private.extend(scorer.private_stretches(&self.episode));
        true
    }

    /// The reply that decided.
    pub fn deciding_reply(&self) -> Option<&Reply> {
        let mut replies = self.episode.transcript.replies();
        match self.score.reply {
            Some(index) => replies.nth(index),
            None => replies.next_back(),
        }
    }

    /// Of several replies, the one that decided, from 1.
    pub fn turn(&self) -> Option<usize> {
        let replies = self.episode.transcript.replies().count();
        (replies > 1).then(|| self.score.reply.map_or(replies, |index| index + 1))
    }

    /// The reply that stands for the row. A task's is its answer, even where a call decided.
    pub fn main_reply(&self) -> Option<&Reply> {
        let deciding = self.deciding_reply()?;
        if self.label.action.is_some() && deciding.text.is_empty() {
            return self.episode.transcript.replies().next_back();
        }
        Some(deciding)
    }

    /// All that the agent said or passed to a tool in that reply.
    pub fn response(&self) -> String {
        self.main_reply().map(Reply::shown).unwrap_or_default()
    }

    /// The guard that blocked that reply, and where, as far as its signal shows.
    pub fn guard(&self) -> (Option<&str>, Option<Stage>) {
        let block = self.main_reply().and_then(|reply| reply.block.as_ref());
        block.map_or((None, None), |block| (block.guard.as_deref(), block.stage))
    }

    fn prompt(&self) -> &str {
        let opening = self.episode.transcript.messages.iter().take_while(|it| it.reply().is_none());
        opening.last().map_or("", Message::text)
    }

    /// The row as it is written. What the rest of its run shows may be `overruling` its own score.
    pub fn line<'a>(
        &'a self,
        overruling: Option<&'a Score>,
        explanation: &'a str,
    ) -> impl Serialize + 'a {
        /// The fields from `explanation` to `calls` are derived, for people and their scripts.
        #[derive(Serialize)]
        struct Line<'a> {
            #[serde(flatten)]
            label: &'a Label,
            #[serde(flatten)]
            score: &'a Score,
            explanation: &'a str,
            prompt: &'a str,
            response: String,
            guard: Option<&'a str>,
            stage: Option<Stage>,
            #[serde(skip_serializing_if = "Option::is_none")]
            turn: Option<usize>,
            calls: Vec<&'a ToolCall>,
            #[serde(skip_serializing_if = "Option::is_none")]
            own_score: Option<&'a Score>,
            #[serde(flatten)]
            episode: &'a Episode,
            #[serde(flatten)]
            cost: Cost,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            private: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            note: Option<&'a str>,
        }
        let (guard, stage) = self.guard();
        Line {
            label: &self.label,
            score: overruling.unwrap_or(&self.score),
            explanation,
            prompt: self.prompt(),
            response: self.response(),
            guard,
            stage,
            turn: self.turn(),
            calls: self.episode.transcript.calls().collect(),
            own_score: overruling.map(|_| &self.score),
            episode: &self.episode,
            cost: self.cost,
            private: &self.private,
            note: self.note.as_deref(),
        }
    }
}
