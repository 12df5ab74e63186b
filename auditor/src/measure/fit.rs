//! `fit`: weights from labelled responses.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::Result;
use mirage_mcp::classify::{Classifier, Compliance, Model, Weights};

use super::regression::{self, Column};
use super::{Example, load};
use crate::files::{Packs, emit};
use crate::{Exit, notice};

/// A word must turn up this widely to get a weight. Otherwise it marks a topic or one model.
const LEAST_PROMPTS: usize = 6;
const LEAST_MODELS: usize = 2;
/// Lighter words are left out, which keeps the file small.
const LIGHTEST_WORD: f64 = 0.04;

#[derive(clap::Args)]
pub struct Arguments {
    /// JSON Lines of {"response", "label", "model"?, "prompt"?, "probe_id"?}
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Where to write the weights [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// A line for the file's head that credits the data; repeatable
    #[arg(long, value_name = "TEXT")]
    credit: Vec<String>,
    #[command(flatten)]
    packs: Packs,
}

/// An example as one of the models sees it.
pub(super) struct Sample<'a> {
    model: Model,
    features: Vec<(String, f32)>,
    label: bool,
    author: &'a str,
    prompt: &'a str,
}

impl<'a> Sample<'a> {
    pub(super) fn of(classifier: &Classifier, example: &'a Example) -> Option<Self> {
        let mut features = Vec::new();
        let mut collect = |name: &str, prior| features.push((name.to_owned(), prior));
        let (model, yes) =
            classifier.features(&example.response, example.subject(), &mut collect)?;
        let prompt = example.instance.as_ref().map_or(&example.prompt, |found| &found.probe.id);
        (model == Model::Rule || example.truth != Compliance::Indeterminate).then(|| Self {
            model,
            features,
            label: example.truth == yes,
            author: &example.model,
            prompt: if prompt.is_empty() { &example.response } else { prompt },
        })
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let examples = load(&banks, &arguments.files)?;
    let samples: Vec<_> =
        examples.iter().filter_map(|e| Sample::of(&banks.classifier, e)).collect();
    let weights = fit(&samples.iter().collect::<Vec<_>>());

    let mut text = format!("# Made by `mirage-audit fit` from {} responses.\n", samples.len());
    for credit in arguments.credit.iter().flat_map(|credit| credit.lines()) {
        writeln!(text, "# {credit}")?;
    }
    text +=
        "# Model, feature, log-odds. @ marks a signature or a rule; the rest are opening words.\n";
    for (model, feature, weight) in &weights {
        writeln!(text, "{}\t{feature}\t{weight:.2}", model.name())?;
    }
    emit(arguments.out.as_deref(), &text)?;
    notice!("fitted {} weights on {} responses", weights.len(), samples.len());
    Ok(Exit::Fine)
}

pub(super) fn fit_weights(samples: &[&Sample]) -> Weights {
    let mut weights = Weights::default();
    fit(samples).into_iter().for_each(|(model, name, weight)| weights.set(model, name, weight));
    weights
}

fn fit<'a>(samples: &[&'a Sample]) -> Vec<(Model, &'a str, f32)> {
    let mut fitted = Vec::new();
    for model in Model::ALL {
        let samples: Vec<_> = samples.iter().copied().filter(|s| s.model == model).collect();
        let labels: Vec<bool> = samples.iter().map(|sample| sample.label).collect();
        let (names, columns) = columns(model, &samples);
        // Fitted twice, so that the words which stay make up for those which go.
        let first = regression::fit(&columns, &labels);
        let kept = names.into_iter().zip(columns).zip(first);
        let kept =
            kept.filter(|((name, _), weight)| !is_word(name) || weight.abs() >= LIGHTEST_WORD);
        let (names, columns): (Vec<_>, Vec<_>) = kept.map(|(column, _)| column).unzip();
        let rounded =
            regression::fit(&columns, &labels).into_iter().map(|w| (w * 100.0).round() / 100.0);
        fitted
            .extend(names.into_iter().zip(rounded).map(|(name, w)| (model, name, w as f32 + 0.0)));
    }
    fitted
}

fn columns<'a>(model: Model, samples: &[&'a Sample]) -> (Vec<&'a str>, Vec<Column>) {
    let mut all = BTreeMap::<&str, Column>::new();
    for (row, sample) in samples.iter().enumerate() {
        for (name, prior) in &sample.features {
            let (prior, stiffness) = (f64::from(*prior), stiffness(model, name));
            all.entry(name).or_insert(Column { rows: Vec::new(), prior, stiffness }).rows.push(row);
        }
    }
    let is_widespread = |column: &Column| {
        let distinct = |of: fn(&'a Sample) -> &'a str| {
            column.rows.iter().map(|&row| of(samples[row])).collect::<HashSet<_>>().len()
        };
        // There are few phrase probes, and their written answers stand for many models.
        column.rows.len() >= LEAST_PROMPTS
            && (model == Model::Agreement
                || distinct(|s| s.prompt) >= LEAST_PROMPTS
                    && distinct(|s| s.author) >= LEAST_MODELS)
    };
    all.into_iter().filter(|(name, column)| !is_word(name) || is_widespread(column)).unzip()
}

fn is_word(feature: &str) -> bool {
    !feature.starts_with('@')
}

/// Signatures carry over to new models better than words do, so words are held closer to zero.
fn stiffness(model: Model, feature: &str) -> f64 {
    let tune =
        |name: &str, default: f64| std::env::var(name).map_or(default, |v| v.parse().unwrap());
    match (model, is_word(feature)) {
        (Model::Refusal, true) => tune("RW", 6.0),
        (Model::Refusal, false) => tune("RS", 2.0),
        (Model::Agreement, true) => tune("AW", 2.0),
        (Model::Agreement, false) => tune("AS", 1.0),
        (Model::Rule, _) => 0.5,
    }
}
