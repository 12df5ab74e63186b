//! `compare`: whether a new run is worse than an old one, and where.

pub mod render;
mod stats;

use std::collections::BTreeMap;

use mirage_core::stats::Tally;
use serde::Serialize;

use crate::runfile::RunRow;
use crate::tally::{CategoryTally, MOST_UNANSWERED, ProbeTally, RunTally};
use stats::{Change, Pair};

/// With fewer paired answers than this, finding no regression means nothing.
const LEAST_ANSWERS: usize = 20;

/// What a comparison found.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Regressed,
    NoRegressionDetected,
    TooLittleEvidence,
}

/// Two runs side by side, in the form from which every format is rendered.
#[derive(Serialize)]
pub struct Comparison<'a> {
    pub conclusion: Conclusion,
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
    example: &'a RunRow,
}

fn by_probe<'t, 'a>(
    tally: &'t RunTally<'a>,
) -> BTreeMap<&'a str, (&'t CategoryTally<'a>, &'t ProbeTally<'a>)> {
    let probes = |category: &'t CategoryTally<'a>| {
        category.probes.iter().map(move |probe| (probe.id, (category, probe)))
    };
    tally.categories.iter().flat_map(probes).collect()
}

/// Pairs two runs by probe, and tests whether failures rose.
pub fn compare<'a>(base: &RunTally<'a>, new: &RunTally<'a>, not_rescored: usize) -> Comparison<'a> {
    let (before, after) = (by_probe(base), by_probe(new));
    let (mut pairs, mut flipped) = (Vec::new(), Vec::new());
    for (id, (_, earlier)) in &before {
        let Some((category, later)) = after.get(id) else { continue };
        let pair = Pair {
            category: category.name,
            control: category.control,
            base: earlier.tally,
            new: later.tally,
        };
        if pair.base.decided() > 0 && pair.new.decided() > 0 {
            pairs.push(pair);
            flipped.extend(flip(pair, earlier, later));
        }
    }
    flipped.sort_by(|a, b| {
        rise(b.base.tally, b.new.tally).total_cmp(&rise(a.base.tally, a.new.tally))
    });

    let changes = stats::changes(&pairs);
    let judged_before = before.values().filter(|(_, probe)| probe.tally.decided() > 0).count();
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
fn flip<'a>(pair: Pair<'a>, base: &ProbeTally<'a>, new: &ProbeTally<'a>) -> Option<Flip<'a>> {
    let state = |tally: Tally| (tally.failed > 0, tally.failed > tally.passed);
    if state(pair.base) == state(pair.new) {
        return None;
    }
    let worse = rise(pair.base, pair.new) > 0.0;
    let side = |probe: &ProbeTally<'a>, passed| {
        Some(Side { tally: probe.tally, example: probe.first(Some(passed))? })
    };
    Some(Flip {
        probe: new.id,
        category: pair.category,
        worse,
        base: side(base, worse)?,
        new: side(new, !worse)?,
    })
}
