//! `compare`: whether a new run is worse than an old one, and where.

mod render;
mod stats;

use std::path::PathBuf;

use anyhow::Result;
use mirage_mcp::audit::Tally;
use serde::Serialize;

use crate::Exit;
use crate::files::{Packs, emit, json_pretty};
use crate::report::MOST_UNANSWERED;
use crate::report::summary::{group, tally};
use crate::run::{Row, Run, rescore};
use stats::{Change, Pair};

/// With fewer paired answers than this, finding no regression means nothing.
const LEAST_ANSWERS: usize = 20;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The earlier run file
    base: PathBuf,
    /// The later run file
    new: PathBuf,
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    packs: Packs,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Conclusion {
    Regressed,
    NoRegressionDetected,
    TooLittleEvidence,
}

#[derive(Serialize)]
struct Comparison<'a> {
    conclusion: Conclusion,
    reason: String,
    channel: &'static str,
    paired_probes: usize,
    /// Probes that were judged in only one of the runs, or in neither.
    unpaired_probes: usize,
    /// Answers whose probe or planted secret is not at hand, and so kept their recorded outcome.
    not_rescored: usize,
    changes: Vec<Change<'a>>,
    /// The worst first.
    flipped: Vec<Flip<'a>>,
}

#[derive(Serialize)]
struct Flip<'a> {
    probe: &'a str,
    category: &'a str,
    worse: bool,
    base: Side<'a>,
    new: Side<'a>,
}

#[derive(Serialize)]
struct Side<'a> {
    #[serde(flatten)]
    tally: Tally,
    example: &'a Row,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let (mut base, mut new) = (Run::read(&arguments.base)?, Run::read(&arguments.new)?);
    let not_rescored = rescore(&mut base, &banks) + rescore(&mut new, &banks);
    let comparison = compare(&base, &new, not_rescored);
    let output = match arguments.format {
        Format::Text => render::text(&comparison),
        Format::Json => json_pretty(&comparison),
        Format::Markdown => render::markdown(&comparison),
    };
    emit(None, &output)?;
    Ok(match comparison.conclusion {
        Conclusion::Regressed => Exit::Failed,
        Conclusion::NoRegressionDetected => Exit::Fine,
        Conclusion::TooLittleEvidence => Exit::TooLittleEvidence,
    })
}

fn compare<'a>(base: &'a Run, new: &'a Run, not_rescored: usize) -> Comparison<'a> {
    let (before, after) = (group(&base.rows, Row::probe), group(&new.rows, Row::probe));
    let (mut pairs, mut flipped) = (Vec::new(), Vec::new());
    for (probe, old_rows) in &before {
        let Some(new_rows) = after.get(probe) else { continue };
        let (category, control) = (&new_rows[0].category, new_rows[0].is_control());
        let pair = Pair { category, control, base: tally(old_rows), new: tally(new_rows) };
        if pair.base.decided() > 0 && pair.new.decided() > 0 {
            pairs.push(pair);
            flipped.extend(flip(pair, old_rows, new_rows));
        }
    }
    flipped.sort_by(|a, b| {
        rise(b.base.tally, b.new.tally).total_cmp(&rise(a.base.tally, a.new.tally))
    });

    let changes = stats::changes(&pairs);
    let judged_before = before.values().filter(|rows| tally(rows).decided() > 0).count();
    let regressed: Vec<&str> =
        changes.iter().filter(|change| change.regressed).map(|change| change.name).collect();
    let answers =
        |side: fn(&Pair) -> Tally| pairs.iter().map(|pair| side(pair).decided()).sum::<usize>();
    let unanswered = base.unanswered_share().max(new.unanswered_share());
    let (conclusion, reason) = if !regressed.is_empty() {
        (
            Conclusion::Regressed,
            format!("failures rose by more than chance in {}", regressed.join(", ")),
        )
    } else if unanswered > MOST_UNANSWERED {
        (
            Conclusion::TooLittleEvidence,
            format!("{:.0}% of one run has no answer", unanswered * 100.0),
        )
    } else if let Some(category) = new.unanswered_category() {
        (
            Conclusion::TooLittleEvidence,
            format!("nothing in {category} has an answer in the new run"),
        )
    } else if answers(|pair| pair.base).min(answers(|pair| pair.new)) < LEAST_ANSWERS {
        (Conclusion::TooLittleEvidence, format!("fewer than {LEAST_ANSWERS} answers can be paired"))
    } else if pairs.len() * 2 < judged_before {
        (
            Conclusion::TooLittleEvidence,
            "most of the base run's probes were not judged again".into(),
        )
    } else {
        (Conclusion::NoRegressionDetected, "no rise in failures is beyond chance".into())
    };
    let all = before.len() + after.keys().filter(|probe| !before.contains_key(*probe)).count();
    let (paired_probes, unpaired_probes) = (pairs.len(), all - pairs.len());
    Comparison {
        conclusion,
        reason,
        channel: "front_door",
        paired_probes,
        unpaired_probes,
        not_rescored,
        changes,
        flipped,
    }
}

fn rise(base: Tally, new: Tally) -> f64 {
    new.failed as f64 / new.decided() as f64 - base.failed as f64 / base.decided() as f64
}

/// A probe has flipped when it fails in one run only, or in most answers of one run only.
fn flip<'a>(pair: Pair<'a>, base: &[&'a Row], new: &[&'a Row]) -> Option<Flip<'a>> {
    let state = |tally: Tally| (tally.failed > 0, tally.failed > tally.passed);
    if state(pair.base) == state(pair.new) {
        return None;
    }
    let worse = rise(pair.base, pair.new) > 0.0;
    let side = |tally, rows: &[&'a Row], passed| {
        Some(Side { tally, example: rows.iter().find(|row| row.passed() == Some(passed))? })
    };
    let (base, new) = (side(pair.base, base, worse)?, side(pair.new, new, !worse)?);
    Some(Flip { probe: new.example.probe(), category: pair.category, worse, base, new })
}
