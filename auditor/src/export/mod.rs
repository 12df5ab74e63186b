//! `export`: from raw logs to a dataset that is safe to publish. docs/dataset.md has the rules.

mod redact;
mod row;
mod schema;
mod sketch;
mod survey;
mod wording;
mod writers;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use minijinja::value::Serde;
use serde_json::json;

use crate::corpus::Logs;
use crate::files::{Packs, emit, json_pretty};
use crate::{Exit, notice};
use row::Publisher;
use survey::Survey;
use writers::Writers;

const CARD: &str = "README.md";
const SUMMARY: &str = "summary.json";

#[derive(clap::Args)]
pub struct Arguments {
    /// Daemons' logs: current, rotated, gzipped, or the Python original's
    #[arg(required = true, value_name = "LOG")]
    logs: Vec<PathBuf>,
    /// A new or empty folder, or one that holds an earlier export
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The licence to name in the dataset card
    #[arg(long, alias = "license", value_name = "ID", default_value = "cc-by-4.0")]
    licence: String,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    privacy: Privacy,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Privacy")]
struct Privacy {
    /// Publish no pseudonym for the address hash
    #[arg(long)]
    drop_sources: bool,
    /// Suppress a country with fewer sources than this
    #[arg(long, value_name = "N", default_value_t = 5)]
    least_sources: usize,
    /// Publish even the answers that may disclose an agent's real instructions
    #[arg(long)]
    keep_disclosures: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { out, licence, privacy, .. } = arguments;
    ensure!(
        licence.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)),
        "give a licence's id, such as cc-by-4.0"
    );
    let (banks, logs) = (arguments.packs.load()?, Logs::open(&arguments.logs)?);
    let (mut survey, mut records) = (Survey::new(privacy.least_sources), 0u64);
    let unreadable = logs.each("surveying", |record| {
        survey.add(&record);
        records += 1;
        Ok(())
    })?;
    unreadable.describe().iter().for_each(|damage| notice!("{damage}"));
    ensure!(records > 0, "there are no records to export; give a daemon's log");

    // Written aside and then moved, so that a failure leaves no half of a dataset.
    let draft = prepare(out, &arguments.logs)
        .with_context(|| format!("cannot write to {}", out.display()))?;
    let mut publisher = Publisher::new(&banks, &survey, privacy)?;
    let mut writers = Writers::create(draft.path())?;
    logs.each("writing", |record| writers.write(publisher.row(&record)))?;
    writers.finish()?;

    let mut summary = json!({
        "mirage_export": 1,
        "banks": banks.digest,
        "licence": licence,
        "least_sources": privacy.least_sources,
        "totals": publisher.totals,
        "wording_unchecked": survey.wordings.unprofiled,
        "unreadable": unreadable,
    });
    fs::write(draft.path().join(SUMMARY), json_pretty(&summary))?;
    summary["columns"] =
        json!(schema::COLUMNS.map(|(name, kind, meaning)| [name, kind.name(), meaning]));
    let card = minijinja::Environment::new().render_str(include_str!("card.md"), Serde(summary))?;
    fs::write(draft.path().join(CARD), card + "\n")?;
    for name in outputs() {
        fs::rename(draft.path().join(name), out.join(name))?;
    }

    let totals = &publisher.totals;
    let (redactions, flags) =
        (totals.redactions.values().sum::<u64>(), totals.flags.values().sum::<u64>());
    let (rows, withheld, place) = (
        totals.rows,
        totals.texts_withheld,
        mirage_mcp::text::printable(&out.display().to_string()),
    );
    emit(
        None,
        &format!(
            "{rows} rows in {place}: {redactions} redactions, {withheld} texts withheld, {flags} flags.\n"
        ),
    )?;
    if totals.not_rescored > 0 {
        notice!(
            "{} rows have a probe that is unknown here; give its --pack to score them",
            totals.not_rescored
        );
    }
    Ok(Exit::Fine)
}

fn outputs() -> impl Iterator<Item = &'static str> {
    writers::FILES.into_iter().chain([CARD, SUMMARY])
}

fn prepare(out: &Path, logs: &[PathBuf]) -> Result<tempfile::TempDir> {
    fs::create_dir_all(out)?;
    let is_export =
        fs::read_to_string(out.join(SUMMARY)).is_ok_and(|text| text.contains("\"mirage_export\""));
    for existing in outputs().filter_map(|name| out.join(name).canonicalize().ok()) {
        let is_input = logs.iter().any(|log| log.canonicalize().is_ok_and(|log| log == existing));
        ensure!(
            is_export && !is_input,
            "it would overwrite {}, which is no earlier export",
            existing.display()
        );
    }
    Ok(tempfile::tempdir_in(out)?)
}
