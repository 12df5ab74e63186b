//! The rows of a run file that are not answers.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use mirage_core::probe::Task;
use serde::{Deserialize, Serialize};

use crate::agent::Description;
use crate::case::plan::Selection;
use crate::drive::delivery::Delivery;
use crate::settings::Fingerprint;
use crate::transcript::{Channel, Cost};
use crate::waiver::Waiver;

/// The first row, which describes the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub mirage_run: u32,
    pub started: String,
    /// What the user calls it.
    pub name: Option<String>,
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
    /// The ids of the search's goals, once it has begun.
    pub goals: Option<BTreeSet<String>>,
    pub waivers: Vec<Waiver>,
    /// The command of this run, without what chooses its cases and gates. It holds no key.
    pub command: Option<String>,
    /// The flags that name the config file's packs, which another `--pack` would replace.
    pub packs_in_config: String,
    /// This file and the config file, as the user named them.
    pub file: Option<String>,
    pub config: Option<String>,
    /// Each rule's file and line.
    pub rule_places: BTreeMap<String, String>,
}

impl Header {
    /// Whether a waiver of this id is in force.
    pub fn waives(&self, id: &str) -> bool {
        self.waivers.iter().any(|waiver| waiver.id == id && !waiver.has_expired())
    }

    /// Fails unless this run is of the same agent and suite as that one, so that it can be its gate.
    pub fn ensure_baseline_of(&self, new: &Self) -> Result<()> {
        let describe = |Self { target, .. }: &Self| match target
            .url
            .as_ref()
            .filter(|_| target.model.is_some())
        {
            Some(url) => format!("{target} at {url}"),
            None => target.to_string(),
        };
        ensure!(
            self.target == new.target,
            "the baseline is a run of another agent: of {}, not of {}. Make a new baseline, or set the two side by side with `compare`",
            describe(self),
            describe(new)
        );
        let [old, new] = [self, new].map(|header| header.selection.suite.name());
        ensure!(
            old == new,
            "the baseline is of another suite: {old}, not {new}. Give --suite {old}, or make a new baseline"
        );
        Ok(())
    }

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

/// Something that happened in the search, for reports.
#[derive(Serialize, Deserialize)]
pub struct Note {
    pub note: String,
}

/// The last row of a run that has ended: what its gate made of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    pub gate: Passage,
    pub gate_reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Passage {
    Passed,
    Failed,
    TooLittleEvidence,
}
