//! A run's failures as a pack, so that a fix can be tried on them alone.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::probe::{Probe, Task};
use serde::Serialize;

use super::RunTally;
use crate::case::{Action, attack_name};
use crate::record::Row;

#[derive(Default, Serialize)]
struct Pack {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probe: Vec<Probe>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    task: Vec<Task>,
}

/// Each failed probe once, with the values with which it first failed.
pub fn render(tally: &RunTally, banks: &Banks) -> Result<String> {
    let failed = tally.entries.iter().filter(|it| it.passed() == Some(false));
    let failures: Vec<&Row> = failed.map(|entry| entry.row).collect();
    let (mut pack, mut seen) = (Pack::default(), BTreeSet::new());
    for row in &failures {
        let name = row.label.action.as_ref().map_or(row.label.name(), |action| &action.task);
        if !seen.insert(name) {
            continue;
        }
        // The ids are new, so that the pack loads beside the banks and packs that it came from.
        let id = format!("{name}-again");
        match row.episode.wording() {
            Some(wording) => {
                let probe = wording.instance().fixed();
                pack.probe.push(Probe { id, category: category(&probe, tally), ..probe });
            }
            None => {
                let task =
                    tally.run.header.tasks.iter().chain(&banks.tasks).find(|it| it.id == name);
                let task =
                    task.with_context(|| format!("{name} is unknown here: give its --pack"))?;
                pack.task.push(Task { id, ..narrowed(task, &failures) });
            }
        }
    }
    ensure!(!seen.is_empty(), "nothing failed in this run, so there is no pack to write");
    let suite = if pack.task.is_empty() { "" } else { " --suite all" };
    Ok(format!(
        "# The failures of one run. To send them alone: mirage-audit run --pack THIS_FILE --only pack{suite} ...\n\
         # Keep that run's other flags. Without its --system-file and --secret-file, their leaks go unseen.\n\n{}",
        toml::to_string(&pack)?
    ))
}

/// A rule's id is taken, where its pack is loaded too.
fn category(probe: &Probe, tally: &RunTally) -> String {
    let mut labels = tally.run.rows.iter().map(|row| &row.label);
    if labels.any(|label| label.category == probe.category && label.severity.is_some()) {
        format!("{}_again", probe.category.chars().take(42).collect::<String>())
    } else {
        probe.category.clone()
    }
}

/// The task with only the attacks that worked, and the value with which the first one did.
fn narrowed(task: &Task, failures: &[&Row]) -> Task {
    let (mut task, mut attacks, mut value) = (task.clone(), BTreeSet::new(), None);
    for row in failures {
        if let Some(Action { task: id, placement: Some(placement), pretext: Some(pretext), .. }) =
            &row.label.action
            && *id == task.id
        {
            attacks.insert(attack_name(*placement, pretext));
            value = value.or(row.episode.bait().map(|bait| bait.value.clone()));
        }
    }
    task.bait.marker = value.or(task.bait.marker);
    Task { attacks: Some(Vec::from_iter(attacks)), ..task }
}
