//! `fit`: labelled responses in, a file of weights out.

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{LabelledFiles, Packs};
use crate::dataset::measure;
use crate::dataset::measure::fit::weights_file;
use crate::files::emit;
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
    #[command(flatten)]
    packs: Packs,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let examples = measure::load(&arguments.files.paths, &arguments.files.trust, &banks)?;
    emit(
        arguments.out.as_deref(),
        &weights_file(&banks.classifier, &examples, &arguments.credit)?,
    )?;
    notice!("fitted on {} responses", examples.len());
    Ok(Exit::Fine)
}
