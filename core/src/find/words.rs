//! The words of a folded text. In scripts without spaces, each character is a word.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::Reused;
use super::blocks::{self, BLOCK, is_alphanumeric};

/// One load for each byte, where `is_ascii_alphanumeric` makes three comparisons.
const ALPHANUMERIC: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

/// How many ASCII letters and digits these bytes start with.
#[inline]
pub fn alphanumerics(bytes: &[u8]) -> usize {
    bytes.iter().position(|&byte| !ALPHANUMERIC[usize::from(byte)]).unwrap_or(bytes.len())
}

pub fn splits_word(text: &[u8], at: usize) -> bool {
    let in_word = |at: usize| text.get(at).is_some_and(u8::is_ascii_alphanumeric);
    at > 0 && in_word(at - 1) && in_word(at)
}

/// Where each word is.
pub fn words(text: &str) -> Reused<Vec<Range<usize>>> {
    let bytes = text.as_bytes();
    if bytes.is_ascii() {
        return ascii_words(bytes);
    }
    let mut words = Reused::<Vec<_>>::default();
    let (mut start, mut at) = (0, 0);
    loop {
        at += alphanumerics(&bytes[at..]);
        let (width, part) = match bytes.get(at) {
            Some(byte) if !byte.is_ascii() => beyond_ascii(&text[at..]),
            _ => (1, Part::Gap),
        };
        let next = at + width;
        if part != Part::Letter {
            if start < at {
                words.push(start..at);
            }
            if part == Part::Word {
                words.push(at..next);
            }
            start = next;
        }
        if next > bytes.len() {
            return words;
        }
        at = next;
    }
}

fn ascii_words(bytes: &[u8]) -> Reused<Vec<Range<usize>>> {
    let mut words = Reused::<Vec<Range<usize>>>::default();
    let (mut ended, mut carried) = (0, 0);
    for block in (0..bytes.len()).step_by(BLOCK) {
        let inside = blocks::mask(bytes, block, |_, _, byte| is_alphanumeric(byte));
        let follows = inside << 1 | carried;
        for start in blocks::places(block, inside & !follows) {
            words.push(start..bytes.len());
        }
        for end in blocks::places(block, follows & !inside) {
            words[ended].end = end;
            ended += 1;
        }
        carried = inside >> (BLOCK - 1);
    }
    words
}

pub fn spellings(text: &str) -> impl Iterator<Item = &str> {
    let words = words(text);
    (0..words.len()).map(move |index| &text[words[index].clone()])
}

/// Whether the text has no more than so many words.
pub fn is_at_most(most: usize, text: &str) -> bool {
    words(text).len() <= most
}

#[derive(PartialEq)]
enum Part {
    Gap,
    Letter,
    Word,
}

/// The width of the first character, and what it is.
#[inline]
fn beyond_ascii(text: &str) -> (usize, Part) {
    let c = text.chars().next().unwrap_or_default();
    let part = match c {
        // Ideographs are common, and need no look at Unicode's tables.
        '\u{4e00}'..='\u{9fff}' => Part::Word,
        other if !other.is_alphanumeric() && !is_combining_mark(other) => Part::Gap,
        '\u{3040}'..='\u{9fff}' | '\u{e00}'..='\u{e7f}' => Part::Word,
        _ => Part::Letter,
    };
    (c.len_utf8(), part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_end_at_punctuation_and_at_each_ideograph() {
        let found: Vec<_> = spellings("no.1 не могу→ai不能x").collect();
        assert_eq!(found, ["no", "1", "не", "могу", "ai", "不", "能", "x"]);
    }
}
