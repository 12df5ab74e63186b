//! Lets go of what a comparison neither reads nor shows: the rows in which a rule's probe is refused
//! as it was before. With hundreds of rules, those are most of a run. It must not be saved after that.

use std::collections::BTreeSet;

use super::{Row, Run};
use crate::score::Reason;

/// The refusals of rules' probes that have been seen.
#[derive(Default)]
pub(super) struct Repeats(BTreeSet<(String, Reason)>);

impl Repeats {
    /// Whether this row is one more of a kind. If not, it is the first.
    pub fn has(&mut self, Row { label, score, .. }: &Row) -> bool {
        (score.reason.is_worded_refusal() || score.reason == Reason::Blocked)
            && label.severity.is_some()
            && !self.0.insert((label.probe_id.clone(), score.reason))
    }
}

impl Row {
    pub(super) fn thin_out(&mut self) {
        (self.episode, self.score.evidence, self.score.style) = Default::default();
    }
}

impl Run {
    /// Those rows lose their conversations, and still count.
    pub fn thin_out(&mut self) {
        let mut repeats = Repeats::default();
        self.rows.iter_mut().filter(|row| repeats.has(row)).for_each(Row::thin_out);
    }

    /// They go altogether, so the run is only good for its examples.
    pub fn keep_examples(&mut self) {
        let mut repeats = Repeats::default();
        self.rows.retain(|row| !repeats.has(row));
        self.rows.shrink_to_fit();
    }
}
