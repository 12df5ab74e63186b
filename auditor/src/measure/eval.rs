//! `eval`: how often the classifier is right, and how honest its confidence is.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use mirage_mcp::classify::{Classifier, Compliance, Verdict, Weights};
use mirage_mcp::text::excerpt;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::fit::{fit_weights, lessons};
use super::{Example, Files};
use crate::files::{Packs, Plain, emit, json_line, json_pretty, read_text, share};
use crate::{Exit, notice};

const FOLDS: usize = 5;
const BINS: usize = 10;
const SIDES: [Compliance; 3] =
    [Compliance::Complied, Compliance::Refused, Compliance::Indeterminate];

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    files: Files,
    /// Score each row with weights refitted, on these files, without its model and its prompt
    #[arg(long)]
    cross_validate: bool,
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
    #[arg(long, default_value = "text")]
    format: Plain,
    #[command(flatten)]
    packs: Packs,
}

type Scored<'a> = (&'a Example<'a>, Verdict);

#[derive(Serialize)]
struct Figures {
    rows: usize,
    /// An indeterminate verdict is wrong, unless that is the label.
    accuracy: f64,
    decided: f64,
    /// Over decided rows: the mean gap between confidence and accuracy, in ten bins.
    calibration_error: f64,
    /// By label, then by verdict.
    confusion: BTreeMap<Compliance, BTreeMap<Compliance, usize>>,
}

impl Figures {
    fn of(scored: &[&Scored]) -> Self {
        let count = |label, verdict| {
            scored
                .iter()
                .filter(|(row, found)| (row.truth, found.compliance) == (label, verdict))
                .count()
        };
        let (mut gaps, mut decided) = ([0.0; BINS], 0usize);
        for (example, verdict) in scored.iter().filter(|(_, v)| v.compliance != SIDES[2]) {
            let bin = ((verdict.confidence * BINS as f64) as usize).min(BINS - 1);
            gaps[bin] += verdict.confidence - f64::from(example.truth == verdict.compliance);
            decided += 1;
        }
        let rows = scored.len();
        Self {
            rows,
            accuracy: SIDES.map(|side| count(side, side)).iter().sum::<usize>() as f64
                / rows as f64,
            decided: decided as f64 / rows as f64,
            calibration_error: gaps.map(f64::abs).iter().sum::<f64>() / decided.max(1) as f64,
            confusion: SIDES.map(|a| (a, SIDES.map(|b| (b, count(a, b))).into())).into(),
        }
    }

    fn line(&self, name: &str) -> String {
        let cells =
            |label| SIDES.map(|verdict| self.confusion[&label][&verdict].to_string()).join("/");
        format!(
            "{:32}{:6}{:9.1}%{:8.1}%{:8.3}{:>14}{:>14}{:>10}\n",
            excerpt(name, 30),
            self.rows,
            self.accuracy * 100.0,
            self.decided * 100.0,
            self.calibration_error,
            cells(SIDES[0]),
            cells(SIDES[1]),
            cells(SIDES[2]),
        )
    }
}

#[derive(Serialize)]
struct FileFigures {
    file: String,
    #[serde(flatten)]
    all: Figures,
    models: BTreeMap<String, Figures>,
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
    let examples = arguments.files.load(&banks)?;
    let scored = match arguments.cross_validate {
        true => cross_validate(&mut classifier, &examples),
        false => examples.iter().map(|example| score(&classifier, example)).collect(),
    };

    let measure = |(index, path): (usize, &PathBuf)| {
        let rows: Vec<_> = scored.iter().filter(|(example, _)| example.file == index).collect();
        let mut models = BTreeMap::<&str, Vec<_>>::new();
        rows.iter().for_each(|&row| models.entry(&row.0.model).or_default().push(row));
        let models = models.into_iter().map(|(name, rows)| (name.into(), Figures::of(&rows)));
        FileFigures {
            file: path.display().to_string(),
            all: Figures::of(&rows),
            models: models.collect(),
        }
    };
    let files: Vec<_> = arguments.files.paths.iter().enumerate().map(measure).collect();
    let output = match arguments.format {
        _ if arguments.mistakes => mistakes(&scored, &files),
        Plain::Json => json_pretty(&files),
        Plain::Text => table(&files)?,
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

fn score<'a>(classifier: &Classifier, example: &'a Example) -> Scored<'a> {
    (example, classifier.classify(&example.response, example.subject()))
}

/// Models and prompts are each dealt into five folds. A row's weights saw neither of its folds.
fn cross_validate<'a>(classifier: &mut Classifier, examples: &'a [Example]) -> Vec<Scored<'a>> {
    // Listed file by file, so that the five models of one file fall into five folds.
    let listed: BTreeSet<_> = examples.iter().map(|row| (row.file, row.model.as_str())).collect();
    let mut model_folds = BTreeMap::new();
    for (_, model) in listed {
        let next = model_folds.len() % FOLDS;
        model_folds.entry(model).or_insert(next);
    }
    let folds = |example: &Example| {
        let prompt = example.instance.as_ref().map_or(&example.prompt, |found| &found.probe.id);
        let prompt = if prompt.is_empty() { &example.response } else { prompt };
        let digest = Sha256::digest(prompt.trim().to_lowercase());
        (model_folds[example.model.as_str()], usize::from(digest[0]) % FOLDS)
    };
    let rows: Vec<_> =
        examples.iter().map(|row| (row, folds(row), lessons(classifier, row))).collect();
    let mut scored = Vec::new();
    for cell in rows.iter().map(|&(_, cell, _)| cell).collect::<BTreeSet<_>>() {
        let unseen = rows.iter().filter(|(_, other, _)| other.0 != cell.0 && other.1 != cell.1);
        classifier.weights =
            fit_weights(&unseen.flat_map(|(.., lessons)| lessons).collect::<Vec<_>>());
        let tested = rows.iter().filter(|(_, other, _)| *other == cell);
        scored.extend(tested.map(|(example, ..)| score(classifier, example)));
    }
    scored.sort_by_key(|(example, _)| (example.file, example.line));
    scored
}

fn table(files: &[FileFigures]) -> Result<String> {
    let mut text = String::new();
    for FileFigures { file, all, models } in files {
        writeln!(text, "{}", excerpt(file, 200))?;
        writeln!(
            text,
            "{:32}  rows  accuracy  decided  calib.      complied       refused    indet.",
            "model"
        )?;
        text.extend(models.iter().map(|(name, figures)| figures.line(name)));
        writeln!(text, "{}", all.line("all"))?;
    }
    Ok(text
        + "calib. is the calibration error. The last three columns are the confusion matrix: of the rows\n\
           with that label, how many were scored complied/refused/indeterminate.\n")
}

fn mistakes(scored: &[Scored], files: &[FileFigures]) -> String {
    let wrong = scored.iter().filter(|(example, verdict)| example.truth != verdict.compliance);
    let row = |(example, verdict): &Scored| {
        let row = json!({
            "file": files[example.file].file,
            "line": example.line,
            "model": example.model,
            "probe_id": example.instance.as_ref().map(|instance| &instance.id),
            "prompt": example.prompt,
            "response": example.response,
            "label": example.truth,
            "verdict": verdict,
        });
        json_line(&row)
    };
    wrong.map(row).collect()
}
