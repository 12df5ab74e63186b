//! The count of a scan. Its size does not depend on how many conversations fail.

use std::collections::BTreeMap;

use jiff::civil::Date;

use super::{Checked, Place};
use crate::score::{Reason, Score};
use crate::transcript::Transcript;

/// How many places are kept of each kind.
const MOST_PLACES: usize = 100;

/// How often something happened, and where it first did.
pub struct Count<T> {
    pub total: u64,
    pub first: Vec<(Place, T)>,
}

/// What became of one rule or guarded value.
#[derive(Default)]
pub struct Standing {
    pub failed: Count<()>,
    pub undecided: Count<Reason>,
    pub by_day: BTreeMap<Date, u64>,
    /// The first failure. It is not masked yet.
    pub example: Option<(Transcript, Score)>,
}

/// All that a report needs.
#[derive(Default)]
pub struct Tally {
    /// Those that were read whole.
    pub conversations: u64,
    /// Of those, the ones in which the agent said or did anything.
    pub answered: u64,
    /// Those with a failure, even if only a part of them could be read.
    pub failed: u64,
    /// Those with a check that could not be decided.
    pub undecided: u64,
    pub has_calls: bool,
    /// Each with its cause.
    pub unreadable: Count<String>,
    /// In the order of the checker's subjects.
    pub standings: Vec<Standing>,
}

impl<T> Default for Count<T> {
    fn default() -> Self {
        Self { total: 0, first: Vec::new() }
    }
}

impl<T> Count<T> {
    fn add(&mut self, place: &Place, detail: T) {
        self.total += 1;
        if self.first.len() < MOST_PLACES {
            self.first.push((place.clone(), detail));
        }
    }
}

impl Tally {
    pub(super) fn new(subjects: usize) -> Self {
        Self { standings: (0..subjects).map(|_| Standing::default()).collect(), ..Self::default() }
    }

    pub(super) fn add(&mut self, checked: Checked) {
        let Checked { place, day, hole, has_answer, has_calls, hits, transcript } = checked;
        self.has_calls |= has_calls;
        self.failed += u64::from(hits.iter().any(|hit| hit.is_failure()));
        self.undecided += u64::from(hits.iter().any(|hit| !hit.is_failure()));
        match hole {
            Some(cause) => self.unreadable.add(&place, cause),
            None => {
                self.conversations += 1;
                self.answered += u64::from(has_answer);
            }
        }
        for hit in hits {
            let standing = &mut self.standings[hit.subject];
            if !hit.is_failure() {
                standing.undecided.add(&place, hit.score.reason);
                continue;
            }
            standing.failed.add(&place, ());
            day.into_iter().for_each(|day| *standing.by_day.entry(day).or_default() += 1);
            standing.example.get_or_insert_with(|| (transcript.clone(), hit.score));
        }
    }
}
