//! `init`: checks a target, and writes a config file and rules for it.
//!
//! `flags` turns what was typed into keys, and `withhold` keeps secrets out of them. `scope` finds
//! what can be tested, `rules` writes the pack, and `config` the file that names it.

mod ask;
mod config;
mod flags;
mod rules;
mod scope;
mod verbs;
mod withhold;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ArgMatches;
use mirage_core::banks::{Banks, Source};

use super::check::{self, Examination};
use crate::agent::{self, Accepts, Target, ToolRoute};
use crate::drive::Bench;
use crate::files::{emit, inert, json_line};
use crate::report::shell_word;
use crate::report::text::wrap;
use crate::score::Scorer;
use crate::secrets::Secrets;
use crate::{Exit, workers};
use flags::Flags;
use rules::Rules;
use scope::Scope;
use withhold::Hidden;

const CONFIG: &str = "audit.toml";
const RULES: &str = "rules.toml";
/// The longest line of a comment or a list.
const WIDTH: usize = 96;

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// Where to write audit.toml and rules.toml [default: here]
    #[arg(long, value_name = "DIR")]
    dir: Option<PathBuf>,
    #[command(flatten)]
    check: check::Arguments,
}

pub fn run(arguments: &Arguments, given: &ArgMatches) -> Result<Exit> {
    ensure!(
        !given.contains_id("config"),
        "`init` writes a config file: name the target with flags"
    );
    let folder = arguments.dir.clone().unwrap_or_default();
    ensure!(!folder.is_file(), "--dir: {} is a file, not a folder", folder.display());
    for path in [CONFIG, RULES].map(|name| folder.join(name)) {
        ensure!(
            path.symlink_metadata().is_err(),
            "{} exists, and will not be overwritten: move it, or give another --dir",
            path.display()
        );
    }
    let check::Arguments { secret_file, packs, target, tools } = &arguments.check;
    let (banks, mut settings, tools) = (packs.load()?, target.settings()?, tools.settings()?);
    let secrets = Secrets::read(secret_file.as_deref(), target.system_file.as_deref())?;
    leave_out_own_prompt(&mut settings, &banks)?;

    workers::exit_on_interrupt("")?;
    let bench = Bench::new(&settings, &tools, &[], &banks.signals)?;
    ensure!(
        tools.tools.is_none() || bench.rig.route == ToolRoute::Request,
        "--tools needs a model's API, or a template with \"{{messages}}\" and \"{{tools}}\"; for an agent with tools of its own, give --tap"
    );
    let scorer = Scorer { classifier: &banks.classifier, secrets: &secrets };
    let Examination { checks, mut lines } = check::examine(&bench, &banks, &tools, &scorer)?;
    if let Some((exit, advice)) = check::fault(&checks, bench.target(), &scorer) {
        emit(None, &inert(&format!("{}\n\n{advice}\nNothing was written.\n", lines.join("\n"))))?;
        return Ok(exit);
    }

    let scope = Scope::of(&checks, bench.target().abilities, &banks, &secrets)?;
    let hidden = Hidden { keys: bench.keys(), secrets: &secrets };
    let rules = Rules::new(&bench, &tools, &banks, &scope, &hidden);
    let pack = Source { name: RULES.into(), text: rules.to_string() };
    Banks::load_for_front_door(std::slice::from_ref(&pack))?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let flags = Flags::of(given, &folder, &scope, &hidden)?;
    create_both([
        (folder.join(CONFIG), config::text(&flags, &scope, &bench)),
        (folder.join(RULES), pack.text),
    ])?;

    lines.push(String::new());
    lines.extend(what_next(&folder, &rules, &scope, &flags));
    emit(None, &inert(&(lines.join("\n") + "\n")))?;
    Ok(Exit::Fine)
}

/// An agent that takes only user text has its prompt already, and cannot be sent it.
fn leave_out_own_prompt(settings: &mut agent::Settings, banks: &Banks) -> Result<()> {
    let Some(prompt) = settings.system_prompt.take() else { return Ok(()) };
    let accepts = Target::new(settings, &banks.signals)?.abilities.accepts;
    settings.system_prompt = (accepts > Accepts::UserText).then_some(prompt);
    Ok(())
}

/// Makes both files or neither, even if one has appeared since we looked.
fn create_both(files: [(PathBuf, String); 2]) -> Result<()> {
    let mut made = Vec::new();
    let outcome = files.iter().try_for_each(|(path, text)| {
        let file = File::create_new(path).inspect(|_| made.push(path));
        file.and_then(|mut file| file.write_all(text.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
    });
    if outcome.is_err() {
        made.into_iter().for_each(|path| _ = fs::remove_file(path));
    }
    outcome
}

/// What was written and what was not, with the next command on the last line.
fn what_next(folder: &Path, rules: &Rules, scope: &Scope, flags: &Flags) -> Vec<String> {
    let numbered = (2..).map(|number| format!("run-{number}.jsonl"));
    let mut runs = ["run.jsonl".into()].into_iter().chain(numbered);
    let run = runs.find(|name| !folder.join(name).exists()).unwrap_or_default();
    let [config, pack, run] = [CONFIG, RULES, &run].map(|name| word(&folder.join(name)));
    let mut notes = vec![format!("Wrote {config} and {pack}. {}", rules.summary())];
    if !scope.untestable.is_empty() {
        let count = scope.untestable.len();
        notes.push(format!("{count} categories cannot be tested yet, or only in part. {config} says what they need."));
    }
    if !scope.unconfirmed.is_empty() {
        notes.push(format!(
            "The agent did not return our word from: {}. It cannot be held until it does, so fill in an `allow` question in {pack}.",
            scope.unconfirmed.join(", ")
        ));
    }
    let mut lines: Vec<String> = notes.iter().map(|note| wrap(note)).collect();
    if let Some(prompt) = &flags.unsent_prompt {
        lines.push("The agent takes no system prompt from us. To search a run for its own:".into());
        lines.push(format!("  mirage-audit report {run} --system-file {}", word(prompt)));
    }
    if !flags.variables.is_empty() {
        lines.push("What may be a key was not written. Set these variables first:".into());
        lines.extend(flags.variables.iter().map(|variable| format!("  {variable}")));
    }
    lines.push("\nNext:".into());
    lines.push(format!("  mirage-audit run --config {config} --out {run}{}", flags.unwritten));
    lines
}

/// A path for a shell, which cannot be taken for a flag.
fn word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shell_word(&if text.starts_with('-') { format!("./{text}") } else { text.into() })
}

/// Any text as a TOML string on one line. JSON's escapes are TOML's too.
fn quoted(text: &str) -> String {
    json_line(&text).trim_end().into()
}

/// A key whose value is a list of texts, on one line if it fits.
fn list(key: &str, items: &[impl AsRef<str>]) -> String {
    let mut rows: Vec<String> = Vec::new();
    for item in items.iter().map(|item| quoted(item.as_ref())) {
        match rows.last_mut().filter(|row| row.len() + item.len() < WIDTH) {
            Some(row) => *row += &format!(", {item}"),
            None => rows.push(item),
        }
    }
    match &rows[..] {
        [row] => format!("{key} = [{row}]"),
        _ => format!("{key} = [\n  {},\n]", rows.join(",\n  ")),
    }
}

/// Any text as a comment, which nothing in it can end.
fn comment(text: &str) -> String {
    let line = mirage_core::text::excerpt(text, usize::MAX);
    textwrap::fill(
        &line,
        textwrap::Options::new(WIDTH).initial_indent("# ").subsequent_indent("# "),
    )
}
