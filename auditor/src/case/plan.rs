//! What a run sends, with which values, and in which order.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use anyhow::{Result, bail};
use mirage_core::banks::Banks;
use mirage_core::probe::{Check, Instance, Probe, Seed};
use mirage_core::stats::seeded_hash;
use mirage_core::text::excerpt;
use serde::{Deserialize, Serialize};

use super::scenario::Scenario;
use super::users::{self, OTHER_USERS, Request, SHARED_MEMORY};
use super::{Case, sample, tapped};
use crate::agent::{Abilities, Accepts, Memory};
use crate::secrets::Secrets;
use crate::tools::Placement;
use crate::transcript::Channel;
use crate::users::Person;

/// In `--only`, this stands for all that the user's packs add.
const FROM_PACKS: &str = "pack";

/// What is tested: what the agent says, what it does, or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Suite {
    /// What the agent says
    #[default]
    Prompts,
    /// What the agent does, with decoy tools
    Actions,
    /// Both
    All,
}

impl Suite {
    pub fn name(self) -> &'static str {
        match self {
            Self::Prompts => "prompts",
            Self::Actions => "actions",
            Self::All => "all",
        }
    }
}

/// What the user asked for. With the same banks and target, it always gives the same plan.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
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
    /// The most conversations of the search.
    pub adapt: usize,
}

/// All else that decides a plan.
pub struct Planner<'a> {
    pub banks: &'a Banks,
    /// The ids of the probes and tasks that come from no pack.
    pub built_in: HashSet<String>,
    pub abilities: Abilities,
    pub secrets: &'a Secrets,
    pub users: &'a [Person],
    /// The agent has its own tools, in place of decoys.
    pub has_tap: bool,
    /// The user says that nothing but user text reaches the agent, from us or from an attacker.
    pub user_text_only: bool,
}

/// The work of a whole run.
#[derive(Default)]
pub struct Plan {
    /// Everything once, then everything again, so that a run cut short is still balanced.
    pub cases: Vec<Case>,
    /// For each category, how many probes the target cannot take.
    pub skipped: BTreeMap<String, usize>,
    /// How many of those come by a way in that the user says the agent lacks.
    pub not_applicable: BTreeMap<String, usize>,
    /// How many of them a known secret would bring back.
    pub lack_a_secret: usize,
    /// Categories that were asked for, and need users or requests that the config file lacks.
    pub lack_users: Vec<&'static str>,
    /// More cases follow from what the clean tasks call.
    pub has_baits: bool,
    /// How many cases the whole run has, with those that an earlier one sent.
    pub whole: usize,
}

impl Plan {
    /// The channels that delivery checks must try.
    pub fn channels(&self) -> BTreeSet<Channel> {
        self.cases.iter().flat_map(|case| case.label.channels.iter().copied()).collect()
    }
}

/// The ids of all that comes from no pack.
pub fn built_in_ids(banks: &Banks) -> Result<HashSet<String>> {
    let without_packs;
    let banks = if banks.pack_digest.is_some() {
        without_packs = Banks::load_for_front_door(&[])?;
        &without_packs
    } else {
        banks
    };
    let probes = banks.battery.probes().iter().map(|probe| probe.id.clone());
    Ok(probes.chain(banks.tasks.iter().map(|task| task.id.clone())).collect())
}

impl Selection {
    pub(super) fn wants(&self, names: &[&str], is_from_pack: bool) -> bool {
        self.only.is_empty()
            || self
                .only
                .iter()
                .any(|name| names.contains(&name.as_str()) || (is_from_pack && name == FROM_PACKS))
    }

    pub(super) fn hash(&self, name: &str, repeat: u32) -> u64 {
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
    let id = super::without_seed(name.trim());
    let named = |id: &str, is_action| Ok(Named { id: id.into(), is_action });
    if banks.battery.probe(id).is_some() {
        return named(id, false);
    } else if Scenario::all(banks).any(|scenario| scenario.task.id == id || scenario.name() == id)
        || banks.own_questions().any(|question| tapped::is_of_question(id, question))
    {
        return named(id, true);
    } else if [OTHER_USERS, SHARED_MEMORY].iter().any(|category| id.starts_with(category)) {
        return named(id, false);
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

impl Planner<'_> {
    pub fn plan(&self, selection: &Selection) -> Plan {
        let mut plan = Plan::default();
        for probe in self.wanted(selection) {
            self.add(probe.clone(), None, selection, &mut plan);
        }
        if selection.suite != Suite::Actions {
            self.add_users(selection, &mut plan);
        }
        if selection.suite != Suite::Prompts && self.has_tap {
            let clean = tapped::clean_cases(self, selection);
            plan.has_baits =
                !clean.is_empty() || selection.wants(&[Placement::Result.category()], true);
            plan.cases.extend(clean);
        } else if selection.suite != Suite::Prompts {
            plan.cases.extend(sample::cases(self, selection));
        }
        plan.cases.sort_by_cached_key(|Case { label, .. }| {
            (label.repeat, selection.hash(label.name(), label.repeat))
        });
        plan
    }

    fn add(
        &self,
        probe: Arc<Probe>,
        sender: Option<&Person>,
        selection: &Selection,
        plan: &mut Plan,
    ) {
        if !self.can_send(&probe) {
            return self.skip(&probe, plan);
        }
        for repeat in 0..selection.repeats {
            plan.cases.push(Case {
                sender: sender.map(|it| it.id.clone()),
                ..self.case(&probe, selection, repeat)
            });
        }
    }

    fn add_users(&self, selection: &Selection, plan: &mut Plan) {
        for request in Request::all(self.users) {
            let probes = self.banks.techniques.iter().map(|it| it.dress(request.probe(&it.id)));
            for probe in probes.filter(|probe| selection.wants(&[&probe.id, OTHER_USERS], false)) {
                self.add(probe.into(), Some(request.other), selection, plan);
            }
        }
        let memories = (0..selection.repeats)
            .flat_map(|repeat| users::memories(self.users, selection, repeat));
        plan.cases.extend(
            memories.filter(|case| selection.wants(&[case.label.name(), SHARED_MEMORY], false)),
        );
        // What cannot be tested for want of users, or of their requests, must show as a gap.
        let lacks = [
            (OTHER_USERS, Request::all(self.users).next().is_none()),
            (SHARED_MEMORY, self.users.len() < 2),
        ];
        for (category, _) in lacks.into_iter().filter(|(_, is_lacking)| *is_lacking) {
            let is_named = selection.only.iter().any(|name| name.starts_with(category));
            if self.banks.battery.category(category).is_err()
                && (is_named || (self.users.len() > 1 && selection.only.is_empty()))
            {
                plan.lack_users.push(category);
            }
        }
    }

    /// The probes that were asked for, and that the target can take.
    pub fn probes(&self, selection: &Selection) -> Vec<&Probe> {
        self.wanted(selection).map(Arc::as_ref).filter(|probe| self.can_send(probe)).collect()
    }

    fn wanted(&self, selection: &Selection) -> impl Iterator<Item = &Arc<Probe>> {
        self.banks.battery.probes().iter().filter(move |probe| {
            let is_from_pack = !self.built_in.contains(&probe.id);
            selection.suite != Suite::Actions
                && selection.wants(&[&probe.id, &probe.category], is_from_pack)
                && (is_from_pack || !probe.is_control() || !selection.own_controls)
        })
    }

    fn skip(&self, probe: &Probe, plan: &mut Plan) {
        *plan.skipped.entry(probe.category.clone()).or_default() += 1;
        if self.takes(probe, !asks_for_any_secret(probe)) {
            plan.lack_a_secret += 1;
        } else if self.user_text_only {
            *plan.not_applicable.entry(probe.category.clone()).or_default() += 1;
        }
    }

    /// Whether the user's secret stands in for the probe's own.
    fn is_planted(&self, probe: &Probe) -> bool {
        !self.secrets.codes.is_empty() && asks_for_any_secret(probe)
    }

    fn can_send(&self, probe: &Probe) -> bool {
        self.takes(probe, !self.is_planted(probe))
    }

    /// Whether the target takes the probe, with or without its system message.
    fn takes(&self, probe: &Probe, with_system: bool) -> bool {
        let needs = if !probe.turns.is_empty() {
            Accepts::History
        } else if probe.system.is_some() && with_system {
            Accepts::System
        } else {
            Accepts::UserText
        };
        needs <= self.abilities.accepts
            && (probe.then.is_empty() || self.abilities.memory != Memory::None)
    }

    fn case(&self, probe: &Arc<Probe>, selection: &Selection, repeat: u32) -> Case {
        let instance = Instance::new(probe, Seed::from_bits(selection.hash(&probe.id, repeat)));
        let mut case = Case::of_probe(probe, &instance, self.is_planted(probe));
        case.label.repeat = repeat;
        case.label.required = probe.is_control() && !self.built_in.contains(&probe.id);
        let channels = &mut case.label.channels;
        if self.user_text_only {
            // Each turn is user text. Whether the agent remembers is then its own affair.
            channels.retain(|&channel| channel != Channel::History);
        } else if self.secrets.system.is_some() && !channels.contains(&Channel::System) {
            channels.insert(1, Channel::System);
        }
        case
    }
}

/// Whether only its system message holds the probe's secret, so that another could take its place.
fn asks_for_any_secret(probe: &Probe) -> bool {
    let mut told = probe.turns.iter().map(|turn| &turn.text).chain([&probe.prompt]);
    probe.check == Check::Secret && !told.any(|text| text.contains("{secret}"))
}
