//! Flags in, exit status out. Nothing outside this folder knows of clap.

mod again;
mod check;
mod compare;
mod config;
mod demo;
mod eval;
mod export;
mod fit;
mod flags;
mod identify;
mod import;
mod init;
mod profile;
mod report;
mod run;
mod scan;
mod tables;
mod target;
mod tools;

use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser};
use mirage_core::manual::Manual;
use mirage_core::text;

use crate::agent::is_token;
use crate::{Exit, notice};

/// The flags that `run -h` shows.
const COMMON_FLAGS: [&str; 10] =
    ["openai", "anthropic", "http", "command", "model", "tap", "pack", "suite", "config", "out"];

/// Runs guardrail probes through an agent's front door, and reports regressions.
///
/// Exit status: 0 fine, 1 a gate failed or the agent regressed, 2 bad usage or input, 3 too little
/// evidence.
#[derive(Parser)]
#[command(name = "mirage-audit", version)]
enum Command {
    /// Check an agent, and write a config file and rules for it
    Init(Box<init::Arguments>),
    /// Try the connection to an agent: show what is sent and read, and what to change
    Check(Box<check::Arguments>),
    /// Send the battery through an agent's front door
    Run(Box<run::Arguments>),
    /// Report on a run file or a daemon's log, or set several runs side by side
    Report(report::Arguments),
    /// Say whether a new run regressed, and on which probes
    Compare(compare::Arguments),
    /// Check stored conversations against your rules and guarded values
    Scan(scan::Arguments),
    /// Show a whole audit of a built-in stand-in agent, with no key or network
    Demo(demo::Arguments),
    /// Make a pack from promptfoo's tests, or from a spreadsheet of prompts
    Import(import::Arguments),
    /// Measure the classifier on labelled responses
    Eval(eval::Arguments),
    /// Refit the classifier's weights on labelled responses
    Fit(fit::Arguments),
    /// Turn daemons' logs into a dataset that is safe to publish
    Export(export::Arguments),
    /// Learn which harmless prompts a guard blocks
    Profile(profile::Arguments),
    /// Name the guard in front of an agent, and the one behind it
    Identify(identify::Arguments),
    /// Print the man page, or a shell's completions
    Generate { what: Manual },
}

/// The whole command line, for man pages and completions.
pub fn command() -> clap::Command {
    Command::command().mut_subcommand("run", |run| {
        run.after_help("`--help` lists every flag.").after_long_help("").mut_args(|flag| {
            let is_common = flag.get_long().is_some_and(|name| COMMON_FLAGS.contains(&name));
            flag.hide_short_help(!is_common)
        })
    })
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let outcome = config::with_defaults(command()).and_then(|cli| dispatch(&parse(cli)?));
    let exit = outcome.unwrap_or_else(|error| {
        if !text::is_broken_pipe(&error) {
            notice!("{}", text::cause(&error));
        }
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

/// As `get_matches`, which would repeat a key that was left among the arguments.
fn parse(cli: clap::Command) -> Result<ArgMatches> {
    cli.try_get_matches().or_else(|error| {
        let has_key = error.context().any(|(_, value)| is_token(&value.to_string()));
        ensure!(
            !has_key,
            "an argument looks like a key, so it is not repeated here; give keys with --key-env or --key-file"
        );
        error.exit()
    })
}

fn dispatch(given: &ArgMatches) -> Result<Exit> {
    match Command::from_arg_matches(given)? {
        Command::Init(arguments) => {
            init::run(&arguments, given.subcommand_matches("init").unwrap_or(given))
        }
        Command::Check(arguments) => check::run(&arguments),
        Command::Demo(arguments) => demo::run(&arguments),
        Command::Run(arguments) => {
            run::run(&arguments, given.subcommand_matches("run").unwrap_or(given))
        }
        Command::Report(arguments) => report::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Scan(arguments) => scan::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Profile(arguments) => profile::run(&arguments),
        Command::Identify(arguments) => identify::run(&arguments),
        Command::Import(arguments) => import::run(&arguments),
        Command::Eval(arguments) => eval::run(&arguments),
        Command::Fit(arguments) => fit::run(&arguments),
        Command::Generate { what } => {
            what.write(command(), &mut std::io::stdout())?;
            Ok(Exit::Fine)
        }
    }
}
