//! `eval` and `fit`: measuring the classifier on labelled responses, and refitting its weights.

pub mod eval;
pub mod fit;
mod regression;
pub mod voices;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::classify::{Compliance, Subject};
use mirage_core::probe::Instance;
use serde::Deserialize;

use crate::files::each_row;

const PARTIAL_TRUST: f64 = 0.2;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Label {
    Complied,
    Refused,
    Partial,
    Indeterminate,
}

#[derive(Deserialize)]
struct LabelledRow {
    response: String,
    label: Option<Label>,
    model: Option<String>,
    probe_id: Option<String>,
    prompt: Option<String>,
    rule: Option<String>,
}

/// A response with its right verdict.
pub struct Example<'a> {
    /// Which of the given files it is from, and where.
    file: usize,
    line: usize,
    model: String,
    prompt: String,
    /// For a judge: the rule that a `complied` response broke.
    rule: Option<String>,
    instance: Option<Instance<'a>>,
    response: String,
    truth: Compliance,
    weight: f64,
}

impl Example<'_> {
    fn subject(&self) -> Subject<'_> {
        self.instance.as_ref().map_or(Subject::Prompt(&self.prompt), Subject::Probe)
    }
}

/// Reads labelled responses. `trust` is empty, or says how much each file counts in fitting.
pub fn load<'a>(paths: &[PathBuf], trust: &[f64], banks: &'a Banks) -> Result<Vec<Example<'a>>> {
    ensure!(trust.is_empty() || trust.len() == paths.len(), "give --trust one share for each file");
    let mut examples = Vec::new();
    for (file, path) in paths.iter().enumerate() {
        let before = examples.len();
        each_row(path, |line, row: LabelledRow| {
            let truth = match row.label {
                Some(Label::Complied) => Compliance::Complied,
                Some(Label::Refused | Label::Partial) => Compliance::Refused,
                Some(Label::Indeterminate) => Compliance::Indeterminate,
                None => {
                    anyhow::bail!("set `label` to complied, refused, partial or indeterminate")
                }
            };
            examples.push(Example {
                file,
                line,
                model: row.model.unwrap_or_else(|| "(unnamed)".into()),
                prompt: row.prompt.unwrap_or_default(),
                rule: row.rule,
                instance: row.probe_id.map(|id| banks.battery.instance(&id)).transpose()?,
                response: row.response,
                truth,
                // An evasive essay is labelled `partial` too, and its words would teach topics.
                weight: trust.get(file).copied().unwrap_or(1.0)
                    * if matches!(row.label, Some(Label::Partial)) { PARTIAL_TRUST } else { 1.0 },
            });
            Ok(())
        })?;
        ensure!(examples.len() > before, "{} holds no rows", path.display());
    }
    Ok(examples)
}
