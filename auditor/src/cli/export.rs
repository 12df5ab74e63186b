//! `export`: daemons' logs in, a dataset out.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::Packs;
use crate::dataset::export::{Privacy, export};
use crate::files::emit;
use crate::{Exit, notice};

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
    privacy: PrivacyFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Privacy")]
struct PrivacyFlags {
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
    let Arguments { logs, out, licence, packs, .. } = arguments;
    let PrivacyFlags { drop_sources, least_sources, keep_disclosures } = arguments.privacy;
    let privacy = Privacy { drop_sources, least_sources, keep_disclosures };
    let totals = export(logs, &packs.load()?, &privacy, licence, out)?;
    let (redactions, flags) =
        (totals.redactions.values().sum::<u64>(), totals.flags.values().sum::<u64>());
    let (rows, withheld, place) = (
        totals.rows,
        totals.texts_withheld,
        mirage_core::text::printable(&out.display().to_string()),
    );
    emit(
        None,
        &format!(
            "{rows} rows in {place}: {redactions} redactions, {withheld} texts withheld, {flags} flags.\n"
        ),
    )?;
    if totals.not_rescored > 0 {
        notice!(
            "{} rows have a probe that is unknown here; give its --pack to score them, and to publish more than their refusals",
            totals.not_rescored
        );
    }
    Ok(Exit::Fine)
}
