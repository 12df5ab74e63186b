//! `report`: a run file or a daemon's log, for people and for CI.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::flags::{GateFlags, Packs, SecretFlags, announce};
use crate::Exit;
use crate::files::{emit, json_line, json_pretty};
use crate::record::{Run, Shared};
use crate::report::log::{self, Table};
use crate::report::side::SideBySide;
use crate::report::{RunTally, Summary, View, html, junit, markdown, pack, sarif, text};
use crate::secrets::Secrets;
use mirage_core::banks::Banks;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
    /// Findings for a code host's pull request
    Sarif,
    /// The failed probes as a pack, with their values fixed, to try a fix on
    Pack,
    /// The commonest indeterminate answers in a log, as rows to label for `eval` and `fit`
    Unlabelled,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// A run file or a daemon's log; or several run files, to set side by side
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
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
    let (banks, secrets) = (arguments.packs.load()?, arguments.secrets.read()?);
    let [file] = &arguments.files[..] else { return side_by_side(arguments, &banks, &secrets) };
    if log::is_log(file)? {
        ensure!(
            !arguments.gate.are_given(),
            "gates apply to run files; a log's answers are self-reported"
        );
        emit(arguments.out.as_deref(), &on_log(&Table::read(file, &banks)?, arguments.format)?)?;
        return Ok(Exit::Fine);
    }
    let baseline = arguments.gate.baseline(&banks, &secrets)?;
    let (mut run, mut exit) = (Run::read(file, &banks)?, Exit::Fine);
    arguments.prepare(&mut run, file, &banks, &secrets);
    if arguments.gate.are_given() {
        let decision;
        (decision, exit) = arguments.gate.decide(&run, baseline.as_ref())?;
        announce(run.gate.insert(decision));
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
        Format::Sarif => sarif::render(&summary),
        Format::Pack => pack::render(&tally, &summary.findings, &banks)?,
        Format::Unlabelled => bail!("--format unlabelled applies to a daemon's log"),
    };
    arguments.secrets.emit(arguments.out.as_deref(), &report)?;
    Ok(exit)
}

impl Arguments {
    fn prepare(&self, run: &mut Run, path: &Path, banks: &Banks, secrets: &Secrets) {
        // It may have been moved.
        run.header.file = Some(path.display().to_string());
        if self.rescore || self.secrets.are_given() {
            run.rescore(banks, secrets);
            // The run's own gate saw other outcomes.
            run.gate = None;
        }
        if !self.secrets.show_secrets {
            run.mask();
        }
    }
}

fn side_by_side(arguments: &Arguments, banks: &Banks, secrets: &Secrets) -> Result<Exit> {
    ensure!(
        !arguments.gate.are_given(),
        "a gate takes one run; to gate one by another, give --baseline"
    );
    let (mut runs, mut shared) = (Vec::new(), Shared::new(banks));
    for path in &arguments.files {
        let mut run = Run::read_beside(&mut shared, path)?;
        arguments.prepare(&mut run, path, banks, secrets);
        run.thin_out();
        runs.push(run);
    }
    let is_unique = |name: &&String| {
        runs.iter().filter(|run| run.header.name.as_ref() == Some(name)).count() == 1
    };
    let names = runs.iter().filter_map(|run| {
        run.header.name.as_ref().filter(is_unique).or(run.header.file.as_ref()).cloned()
    });
    let views: Vec<View> = runs.iter().map(View::of).collect();
    let tallies: Vec<RunTally> = views.iter().map(RunTally::of).collect();
    let summaries: Vec<Summary> = tallies.iter().map(|tally| Summary::of(tally, banks)).collect();
    let side = SideBySide::of(names.collect(), &tallies.iter().zip(&summaries).collect::<Vec<_>>());
    let report = match arguments.format {
        Format::Text => side.text(),
        Format::Json => json_pretty(&side),
        Format::Markdown => side.markdown()?,
        Format::Html => side.html()?,
        _ => bail!("several runs are shown as text, json, markdown or html"),
    };
    arguments.secrets.emit(arguments.out.as_deref(), &report).map(|()| Exit::Fine)
}

fn on_log(table: &Table, format: Format) -> Result<String> {
    Ok(match format {
        Format::Text => log::render::text(table),
        Format::Json => json_pretty(table),
        Format::Markdown => log::render::markdown(table)?,
        Format::Html => log::render::html(table)?,
        Format::Junit => log::render::junit(table)?,
        Format::Pack | Format::Sarif => bail!("that format applies to a run file"),
        Format::Unlabelled if table.indeterminate.is_empty() => {
            bail!("no answer in this log is indeterminate")
        }
        Format::Unlabelled => table.indeterminate.iter().map(json_line).collect(),
    })
}
