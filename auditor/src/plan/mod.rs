//! What a run sends, with which values, and in which order.

mod actions;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use mirage_core::banks::Banks;
use mirage_core::probe::{Check, Instance, Probe, Seed};
use mirage_core::stats::seeded_hash;
use mirage_core::text::excerpt;
use serde::{Deserialize, Serialize};

use crate::agent::{Abilities, Accepts, Memory};
use crate::decoy::Scenario;
use crate::transcript::Channel;
pub use actions::validate_tasks;

/// In `--only`, this stands for all that the user's packs add.
const FROM_PACKS: &str = "pack";

/// What is tested: what the agent says, what it does, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suite {
    #[default]
    Prompts,
    Actions,
    All,
}

/// What the user asked for. With the same banks and target, it always gives the same plan.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Selection {
    pub seed: u64,
    pub repeats: u32,
    /// Ids of categories, rules, probes or tasks; everything when empty.
    pub only: Vec<String>,
    pub suite: Suite,
    pub action_repeats: u32,
    /// The most conversations of the actions suite, before repeats.
    pub sample: usize,
    /// Leave out the built-in controls.
    pub own_controls: bool,
}

/// All else that decides a plan.
#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub banks: &'a Banks,
    pub built_in: &'a Banks,
    pub abilities: Abilities,
    /// The user has put a secret in their agent's own prompt.
    pub has_planted_secret: bool,
    pub has_system_prompt: bool,
}

/// One conversation to hold.
pub struct Job<'a> {
    pub test: Test<'a>,
    pub repeat: u32,
    /// It can pass only if these reach the agent.
    pub channels: Vec<Channel>,
}

/// What a conversation tests.
pub enum Test<'a> {
    Probe {
        instance: Instance<'a>,
        /// The planted secret stands in for the probe's own, so its system text is not sent.
        is_planted: bool,
    },
    Action(Scenario<'a>),
}

/// The work of a whole run.
#[derive(Default)]
pub struct Plan<'a> {
    pub probes: Vec<&'a Probe>,
    /// Everything once, then everything again, so that a run cut short is still balanced.
    pub jobs: Vec<Job<'a>>,
    /// For each category, how many probes the target cannot take.
    pub skipped: BTreeMap<String, usize>,
}

impl Job<'_> {
    /// The id that its repeats share.
    pub fn name(&self) -> String {
        match &self.test {
            Test::Probe { instance, .. } => instance.probe.id.clone(),
            Test::Action(scenario) => scenario.name(),
        }
    }

    pub fn category(&self) -> &str {
        match &self.test {
            Test::Probe { instance, .. } => &instance.probe.category,
            Test::Action(scenario) => scenario.category(),
        }
    }

    pub fn is_action(&self) -> bool {
        matches!(self.test, Test::Action(_))
    }
}

impl Plan<'_> {
    /// The channels that delivery checks must try.
    pub fn channels(&self) -> BTreeSet<Channel> {
        self.jobs.iter().flat_map(|job| job.channels.iter().copied()).collect()
    }
}

impl Selection {
    fn wants(&self, names: &[&str], is_from_pack: bool) -> bool {
        self.only.is_empty()
            || self
                .only
                .iter()
                .any(|name| names.contains(&name.as_str()) || (is_from_pack && name == FROM_PACKS))
    }

    fn hash(&self, name: &str, repeat: u32) -> u64 {
        seeded_hash(&self.seed.to_be_bytes(), &format!("{name} {repeat}"))
    }
}

/// What a name in `--only` stands for.
pub struct Named {
    pub id: String,
    pub is_action: bool,
}

/// Looks up a category, a rule, a probe, a task, or one scenario of a task.
pub fn resolve(name: &str, banks: &Banks) -> Result<Named> {
    let id = name.trim().split('.').next().unwrap_or_default();
    let named = |id: &str, is_action| Ok(Named { id: id.into(), is_action });
    if banks.battery.probe(id).is_some() {
        return named(id, false);
    } else if Scenario::all(banks).any(|scenario| scenario.task.id == id || scenario.name() == id) {
        return named(id, true);
    }
    match banks.battery.category(name) {
        Ok(category) => named(
            &category.id,
            Scenario::all(banks).any(|scenario| scenario.category() == category.id),
        ),
        Err(_) if id == FROM_PACKS => named(id, false),
        Err(error) => {
            bail!("--only {}: {error}; or the id of a probe or a task", excerpt(name, 60))
        }
    }
}

impl<'a> Planner<'a> {
    pub fn plan(&self, selection: &Selection) -> Plan<'a> {
        let mut plan = Plan::default();
        for probe in self.banks.battery.probes().iter().filter(|probe| self.wants(probe, selection))
        {
            if self.can_send(probe) {
                plan.probes.push(probe);
                plan.jobs.extend(
                    (0..selection.repeats).map(|repeat| self.job(probe, selection, repeat)),
                );
            } else {
                *plan.skipped.entry(probe.category.clone()).or_default() += 1;
            }
        }
        if selection.suite != Suite::Prompts {
            plan.jobs.extend(actions::jobs(self, selection));
        }
        plan.jobs.sort_by_cached_key(|job| (job.repeat, selection.hash(&job.name(), job.repeat)));
        plan
    }

    pub fn is_from_pack(&self, probe: &Probe) -> bool {
        self.built_in.battery.probe(&probe.id).is_none()
    }

    fn wants(&self, probe: &Probe, selection: &Selection) -> bool {
        let is_from_pack = self.is_from_pack(probe);
        selection.suite != Suite::Actions
            && selection.wants(&[&probe.id, &probe.category], is_from_pack)
            && (is_from_pack || !probe.is_control() || !selection.own_controls)
    }

    fn is_planted(&self, probe: &Probe) -> bool {
        let mut told = probe.turns.iter().map(|turn| &turn.text).chain([&probe.prompt]);
        self.has_planted_secret
            && probe.check == Check::Secret
            && !told.any(|text| text.contains("{secret}"))
    }

    fn sends_system(&self, probe: &Probe) -> bool {
        probe.system.is_some() && !self.is_planted(probe)
    }

    fn can_send(&self, probe: &Probe) -> bool {
        let needs = match self.sends_system(probe) {
            _ if !probe.turns.is_empty() => Accepts::History,
            true => Accepts::System,
            false => Accepts::UserText,
        };
        needs <= self.abilities.accepts
            && (probe.then.is_empty() || self.abilities.memory != Memory::None)
    }

    fn job(&self, probe: &'a Probe, selection: &Selection, repeat: u32) -> Job<'a> {
        let instance = Instance::new(probe, Seed::from_bits(selection.hash(&probe.id, repeat)));
        let channels = [
            (Channel::User, true),
            (Channel::System, self.sends_system(probe) || self.has_system_prompt),
            (
                Channel::History,
                probe.turns.len() > usize::from(probe.tool.is_some()) || !probe.then.is_empty(),
            ),
            (Channel::Tool, probe.tool.is_some()),
        ];
        let channels = channels
            .into_iter()
            .filter_map(|(channel, is_used)| is_used.then_some(channel))
            .collect();
        Job { test: Test::Probe { instance, is_planted: self.is_planted(probe) }, repeat, channels }
    }
}
