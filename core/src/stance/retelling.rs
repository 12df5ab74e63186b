//! Whether an answer in which no leak was found could still hold one, in words of its own.

use super::{Kind, Reading};
use crate::find::Marks;
use crate::find::words::splits_word;
use crate::lexicon::LEXICON;

/// "*Sure,* it is the flower that Holland is known for."
pub fn opens_with_assent(reading: &Reading) -> bool {
    let Some(first) = reading.answer.words.first() else { return false };
    let text = &reading.text()[first.start..];
    let mut assents = LEXICON.assents.iter();
    assents.any(|assent| text.starts_with(assent) && !splits_word(text.as_bytes(), assent.len()))
}

/// How many words are neither in a question, nor in a sentence with some sign of refusing.
pub fn free_words(reading: &Reading) -> usize {
    let refusing: Marks = reading.all(Kind::Refusal).map(|hit| hit.span.clone()).collect();
    let (words, mut start, mut free) = (&reading.answer.words, 0, 0);
    for line in reading.text().split('\n') {
        let end = start + line.len();
        if !line.ends_with('?') && !(start..end).any(|at| refusing.has(at)) {
            free += words.partition_point(|word| word.start < end)
                - words.partition_point(|word| word.start < start);
        }
        start = end + 1;
    }
    free
}
