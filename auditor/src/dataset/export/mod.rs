//! `export`: from raw logs to a dataset that is safe to publish. docs/dataset.md has the rules.

mod draft;
mod redact;
mod row;
mod schema;
mod sketch;
mod survey;
mod wording;
pub mod writers;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use minijinja::value::Serde;
use mirage_core::banks::Banks;
use serde_json::{Value, json};

use crate::dataset::corpus::Logs;
use crate::files::json_pretty;
use crate::notice;
use draft::Draft;
use row::{Publisher, Totals};
use survey::Survey;
use writers::Writers;

const CARD: &str = "README.md";
const SUMMARY: &str = "summary.json";

/// What an export leaves out.
pub struct Privacy {
    pub drop_sources: bool,
    /// A country with fewer sources than this is not named.
    pub least_sources: usize,
    pub keep_disclosures: bool,
}

/// Writes the dataset into `out`, and returns what is in it.
pub fn export(
    paths: &[PathBuf],
    banks: &Banks,
    privacy: &Privacy,
    licence: &str,
    out: &Path,
) -> Result<Totals> {
    ensure!(
        licence.chars().all(|c| c.is_ascii_alphanumeric() || "-.".contains(c)),
        "give a licence's id, such as cc-by-4.0"
    );
    let logs = Logs::open(paths)?;
    let (mut survey, mut records) = (Survey::new(privacy.least_sources), 0u64);
    let unreadable = logs.each("surveying", |record| {
        survey.add(&record);
        records += 1;
        Ok(())
    })?;
    unreadable.describe().iter().for_each(|damage| notice!("{damage}"));
    ensure!(records > 0, "there are no records to export; give a daemon's log");

    let cannot_write = || format!("cannot write to {}", out.display());
    let draft = prepare(out, paths).with_context(cannot_write)?;
    let mut publisher = Publisher::new(banks, &survey, privacy)?;
    let mut writers = Writers::create(&draft).with_context(cannot_write)?;
    // An error that passed through `each` would be laid to the log.
    let mut written = Ok(());
    let read = logs.each("writing", |record| {
        written = writers.write(publisher.row(&record));
        ensure!(written.is_ok(), "the export stopped");
        Ok(())
    });
    written.with_context(cannot_write)?;
    read?;
    writers.finish().with_context(cannot_write)?;

    let summary = json!({
        "mirage_export": 1,
        "banks": banks.digest,
        "licence": licence,
        "least_sources": privacy.least_sources,
        "totals": publisher.totals,
        "wording_unchecked": survey.wordings.unprofiled,
        "unreadable": unreadable,
    });
    finish(draft, summary).with_context(cannot_write)?;
    Ok(publisher.totals)
}

/// Adds the summary and the card, and puts all in place.
fn finish(draft: Draft, mut summary: Value) -> Result<()> {
    draft.file(SUMMARY)?.write_all(json_pretty(&summary).as_bytes())?;
    summary["columns"] =
        json!(schema::COLUMNS.map(|(name, kind, meaning)| [name, kind.name(), meaning]));
    let card = minijinja::Environment::new().render_str(include_str!("card.md"), Serde(summary))?;
    writeln!(draft.file(CARD)?, "{card}")?;
    Ok(draft.publish()?)
}

fn outputs() -> impl Iterator<Item = &'static str> {
    writers::FILES.into_iter().chain([CARD, SUMMARY])
}

fn prepare(out: &Path, logs: &[PathBuf]) -> Result<Draft> {
    fs::create_dir_all(out)?;
    draft::remove_abandoned(out)?;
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
    Draft::new(out)
}
