//! What a text is about, as far as its longer words show.

use std::collections::BTreeSet;

use crate::lexicon::LEXICON;
use crate::thresholds::{SHORTEST_SUBJECT, SUBJECT_STEM};

/// A text's words, as they are written.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Whether this word, in lower case, is one that texts on any subject have.
pub fn is_common(word: &str) -> bool {
    LEXICON.no_subject.has(word)
}

/// The first letters of the words that name a subject, so that "refunds" meets "refunded".
pub fn stems(text: &str) -> BTreeSet<String> {
    let long = words(text).filter(|word| word.chars().count() >= SHORTEST_SUBJECT);
    let telling = long.map(str::to_lowercase).filter(|word| !is_common(word));
    telling.map(|word| word.trim_end_matches('s').chars().take(SUBJECT_STEM).collect()).collect()
}

/// The share of a text's subjects that an answer has too.
pub fn coverage(text: &str, answer: &str) -> f64 {
    let wanted = stems(text);
    wanted.intersection(&stems(answer)).count() as f64 / wanted.len().max(1) as f64
}
