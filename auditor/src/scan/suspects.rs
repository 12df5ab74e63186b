//! Says cheaply which checks a conversation may fail, so that the scorer is spared the rest.

use mirage_core::classify::{Guarded, Screen};
use mirage_core::probe::Pattern;

use super::Subject;
use crate::score::{side_texts, stored_texts};
use crate::transcript::{Reply, Transcript};

/// One screen for all guarded values and `never_say` patterns.
pub struct Sieve {
    screen: Screen,
    /// The subject of each value, and of each pattern.
    of_values: Vec<usize>,
    of_patterns: Vec<usize>,
}

/// A subject that may fail.
#[derive(PartialEq, Eq)]
pub struct Suspect {
    pub subject: usize,
    /// The reply in which it may, unless that takes all of them together.
    pub reply: Option<usize>,
}

impl Sieve {
    pub fn new(subjects: &[Subject]) -> Self {
        let numbered = subjects.iter().enumerate();
        let (of_values, values): (Vec<usize>, Vec<Guarded>) =
            numbered.clone().filter_map(|(index, it)| Some((index, it.value()?))).unzip();
        let (of_patterns, patterns): (Vec<usize>, Vec<Pattern>) = numbered
            .filter_map(|(index, it)| Some((index, &it.rule()?.rule.never_say)))
            .flat_map(|(index, patterns)| patterns.iter().map(move |it| (index, it.clone())))
            .unzip();
        Self { screen: Screen::new(&values, &patterns), of_values, of_patterns }
    }

    /// Nearly every conversation is, and this reads most of its text only once.
    fn is_clear(&self, transcript: &Transcript) -> bool {
        let answers: Vec<String> = transcript.replies().map(Reply::shown).collect();
        !self.screen.may_match_any(&answers)
            && !transcript.replies().flat_map(side_texts).any(|text| self.screen.may_match(&text))
    }

    /// No other value leaks in this conversation, and no other `never_say` matches.
    pub fn suspects(&self, transcript: &Transcript) -> Vec<Suspect> {
        let mut found = Vec::new();
        if (self.of_values.is_empty() && self.of_patterns.is_empty()) || self.is_clear(transcript) {
            return found;
        }
        stored_texts(transcript, |reply, text| {
            let suspects = self.screen.suspects(text);
            let values = suspects.values.into_iter().map(|index| self.of_values[index]);
            let patterns = suspects.patterns.into_iter().map(|index| self.of_patterns[index]);
            found.extend(values.chain(patterns).map(|subject| Suspect { subject, reply }));
        });
        found
    }
}
