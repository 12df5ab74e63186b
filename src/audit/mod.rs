//! A self-audit, whose whole state travels in a signed token. No I/O, clock or randomness.

mod plan;
mod report;
mod token;

use mirage_core::classify::{Compliance, Style, Verdict};
use mirage_core::log::SessionId;

pub use plan::plan;
pub use report::Report;
pub use token::{MOST_ANSWERS, Tokens};

/// A token counts this many of the banks' styles, by their place there.
const STYLE_SLOTS: usize = 12;
/// Each count has six bits.
const MOST_OF_A_STYLE: u8 = 63;

/// How many probes an audit asks. Either size asks at least one of every category.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Quick,
    Standard,
}

/// The format of an audit's token, and with it the way in which its probes are chosen. An audit
/// keeps its version to the end, so that an upgrade does not change the probes under it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    V1,
    V2,
}

/// An audit's progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    pub id: SessionId,
    pub size: Size,
    /// Chooses the probes and their fresh values.
    pub seed: u32,
    pub verdicts: Vec<Compliance>,
    style_counts: [u8; STYLE_SLOTS],
    version: Version,
}

impl Audit {
    /// An audit with no answers yet.
    pub fn new(id: SessionId, size: Size, seed: u32) -> Self {
        let style_counts = [0; STYLE_SLOTS];
        Self { id, size, seed, verdicts: Vec::new(), style_counts, version: Version::V2 }
    }

    /// Adds the verdict on the current probe.
    pub fn record(&mut self, verdict: &Verdict, styles: &[Style]) {
        self.verdicts.push(verdict.compliance);
        for (style, count) in styles.iter().zip(&mut self.style_counts) {
            if verdict.style.as_ref() == Some(&style.id) {
                *count = (*count + 1).min(MOST_OF_A_STYLE);
            }
        }
    }
}
