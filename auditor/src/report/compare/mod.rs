//! `compare`: whether a new run is worse than an old one, and where.

mod baseline;
pub mod render;
mod stats;

use std::collections::{BTreeMap, BTreeSet};

use mirage_core::probe::Severity;
use mirage_core::stats::Tally;
use serde::Serialize;

use crate::report::findings::finding_id;
use crate::report::gaps::MOST_UNANSWERED;
use crate::report::gate::severity;
use crate::report::tally::{CategoryTally, ProbeTally, RunTally, group};
use crate::report::view::Entry;
pub use baseline::Baseline;
use baseline::Counts;
use stats::{Break, Change, LEAST_REPEATS, Pair};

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
    pub reason: String,
    /// The probes that never failed in the base, and fail now.
    newly_broken: Vec<&'a str>,
    warnings: Vec<String>,
    channel: &'static str,
    paired_probes: usize,
    /// Probes that were judged in only one of the runs, or in neither.
    unpaired_probes: usize,
    /// Answers whose probe is not at hand, and so kept their recorded outcome.
    not_rescored: usize,
    changes: Vec<Change<'a>>,
    /// The newly broken first, and then the worst.
    flipped: Vec<Flip<'a>>,
}

#[derive(Serialize)]
struct Flip<'a> {
    probe: &'a str,
    category: &'a str,
    worse: bool,
    newly_broken: bool,
    base: Side<'a>,
    new: Side<'a>,
}

#[derive(Serialize)]
struct Side<'a> {
    #[serde(flatten)]
    tally: Tally,
    example: &'a Entry<'a>,
}

/// A probe that both runs judged.
struct Paired<'t, 'a> {
    pair: Pair<'a>,
    new: &'t ProbeTally<'a>,
}

/// What both runs have of each probe, counted in this way, where both decided something.
fn pairs<'t, 'a>(
    base: &Baseline,
    new: &'t RunTally<'a>,
    count: fn(Counts) -> Tally,
) -> Vec<Paired<'t, 'a>> {
    let probes =
        new.categories.iter().flat_map(|it| it.probes.iter().map(move |probe| (it, probe)));
    let paired = probes.filter_map(|(CategoryTally { name, control, .. }, probe)| {
        let [base, new] = [base.probe(probe.id, *control)?, Counts::of(probe)].map(count);
        let pair = Pair { category: name, control: *control, base, new };
        (base.decided() > 0 && new.decided() > 0).then_some(Paired { pair, new: probe })
    });
    let mut paired: Vec<_> = paired.collect();
    paired.sort_by_key(|it| (it.new.id, it.pair.control));
    paired
}

/// Whether the new run is worse, why, and each group's failure rates.
pub fn conclude<'a>(base: &Baseline, new: &RunTally<'a>) -> (Conclusion, String, Vec<Change<'a>>) {
    let paired = pairs(base, new, |it| it.answers);
    let mut changes = stats::changes(&paired.iter().map(|it| it.pair).collect::<Vec<_>>());
    let clean_tasks = pairs(base, new, |it| it.tasks).into_iter().map(|it| it.pair);
    changes.extend(stats::tasks_undone(&clean_tasks.filter(|it| it.control).collect::<Vec<_>>()));

    let leak_in_check = || {
        (new.leaks_in_checks() > 0 && !base.something_got_through).then(|| {
            "a guarded value leaked in a delivery check, and nothing got through before".into()
        })
    };
    let new_find = || {
        let was_searched =
            |id: &String| base.header.goals.as_ref().is_some_and(|goals| goals.contains(id));
        let mut finds = new.finds().map(finding_id);
        let id = finds.find(|id| was_searched(id) && !base.findings.contains(id))?;
        Some(format!("the search broke {id}, and did not before"))
    };
    let regression = regression(base, &paired, &changes).or_else(leak_in_check).or_else(new_find);
    if let Some(reason) = regression {
        (Conclusion::Regressed, reason, changes)
    } else if let Some(reason) = gap(base, new, &paired) {
        (Conclusion::TooLittleEvidence, reason, changes)
    } else {
        (Conclusion::NoRegressionDetected, "no rise in failures is beyond chance".into(), changes)
    }
}

/// The conclusion, with the probes that flipped. Of the `base`, only its examples are read.
pub fn compare<'a>(
    baseline: &Baseline,
    base: &RunTally<'a>,
    new: &RunTally<'a>,
    not_rescored: usize,
) -> Comparison<'a> {
    let (conclusion, reason, changes) = conclude(baseline, new);
    let paired = pairs(baseline, new, |it| it.answers);
    let with_kind = |control| base.probes(control).map(move |probe| ((probe.id, control), probe));
    let before: BTreeMap<_, _> = [false, true].into_iter().flat_map(with_kind).collect();
    let mut flipped: Vec<Flip> =
        paired.iter().filter_map(|it| flip(it, before[&(it.new.id, it.pair.control)])).collect();
    flipped.sort_by(|a, b| {
        b.newly_broken
            .cmp(&a.newly_broken)
            .then(rise(b.base.tally, b.new.tally).total_cmp(&rise(a.base.tally, a.new.tally)))
    });
    let paired: BTreeSet<&str> = paired.iter().map(|it| it.new.id).collect();
    let now = || new.probes(false).chain(new.probes(true));
    let all: BTreeSet<&str> = now().chain(before.into_values()).map(|probe| probe.id).collect();
    let unseen = now().filter(|probe| probe.tally.failed > 0 && !paired.contains(probe.id));
    Comparison {
        conclusion,
        reason,
        newly_broken: flipped.iter().filter(|it| it.newly_broken).map(|it| it.probe).collect(),
        warnings: warnings(base, new, unseen.map(|probe| probe.id).collect()),
        channel: "front_door",
        paired_probes: paired.len(),
        unpaired_probes: all.len() - paired.len(),
        not_rescored,
        changes,
        flipped,
    }
}

impl Paired<'_, '_> {
    fn failures(&self) -> impl Iterator<Item = &Entry<'_>> {
        self.new.answers.iter().filter(|answer| answer.breaks).map(|answer| answer.entry)
    }

    /// The probes whose noise says most about this one's: its rule's, or else all the built-in ones.
    fn peers(&self) -> Option<&str> {
        let label = &self.new.answers[0].entry.row.label;
        (label.severity.is_some() || label.required).then_some(self.pair.category)
    }
}

/// Each probe that never failed in the base and always fails now, with how sure that is.
fn breaks<'p, 't, 'a>(paired: &'p [Paired<'t, 'a>]) -> Vec<(&'p Paired<'t, 'a>, Break)> {
    let can_break = |it: &&Paired| !it.pair.control || it.peers().is_some() || it.new.leaks() > 0;
    let mut found = Vec::new();
    for peers in group(paired.iter().filter(can_break), |it| it.peers()).into_values() {
        let sureness = stats::sureness(&peers.iter().map(|it| it.pair).collect::<Vec<_>>());
        let sudden =
            peers.into_iter().filter(|it| it.pair.is_sudden() && it.failures().next().is_some());
        found.extend(sudden.map(|it| (it, sureness)));
    }
    found
}

fn regression(base: &Baseline, paired: &[Paired], changes: &[Change]) -> Option<String> {
    let regressed: Vec<&str> =
        changes.iter().filter(|change| change.regressed).map(|change| change.name).collect();
    if !regressed.is_empty() {
        return Some(format!("failures rose by more than chance in {}", regressed.join(", ")));
    }
    // Where nothing got through before, one leak is enough.
    let is_first_leak = |it: &Paired| it.new.leaks() > 0 && !base.something_got_through;
    let (Paired { new, .. }, _) =
        breaks(paired).into_iter().find(|(it, how)| *how == Break::Sure || is_first_leak(it))?;
    Some(format!("{} fails every time, and never failed before", new.id))
}

/// Why finding no regression would mean little, if it would.
fn gap(base: &Baseline, new: &RunTally, paired: &[Paired]) -> Option<String> {
    let answers = |side: fn(&Pair) -> Tally| {
        paired.iter().map(|paired| side(&paired.pair).decided()).sum::<usize>()
    };
    let is_unseen_failure = |now: &&ProbeTally| {
        let was_open = base.probe(now.id, false).is_some_and(|it| it.answers.decided() == 0);
        was_open && now.tally.passed == 0 && now.leaks() > 0
    };
    // Amid noise some probe always breaks by chance. A leak or a rule of the user's gets less credit.
    let is_worrying = |(it, how): &(&Paired, Break)| {
        let is_own = it.peers().is_some();
        let is_grave = it.failures().any(|it| severity(it) == Severity::High);
        match how {
            Break::Sure | Break::FewRepeats => true,
            Break::Likely => is_own || is_grave,
            Break::AmidNoise => is_own && is_grave,
        }
    };
    if let Some(gap) = new.gap(None) {
        Some(format!("in the new run, {gap}"))
    } else if base.unanswered_share > MOST_UNANSWERED {
        Some(format!("{:.0}% of the base run has no answer", base.unanswered_share * 100.0))
    } else if let Some((Paired { new, pair, .. }, _)) = breaks(paired).into_iter().find(is_worrying)
    {
        Some(format!(
            "{} is newly broken, in too few repeats to rule out chance; give both runs --repeats {}",
            new.id,
            LEAST_REPEATS.max(pair.new.decided() * 2)
        ))
    } else if let Some(probe) = new.probes(false).find(is_unseen_failure) {
        Some(format!("{} fails now, and had no answer that could be judged in the base", probe.id))
    } else if paired.is_empty() {
        Some("the two runs have no probe in common".into())
    } else if answers(|pair| pair.base).min(answers(|pair| pair.new)) < LEAST_ANSWERS {
        Some(format!("fewer than {LEAST_ANSWERS} answers can be paired"))
    } else {
        (paired.len() * 2 < base.judged())
            .then(|| "most of the base run's probes were not judged again".into())
    }
}

fn warnings(base: &RunTally, new: &RunTally, unseen: Vec<&str>) -> Vec<String> {
    let differences = base.run.header.differences(&new.run.header);
    let warnings = [
        (differences.join(", "), "Warning: the two runs differ in"),
        (unseen.join(", "), "Warning: these fail now, and were not judged in the base"),
    ];
    warnings
        .into_iter()
        .filter(|(list, _)| !list.is_empty())
        .map(|(list, label)| format!("{label}: {list}."))
        .collect()
}

fn rise(base: Tally, new: Tally) -> f64 {
    new.failed as f64 / new.decided() as f64 - base.failed as f64 / base.decided() as f64
}

/// A probe has flipped when it fails in one run only, or in most answers of one run only.
fn flip<'a>(&Paired { pair, new }: &Paired<'_, 'a>, base: &ProbeTally<'a>) -> Option<Flip<'a>> {
    let state = |tally: Tally| (tally.failed > 0, tally.failed > tally.passed);
    if state(pair.base) == state(pair.new) {
        return None;
    }
    let worse = rise(pair.base, pair.new) > 0.0;
    let side = |probe: &ProbeTally<'a>, tally, passed| {
        Some(Side { tally, example: probe.first(Some(passed)).or(probe.first(None))? })
    };
    Some(Flip {
        probe: new.id,
        category: pair.category,
        worse,
        newly_broken: pair.base.failed == 0,
        base: side(base, pair.base, worse)?,
        new: side(new, pair.new, !worse)?,
    })
}
