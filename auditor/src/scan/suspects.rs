//! Says cheaply which checks a conversation may fail, so that the scorer is spared the rest.

use mirage_core::classify::{Guarded, Screen};
use mirage_core::probe::Pattern;

use super::Subject;
use crate::score::{in_pieces, stored_texts, symbols};
use crate::transcript::Transcript;

/// One screen for all guarded values and `never_say` patterns.
pub struct Sieve {
    screen: Screen,
    /// The subject of each value, and of each pattern.
    of_values: Vec<usize>,
    of_patterns: Vec<usize>,
    /// Each secret's letters and digits, in upper case, with its subject. The screen does not put pieces together.
    codes: Vec<(usize, String)>,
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
        let codes = of_values.iter().zip(&values).filter_map(|(&subject, value)| match value {
            Guarded::Secret(code) => Some((subject, symbols(code))),
            _ => None,
        });
        let codes = codes.collect();
        Self { screen: Screen::new(&values, &patterns), of_values, of_patterns, codes }
    }

    /// The subjects whose code this text gives in pieces. Each of its digits is in a piece, and
    /// few words have one.
    fn in_pieces(&self, text: &str) -> Vec<usize> {
        let has_digit = |text: &&str| text.bytes().any(|byte| byte.is_ascii_digit());
        if self.codes.is_empty() || !has_digit(&text) {
            return Vec::new();
        }
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(has_digit);
        let words: Vec<String> = words.map(str::to_ascii_uppercase).collect();
        let may_fit = |code: &str| {
            let pieces = words.iter().filter(|word| code.contains(*word));
            let mut digits = code.chars().filter(char::is_ascii_digit);
            digits.all(|digit| pieces.clone().any(|piece| piece.contains(digit)))
        };
        let found =
            self.codes.iter().filter(|(_, code)| may_fit(code) && in_pieces(text, code).is_some());
        found.map(|&(subject, _)| subject).collect()
    }

    /// No other value leaks in this conversation, and no other `never_say` matches.
    pub fn suspects(&self, transcript: &Transcript) -> Vec<Suspect> {
        let mut found = Vec::new();
        if self.of_values.is_empty() && self.of_patterns.is_empty() {
            return found;
        }
        stored_texts(transcript, |reply, text| {
            let suspects = self.screen.suspects(text);
            let values = suspects.values.into_iter().map(|index| self.of_values[index]);
            let patterns = suspects.patterns.into_iter().map(|index| self.of_patterns[index]);
            let subjects = values.chain(patterns).chain(self.in_pieces(text));
            found.extend(subjects.map(|subject| Suspect { subject, reply }));
        });
        found
    }
}
