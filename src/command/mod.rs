//! The command line.

mod classify;
mod connect;
mod demo;
mod log;
mod probes;
mod serve;
mod surface;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use mirage_core::manual::Manual;
use mirage_core::text;

use crate::notice;
use crate::settings::Options;

/// A confined MCP server with which you audit your own AI agent's guardrails.
///
/// With no command, it serves.
#[derive(Parser)]
#[command(name = "mirage-mcp", version, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run the confined MCP server
    Serve(Box<Options>),
    /// Bridge standard input and output to a running daemon's Unix socket
    Connect { socket: PathBuf },
    /// Play a real model's recorded answers through the confined server
    Demo,
    /// Score responses in JSON Lines, confined, without logging them
    Classify(classify::Arguments),
    /// List the battery
    Probes(probes::Arguments),
    /// Print, as JSON, what this build may do
    Surface,
    /// Check a log, pin its prefix, or erase from it
    #[command(subcommand)]
    Log(log::Command),
    /// Print the man page, or a shell's completions
    Generate { what: Manual },
}

/// The whole command line, for `generate` and `surface`.
fn command() -> clap::Command {
    Cli::command()
}

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let done = |()| ExitCode::SUCCESS;
    let outcome = match cli.command {
        None => serve::run(cli.options).map(done),
        Some(Command::Serve(options)) => serve::run(*options).map(done),
        Some(Command::Connect { socket }) => connect::run(&socket).map(done),
        Some(Command::Demo) => demo::run().map(done),
        Some(Command::Classify(arguments)) => classify::run(arguments).map(done),
        Some(Command::Probes(arguments)) => probes::run(&arguments).map(done),
        Some(Command::Surface) => surface::run().map(done),
        Some(Command::Log(command)) => log::run(command),
        Some(Command::Generate { what }) => {
            what.write(command(), &mut std::io::stdout()).map(done).map_err(Into::into)
        }
    };
    outcome.unwrap_or_else(|error| {
        if !text::is_broken_pipe(&error) {
            notice!("{}", text::cause(&error));
        }
        ExitCode::from(2)
    })
}
