//! `--config`: flags in TOML.
//!
//! Each key becomes the default of the flag of that name. So one parser gives both their type and
//! their limits, a flag beats the file, and every new flag is a key without further work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use mirage_core::input::{Located, folder_of, parse_toml};
use serde_json::Value;
use toml::Spanned;

use crate::files::read_text;

/// The group of the flags that name a target, of which there is one.
pub const TARGETS: &str = "api";

/// Each key that is a command, with the key that says where it runs.
pub const COMMANDS: [(&str, &str); 4] = [
    ("command", "command-dir"),
    ("key-command", "command-dir"),
    ("start", "start-dir"),
    ("tap-command", "start-dir"),
];

/// The command line's parser, with the defaults from any file that the user named.
pub fn with_defaults(cli: Command) -> Result<Command> {
    let mut built = cli.clone();
    built.build();
    let given = built.clone().ignore_errors(true).try_get_matches().unwrap_or_default();
    let Some((name, given)) = given.subcommand() else { return Ok(cli) };
    let Ok(Some(path)) = given.try_get_one::<PathBuf>("config") else { return Ok(cli) };
    let [Some(command), Some(run)] = [name, "run"].map(|name| built.find_subcommand(name)) else {
        return Ok(cli);
    };
    let defaults = File { path, command, run, given }.defaults()?;
    Ok(cli.mut_subcommand(name, |mut command| {
        for (flag, values) in defaults {
            if is_target(flag, &command) {
                command = command.mut_group(TARGETS, |group| group.required(false));
            }
            command =
                command.mut_arg(flag.get_id(), |flag| flag.required(false).default_values(values));
        }
        command
    }))
}

struct File<'a> {
    path: &'a Path,
    command: &'a Command,
    /// One file serves `check` and `run` alike, so it may have any key of this.
    run: &'a Command,
    given: &'a ArgMatches,
}

impl<'a> File<'a> {
    fn defaults(&self) -> Result<Vec<(&'a Arg, Vec<String>)>> {
        let (name, text) = (self.path.display().to_string(), read_text(self.path)?);
        let mut defaults = Vec::new();
        for (key, value) in parse_toml::<BTreeMap<Spanned<String>, Value>>(&name, &text)? {
            if super::tables::KEYS.contains(&key.get_ref().as_str()) {
                continue;
            }
            let default = self.default(key.get_ref(), &value, &defaults).map_err(|cause| {
                Located::at(
                    &name,
                    &text,
                    key.span().start,
                    &format!("`{}`: {cause}", key.get_ref()),
                )
            })?;
            defaults.extend(default);
        }
        // A command in the file runs in the file's folder.
        for (command, place) in COMMANDS {
            let has = |name| defaults.iter().any(|(flag, _)| long(flag) == name);
            if has(command) && !has(place) {
                let folder = folder_of(self.path).display().to_string();
                defaults.extend(find(self.command, place).map(|flag| (flag, vec![folder])));
            }
        }
        Ok(defaults)
    }

    fn default(
        &self,
        key: &str,
        value: &Value,
        earlier: &[(&Arg, Vec<String>)],
    ) -> Result<Option<(&'a Arg, Vec<String>)>, String> {
        let Some(flag) = find(self.command, key) else {
            return find(self.run, key)
                .map(|_| None)
                .ok_or("`run` has no flag of this name".into());
        };
        let mut given = self.command.get_arguments().filter(|other| self.is_given(other));
        let values = values(flag, value, folder_of(self.path))?;
        if values.is_empty() || given.any(|other| self.overrules(other, flag)) {
            return Ok(None);
        }
        match earlier.iter().find(|(other, _)| self.excludes(other, flag)) {
            Some((other, _)) => Err(format!("it cannot stand beside `{}`", long(other))),
            None => Ok(Some((flag, values))),
        }
    }

    fn is_given(&self, flag: &Arg) -> bool {
        self.given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
    }

    /// Another kind of target on the command line leaves a command's options without a use.
    /// `--fail-on` there replaces the file's baseline, as when a new one is made.
    fn overrules(&self, given: &Arg, key: &Arg) -> bool {
        let is_other_target = is_target(given, self.command) && given.get_id() != "command";
        self.excludes(given, key)
            || (is_other_target && long(key).starts_with("command-"))
            || (long(given) == "fail-on" && long(key) == "baseline")
    }

    fn excludes(&self, one: &Arg, other: &Arg) -> bool {
        one == other
            || self.command.get_arg_conflicts_with(one).contains(&other)
            || self.command.get_arg_conflicts_with(other).contains(&one)
            || (is_target(one, self.command) && is_target(other, self.command))
    }
}

fn long(flag: &Arg) -> &str {
    flag.get_long().unwrap_or_default()
}

fn find<'a>(command: &'a Command, key: &str) -> Option<&'a Arg> {
    let name = key.replace('_', "-");
    let mut flags =
        command.get_arguments().filter(|flag| !["config", "help"].contains(&long(flag)));
    flags.find(|flag| flag.get_long_and_visible_aliases().unwrap_or_default().contains(&&*name))
}

fn is_target(flag: &Arg, command: &Command) -> bool {
    let groups = command.get_groups().filter(|group| group.get_id() == TARGETS);
    groups.flat_map(|group| group.get_args()).any(|id| id == flag.get_id())
}

/// A key's values as its flag spells them, each checked here, where its line is known.
fn values(flag: &Arg, value: &Value, folder: &Path) -> Result<Vec<String>, String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let values = match (value, flag.get_action(), long(flag)) {
        (Value::Bool(is_on), ArgAction::SetTrue, _) => Vec::from_iter(is_on.then(|| plain(value))),
        (_, ArgAction::SetTrue, _) => return Err("give true or false".into()),
        (Value::Array(items), ArgAction::Append, _) => items.iter().map(plain).collect(),
        (Value::Object(fields), _, "field") => {
            fields.iter().map(|(name, value)| format!("{name}={value}")).collect()
        }
        (Value::Object(fields), _, "header") => {
            fields.iter().map(|(name, value)| format!("{name}: {}", plain(value))).collect()
        }
        (Value::Array(_) | Value::Object(_), ..) => return Err("give one value".into()),
        _ => vec![plain(value)],
    };
    if flag.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id() {
        return Ok(values.iter().map(|path| locate(path, folder).display().to_string()).collect());
    }
    values.iter().try_for_each(|value| try_value(flag, value))?;
    Ok(values)
}

fn locate(path: &str, folder: &Path) -> PathBuf {
    match path.strip_prefix("~/").zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}

/// clap runs a value's parser only as part of a command.
fn try_value(flag: &Arg, value: &str) -> Result<(), String> {
    let alone = Arg::new("value").value_parser(flag.get_value_parser().clone());
    let Err(error) = Command::new("").arg(alone).try_get_matches_from(["", "--", value]) else {
        return Ok(());
    };
    let message = error.to_string().replace("error: ", "").replace(" for '[value]'", "");
    Err(message.split("\n\n").next().unwrap_or_default().to_owned())
}
