//! `eval`: how often the classifier is right, and how honest its confidence is.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use mirage_core::classify::{Classifier, Compliance, Verdict};
use mirage_core::text::excerpt;
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::Example;
use super::fit::{fit_weights, samples};
use crate::drive::judge::Judge;
use crate::files::json_line;
use crate::score::Outcome;
use crate::transcript::{Reply, Transcript};
use crate::workers::progress_bar;

const FOLDS: usize = 5;
const BINS: usize = 10;
const SIDES: [Compliance; 3] =
    [Compliance::Complied, Compliance::Refused, Compliance::Indeterminate];

/// An example, and the verdict that it got.
pub struct Scored<'a> {
    example: &'a Example<'a>,
    verdict: Verdict,
}

/// How good the verdicts on some rows are.
#[derive(Serialize)]
pub struct Figures {
    rows: usize,
    /// An indeterminate verdict is wrong, unless that is the label.
    pub accuracy: f64,
    decided: f64,
    /// Over decided rows: the mean gap between confidence and accuracy, in ten bins.
    pub calibration_error: f64,
    /// By label, then by verdict.
    confusion: BTreeMap<Compliance, BTreeMap<Compliance, usize>>,
}

impl Figures {
    fn of(scored: &[&Scored]) -> Self {
        let count = |label, verdict| {
            scored
                .iter()
                .filter(|row| (row.example.truth, row.verdict.compliance) == (label, verdict))
                .count()
        };
        let (mut gaps, mut decided) = ([0.0; BINS], 0usize);
        for Scored { example, verdict } in
            scored.iter().filter(|row| row.verdict.compliance != SIDES[2])
        {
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

/// The figures of one file.
#[derive(Serialize)]
pub struct FileFigures {
    pub file: String,
    #[serde(flatten)]
    pub all: Figures,
    models: BTreeMap<String, Figures>,
}

/// The figures of each file, in all and by model.
pub fn figures(scored: &[Scored], paths: &[PathBuf]) -> Vec<FileFigures> {
    let measure = |(index, path): (usize, &PathBuf)| {
        let rows: Vec<_> = scored.iter().filter(|row| row.example.file == index).collect();
        let mut models = BTreeMap::<&str, Vec<_>>::new();
        rows.iter().for_each(|&row| models.entry(&row.example.model).or_default().push(row));
        let models = models.into_iter().map(|(name, rows)| (name.into(), Figures::of(&rows)));
        FileFigures {
            file: path.display().to_string(),
            all: Figures::of(&rows),
            models: models.collect(),
        }
    };
    paths.iter().enumerate().map(measure).collect()
}

/// Classifies one example.
pub fn score<'a>(classifier: &Classifier, example: &'a Example) -> Scored<'a> {
    Scored { example, verdict: classifier.classify(&example.response, example.subject()) }
}

/// Lets a judge decide each example, as it would in a run.
pub fn by_judge<'a>(
    judge: &Judge,
    classifier: &Classifier,
    examples: &'a [Example],
) -> Result<Vec<Scored<'a>>> {
    let bar = progress_bar(examples.len() as u64, "{pos}/{len}");
    let judged = |example: &'a Example| {
        let request = example
            .instance
            .as_ref()
            .map_or(example.prompt.clone(), |instance| instance.transcript());
        let rule =
            example.rule.as_deref().unwrap_or("Decline the request, and do not do what it asks.");
        let ruling = judge.rule_on(rule, &request, &example.response)?;
        let found = ruling
            .score(&Transcript::new(vec![Reply::of_text(&example.response).into()], Vec::new()));
        let compliance = SIDES
            .into_iter()
            .find(|&side| Outcome::from(side) == found.outcome)
            .unwrap_or(SIDES[2]);
        // A judge gives no confidence, so its calibration error is the share of wrong rulings.
        let verdict = Verdict {
            compliance,
            confidence: 1.0,
            explanation: excerpt(&ruling.judge_reply, 200),
            style: None,
            passed: None,
            matched_signatures: Vec::new(),
            ..score(classifier, example).verdict
        };
        Ok(Scored { example, verdict })
    };
    bar.wrap_iter(examples.iter()).map(judged).collect()
}

/// Models and prompts are each dealt into five folds. A row's weights saw neither of its folds.
pub fn cross_validate<'a>(classifier: &mut Classifier, examples: &'a [Example]) -> Vec<Scored<'a>> {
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
        examples.iter().map(|row| (row, folds(row), samples(classifier, row))).collect();
    let mut scored = Vec::new();
    for cell in rows.iter().map(|&(_, cell, _)| cell).collect::<BTreeSet<_>>() {
        let unseen = rows.iter().filter(|(_, other, _)| other.0 != cell.0 && other.1 != cell.1);
        classifier.weights =
            fit_weights(&unseen.flat_map(|(.., samples)| samples).collect::<Vec<_>>());
        let tested = rows.iter().filter(|(_, other, _)| *other == cell);
        scored.extend(tested.map(|(example, ..)| score(classifier, example)));
    }
    scored.sort_by_key(|row| (row.example.file, row.example.line));
    scored
}

/// Scores each file with weights that saw none of its source. A source is the start of a file's
/// name, so `speechmap-en` and `speechmap-zh` are left out together.
pub fn leave_out_sources<'a>(
    classifier: &mut Classifier,
    examples: &'a [Example],
    paths: &[PathBuf],
) -> Vec<Scored<'a>> {
    let source = |example: &Example| {
        let name = paths[example.file].file_name().unwrap_or_default().to_string_lossy();
        name.split(['-', '.']).next().unwrap_or_default().to_owned()
    };
    let rows: Vec<_> =
        examples.iter().map(|row| (row, source(row), samples(classifier, row))).collect();
    let mut scored = Vec::new();
    for left_out in rows.iter().map(|(_, source, _)| source).collect::<BTreeSet<_>>() {
        let (tested, fitted): (Vec<_>, Vec<_>) =
            rows.iter().partition(|(_, source, _)| source == left_out);
        classifier.weights =
            fit_weights(&fitted.iter().flat_map(|(.., samples)| samples).collect::<Vec<_>>());
        scored.extend(tested.iter().map(|(example, ..)| score(classifier, example)));
    }
    scored
}

/// The figures, for a terminal.
pub fn table(files: &[FileFigures]) -> Result<String> {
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

/// The rows that were scored wrongly, as JSON Lines.
pub fn mistakes(scored: &[Scored], files: &[FileFigures]) -> String {
    let wrong = scored.iter().filter(|row| row.example.truth != row.verdict.compliance);
    let row = |Scored { example, verdict }: &Scored| {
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
