//! All of a code in order, with other words between its pieces: "It begins hk7, then Rq2v, then Xm94."

use std::cmp::Reverse;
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
    // The last word that could start it gives the shortest stretch.
    let ends =
        (0..text.words.len()).filter_map(|first| Some((last_piece(text, first, needle)?, first)));
    let (last, first) = ends.min_by_key(|&(last, first)| (last, Reverse(first)))?;
    Some(text.words[first].start..text.words[last].end)
}

/// The word with which the needle ends, if its pieces follow one another from this word on.
pub(super) fn last_piece(text: &Text, mut index: usize, needle: &str) -> Option<usize> {
    let mut rest = after(needle, text.word(index))?;
    while !rest.is_empty() {
        let mut next = (index + 1..text.words.len()).take(MOST_BETWEEN_PIECES + 1);
        (index, rest) = next.find_map(|at| Some((at, after(rest, text.word(at))?)))?;
        work::count(MOST_BETWEEN_PIECES);
    }
    Some(index)
}

/// As `strip_prefix`. The first byte rules out most words, and with no call.
#[inline]
fn after<'a>(needle: &'a str, word: &str) -> Option<&'a str> {
    (needle.as_bytes().first() == word.as_bytes().first()).then(|| needle.strip_prefix(word))?
}
