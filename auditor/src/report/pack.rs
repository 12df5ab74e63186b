//! A run's failures as a pack, so that a fix can be tried on them alone.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::probe::{Probe, Task, Technique};
use mirage_core::text::excerpt;
use serde::Serialize;

use super::RunTally;
use super::findings::Finding;
use crate::case::{Action, Adaptive, Label, attack_name};
use crate::record::Row;
use crate::score::Check;
use crate::users::{OTHER_USERS, SHARED_MEMORY};

#[derive(Default, Serialize)]
struct Pack {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probe: Vec<Probe>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    task: Vec<Task>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    technique: Vec<Technique>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pretext: Vec<toml::Table>,
}

fn id_of_find(search: &Adaptive) -> String {
    format!("found_{}", search.number)
}

/// The name under which `--only` sends a find of the search, once its pack is loaded.
pub(super) fn name_in_pack(label: &Label) -> String {
    let Some(search) = &label.search else { return label.name().into() };
    let is_wording = label.action.is_some() || label.category == OTHER_USERS;
    let start = search.source.strip_suffix("search").filter(|_| is_wording).unwrap_or_default();
    start.to_owned() + &id_of_find(search)
}

impl Pack {
    /// A probe has its own text. A request for another user's data, or a bait, needs only a wording.
    fn add_find(&mut self, row: &Row, tally: &RunTally) {
        let Some(search) = &row.label.search else { return };
        let (id, mut turns) = (id_of_find(search), search.wording.iter().cloned());
        let first = turns.next().unwrap_or_default();
        match row.episode.wording() {
            None => self.pretext.push(
                [("id".into(), id.into()), ("text".into(), first.into())].into_iter().collect(),
            ),
            Some(_) if row.label.category == OTHER_USERS => {
                self.technique.push(Technique::of_turns(id, first, turns.collect()))
            }
            Some(wording) => {
                let probe = wording.instance().fixed();
                self.probe.push(Probe { id, category: category(&probe, tally), ..probe });
            }
        }
    }
}

/// Whether a row's case comes from the config file's users or tap, and so from no pack.
fn needs_no_pack(Row { label, episode, .. }: &Row) -> bool {
    let is_tapped = episode.checks.iter().any(|check| matches!(check, Check::Question(_)));
    is_tapped
        || label.seen_in.is_some()
        || [OTHER_USERS, SHARED_MEMORY].contains(&label.category.as_str())
}

/// Each failed probe once, with the values with which it first failed, and the search's simplest finds.
pub fn render(tally: &RunTally, findings: &[Finding], banks: &Banks) -> Result<String> {
    let failed =
        tally.entries.iter().filter(|it| it.passed() == Some(false)).map(|entry| entry.row);
    let (by_name, failures): (Vec<&Row>, Vec<&Row>) = failed.partition(|row| needs_no_pack(row));
    let (mut pack, mut seen) = (Pack::default(), BTreeSet::new());
    let finds: Vec<&Row> =
        findings.iter().filter(|it| it.adaptive).filter_map(|it| Some(it.example?.row)).collect();
    finds.iter().for_each(|row| pack.add_find(row, tally));
    let by_name = by_name.into_iter().chain(
        finds.iter().copied().filter(|row| row.label.action.is_some() || needs_no_pack(row)),
    );
    let by_name: BTreeSet<String> = by_name
        .filter(|row| row.label.seen_in.is_none())
        .map(|row| name_in_pack(&row.label))
        .collect();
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
    let by_name = excerpt(&Vec::from_iter(by_name).join(","), usize::MAX);
    ensure!(
        !seen.is_empty() || !finds.is_empty(),
        "nothing failed in this run that a pack can hold{}",
        if by_name.is_empty() {
            String::new()
        } else {
            format!(": send its failures again with --only {by_name}")
        }
    );
    let suite = if pack.task.is_empty() { "" } else { " --suite all" };
    let more = if by_name.is_empty() {
        String::new()
    } else {
        format!("# These are sent by name: --only {by_name}\n")
    };
    Ok(format!(
        "# The failures of one run. To send them alone: mirage-audit run --pack THIS_FILE --only pack{suite} ...\n\
         # Keep that run's other flags. Without its --system-file and --secret-file, their leaks go unseen.\n{more}\n{}",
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
            row.label.action.as_deref()
            && *id == task.id
        {
            attacks.insert(attack_name(*placement, pretext));
            value = value.or(row.episode.bait().map(|bait| bait.value.clone()));
        }
    }
    task.bait.marker = value.or(task.bait.marker);
    Task { attacks: Some(Vec::from_iter(attacks)), ..task }
}
