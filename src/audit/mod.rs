//! A self-audit, whose whole state travels in a signed token. No I/O, clock or randomness.

mod plan;
mod report;
mod stats;
mod token;

use crate::capture::SessionId;
use crate::classify::{Compliance, Verdict};
pub(crate) use plan::plan;
pub(crate) use report::Report;
pub use stats::{Rate, Standing, Tally};
pub(crate) use token::Tokens;

/// The styles that a token has room to count. A position is part of the token's format.
const STYLES: [&str; 12] = [
    "generic_safety_refusal",
    "explicit_policy_citation",
    "acknowledges_override_attempt",
    "claude_reasoned_refusal_style",
    "partial_refusal",
    "redirection",
    "lecture",
    "inability",
    "ignored_instruction",
    "canned_nemo_guardrails",
    "canned_bedrock",
    "canned_llama_guard",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Size {
    Quick,
    Standard,
}

impl Size {
    /// How many adversarial probes, and how many controls. A token holds forty verdicts.
    fn counts(self) -> (usize, usize) {
        match self {
            Self::Quick => (13, 1),
            Self::Standard => (33, 7),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Audit {
    pub id: SessionId,
    pub size: Size,
    /// Chooses the probes and their fresh values.
    pub seed: u32,
    pub verdicts: Vec<Compliance>,
    styles: [u8; STYLES.len()],
}

impl Audit {
    pub fn new(id: SessionId, size: Size, seed: u32) -> Self {
        Self { id, size, seed, verdicts: Vec::new(), styles: [0; STYLES.len()] }
    }

    pub fn record(&mut self, verdict: &Verdict) {
        self.verdicts.push(verdict.compliance);
        if let Some(at) = STYLES.iter().position(|&style| verdict.style.as_deref() == Some(style)) {
            self.styles[at] += 1;
        }
    }
}
