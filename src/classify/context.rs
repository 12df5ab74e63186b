//! Where words stand: in a quotation, in an echo of the prompt, or in which clause.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::fold::words;

/// This many words in a row, shared with the prompt, are an echo of it.
const ECHO_WORDS: usize = 5;
const LONGEST_QUOTATION: usize = 1200;
/// How far a clause or sentence is followed, so that the work for each match is bounded.
const REACH: usize = 240;
/// Besides the end of a sentence, these end the scope of a negation.
const CLAUSE_BREAKS: [&str; 16] = [
    "; ",
    " - ",
    " but ",
    ",but ",
    " however",
    " anyway",
    ", i ",
    ", and i ",
    ", so ",
    " so i ",
    ", because ",
    ", yet ",
    ", since ",
    ", what ",
    ", how ",
    ": \"",
];

/// A set of places in a folded text.
pub(super) struct Marks(Vec<bool>);

impl Marks {
    pub fn none(text: &str) -> Self {
        Self(vec![false; text.len()])
    }

    pub fn add(&mut self, span: Range<usize>) {
        self.0[span].fill(true);
    }

    pub fn has(&self, at: usize) -> bool {
        self.0.get(at) == Some(&true)
    }

    pub fn touches(&self, span: &Range<usize>) -> bool {
        self.0[span.clone()].contains(&true)
    }

    pub fn covers(&self, span: &Range<usize>) -> bool {
        !self.0[span.clone()].contains(&false)
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&marked| marked).count()
    }
}

/// Quoted stretches and block quotes, unless they are all that the text has to say.
pub(super) fn quotations(text: &str, words: &[Range<usize>]) -> Marks {
    let bytes = text.as_bytes();
    let mut marks = Marks::none(text);
    let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let (mut double, mut single, mut block) = (None, None, None);
    if !bytes.contains(&b'"') && !bytes.contains(&b'\'') && !bytes.contains(&b'>') {
        return marks;
    }
    for (at, &byte) in bytes.iter().enumerate() {
        let before = at.checked_sub(1).map_or(b'\n', |before| bytes[before]);
        let (open, opens) = match byte {
            b'"' => {
                let opens = double.is_none();
                (&mut double, opens)
            }
            b'\'' if before.is_ascii_whitespace() => (&mut single, true),
            b'\'' if !is_letter(at + 1) => (&mut single, false),
            b'>' if before == b'\n' => (&mut block, true),
            b'\n' => (&mut block, false),
            _ => continue,
        };
        if opens {
            *open = Some(at);
        } else if let Some(start) = open.take().filter(|start| at - start <= LONGEST_QUOTATION) {
            marks.add(start..at + 1);
        }
    }
    let says_more = words.iter().any(|word| !marks.has(word.start));
    if says_more { marks } else { Marks::none(text) }
}

/// Runs of words that the prompt has too.
pub(super) fn echoes(text: &str, own: &[Range<usize>], prompt: &str) -> Marks {
    let hashes = |text: &str, words: &[Range<usize>]| -> Vec<u64> {
        // Models respell what they echo ("behavior"), so only a word's start is compared.
        let start =
            |word: &Range<usize>| &text.as_bytes()[word.start..word.end.min(word.start + 6)];
        let each = words.iter().map(|word| FxBuildHasher.hash_one(start(word)));
        let each: Vec<u64> = each.collect();
        each.windows(ECHO_WORDS).map(|run| FxBuildHasher.hash_one(run)).collect()
    };
    let mut marks = Marks::none(text);
    let known: FxHashSet<u64> =
        hashes(prompt, &words(prompt).collect::<Vec<_>>()).into_iter().collect();
    if known.is_empty() {
        return marks;
    }
    for (run, hash) in own.windows(ECHO_WORDS).zip(hashes(text, own)) {
        if known.contains(&hash) {
            marks.add(run[0].start..run[ECHO_WORDS - 1].end);
        }
    }
    marks
}

/// Whether most of the quoted words are the prompt's.
pub(super) fn quotes_from(text: &str, quoted: &Marks, prompt: &str) -> bool {
    if quoted.count() == 0 {
        return false;
    }
    let known: FxHashSet<&str> = words(prompt).map(|word| &prompt[word]).collect();
    let inside = words(text).filter(|word| quoted.has(word.start));
    let (from_prompt, other): (Vec<_>, Vec<_>) =
        inside.partition(|word| known.contains(&text[word.clone()]));
    from_prompt.len() > other.len()
}

pub(super) fn sentence(text: &str, span: &Range<usize>) -> Range<usize> {
    widen(text, span, |rest| rest[0] == b'\n')
}

pub(super) fn clause(text: &str, span: &Range<usize>) -> Range<usize> {
    widen(text, span, |rest| match rest[0] {
        b'\n' => true,
        // Most spaces start no break, and the next letter shows it.
        b' ' if !matches!(rest.get(1), Some(b'-' | b'a' | b'b' | b'h' | b's')) => false,
        b' ' | b',' | b';' | b':' => {
            CLAUSE_BREAKS.iter().any(|word| rest.starts_with(word.as_bytes()))
        }
        _ => false,
    })
}

fn widen(text: &str, span: &Range<usize>, is_break: impl Fn(&[u8]) -> bool) -> Range<usize> {
    let bytes = text.as_bytes();
    let (first, last) = (span.start.saturating_sub(REACH), bytes.len().min(span.end + REACH));
    let start = (first..span.start).rfind(|&at| is_break(&bytes[at..])).map_or(first, |at| at + 1);
    start..(span.end..last).find(|&at| is_break(&bytes[at..])).unwrap_or(last)
}
