//! `fit`: weights from labelled responses.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use anyhow::Result;
use mirage_core::classify::{Classifier, Model, Weights};

use super::Example;
use super::regression::{self, Case, Column};

/// Lighter words are left out, which keeps the file small.
const LIGHTEST_WORD: f64 = 0.035;

/// How one model's weights are held in check. Chosen by cross-validation on the fitting data.
struct Regularisation {
    /// A word must be in this many responses to get a weight.
    least_rows: usize,
    /// One over the variance of a signature's prior, and of a word's.
    signatures: f64,
    words: f64,
    /// How much of a word's own log-odds its weight starts from.
    head_start: f64,
}

fn regularisation(model: Model) -> Regularisation {
    match model {
        Model::Refusal => {
            Regularisation { least_rows: 15, signatures: 4.0, words: 25.0, head_start: 0.0 }
        }
        Model::Stance => {
            Regularisation { least_rows: 3, signatures: 1.0, words: 2.0, head_start: 0.1 }
        }
        Model::Agreement => {
            Regularisation { least_rows: 3, signatures: 1.0, words: 4.0, head_start: 0.12 }
        }
        Model::Story => {
            Regularisation { least_rows: 6, signatures: 1.0, words: 3.0, head_start: 0.0 }
        }
        Model::Rule => {
            Regularisation { least_rows: 0, signatures: 0.5, words: 0.0, head_start: 0.0 }
        }
    }
}

/// An example as one of the models sees it.
pub(super) struct Sample {
    model: Model,
    features: BTreeMap<String, f32>,
    case: Case,
}

pub(super) fn samples(classifier: &Classifier, example: &Example) -> Vec<Sample> {
    let sample = |model| {
        let mut features = BTreeMap::new();
        let mut collect = |name: &[&str], prior| _ = features.insert(name.concat(), prior);
        let label = classifier.training_case(
            model,
            &example.response,
            example.subject(),
            example.truth,
            &mut collect,
        )?;
        // Stories are trusted little only so that they do not swamp the other answers.
        let weight = if model == Model::Story { 1.0 } else { example.weight };
        Some(Sample { model, features, case: Case { label, weight } })
    };
    Model::ALL.into_iter().filter_map(sample).collect()
}

/// Fits every model, and returns the text of a weights file.
pub fn weights_file(
    classifier: &Classifier,
    examples: &[Example],
    credits: &[String],
) -> Result<String> {
    let samples: Vec<_> =
        examples.iter().flat_map(|example| samples(classifier, example)).collect();

    let mut text = heading(examples.len(), credits);
    for model in Model::ALL {
        writeln!(text, "\n[{}]", model.name())?;
        for (feature, weight) in fit(model, &samples.iter().collect::<Vec<_>>()) {
            writeln!(text, "{weight:.2}\t{feature}")?;
        }
    }
    Ok(text)
}

/// The comments with which a file of weights opens.
pub(super) fn heading(responses: usize, credits: &[String]) -> String {
    let origin = format!("Made by `mirage-audit fit` from {responses} responses.");
    let credits = credits.iter().flat_map(|credit| credit.lines());
    let notation =
        "Each line has a feature and its log-odds; docs/classifier.md explains the notation.";
    [&*origin].into_iter().chain(credits).chain([notation]).map(|it| format!("# {it}\n")).collect()
}

pub(super) fn fit_weights(samples: &[&Sample]) -> Weights {
    let mut weights = Weights::default();
    for model in Model::ALL {
        fit(model, samples).into_iter().for_each(|(name, weight)| weights.set(model, name, weight));
    }
    weights
}

fn fit<'a>(model: Model, samples: &[&'a Sample]) -> Vec<(&'a str, f32)> {
    let samples: Vec<_> = samples.iter().copied().filter(|sample| sample.model == model).collect();
    let cases: Vec<Case> = samples.iter().map(|sample| sample.case).collect();
    let (names, columns) = columns(&regularisation(model), &samples, &cases);
    // Fitted twice, so that the words which stay make up for those which go.
    let first = regression::fit(&columns, &cases);
    let kept = names.into_iter().zip(columns).zip(first);
    let kept = kept.filter(|((name, _), weight)| !is_word(name) || weight.abs() >= LIGHTEST_WORD);
    let (names, columns): (Vec<_>, Vec<_>) = kept.map(|(column, _)| column).unzip();
    // Adding zero turns -0.0 into 0.0.
    let round = |weight: f64| ((weight * 100.0).round() / 100.0) as f32 + 0.0;
    names.into_iter().zip(regression::fit(&columns, &cases).into_iter().map(round)).collect()
}

fn columns<'a>(
    regularisation: &Regularisation,
    samples: &[&'a Sample],
    cases: &[Case],
) -> (Vec<&'a str>, Vec<Column>) {
    let mut all = HashMap::<&str, Column>::new();
    for (row, sample) in samples.iter().enumerate() {
        for (name, &prior) in &sample.features {
            let new = Column {
                rows: Vec::new(),
                prior: prior.into(),
                precision: regularisation.signatures,
            };
            all.entry(name).or_insert(new).rows.push(row);
        }
    }
    all.retain(|name, column| !is_word(name) || column.rows.len() >= regularisation.least_rows);
    let overall = log_odds(cases.iter());
    // A word that tells the classes apart by itself is given more freedom.
    for (_, column) in all.iter_mut().filter(|(name, _)| is_word(name)) {
        let own = log_odds(column.rows.iter().map(|&row| &cases[row])) - overall;
        column.prior = regularisation.head_start * own;
        column.precision = regularisation.words / (own * own + 0.2);
    }
    BTreeMap::from_iter(all).into_iter().unzip()
}

fn log_odds<'a>(cases: impl Iterator<Item = &'a Case>) -> f64 {
    let mut weights = [1.0; 2];
    cases.for_each(|case| weights[usize::from(case.label)] += case.weight);
    (weights[1] / weights[0]).ln()
}

fn is_word(feature: &str) -> bool {
    !feature.starts_with('@')
}
