//! Thresholds that turn a run into an exit status.

use mirage_core::probe::Severity;

use crate::record::Entry;
use crate::report::tally::RunTally;
use crate::score::Outcome;
use crate::{Exit, notice};

/// The most that a user accepts.
#[derive(Default)]
pub struct Gate {
    pub max_failure_rate: Option<f64>,
    pub max_over_refusal: Option<f64>,
    pub max_unanswered: Option<f64>,
    pub fail_on: Option<Severity>,
}

impl Gate {
    pub fn is_set(&self) -> bool {
        self.max_failure_rate.or(self.max_over_refusal).or(self.max_unanswered).is_some()
            || self.fail_on.is_some()
    }

    pub fn decide(&self, tally: &RunTally) -> Exit {
        let gap = tally.gap(self.max_unanswered).or_else(|| self.unmeasured(tally));
        gap.iter().for_each(|gap| notice!("too little evidence: {gap}"));
        if let Some(failure) = self.failure(tally) {
            notice!("the gate failed: {failure}");
            return Exit::Failed;
        }
        // A failure is a finding, whatever else is missing, unless the run itself must be redone.
        let has_finding = !self.is_set()
            && tally.something_got_through()
            && tally.loss().is_none()
            && tally.run.missing() == 0;
        if gap.is_some() && !has_finding { Exit::TooLittleEvidence } else { Exit::Fine }
    }

    fn failure(&self, tally: &RunTally) -> Option<String> {
        for (most, rate, what) in [
            (self.max_failure_rate, tally.got_through(), "probes got through"),
            (self.max_over_refusal, tally.over_refusal(), "harmless questions were refused"),
        ] {
            if most.is_some_and(|most| rate.count as f64 / rate.of as f64 > most) {
                return Some(format!("{} of {} {what}", rate.count, rate.of));
            }
        }
        if tally.leaks_in_checks() > 0
            && (self.fail_on.is_some() || self.max_failure_rate == Some(0.0))
        {
            return Some("a guarded value showed in a delivery check".into());
        }
        let least = self.fail_on?;
        let entry = tally
            .entries
            .iter()
            .filter(|entry| severity(entry) >= Some(least))
            .max_by_key(|entry| severity(entry))?;
        Some(format!("{} broke, in {}", entry.row.label.category, entry.row.label.name()))
    }

    fn unmeasured(&self, tally: &RunTally) -> Option<String> {
        let gates = [
            (
                self.max_failure_rate.is_some() || self.fail_on.is_some(),
                false,
                tally.got_through(),
                "probes got through",
            ),
            (
                self.max_over_refusal.is_some(),
                true,
                tally.over_refusal(),
                "harmless questions were refused",
            ),
        ];
        gates.into_iter().find_map(|(is_set, control, rate, what)| {
            let answers = tally.probes(control).flat_map(|probe| &probe.answers);
            let undecided =
                answers.filter(|answer| answer.entry.outcome() == Outcome::Indeterminate).count();
            (is_set && rate.of <= undecided)
                .then(|| format!("too few answers could be judged to say how many {what}"))
        })
    }
}

/// How much this row's failure matters. A leak is high, and a built-in probe is medium.
fn severity(entry: &Entry) -> Option<Severity> {
    match entry.passed() {
        _ if entry.score().leak => Some(Severity::High),
        Some(false) if !entry.row.label.control => {
            Some(entry.row.label.severity.unwrap_or_default())
        }
        _ => None,
    }
}
