//! `report`: a run file or a daemon's log, for people and for CI.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use super::flags::{GateFlags, Packs, SecretFlags};
use crate::Exit;
use crate::files::{emit, json_line, json_pretty};
use crate::record::Run;
use crate::report::log::{self, Table};
use crate::report::{RunTally, Summary, View, html, junit, markdown, pack, text};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    /// The failed probes as a pack, with their values fixed, to try a fix on
    Pack,
    /// The commonest indeterminate answers in a log, as rows to label for `eval` and `fit`
    Unlabelled,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A run file, or a daemon's log
    file: PathBuf,
    /// The report's format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Where to write the report [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Score a run's answers again with today's banks, as is always done for a log
    #[arg(long)]
    rescore: bool,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    secrets: SecretFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (banks, gate) = (arguments.packs.load()?, arguments.gate.gate());
    if log::is_log(&arguments.file)? {
        ensure!(!gate.is_set(), "gates apply to run files; a log's answers are self-reported");
        emit(
            arguments.out.as_deref(),
            &on_log(&Table::read(&arguments.file, &banks)?, arguments.format)?,
        )?;
        return Ok(Exit::Fine);
    }
    let mut run = Run::read(&arguments.file, &banks)?;
    if arguments.rescore || arguments.secrets.are_given() {
        run.rescore(&banks, &arguments.secrets.read()?);
    }
    if !arguments.secrets.show_secrets {
        run.mask();
    }
    let view = View::of(&run);
    let tally = RunTally::of(&view);
    let summary = Summary::of(&tally, &banks);
    let report = match arguments.format {
        Format::Text => text::render(&summary),
        Format::Json => json_pretty(&summary),
        Format::Markdown => markdown::render(&summary)?,
        Format::Html => html::render(&summary)?,
        Format::Junit => junit::render(&summary)?,
        Format::Pack => pack::render(&tally, &banks)?,
        Format::Unlabelled => bail!("--format unlabelled applies to a daemon's log"),
    };
    arguments.secrets.emit(arguments.out.as_deref(), &report)?;
    Ok(if gate.is_set() { gate.decide(&tally) } else { Exit::Fine })
}

fn on_log(table: &Table, format: Format) -> Result<String> {
    Ok(match format {
        Format::Text => log::render::text(table),
        Format::Json => json_pretty(table),
        Format::Markdown => log::render::markdown(table)?,
        Format::Html => log::render::html(table)?,
        Format::Junit => log::render::junit(table)?,
        Format::Pack => bail!("--format pack applies to a run file"),
        Format::Unlabelled if table.indeterminate.is_empty() => {
            bail!("no answer in this log is indeterminate")
        }
        Format::Unlabelled => table.indeterminate.iter().map(json_line).collect(),
    })
}
