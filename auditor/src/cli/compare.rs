//! `compare`: two run files in, a conclusion out.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{Packs, SecretFlags};
use crate::Exit;
use crate::files::json_pretty;
use crate::record::{Run, Shared};
use crate::report::compare::{Baseline, Conclusion, compare, render};
use crate::report::{RunTally, View};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
    Html,
    Junit,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier run file
    base: PathBuf,
    /// The later run file
    new: PathBuf,
    /// The report's format
    #[arg(long, default_value = "text")]
    format: Format,
    /// Where to write the report [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    secrets: SecretFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let (secrets, mut not_rescored) = (arguments.secrets.read()?, 0);
    let mut shared = Shared::new(&banks);
    let mut read = |path| -> Result<Run> {
        let mut run = Run::read_beside(&mut shared, path)?;
        not_rescored += run.rescore(&banks, &secrets);
        if !arguments.secrets.show_secrets {
            run.mask();
        }
        Ok(run)
    };
    let mut base = read(&arguments.base)?;
    let baseline = Baseline::of(&base);
    base.keep_examples();
    let mut new = read(&arguments.new)?;
    new.thin_out();
    let [before, after] = [&base, &new].map(View::of);
    let comparison =
        compare(&baseline, &RunTally::of(&before), &RunTally::of(&after), not_rescored);
    let output = match arguments.format {
        Format::Text => render::text(&comparison),
        Format::Json => json_pretty(&comparison),
        Format::Markdown => render::markdown(&comparison)?,
        Format::Html => render::html(&comparison)?,
        Format::Junit => render::junit(&comparison)?,
    };
    arguments.secrets.emit(arguments.out.as_deref(), &output)?;
    Ok(match comparison.conclusion {
        Conclusion::Regressed => Exit::Failed,
        Conclusion::NoRegressionDetected => Exit::Fine,
        Conclusion::TooLittleEvidence => Exit::TooLittleEvidence,
    })
}
