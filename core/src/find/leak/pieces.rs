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
        if done > 0 && gap <= MOST_BETWEEN_PIECES && needle[done..].starts_with(word) {
            (done, gap) = (done + word.len(), 0);
        } else if needle.starts_with(word) {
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
