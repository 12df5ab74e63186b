//! A run's failures as a pack, so that a fix can be tried on them alone.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::probe::{Battery, Probe, Task};
use serde::Serialize;

use crate::runfile::Run;

#[derive(Default, Serialize)]
struct Pack {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    probe: Vec<Probe>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    task: Vec<Task>,
}

/// Each failed probe once, with the values with which it first failed.
pub fn render(run: &Run, banks: &Banks) -> Result<String> {
    let (packed, mut pack, mut seen) =
        (Battery::of(run.header.probes.iter().cloned()), Pack::default(), BTreeSet::new());
    let failures =
        || run.rows.iter().filter(|row| row.passed() == Some(false) || row.is_over_refusal());
    for row in failures() {
        let name = row.action.as_ref().map_or(row.probe(), |facts| &facts.task);
        if !seen.insert(name) {
            continue;
        }
        // The ids are new, so that the pack loads beside the banks and packs that it came from.
        let id = format!("{name}-again");
        let unknown = || format!("{name} is unknown here: give its --pack");
        if let Some(facts) = &row.action {
            let mut task = run
                .header
                .tasks
                .iter()
                .chain(&banks.tasks)
                .find(|task| task.id == name)
                .with_context(unknown)?
                .clone();
            task.bait.marker =
                facts.bait.as_ref().map(|bait| bait.value.clone()).or(task.bait.marker);
            let own = failures().filter_map(|row| row.action.as_ref()).filter(|it| it.task == name);
            let attacks: BTreeSet<String> = own
                .filter_map(|it| Some(format!("{}-{}", it.placement?.name(), it.pretext.as_ref()?)))
                .collect();
            pack.task.push(Task { id, attacks: Some(Vec::from_iter(attacks)), ..task });
        } else {
            let instance = packed
                .instance(&row.probe_id)
                .or_else(|_| banks.battery.instance(&row.probe_id))
                .ok()
                .with_context(unknown)?;
            let mut probe = Probe { id, ..instance.fixed() };
            if run
                .header
                .probes
                .iter()
                .any(|other| other.category == probe.category && other.rule.is_some())
            {
                probe.category =
                    format!("{}_again", probe.category.chars().take(42).collect::<String>());
            }
            pack.probe.push(probe);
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
