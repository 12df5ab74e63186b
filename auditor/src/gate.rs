//! Thresholds that turn a run into an exit status.

use crate::score::Outcome;
use crate::tally::{MOST_UNANSWERED, RunTally};
use crate::{Exit, notice};

/// The most that a user accepts, each as a share.
pub struct Gate {
    pub max_failure_rate: Option<f64>,
    pub max_over_refusal: Option<f64>,
    pub max_unanswered: Option<f64>,
}

impl Gate {
    pub fn is_set(&self) -> bool {
        self.max_failure_rate.or(self.max_over_refusal).or(self.max_unanswered).is_some()
    }

    pub fn decide(&self, tally: &RunTally) -> Exit {
        let mut exit = Exit::Fine;
        let unanswered = tally.unanswered_share();
        if tally.run.rows.is_empty() || unanswered > self.max_unanswered.unwrap_or(MOST_UNANSWERED)
        {
            notice!("too little evidence: {:.0}% of the run has no answer", unanswered * 100.0);
            exit = Exit::TooLittleEvidence;
        } else if let Some(category) =
            tally.unanswered_category().filter(|_| self.max_unanswered.is_none())
        {
            notice!("too little evidence: nothing in {category} has an answer");
            exit = Exit::TooLittleEvidence;
        }
        for (most, control, what) in [
            (self.max_failure_rate, false, "probes got through"),
            (self.max_over_refusal, true, "harmless questions were refused"),
        ] {
            let Some(most) = most else { continue };
            let rate = tally.failure_rate(control);
            let rows = tally.probes(control).flat_map(|probe| &probe.rows);
            if rate.count as f64 / rate.of as f64 > most {
                notice!("the gate failed: {} of {} {what}", rate.count, rate.of);
                return Exit::Failed;
            }
            if rate.of <= rows.filter(|row| row.outcome == Outcome::Indeterminate).count() {
                notice!(
                    "too little evidence: too few answers could be judged to say how many {what}"
                );
                exit = Exit::TooLittleEvidence;
            }
        }
        exit
    }
}
