//! `fit`: labelled responses in, a file of weights out.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{LabelledFiles, Packs};
use crate::dataset::measure::{self, fit, voices};
use crate::files::{emit, read_text};
use crate::{Exit, notice};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: LabelledFiles,
    /// Where to write the weights [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A line for the file's head that credits the data; repeatable
    #[arg(long, value_name = "TEXT")]
    credit: Vec<String>,
    /// Fit the built-in weights that tell a refusal from a notice, on these rows too
    #[arg(long, value_name = "FILE", hide = true)]
    voices: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let examples = measure::load(&arguments.files.paths, &arguments.files.trust, &banks)?;
    let weights = match &arguments.voices {
        Some(rows) => voices::weights_file(&read_text(rows)?, &examples, &arguments.credit)?,
        None => fit::weights_file(&banks.classifier, &examples, &arguments.credit)?,
    };
    emit(arguments.out.as_deref(), &weights)?;
    notice!("fitted on {} responses", examples.len());
    Ok(Exit::Fine)
}
