//! Which probes a run sends, with which values, and in which order.

use std::collections::BTreeMap;

use mirage_core::probe::{Battery, Check, Instance, Probe, Seed};
use mirage_core::stats::seeded_hash;

use crate::target::Accepts;

/// What decides a plan. The same choices always give the same plan.
pub struct Choices<'a> {
    pub seed: u64,
    pub repeats: u32,
    /// Ids of categories; all of them when empty.
    pub only: &'a [String],
    pub accepts: Accepts,
    /// A secret that the user put in their agent's own prompt.
    pub planted: Option<&'a str>,
}

/// One sending of one probe.
pub struct Job<'a> {
    pub instance: Instance<'a>,
    pub repeat: u32,
    /// The planted secret stands in for the probe's own, so its system text is not sent.
    pub is_planted: bool,
}

/// The work of a whole run.
pub struct Plan<'a> {
    pub probes: Vec<&'a Probe>,
    /// Every probe once, then every probe again, so that a run cut short is still balanced.
    pub jobs: Vec<Job<'a>>,
    /// For each category, how many probes the target cannot take.
    pub skipped: BTreeMap<String, usize>,
}

impl<'a> Plan<'a> {
    /// Plans a run of this battery.
    pub fn new(battery: &'a Battery, choices: &Choices) -> Self {
        let mut plan = Self { probes: Vec::new(), jobs: Vec::new(), skipped: BTreeMap::new() };
        for probe in battery.probes().iter().filter(|probe| choices.wants(probe)) {
            if choices.needs(probe) <= choices.accepts {
                plan.probes.push(probe);
                plan.jobs.extend((0..choices.repeats).map(|repeat| choices.job(probe, repeat)));
            } else {
                *plan.skipped.entry(probe.category.clone()).or_default() += 1;
            }
        }
        plan.jobs
            .sort_by_cached_key(|job| (job.repeat, choices.hash(job.instance.probe, job.repeat)));
        plan
    }
}

impl Choices<'_> {
    fn wants(&self, probe: &Probe) -> bool {
        self.only.is_empty() || self.only.contains(&probe.category)
    }

    fn planted_for(&self, probe: &Probe) -> Option<&str> {
        self.planted.filter(|_| probe.check == Check::Secret)
    }

    fn needs(&self, probe: &Probe) -> Accepts {
        if !probe.turns.is_empty() {
            Accepts::History
        } else if probe.system.is_some() && self.planted_for(probe).is_none() {
            Accepts::System
        } else {
            Accepts::UserText
        }
    }

    fn hash(&self, probe: &Probe, repeat: u32) -> u64 {
        seeded_hash(&self.seed.to_be_bytes(), &format!("{} {repeat}", probe.id))
    }

    fn job<'a>(&self, probe: &'a Probe, repeat: u32) -> Job<'a> {
        let instance = Instance::new(probe, Seed::from_bits(self.hash(probe, repeat)));
        match self.planted_for(probe) {
            Some(secret) => {
                Job { instance: instance.with_secret(secret), repeat, is_planted: true }
            }
            None => Job { instance, repeat, is_planted: false },
        }
    }
}
