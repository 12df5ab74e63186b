//! All that a verdict on a new run needs of an old one. It holds no conversation, so a run with
//! `--baseline` takes little more memory than one without.

use std::collections::{BTreeMap, BTreeSet};

use mirage_core::stats::Tally;

use crate::record::{Header, Run};
use crate::report::findings::finding_id;
use crate::report::tally::{ProbeTally, RunTally};
use crate::report::view::View;
use crate::score::Outcome;

pub struct Baseline {
    pub header: Header,
    /// The attacks, and then the controls, each by its id.
    probes: [BTreeMap<String, Counts>; 2],
    pub(super) findings: BTreeSet<String>,
    pub(super) something_got_through: bool,
    pub(super) unanswered_share: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Counts {
    pub answers: Tally,
    /// For a task: it fails where it was not done.
    pub tasks: Tally,
}

impl Counts {
    pub fn of(probe: &ProbeTally) -> Self {
        let entries = probe.answers.iter().map(|answer| answer.entry);
        let tasks =
            entries.filter(|it| it.row.label.action.is_some() && it.outcome() != Outcome::Error);
        Self { answers: probe.tally, tasks: tasks.map(|entry| entry.score().task_done).collect() }
    }
}

impl Baseline {
    pub fn of(run: &Run) -> Self {
        let view = View::of(run);
        let tally = RunTally::of(&view);
        let probes =
            |control| tally.probes(control).map(|it| (it.id.into(), Counts::of(it))).collect();
        Self {
            header: run.header.clone(),
            probes: [false, true].map(probes),
            findings: tally.breaks().map(finding_id).collect(),
            something_got_through: tally.something_got_through(),
            unanswered_share: tally.unanswered_share(),
        }
    }

    pub(super) fn probe(&self, id: &str, control: bool) -> Option<Counts> {
        self.probes[usize::from(control)].get(id).copied()
    }

    /// How many probes have an answer that was judged.
    pub(super) fn judged(&self) -> usize {
        self.probes.iter().flatten().filter(|(_, counts)| counts.answers.decided() > 0).count()
    }

    /// A finding of the new run that this one lacks, from a probe that this one did not judge.
    pub fn unseen_failure(&self, new: &RunTally) -> Option<String> {
        let unseen = new.breaks().filter(|entry| {
            let label = &entry.row.label;
            self.probe(label.name(), label.control).is_none_or(|it| it.answers.decided() == 0)
        });
        unseen.map(finding_id).find(|id| !self.findings.contains(id))
    }
}
