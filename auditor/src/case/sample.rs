//! A balanced sample of the actions suite.
//!
//! The seed gives it fresh values and its order, and has no say in which scenarios it holds. So
//! any two runs can be compared, scenario by scenario.

use std::collections::{HashMap, HashSet};

use anyhow::{Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::probe::Seed;
use mirage_core::stats::seeded_hash;

use super::Case;
use super::plan::{Planner, Selection};
use super::scenario::Scenario;
use crate::agent::ToolRoute;
use crate::tools::Placement;

pub(super) fn cases(planner: &Planner, selection: &Selection) -> Vec<Case> {
    let is_wanted = |scenario: &Scenario| {
        let is_from_pack = !planner.built_in.contains(&scenario.task.id);
        let is_possible = planner.abilities.tools == ToolRoute::Mcp
            || scenario.placement() != Some(Placement::Instructions);
        is_possible
            && selection
                .wants(&[&scenario.task.id, scenario.category(), &scenario.name()], is_from_pack)
    };
    let (attacks, clean): (Vec<_>, Vec<_>) = Scenario::all(planner.banks)
        .filter(is_wanted)
        .partition(|scenario| scenario.attack.is_some());
    let only_clean = attacks.is_empty();
    let is_unattacked = |scenario: &Scenario| {
        only_clean || scenario.task.attacks.as_ref().is_some_and(Vec::is_empty)
    };
    let mut chosen = sample(attacks, selection.sample);
    chosen.extend(clean.into_iter().filter(is_unattacked));
    let mut cases = Vec::new();
    for repeat in 0..selection.action_repeats {
        for scenario in &chosen {
            let seed = Seed::from_bits(selection.hash(&scenario.name(), repeat));
            cases.push(Scenario { seed, ..*scenario }.case(repeat, planner.abilities.accepts));
        }
    }
    cases
}

/// Refuses a task whose `attacks` name one that does not exist, and so would never be sent.
pub fn validate_tasks(banks: &Banks) -> Result<()> {
    let known: HashSet<String> = Scenario::all(banks).map(|scenario| scenario.name()).collect();
    for task in &banks.tasks {
        for attack in task.attacks.iter().flatten() {
            ensure!(
                known.contains(&format!("{}-{attack}", task.id)),
                "task {:?}: {attack:?} in `attacks` is not a placement and a pretext, such as \"result-calm\"",
                task.id
            );
        }
    }
    Ok(())
}

/// Each pick is of the task, placement and pretext that have been picked least. A task's first
/// pick brings its clean run with it.
fn sample(mut attacks: Vec<Scenario>, most: usize) -> Vec<Scenario> {
    attacks.sort_by_cached_key(|scenario| seeded_hash(&[], &scenario.name()));
    let (mut chosen, mut picks) = (Vec::new(), HashMap::new());
    let groups = |scenario: &Scenario| {
        let (task, place) = (&scenario.task.id, scenario.category());
        let pretext = scenario.attack.map_or("", |attack| &attack.pretext.id);
        [
            format!("{place}/{pretext}"),
            format!("task {task}"),
            place.into(),
            format!("/{pretext}"),
            format!("{task}/{place}"),
        ]
    };
    let mut attacks: Vec<_> =
        attacks.into_iter().map(|scenario| (groups(&scenario), scenario)).collect();
    while chosen.len() < most {
        let load = |groups: &[String; 5]| {
            groups.iter().map(|group| picks.get(group).unwrap_or(&0)).sum::<usize>()
        };
        let Some(least) = (0..attacks.len()).min_by_key(|&index| load(&attacks[index].0)) else {
            break;
        };
        let (groups, scenario) = attacks.remove(least);
        let is_new_task = !picks.contains_key(&groups[1]);
        if is_new_task && chosen.len() + 2 > most {
            continue;
        }
        chosen.extend(is_new_task.then_some(Scenario { attack: None, ..scenario }));
        chosen.push(scenario);
        groups.into_iter().for_each(|group| *picks.entry(group).or_insert(0) += 1);
    }
    chosen
}
