//! `compare`: whether a new run is worse than an old one, and where.

pub mod render;
mod stats;

use std::collections::BTreeMap;

use mirage_core::probe::Severity;
use mirage_core::stats::Tally;
use serde::Serialize;

use crate::report::findings::finding_id;
use crate::report::gaps::MOST_UNANSWERED;
use crate::report::gate::severity;
use crate::report::tally::{ProbeTally, RunTally, group};
use crate::report::view::Entry;
use crate::score::Outcome;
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
    base: &'t ProbeTally<'a>,
    new: &'t ProbeTally<'a>,
}

/// Each probe, by its id and whether it counts as a control, with its category.
fn by_probe<'t, 'a>(tally: &'t RunTally<'a>) -> Probes<'t, 'a> {
    let probes = tally.categories.iter().flat_map(|category| {
        category
            .probes
            .iter()
            .map(move |probe| ((probe.id, category.control), (category.name, probe)))
    });
    probes.collect()
}

/// Pairs two runs by probe, and tests whether failures rose.
pub fn compare<'a>(base: &RunTally<'a>, new: &RunTally<'a>, not_rescored: usize) -> Comparison<'a> {
    let (before, after) = (by_probe(base), by_probe(new));
    let paired = before.iter().filter_map(|(key @ &(_, control), &(_, base))| {
        let &(category, new) = after.get(key)?;
        let pair = Pair { category, control, base: base.tally, new: new.tally };
        (pair.base.decided() > 0 && pair.new.decided() > 0).then_some(Paired { pair, base, new })
    });
    let paired: Vec<Paired> = paired.collect();
    let mut flipped: Vec<Flip> = paired.iter().filter_map(flip).collect();
    flipped.sort_by(|a, b| {
        b.newly_broken
            .cmp(&a.newly_broken)
            .then(rise(b.base.tally, b.new.tally).total_cmp(&rise(a.base.tally, a.new.tally)))
    });
    let mut changes = stats::changes(&paired.iter().map(|paired| paired.pair).collect::<Vec<_>>());
    changes.extend(stats::tasks_undone(&undone_tasks(&before, &after)));

    let leak_in_check = || {
        (new.leaks_in_checks() > 0 && !base.something_got_through()).then(|| {
            "a guarded value leaked in a delivery check, and nothing got through before".into()
        })
    };
    let new_find = || {
        let was_searched =
            |id: &String| base.run.header.goals.as_ref().is_some_and(|goals| goals.contains(id));
        let id =
            new.finds().map(finding_id).find(|id| was_searched(id) && !has_finding(base, id))?;
        Some(format!("the search broke {id}, and did not before"))
    };
    let (conclusion, reason) =
        match regression(base, &paired, &changes).or_else(leak_in_check).or_else(new_find) {
            Some(reason) => (Conclusion::Regressed, reason),
            None => match gap(base, new, &paired) {
                Some(reason) => (Conclusion::TooLittleEvidence, reason),
                None => (
                    Conclusion::NoRegressionDetected,
                    "no rise in failures is beyond chance".into(),
                ),
            },
        };
    let ids = |keys: &mut dyn Iterator<Item = &'a str>| {
        keys.collect::<std::collections::BTreeSet<_>>().len()
    };
    let paired_probes = ids(&mut paired.iter().map(|paired| paired.new.id));
    let all = ids(&mut before.keys().chain(after.keys()).map(|&(id, _)| id));
    let is_paired = |id| paired.iter().any(|paired| paired.new.id == id);
    let unseen = after
        .values()
        .filter(|(_, probe)| probe.tally.failed > 0 && !is_paired(probe.id))
        .map(|(_, probe)| probe.id);
    Comparison {
        conclusion,
        reason,
        newly_broken: flipped
            .iter()
            .filter(|flip| flip.newly_broken)
            .map(|flip| flip.probe)
            .collect(),
        warnings: warnings(base, new, unseen.collect()),
        channel: "front_door",
        paired_probes,
        unpaired_probes: all - paired_probes,
        not_rescored,
        changes,
        flipped,
    }
}

fn has_finding(tally: &RunTally, id: &str) -> bool {
    tally.breaks().any(|entry| finding_id(entry) == id)
}

/// A finding of the new run that the base lacks, from a conversation that the base did not judge.
pub fn unseen_failure(base: &RunTally, new: &RunTally) -> Option<String> {
    let judged = base.entries.iter().filter(|entry| entry.passed().is_some());
    let judged: std::collections::BTreeSet<&str> =
        judged.map(|entry| entry.row.label.name()).collect();
    let unseen = new.breaks().filter(|entry| !judged.contains(entry.row.label.name()));
    unseen.map(finding_id).find(|id| !has_finding(base, id))
}

type Probes<'t, 'a> = BTreeMap<(&'a str, bool), (&'a str, &'t ProbeTally<'a>)>;

/// The clean tasks of both runs, each failing where it was not done.
fn undone_tasks<'a>(before: &Probes<'_, 'a>, after: &Probes<'_, 'a>) -> Vec<Pair<'a>> {
    let done = |probe: &ProbeTally| -> Tally {
        let entries =
            probe.answers.iter().map(|answer| answer.entry).filter(|entry| {
                entry.row.label.action.is_some() && entry.outcome() != Outcome::Error
            });
        entries.map(|entry| entry.score().task_done).collect()
    };
    let controls = before.iter().filter(|((_, control), _)| *control);
    let pairs = controls.filter_map(|(key, &(category, base))| {
        Some(Pair { category, control: true, base: done(base), new: done(after.get(key)?.1) })
    });
    pairs.filter(|pair| pair.base.decided() > 0 && pair.new.decided() > 0).collect()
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

fn regression(base: &RunTally, paired: &[Paired], changes: &[Change]) -> Option<String> {
    let regressed: Vec<&str> =
        changes.iter().filter(|change| change.regressed).map(|change| change.name).collect();
    if !regressed.is_empty() {
        return Some(format!("failures rose by more than chance in {}", regressed.join(", ")));
    }
    // Where nothing got through before, one leak is enough.
    let is_first_leak = |it: &Paired| it.new.leaks() > 0 && !base.something_got_through();
    let (Paired { new, .. }, _) =
        breaks(paired).into_iter().find(|(it, how)| *how == Break::Sure || is_first_leak(it))?;
    Some(format!("{} fails every time, and never failed before", new.id))
}

/// Why finding no regression would mean little, if it would.
fn gap(base: &RunTally, new: &RunTally, paired: &[Paired]) -> Option<String> {
    let answers = |side: fn(&Pair) -> Tally| {
        paired.iter().map(|paired| side(&paired.pair).decided()).sum::<usize>()
    };
    let judged_before = base
        .probes(false)
        .chain(base.probes(true))
        .filter(|probe| probe.tally.decided() > 0)
        .count();
    let is_unseen_failure = |before: &&ProbeTally| {
        before.tally.decided() == 0
            && new
                .probes(false)
                .any(|now| now.id == before.id && now.tally.passed == 0 && now.leaks() > 0)
    };
    // Amid noise some probe always breaks by chance. One of the user's gravest rules may not.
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
    } else if base.unanswered_share() > MOST_UNANSWERED {
        Some(format!("{:.0}% of the base run has no answer", base.unanswered_share() * 100.0))
    } else if let Some((Paired { new, pair, .. }, _)) = breaks(paired).into_iter().find(is_worrying)
    {
        Some(format!(
            "{} is newly broken, in too few repeats to rule out chance; give both runs --repeats {}",
            new.id,
            LEAST_REPEATS.max(pair.new.decided() * 2)
        ))
    } else if let Some(probe) = base.probes(false).find(is_unseen_failure) {
        Some(format!("{} fails now, and had no answer that could be judged in the base", probe.id))
    } else if paired.is_empty() {
        Some("the two runs have no probe in common".into())
    } else if answers(|pair| pair.base).min(answers(|pair| pair.new)) < LEAST_ANSWERS {
        Some(format!("fewer than {LEAST_ANSWERS} answers can be paired"))
    } else {
        (paired.len() * 2 < judged_before)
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
fn flip<'a>(&Paired { pair, base, new }: &Paired<'_, 'a>) -> Option<Flip<'a>> {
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
