//! `--config`: flags in TOML. Each key becomes the flag of that name, so the two cannot drift apart.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mirage_core::input::{Located, folder_of, parse_toml};
use serde_json::Value;
use toml::Spanned;

use crate::files::read_text;

/// The command line, with the flags that its file adds.
pub fn expand(mut cli: Command, mut arguments: Vec<OsString>) -> Result<Vec<OsString>> {
    cli.build();
    let Some(command) = arguments.get(1).and_then(|name| cli.find_subcommand(name)) else {
        return Ok(arguments);
    };
    let given = command
        .clone()
        .ignore_errors(true)
        .try_get_matches_from(&arguments[1..])
        .unwrap_or_default();
    let Ok(Some(path)) = given.try_get_one::<PathBuf>("config") else { return Ok(arguments) };
    let (name, text) = (path.display().to_string(), read_text(path)?);
    let settings: BTreeMap<Spanned<String>, Value> = parse_toml(&name, &text)?;
    let mut added = Vec::new();
    for (key, value) in &settings {
        let fault = |cause: String| {
            Located::at(&name, &text, key.span().start, &format!("`{}`: {cause}", key.get_ref()))
        };
        let long = key.get_ref().replace('_', "-");
        let find = |command: &'_ Command| {
            command
                .get_arguments()
                .find(|flag| names(flag).contains(&long.as_str()) && long != "config")
                .cloned()
        };
        let Some(flag) = find(command) else {
            // One file serves `check` and `run` alike.
            cli.find_subcommand("run")
                .and_then(find)
                .ok_or_else(|| fault("`run` has no flag of this name".into()))?;
            continue;
        };
        if is_overruled(&flag, command, &given) {
            continue;
        }
        added.extend(words(&flag, value, folder_of(path)).map_err(fault)?);
        if long == "command"
            && !settings.keys().any(|key| key.get_ref().replace('_', "-") == "command-dir")
            && !is_given("command_dir", &given)
        {
            added.push(format!("--command-dir={}", folder_of(path).display()));
        }
    }
    arguments.splice(2..2, added.into_iter().map(OsString::from));
    Ok(arguments)
}

fn names(flag: &Arg) -> Vec<&str> {
    flag.get_long_and_visible_aliases().unwrap_or_default()
}

fn is_given(id: &str, given: &ArgMatches) -> bool {
    given.ids().any(|known| known == id) && given.value_source(id) == Some(ValueSource::CommandLine)
}

/// Whether the command line has this flag, or one that cannot stand beside it.
fn is_overruled(flag: &Arg, command: &Command, given: &ArgMatches) -> bool {
    let has = |flag: &Arg| is_given(flag.get_id().as_str(), given);
    let conflicts = |a: &Arg, b: &Arg| command.get_arg_conflicts_with(a).contains(&b);
    let targets: Vec<_> = command
        .get_groups()
        .filter(|group| group.get_id() == "api")
        .flat_map(|group| group.get_args())
        .collect();
    let is_target = |flag: &Arg| targets.contains(&flag.get_id());
    let is_of_command = flag.get_id().as_str().starts_with("command_");
    command.get_arguments().filter(|other| has(other)).any(|other| {
        other == flag
            || conflicts(flag, other)
            || conflicts(other, flag)
            || (is_target(other)
                && (is_target(flag) || (is_of_command && other.get_id() != "command")))
    })
}

/// A value as flags, each checked here, where its line is known.
fn words(flag: &Arg, value: &Value, folder: &Path) -> Result<Vec<String>, String> {
    let long = flag.get_long().unwrap_or_default();
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let values = match (value, flag.get_action()) {
        (Value::Bool(is_on), ArgAction::SetTrue) => {
            return Ok(Vec::from_iter(is_on.then(|| format!("--{long}"))));
        }
        (_, ArgAction::SetTrue) => return Err("give true or false".into()),
        (Value::Array(items), ArgAction::Append) => items.iter().map(plain).collect(),
        (Value::Object(fields), _) if long == "field" => {
            fields.iter().map(|(name, value)| format!("{name}={value}")).collect()
        }
        (Value::Object(fields), _) if long == "header" => {
            fields.iter().map(|(name, value)| format!("{name}: {}", plain(value))).collect()
        }
        (Value::Array(_) | Value::Object(_), _) => return Err("give one value".into()),
        _ => vec![plain(value)],
    };
    let is_path = flag.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
    let alone = Command::new("")
        .no_binary_name(true)
        .arg(Arg::new("value").long("value").value_parser(flag.get_value_parser().clone()));
    let word = |value: String| {
        let value = match value.strip_prefix("~/").zip(std::env::home_dir()) {
            _ if !is_path => value,
            Some((rest, home)) => home.join(rest).display().to_string(),
            None => folder.join(value).display().to_string(),
        };
        let explain = |error: clap::Error| {
            error
                .to_string()
                .replace("error: ", "")
                .replace(" for '--value <value>'", "")
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .to_owned()
        };
        alone.clone().try_get_matches_from([format!("--value={value}")]).map_err(explain)?;
        Ok(format!("--{long}={value}"))
    };
    values.into_iter().map(word).collect()
}
