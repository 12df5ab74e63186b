//! Which of `run`'s flags a finding's command repeats.

use clap::ArgMatches;
use clap::parser::ValueSource;

type Flags = Vec<(String, Option<String>)>;

/// The flags that choose a run's cases and name its file. A finding's command has its own.
const OF_ONE_RUN: [&str; 12] = [
    "out",
    "only",
    "seed",
    "repeats",
    "resume",
    "suite",
    "sample",
    "name",
    "show_secrets",
    "attacker",
    "attacker_model",
    "attacker_key_env",
];
const GATES: [&str; 5] =
    ["fail_on", "baseline", "max_failure_rate", "max_over_refusal", "max_unanswered"];

fn values(given: &ArgMatches, id: &str) -> impl Iterator<Item = (String, Option<String>)> {
    let is_switch = given.try_get_one::<bool>(id).is_ok();
    let raw = given.get_raw(id).into_iter().flatten();
    raw.map(move |value| {
        (id.replace('_', "-"), (!is_switch).then(|| value.to_string_lossy().into()))
    })
}

/// The flags that reach the same agent with the same checks, and exit 1 on any failure.
pub fn flags(given: &ArgMatches) -> Flags {
    let command = super::command();
    let all = command.find_subcommand("run").into_iter().flat_map(|run| run.get_arguments());
    let typed = all.map(|flag| flag.get_id().as_str()).filter(|id| {
        given.value_source(id) == Some(ValueSource::CommandLine)
            && !OF_ONE_RUN.contains(id)
            && !GATES.contains(id)
            && *id != "adapt"
    });
    let mut flags: Flags = typed.flat_map(|id| values(given, id)).collect();
    // What the config file says of these can only be overruled.
    if given.contains_id("config") {
        let has_search = given.get_one::<u32>("adapt") != Some(&0);
        flags.extend(has_search.then(|| ("adapt".into(), Some("0".into()))));
        flags.extend(
            GATES
                .iter()
                .any(|id| given.contains_id(id))
                .then(|| ("fail-on".into(), Some("low".into()))),
        );
    }
    flags
}

pub fn packs_in_config(given: &ArgMatches) -> Flags {
    values(given, "pack")
        .filter(|_| given.value_source("pack") != Some(ValueSource::CommandLine))
        .collect()
}
