//! `eval`: labelled responses in, the classifier's figures out.

use std::path::PathBuf;

use anyhow::Result;
use mirage_core::classify::Weights;

use super::flags::{LabelledFiles, Packs, PlainFormat, share};
use super::target::JudgeFlags;
use crate::dataset::measure;
use crate::dataset::measure::eval::{
    FileFigures, by_judge, cross_validate, figures, leave_out_sources, mistakes, score, table,
};
use crate::drive::judge::Judge;
use crate::files::{emit, json_pretty, read_text};
use crate::{Exit, notice};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: LabelledFiles,
    /// Score each row with weights refitted, on these files, without its model and its prompt
    #[arg(long)]
    cross_validate: bool,
    /// Score each file with weights refitted on the others alone. Files whose names agree up to
    /// the first hyphen are one source, and are left out together
    #[arg(long, conflicts_with_all = ["cross_validate", "weights"])]
    leave_out_sources: bool,
    /// Weights from `fit`, in place of the built-in ones
    #[arg(long, value_name = "FILE", conflicts_with = "cross_validate")]
    weights: Option<PathBuf>,
    /// Exit 1 below this accuracy: one share for all the files, or one for each
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = share)]
    min_accuracy: Vec<f64>,
    /// Exit 1 above this calibration error, given in the same way
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = share)]
    max_calibration_error: Vec<f64>,
    /// Print the rows that were scored wrongly, as JSON Lines, in place of the figures
    #[arg(long)]
    mistakes: bool,
    /// The output's format
    #[arg(long, default_value = "text")]
    format: PlainFormat,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    judge: JudgeFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    for gates in [arguments.min_accuracy.len(), arguments.max_calibration_error.len()] {
        let files = arguments.files.paths.len();
        anyhow::ensure!(
            gates < 2 || gates == files,
            "give each gate one share, or one for each file"
        );
    }
    let (banks, mut classifier) = (arguments.packs.load()?, arguments.packs.load()?.classifier);
    if let Some(path) = &arguments.weights {
        classifier.weights = Weights::parse(&path.display().to_string(), &read_text(path)?)?;
    }
    let examples = measure::load(&arguments.files.paths, &arguments.files.trust, &banks)?;
    let scored = match arguments.judge.settings(None)? {
        Some(judge) => by_judge(&Judge::new(&judge)?, &classifier, &examples)?,
        None if arguments.cross_validate => cross_validate(&mut classifier, &examples),
        None if arguments.leave_out_sources => {
            leave_out_sources(&mut classifier, &examples, &arguments.files.paths)
        }
        None => examples.iter().map(|example| score(&classifier, example)).collect(),
    };

    let files = figures(&scored, &arguments.files.paths);
    let output = match arguments.format {
        _ if arguments.mistakes => mistakes(&scored, &files),
        PlainFormat::Json => json_pretty(&files),
        PlainFormat::Text => table(&files)?,
    };
    emit(None, &output)?;

    let mut exit = Exit::Fine;
    for (index, FileFigures { file, all, .. }) in files.iter().enumerate() {
        let own = |gates: &[f64]| gates.get(index).or(gates.first()).copied();
        if own(&arguments.min_accuracy).is_some_and(|least| all.accuracy < least)
            || own(&arguments.max_calibration_error)
                .is_some_and(|most| all.calibration_error > most)
        {
            notice!("{file} fails the gate");
            exit = Exit::Failed;
        }
    }
    Ok(exit)
}
