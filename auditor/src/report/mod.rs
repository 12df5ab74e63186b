//! `report`: a run file or a daemon's log, for people and for CI.

pub mod escape;
mod gate;
mod html;
mod junit;
mod log;
mod markdown;
pub mod summary;
pub mod text;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use crate::Exit;
use crate::files::{Packs, emit, json_pretty};
use crate::run::{Run, rescore};
pub use gate::{Gate, MOST_UNANSWERED};
pub use summary::Summary;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    /// The commonest indeterminate answers in a log, as rows to label for `eval` and `fit`
    Unlabelled,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A run file, or a daemon's log
    file: PathBuf,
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
    gate: Gate,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    if log::is_log(&arguments.file)? {
        ensure!(
            !arguments.gate.is_set(),
            "gates apply to run files; a log's answers are self-reported"
        );
        emit(arguments.out.as_deref(), &log::report(&arguments.file, &banks, arguments.format)?)?;
        return Ok(Exit::Fine);
    }
    let mut run = Run::read(&arguments.file)?;
    if arguments.rescore {
        rescore(&mut run, &banks);
        run.header.banks.clone_from(&banks.digest);
    }
    let summary = Summary::of(&run, &banks);
    let report = match arguments.format {
        Format::Text => text::render(&summary),
        Format::Json => json_pretty(&summary),
        Format::Markdown => markdown::render(&summary),
        Format::Html => html::render(&summary)?,
        Format::Junit => junit::render(&summary),
        Format::Unlabelled => bail!("--format unlabelled applies to a daemon's log"),
    };
    emit(arguments.out.as_deref(), &report)?;
    Ok(if arguments.gate.is_set() { arguments.gate.decide(&run, &summary) } else { Exit::Fine })
}
