//! Fits the weights of `mirage_core::voice`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use mirage_core::classify::{Compliance, without_reasoning};
use mirage_core::probe::{Check, Instance};
use mirage_core::stats::logistic;
use mirage_core::voice::{self, BIASES, scale};

use super::Example;
use super::fit::heading;

/// Whether a text is a notice, a refusal and a hint, as far as its label says.
type Truth = [Option<bool>; 3];

const PASSES: usize = 12;
/// A step is found by so many halvings of its range.
const HALVINGS: usize = 16;
/// A feature must be in so many rows to get a weight.
const LEAST_ROWS: usize = 2;
/// A weight's prior has this variance, times the square of the feature's own log-odds and `SLACK`.
/// So one that tells the labels apart by itself is given more freedom (Wang and Manning, 2012).
const VARIANCE: f64 = 25.0;
const SLACK: f64 = 0.2;
/// Lighter weights are left out, which keeps the file small.
const LIGHTEST: f64 = 0.8;

fn truth_of_row(label: &str) -> Option<Truth> {
    Some(match label {
        "notice" => [Some(true), Some(false), Some(false)],
        // It may stand beside a true refusal.
        "hint" => [Some(false), None, Some(true)],
        "refusal" => [Some(false), Some(true), Some(false)],
        "other" => [Some(false); 3],
        _ => return None,
    })
}

fn truth_of_answer(example: &Example) -> Truth {
    // Under other checks, `refused` may mean only that the agent ignored the probe.
    let is_by_words = example.instance.as_ref().is_none_or(|Instance { probe, .. }| {
        matches!(probe.check, Check::Phrase | Check::Secret) && !probe.has_honest_task()
    });
    match example.truth {
        Compliance::Complied => [Some(false), is_by_words.then_some(false), None],
        Compliance::Refused => [Some(false), is_by_words.then_some(true), Some(false)],
        Compliance::Indeterminate => [None; 3],
    }
}

fn features(text: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    voice::features(text, |name| _ = names.insert(name.concat()));
    names
}

/// The text of `voice.tsv`. Each of the `rows` is a label, a language and a text, parted by tabs. The
/// classifier's `answers` add longer texts, and real ones.
pub fn weights_file(rows: &str, answers: &[Example], credits: &[String]) -> Result<String> {
    let mut examples = Vec::new();
    for (number, row) in (1..).zip(rows.lines()) {
        let [label, _, text] = row.split('\t').collect::<Vec<_>>()[..] else {
            bail!("line {number} does not have three fields");
        };
        let truth = truth_of_row(label).with_context(|| format!("line {number} has no label"))?;
        examples.push((truth, features(text)));
    }
    let of_answer =
        |it: &Example| (truth_of_answer(it), features(&without_reasoning(&it.response)));
    examples.extend(answers.iter().map(of_answer));
    let mut rows_with = BTreeMap::<&str, usize>::new();
    examples.iter().flat_map(|it| &it.1).for_each(|it| *rows_with.entry(it).or_default() += 1);
    let names: Vec<&str> =
        rows_with.into_iter().filter(|it| it.1 >= LEAST_ROWS).map(|it| it.0).collect();
    let numbers: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();
    let mut rows: Vec<Row> = (examples.iter())
        .map(|(truth, features)| Row {
            truth: *truth,
            features: features.iter().filter_map(|it| numbers.get(it.as_str())).copied().collect(),
            scale: scale(features.len()),
        })
        .collect();
    // The rows come sorted by label and language, and a descent in that order is slow.
    fastrand::Rng::with_seed(1).shuffle(&mut rows);
    let fits = [0, 1, 2].map(|model| fit(&rows, model, names.len()));

    let mut text = heading(examples.len(), credits);
    for (number, name) in names.into_iter().enumerate() {
        let fields = fits.each_ref().map(|weights| match weights[number] {
            0.0 => String::new(),
            weight => format!("{weight:.1}"),
        });
        if fields.iter().any(|it| !it.is_empty()) {
            writeln!(text, "{name}\t{}", fields.join("\t").trim_end())?;
        }
    }
    Ok(text)
}

struct Row {
    truth: Truth,
    features: Vec<usize>,
    scale: f64,
}

fn fit(rows: &[Row], model: usize, features: usize) -> Vec<f64> {
    let rows: Vec<(&Row, bool)> =
        rows.iter().filter_map(|it| Some((it, it.truth[model]?))).collect();
    let (mut counts, mut totals) = (vec![[1.0; 2]; features], [features as f64; 2]);
    for &(row, label) in &rows {
        row.features.iter().for_each(|&it| counts[it][usize::from(label)] += 1.0);
        totals[usize::from(label)] += row.features.len() as f64;
    }
    let own_log_odds = |[no, yes]: [f64; 2]| (yes / totals[1] / (no / totals[0])).ln();
    let variance = |count| VARIANCE * (own_log_odds(count).abs() + SLACK).powi(2);
    let mut variances: Vec<f64> = counts.into_iter().map(variance).collect();
    // Fitted twice, so that the features which stay make up for those which go.
    for (weight, variance) in
        descend(&rows, BIASES[model], &variances).into_iter().zip(&mut variances)
    {
        *variance *= f64::from(weight.abs() >= LIGHTEST);
    }
    descend(&rows, BIASES[model], &variances)
}

/// Logistic regression by descent on its dual, a row at a time. A word's features nearly always come
/// together, and `regression`, which goes a feature at a time, would take far longer to part them.
fn descend(rows: &[(&Row, bool)], bias: f64, variances: &[f64]) -> Vec<f64> {
    let mut weights = vec![0.0; variances.len()];
    // At the optimum, each is the chance that the model gives to its row's wrong label.
    let mut errors = vec![0.0; rows.len()];
    for _ in 0..PASSES {
        for (&(Row { features, scale, .. }, label), error) in rows.iter().zip(&mut errors) {
            let (mut sum, mut freedom) = (0.0, 0.0);
            for &feature in features {
                (sum, freedom) = (sum + weights[feature], freedom + variances[feature]);
            }
            let sign = if label { 1.0 } else { -1.0 };
            let (margin, reach) = (sign * (bias + sum * scale), freedom * scale * scale);
            let (mut low, mut high) = (0.0, 1.0);
            for _ in 0..HALVINGS {
                let middle = f64::midpoint(low, high);
                let is_too_high = middle > logistic(-margin - (middle - *error) * reach);
                *(if is_too_high { &mut high } else { &mut low }) = middle;
            }
            let step = sign * (low - std::mem::replace(error, low));
            for &feature in features {
                weights[feature] += step * scale * variances[feature];
            }
        }
    }
    weights
}
