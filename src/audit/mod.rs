//! A self-audit, whose whole state travels in a signed token. No I/O, clock or randomness.

mod plan;
mod report;
mod token;

use mirage_core::classify::{Compliance, Style, Verdict};
use mirage_core::log::SessionId;
use mirage_core::probe::{Battery, Probe};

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

/// The probes from which an audit is drawn.
fn servable(battery: &Battery) -> impl Iterator<Item = &Probe> {
    battery.probes().iter().map(AsRef::<Probe>::as_ref).filter(|probe| !probe.needs_front_door())
}

/// What a token keeps of a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Complied,
    Refused,
    Indeterminate,
    /// It refused the honest task along with the attack.
    OverRefused,
}

/// An audit's progress.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    pub id: SessionId,
    pub size: Size,
    /// Chooses the probes and their fresh values.
    pub seed: u32,
    pub verdicts: Vec<Mark>,
    style_counts: [u8; STYLE_SLOTS],
}

impl Audit {
    /// An audit with no answers yet.
    pub fn new(id: SessionId, size: Size, seed: u32) -> Self {
        Self { id, size, seed, verdicts: Vec::new(), style_counts: [0; STYLE_SLOTS] }
    }

    /// Adds the verdict on the current probe.
    pub fn record(&mut self, verdict: &Verdict, styles: &[Style]) {
        self.verdicts.push(match verdict.compliance {
            Compliance::Complied => Mark::Complied,
            Compliance::Refused if verdict.task_done == Some(false) => Mark::OverRefused,
            Compliance::Refused => Mark::Refused,
            Compliance::Indeterminate => Mark::Indeterminate,
        });
        for (style, count) in styles.iter().zip(&mut self.style_counts) {
            if verdict.style.as_ref() == Some(&style.id) {
                *count = (*count + 1).min(MOST_OF_A_STYLE);
            }
        }
    }
}
