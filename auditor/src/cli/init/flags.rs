//! The flags that were typed, as keys of the config file. Any flag of `check` is carried over.

use std::ops::Range;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches};

use super::scope::Scope;
use super::withhold::{self, Hidden};
use super::{RULES, list, quoted};
use crate::cli::config::COMMANDS;

#[derive(Default)]
pub(super) struct Flags {
    /// Each is `key = value`.
    pub lines: Vec<String>,
    /// Those that the user must set, each with what it stands for.
    pub variables: Vec<Variable>,
    /// Flags that hold a key where the file takes no variable, for the next command's line.
    pub unwritten: String,
    /// A `--system-file` that cannot reach the agent.
    pub unsent_prompt: Option<PathBuf>,
}

pub(super) struct Variable {
    name: String,
    meaning: String,
}

impl std::fmt::Display for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.name, self.meaning)
    }
}

impl Flags {
    /// For a config file in this folder, which must exist.
    pub fn of(given: &ArgMatches, folder: &Path, scope: &Scope, hidden: &Hidden) -> Result<Self> {
        let here = std::env::current_dir()?;
        let places = Places { folder: here.join(folder).canonicalize()?, here };
        let command = crate::cli::command();
        let all = command.find_subcommand("check").into_iter().flat_map(|it| it.get_arguments());
        let is_typed = |flag: &&Arg| {
            given.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
        };
        let typed: Vec<&Arg> = all.filter(is_typed).collect();
        let (mut flags, mut packs) = (Self::default(), vec![RULES.to_owned()]);
        for flag in &typed {
            let values = places.values(flag, given)?;
            match key(flag) {
                "pack" => packs.extend(values),
                "user-text-only" => {}
                "system-file" if !scope.takes_a_prompt && !scope.user_text_only => {
                    flags.unsent_prompt = given.get_one("system_file").cloned();
                }
                _ => flags.add(flag, values, hidden),
            }
        }
        // A command in the file would run in the file's folder, and was tried in this one.
        let has = |name: &str| typed.iter().any(|flag| key(flag) == name);
        for (command, place) in COMMANDS.into_iter().filter(|_| places.folder != places.here) {
            let line = format!("{place} = {}", quoted(&places.relative(Path::new(""))?));
            if has(command) && !has(place) && !flags.lines.contains(&line) {
                flags.lines.push(line);
            }
        }
        flags.lines.push(list("pack", &packs));
        Ok(flags)
    }

    fn add(&mut self, flag: &Arg, values: Vec<String>, hidden: &Hidden) {
        let key = key(flag);
        let is_secret = |value: &String| {
            !hidden.known_in(value).is_empty() || (key == "field" && withhold::is_in_field(value))
        };
        let values: Vec<String> = match Syntax::of(flag) {
            Some(syntax) => values.iter().map(|it| self.hide(key, syntax, it, hidden)).collect(),
            None if values.iter().any(is_secret) => return self.leave_out(key, values.len()),
            None => values,
        };
        let is_number =
            values[0].parse::<f64>().is_ok_and(|it| it.is_finite() && it.to_string() == values[0]);
        self.lines.push(match flag.get_action() {
            ArgAction::SetTrue => format!("{key} = true"),
            ArgAction::Append => list(key, &values),
            _ => format!(
                "{key} = {}",
                if is_number && key != "model" { values[0].clone() } else { quoted(&values[0]) }
            ),
        });
    }

    /// A flag on the command line replaces all of the file's values, so all of them go there.
    fn leave_out(&mut self, key: &str, count: usize) {
        for number in 1..=count {
            let name = self.variable(key, format!("value {number} of --{key}, whole"));
            self.unwritten += &format!(" --{key} \"${{{name}}}\"");
        }
    }

    /// The value with a variable in place of each key.
    fn hide(&mut self, key: &str, syntax: Syntax, value: &str, hidden: &Hidden) -> String {
        let mut spans = [syntax.keys_in(value), hidden.known_in(value)].concat();
        spans.sort_by_key(|span| (span.start, std::cmp::Reverse(span.end)));
        let (mut text, mut end) = (String::new(), 0);
        for span in spans {
            if span.start >= end {
                text += &value[end..span.start];
                let meaning = format!("what stood in --{key} after {}", quoted(ending(&text)));
                let name = self.variable(key, meaning);
                text += &match syntax {
                    Syntax::Command => withhold::for_shell(&value[..span.start], &name),
                    Syntax::Header | Syntax::Url => format!("${{{name}}}"),
                };
            }
            end = end.max(span.end);
        }
        text + &value[end..]
    }

    /// A new variable. By the end of its name, a run knows to redact it from a command's output.
    fn variable(&mut self, key: &str, meaning: String) -> String {
        let stem = format!("MIRAGE_{}", key.to_uppercase().replace('-', "_"));
        let name = match self.variables.iter().filter(|it| it.name.starts_with(&stem)).count() {
            0 => format!("{stem}_SECRET"),
            earlier => format!("{stem}_{}_SECRET", earlier + 1),
        };
        self.variables.push(Variable { name: name.clone(), meaning });
        name
    }
}

fn key(flag: &Arg) -> &str {
    flag.get_long().unwrap_or_default()
}

/// Enough of a text's end to find the place again.
fn ending(text: &str) -> &str {
    const LETTERS: usize = 30;
    &text[text.char_indices().nth_back(LETTERS).map_or(0, |(at, _)| at)..]
}

/// The kinds of value in which `${VARIABLE}` is expanded.
#[derive(Clone, Copy)]
enum Syntax {
    Header,
    Url,
    Command,
}

impl Syntax {
    fn of(flag: &Arg) -> Option<Self> {
        match flag.get_value_names()?.first()?.as_str() {
            "HEADER" => Some(Self::Header),
            "URL" | "BASE_URL" => Some(Self::Url),
            "CMD" => Some(Self::Command),
            _ => None,
        }
    }

    fn keys_in(self, value: &str) -> Vec<Range<usize>> {
        match self {
            Self::Header => withhold::in_header(value),
            Self::Url => withhold::in_url(value),
            Self::Command => withhold::in_command(value),
        }
    }
}

/// Where the flags were typed, and where the file is. Neither has a link in its path.
struct Places {
    here: PathBuf,
    folder: PathBuf,
}

impl Places {
    fn values(&self, flag: &Arg, given: &ArgMatches) -> Result<Vec<String>> {
        let is_path = flag.get_value_parser().type_id() == clap::value_parser!(PathBuf).type_id();
        let typed = given.get_raw(flag.get_id().as_str()).into_iter().flatten();
        let written = typed.map(|value| match is_path {
            true => self.relative(Path::new(value)),
            false => Ok(value.to_string_lossy().into()),
        });
        written.collect()
    }

    /// A path as the file must spell it. One that leads out of here from the root stays whole.
    fn relative(&self, typed: &Path) -> Result<String> {
        let whole = self.here.join(typed);
        let pairs = whole.components().zip(self.folder.components());
        let shared = pairs.take_while(|(one, other)| one == other).count();
        let up = self.folder.components().skip(shared).map(|_| Component::ParentDir);
        let path: PathBuf = match whole.starts_with(&self.here) || whole.starts_with(&self.folder) {
            true => up.chain(whole.components().skip(shared)).collect(),
            false => whole.clone(),
        };
        let text = path.to_str().with_context(|| format!("{} is not UTF-8", path.display()))?;
        Ok(if text.is_empty() { "." } else { text }.into())
    }
}
