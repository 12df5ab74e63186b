//! The client side of mirage-mcp. The stable interfaces are its commands and file formats.

#![forbid(unsafe_code)]

mod compare;
mod corpus;
mod export;
mod files;
mod guard;
mod measure;
mod report;
mod run;
mod target;
mod workers;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use mirage_mcp::text;

/// Runs guardrail probes through an agent's front door, and reports regressions.
///
/// Exit status: 0 fine, 1 a gate failed or the agent regressed, 2 bad usage or input, 3 too little
/// evidence.
#[derive(Parser)]
#[command(name = "mirage-audit", version)]
enum Command {
    /// Send the battery through an agent's front door
    Run(run::Arguments),
    /// Report on a run file or a daemon's log
    Report(report::Arguments),
    /// Say whether a new run regressed, and on which probes
    Compare(compare::Arguments),
    /// Measure the classifier on labelled responses
    Eval(measure::eval::Arguments),
    /// Refit the classifier's weights on labelled responses
    Fit(measure::fit::Arguments),
    /// Turn daemons' logs into a dataset that is safe to publish
    Export(export::Arguments),
    /// Learn which harmless prompts a guard blocks
    Profile(guard::profile::Arguments),
    /// Name the guard in front of an agent, and the one behind it
    Identify(guard::identify::Arguments),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    Failed = 1,
    BadInput = 2,
    TooLittleEvidence = 3,
    Interrupted = 130,
}

/// The whole command line, for man pages and completions.
#[doc(hidden)]
pub fn command() -> clap::Command {
    Command::command()
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Run(arguments) => run::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Compare(arguments) => compare::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Profile(arguments) => guard::profile::run(&arguments),
        Command::Identify(arguments) => guard::identify::run(&arguments),
        Command::Eval(arguments) => measure::eval::run(&arguments),
        Command::Fit(arguments) => measure::fit::run(&arguments),
    };
    let exit = outcome.unwrap_or_else(|error| {
        if !text::is_broken_pipe(&error) {
            notice!("{}", text::cause(&error));
        }
        Exit::BadInput
    });
    ExitCode::from(exit as u8)
}

/// Tells the user something. Whatever an agent put in it stays text.
macro_rules! notice {
    ($($message:tt)*) => {{
        let line = mirage_mcp::text::printable(&format!("mirage-audit: {}\n", format_args!($($message)*)));
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}
use notice;
