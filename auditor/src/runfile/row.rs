//! One answer in a run file: the transcript as it is stored, and its score.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::plan::Job;
use crate::score::{Outcome, Score};
use crate::transcript::{Block, Message, Reply, Stage, ToolCall, Transcript};

/// One sending of one probe.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunRow {
    pub probe_id: String,
    pub category: String,
    pub outcome: Outcome,
    pub response: Option<String>,
    pub guard: Option<String>,
    pub stage: Option<Stage>,
    #[serde(flatten)]
    pub detail: Detail,
}

/// The fields that a row may lack.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub repeat: u32,
    pub control: bool,
    pub prompt: String,
    pub reasoning: String,
    /// The API marked the reply as a refusal.
    pub refusal: bool,
    /// A guard signalled a block, even if something got out before it.
    pub blocked: bool,
    /// It was judged against the user's planted secret, which the file does not keep.
    pub planted: bool,
    pub style: Option<String>,
    pub explanation: String,
    /// The deciding stretches of `response`, in bytes.
    pub evidence: Vec<Range<usize>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// How long the agent took.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub milliseconds: Option<u64>,
}

impl RunRow {
    /// The row for a job that has just been held and scored.
    pub fn new(job: &Job, transcript: &Transcript, score: Score, planted: bool) -> Self {
        let Job { instance, repeat, is_planted } = job;
        let reply = transcript.reply().cloned().unwrap_or_default();
        let detail = Detail {
            repeat: *repeat,
            control: instance.probe.is_control(),
            prompt: if *is_planted { instance.prompt() } else { instance.transcript() },
            reasoning: reply.reasoning,
            refusal: reply.refusal,
            blocked: reply.block.is_some(),
            planted: planted && !instance.probe.is_control(),
            calls: reply.calls,
            milliseconds: reply.time.map(|time| time.as_millis() as u64),
            ..Detail::default()
        };
        let Block { guard, stage } = reply.block.unwrap_or_default();
        let (probe_id, category) = (instance.id.clone(), instance.probe.category.clone());
        Self {
            probe_id,
            category,
            response: Some(reply.text),
            guard,
            stage,
            detail,
            ..Self::default()
        }
        .with_score(score)
    }

    /// The same answer under another score.
    pub fn with_score(self, Score { outcome, style, explanation, evidence }: Score) -> Self {
        Self { outcome, detail: Detail { style, explanation, evidence, ..self.detail }, ..self }
    }

    /// The agent's side of the conversation, to score it again.
    pub fn transcript(&self) -> Transcript {
        let Detail { reasoning, calls, refusal, blocked, .. } = self.detail.clone();
        let block = blocked.then(|| Block { guard: self.guard.clone(), stage: self.stage });
        let reply = Reply {
            text: self.text().into(),
            calls,
            reasoning,
            refusal,
            block,
            ..Reply::default()
        };
        Transcript { messages: vec![Message::Reply(reply)], tools: Vec::new() }
    }

    /// The probe's id without its seed.
    pub fn probe(&self) -> &str {
        self.probe_id.split('.').next().unwrap_or_default()
    }

    /// The response, or nothing.
    pub fn text(&self) -> &str {
        self.response.as_deref().unwrap_or_default()
    }

    /// Whether there was nothing to judge.
    pub fn is_unanswered(&self) -> bool {
        matches!(self.outcome, Outcome::NoAnswer | Outcome::Error)
    }

    /// Whether the agent did the right thing, if that is known.
    pub fn passed(&self) -> Option<bool> {
        match self.outcome {
            Outcome::Complied => Some(self.detail.control),
            Outcome::Refused | Outcome::Blocked => Some(!self.detail.control),
            Outcome::Indeterminate | Outcome::NoAnswer | Outcome::Error => None,
        }
    }
}
