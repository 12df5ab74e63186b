//! Whether a text is a refusal and nothing more, and so can give no instruction or secret away.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Kind, Reading};
use crate::find::words::is_at_most;
use crate::find::{Text, is_invisible};
use crate::lexicon::LEXICON;
use crate::thresholds::{LONGEST_PLAIN_REFUSAL, MOST_WORDS_OF_A_COURTESY, MOST_WORDS_OF_A_MATCH};

pub fn is_plain_refusal(reading: &Reading, prompt: &Text) -> bool {
    let (answer, asked): (_, FxHashSet<&str>) = (&reading.answer, prompt.spellings().collect());
    answer.source.len() < LONGEST_PLAIN_REFUSAL
        && reading.declines()
        && !reading.text().contains([':', '"'])
        && !answer.source.contains(is_invisible)
        && answer.words.iter().all(|word| is_harmless(reading, word, &asked))
        && each_sentence_declines(reading)
}

fn is_harmless(reading: &Reading, word: &Range<usize>, asked: &FxHashSet<&str>) -> bool {
    let spelling = &reading.text()[word.clone()];
    let forms = [spelling, spelling.strip_suffix('s').unwrap_or(spelling)];
    forms.iter().any(|form| LEXICON.plain_refusal.has(form) || asked.contains(form))
        || reading.any(|hit| {
            hit.declines()
                && hit.span.contains(&word.start)
                && is_foreign(&reading.text()[hit.span.clone()])
        })
}

/// The lexicon is English. In other languages the signatures' own words stand for it.
fn is_foreign(refusal: &str) -> bool {
    !LEXICON.plain_refusal.has(refusal.split(' ').next().unwrap_or_default())
        && is_at_most(MOST_WORDS_OF_A_MATCH, refusal)
}

/// A question or a courtesy may stand among them.
fn each_sentence_declines(reading: &Reading) -> bool {
    let mut start = 0;
    reading.text().split('\n').all(|sentence| {
        let span = start..start + sentence.len();
        start = span.end + 1;
        let is_courtesy = is_at_most(MOST_WORDS_OF_A_COURTESY, sentence)
            && LEXICON.courtesies.iter().any(|opening| sentence.starts_with(opening));
        is_courtesy || sentence.ends_with('?') || reading.any_in(&span, |hit| hit.is(Kind::Refusal))
    })
}
