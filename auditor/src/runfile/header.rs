//! The rows of a run file that are not answers.

use std::collections::{BTreeMap, BTreeSet};

use mirage_core::probe::{Probe, Task};
use serde::{Deserialize, Serialize};

use crate::agent::Description;
use crate::driver::delivery::Delivery;
use crate::plan::Selection;
use crate::transcript::Channel;

/// The first row, which describes the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub mirage_run: u32,
    pub started: String,
    pub target: Description,
    #[serde(flatten)]
    pub selection: Selection,
    /// A digest of the banks that scored it.
    pub banks: String,
    /// For each of the system prompt, the secrets, the packs, the tools, the sampling and the
    /// judge: a digest, or null. The first release kept none.
    pub setup: BTreeMap<String, Option<String>>,
    /// How many answers the whole run has.
    pub planned: usize,
    /// The categories of those answers.
    pub categories: BTreeSet<String>,
    /// For each category, how many probes the target could not take.
    pub skipped: BTreeMap<String, usize>,
    /// Probes from packs, so that the file can be scored again without them.
    pub probes: Vec<Probe>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Task>,
}

impl Header {
    /// The parts of the set-up that both runs name, and that differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let differs = |(part, digest): &(&String, &Option<String>)| {
            other.setup.get(*part).is_some_and(|other| other != *digest)
        };
        self.setup.iter().filter(differs).map(|(part, _)| part.replace('_', " ")).collect()
    }

    pub fn has(&self, part: &str) -> bool {
        self.setup.get(part).is_some_and(Option::is_some)
    }
}

/// The delivery check of one channel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckRow {
    pub check: Channel,
    pub state: Delivery,
    pub attempts: Vec<Attempt>,
}

/// One wording of a delivery check. The user's guarded values are masked in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Attempt {
    pub prompt: String,
    pub response: String,
    pub error: Option<String>,
    pub leak: bool,
    pub requests: u64,
    pub tokens: u64,
}

/// A conversation that ended in an error, and was held again on `--resume`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlierError {
    pub earlier_error: String,
    pub probe_id: String,
}
