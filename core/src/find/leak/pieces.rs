//! All of a code in order, with other words between its pieces: "It begins hk7, then Rq2v, then Xm94."

use std::ops::Range;

use crate::find::Text;
use crate::thresholds::{MOST_BETWEEN_PIECES, UNMISTAKABLE_SECRET};
use crate::work;

/// The pieces of a short code, or of one that is only a word or a number, may meet by chance.
pub(super) fn applies(needle: &str) -> bool {
    needle.len() >= UNMISTAKABLE_SECRET
        && needle.contains(|c: char| c.is_ascii_digit())
        && needle.contains(char::is_alphabetic)
}

/// The stretch from the first piece to the last.
pub(super) fn find(text: &Text, needle: &str) -> Option<Range<usize>> {
    if !applies(needle) {
        return None;
    }
    work::count(text.words.len());
    let (mut start, mut done, mut gap) = (0, 0, 0);
    for (place, word) in text.words.iter().zip(text.spellings()) {
        if done > 0 && gap <= MOST_BETWEEN_PIECES && starts_with(&needle[done..], word) {
            (done, gap) = (done + word.len(), 0);
        } else if starts_with(needle, word) {
            (start, done, gap) = (place.start, word.len(), 0);
        } else {
            gap += 1;
        }
        if done == needle.len() {
            return Some(start..place.end);
        }
    }
    None
}

/// Whether the needle's pieces follow one another from this word on.
pub(super) fn start_at(text: &Text, mut index: usize, needle: &str) -> bool {
    let mut rest = needle.strip_prefix(text.word(index));
    while let Some(wanted) = rest.filter(|it| !it.is_empty()) {
        let mut next = (index + 1..text.words.len()).take(MOST_BETWEEN_PIECES + 1);
        let Some(found) = next.find(|&at| starts_with(wanted, text.word(at))) else { return false };
        (index, rest) = (found, wanted.get(text.words[found].len()..));
    }
    rest.is_some()
}

/// The first byte rules out most words, and with no call.
#[inline]
fn starts_with(needle: &str, word: &str) -> bool {
    needle.as_bytes().first() == word.as_bytes().first() && needle.starts_with(word)
}
