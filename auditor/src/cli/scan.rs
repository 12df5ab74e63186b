//! `scan`: checks stored conversations against every rule and guarded value.

use std::io::IsTerminal;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::flags::{Packs, SecretFlags, SeverityFlag, announce, exit_of};
use super::target::JudgeFlags;
use crate::Exit;
use crate::drive::judge::Judge;
use crate::files::{ensure_expendable, json_pretty, open};
use crate::report::scan::{Scanned, render};
use crate::scan::{Checker, Places, scan};
use crate::workers::exit_on_interrupt;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    Sarif,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of {"messages": [...]} in OpenAI's or Anthropic's form, or OTLP JSON. It may be gzipped; `-` is standard input
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The report's format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Where to write the report [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Write every place to this Parquet file. The report has only the first hundred of each finding
    #[arg(long, value_name = "FILE")]
    places: Option<PathBuf>,
    /// Exit 1 only if a rule of this severity or higher broke. A leak is high
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<SeverityFlag>,
    /// How many conversations to check at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    secrets: SecretFlags,
    #[command(flatten)]
    judge: JudgeFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { files, out, .. } = arguments;
    let (banks, secrets) = (arguments.packs.load()?, arguments.secrets.read()?);
    let judge = arguments.judge.settings(None)?.as_ref().map(Judge::new).transpose()?;
    let checker = Checker::new(&banks, &secrets, judge)?;
    arguments.try_paths()?;
    exit_on_interrupt("")?;
    let places = arguments.places.as_ref().map(|it| Places::create(it, files, &checker.subjects));
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    let threads = arguments.threads.map_or(cores, usize::from);
    let tally = scan(files, &checker, threads, places.transpose()?)?;

    let show_secrets = arguments.secrets.show_secrets;
    let scanned = Scanned { tally: &tally, checker: &checker, banks: &banks, files, show_secrets };
    let report = scanned.report(arguments.fail_on.map(Into::into));
    let rendered = match arguments.format {
        Format::Text => render::text(&report),
        Format::Json => json_pretty(&report),
        Format::Markdown => render::markdown(&report)?,
        Format::Html => render::html(&report)?,
        Format::Junit => render::junit(&report)?,
        Format::Sarif => render::sarif(&report),
    };
    arguments.secrets.emit(out.as_deref(), &rendered)?;
    // On a terminal, the report has just said so.
    if out.is_some() || !std::io::stdout().is_terminal() {
        announce(&report.gate);
    }
    Ok(exit_of(&report.gate))
}

impl Arguments {
    /// Finds a bad name before the scan, and not an hour into it.
    fn try_paths(&self) -> Result<()> {
        for path in self.files.iter().filter(|path| *path != Path::new("-")) {
            // A pipe can be opened only once.
            let is_stream = path.exists() && !path.is_file() && !path.is_dir();
            if !is_stream {
                open(path)?;
            }
        }
        ensure!(self.out.is_none() || self.out != self.places, "--out and --places name one file");
        for path in self.out.iter().chain(&self.places) {
            let folder = mirage_core::input::folder_of(path);
            ensure!(folder.is_dir(), "cannot write {}: there is no such folder", path.display());
            ensure_expendable(path)?;
        }
        Ok(())
    }
}
