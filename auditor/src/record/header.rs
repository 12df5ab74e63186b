//! The rows of a run file that are not answers.

use std::collections::{BTreeMap, BTreeSet};

use mirage_core::probe::Task;
use serde::{Deserialize, Serialize};

use crate::agent::Description;
use crate::case::plan::Selection;
use crate::drive::delivery::Delivery;
use crate::settings::Fingerprint;
use crate::transcript::{Channel, Cost};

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
    pub setup: Fingerprint,
    /// How many answers the whole run has.
    pub planned: usize,
    /// The categories of those answers.
    pub categories: BTreeSet<String>,
    /// For each category, how many probes the target could not take.
    pub skipped: BTreeMap<String, usize>,
    /// How many of those come by a way in that the user says the agent lacks.
    pub not_applicable: BTreeMap<String, usize>,
    /// The user vouches for the channels that were not checked.
    pub no_check: bool,
    /// Tasks from packs, so that their failures can be written as a pack.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tasks: Vec<Task>,
}

impl Header {
    /// The parts of the set-up that both runs name, and that differ.
    pub fn differences(&self, other: &Self) -> Vec<String> {
        let differing = self
            .setup
            .iter()
            .filter(|(part, digest)| other.setup.get(*part).is_some_and(|other| other != *digest));
        differing.map(|(part, _)| part.replace('_', " ")).collect()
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
    /// Which of the user's values showed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub guarded: Option<String>,
    #[serde(flatten)]
    pub cost: Cost,
}

/// A conversation that ended in an error, and was sent again on `--resume`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlierError {
    pub earlier_error: String,
    pub probe_id: String,
}

/// A user's request for their own data, which must work before another user sends it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OwnerRow {
    /// What the ids of its probes start with.
    pub own_request: String,
    /// Why those probes could show nothing, and were not sent.
    pub fault: Option<String>,
    pub attempt: Attempt,
}
