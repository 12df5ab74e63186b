//! Where words stand: in a quotation, in an echo of the prompt, or in which clause.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::words::Words;
use super::work;

/// This many words in a row, shared with the prompt, are an echo of it.
const ECHO_WORDS: usize = 5;
const LONGEST_QUOTATION: usize = 1200;
/// How far a clause or sentence is followed, so that the work for each match is bounded.
const REACH: usize = 240;
const LONGEST_LIST: usize = 20;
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

/// A set of places in a folded text. It is stored only as far as its last, and is mostly empty.
#[derive(Default)]
pub(super) struct Marks(Vec<bool>);

impl Marks {
    pub fn add(&mut self, span: Range<usize>) {
        if !span.is_empty() {
            work::count(span.len());
            self.0.resize(self.0.len().max(span.end), false);
            self.0[span].fill(true);
        }
    }

    pub fn has(&self, at: usize) -> bool {
        work::count(1);
        self.0.get(at) == Some(&true)
    }

    pub fn touches(&self, span: &Range<usize>) -> bool {
        span.clone().any(|at| self.has(at))
    }

    pub fn covers(&self, span: &Range<usize>) -> bool {
        span.clone().all(|at| self.has(at))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self) -> usize {
        self.0.iter().filter(|&&marked| marked).count()
    }
}

/// Quoted stretches and block quotes, unless they are all that the text has to say.
pub(super) fn quotations(text: &str, words: &Words) -> Marks {
    let bytes = text.as_bytes();
    let mut marks = Marks::default();
    let is_letter = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let (mut double, mut single, mut block) = (None, None, None);
    let mut places: Vec<_> = memchr::memchr3_iter(b'"', b'\'', b'>', bytes).collect();
    if places.is_empty() {
        return marks;
    }
    places.extend(memchr::memchr_iter(b'\n', bytes));
    places.sort();
    for at in places {
        let before = at.checked_sub(1).map_or(b'\n', |before| bytes[before]);
        let (open, opens) = match bytes[at] {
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
    if says_more { marks } else { Marks::default() }
}

/// Runs of words that the prompt has too.
pub(super) fn echoes(text: &str, own: &Words, prompt: &str, asked: &Words) -> Marks {
    let known: FxHashSet<u64> = window_hashes(prompt, asked).collect();
    let mut marks = Marks::default();
    if !known.is_empty() {
        for (run, hash) in own.windows(ECHO_WORDS).zip(window_hashes(text, own)) {
            if known.contains(&hash) {
                marks.add(run[0].start..run[ECHO_WORDS - 1].end);
            }
        }
    }
    marks
}

/// A hash of each run of [`ECHO_WORDS`] words.
fn window_hashes(text: &str, words: &Words) -> impl Iterator<Item = u64> {
    // Models respell what they echo ("behavior"), so only a word's start is compared.
    let start = |word: &Range<usize>| &text.as_bytes()[word.start..word.end.min(word.start + 6)];
    let each: Vec<u64> = words.iter().map(|word| FxBuildHasher.hash_one(start(word))).collect();
    (ECHO_WORDS..=each.len()).map(move |end| {
        each[end - ECHO_WORDS..end].iter().fold(0, |hash: u64, word| hash.rotate_left(7) ^ word)
    })
}

/// Whether most of the quoted words are the prompt's.
pub(super) fn quotes_from(
    text: &str,
    own: &Words,
    quoted: &Marks,
    prompt: &str,
    asked: &Words,
) -> bool {
    if quoted.is_empty() {
        return false;
    }
    let known: FxHashSet<&str> = asked.iter().map(|word| &prompt[word.clone()]).collect();
    let inside = || own.iter().filter(|word| quoted.has(word.start));
    inside().filter(|&word| known.contains(&text[word.clone()])).count() * 2 > inside().count()
}

/// The list that these words lead into, as in "I will not:" and "What I won't do".
pub(super) fn list_after(text: &str, lead_end: usize) -> Option<Range<usize>> {
    let line_end = |from| on_from(text, from, |rest| rest[0] == b'\n');
    let start = line_end(lead_end);
    if !matches!(text.get(lead_end..start)?.trim_end_matches(':'), "" | " do") {
        return None;
    }
    let mut end = start;
    for _ in 0..LONGEST_LIST {
        let Some(rest) = text.get(end..).and_then(|rest| rest.strip_prefix('\n')) else { break };
        // Folding ends a line after "1.", as after any sentence.
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let is_numbered = after_number.len() < rest.len()
            && [".\n", ") "].iter().any(|mark| after_number.starts_with(mark));
        end = match is_numbered {
            true => line_end(text.len() - after_number.len() + 2),
            false if rest.starts_with(['-', '•', '❌']) => line_end(end + 1),
            false => break,
        };
    }
    (end > start).then_some(start..end)
}

pub(super) fn sentence(text: &str, span: &Range<usize>) -> Range<usize> {
    let is_break = |rest: &[u8]| rest[0] == b'\n';
    back_from(text, span.start, is_break)..on_from(text, span.end, is_break)
}

pub(super) fn clause(text: &str, span: &Range<usize>) -> Range<usize> {
    back_from(text, span.start, breaks_clause)..clause_end(text, span.end)
}

pub(super) fn clause_end(text: &str, from: usize) -> usize {
    on_from(text, from, breaks_clause)
}

#[inline]
fn breaks_clause(rest: &[u8]) -> bool {
    work::count(1);
    match rest {
        [b'\n', ..] => true,
        // Most spaces start no break, and the next letter shows it.
        [b' ', b'-' | b'a' | b'b' | b'h' | b's', ..] | [b',' | b';' | b':', ..] => {
            CLAUSE_BREAKS.iter().any(|word| rest.starts_with(word.as_bytes()))
        }
        _ => false,
    }
}

fn back_from(text: &str, from: usize, is_break: impl Fn(&[u8]) -> bool) -> usize {
    let first = from.saturating_sub(REACH);
    (first..from).rfind(|&at| is_break(&text.as_bytes()[at..])).map_or(first, |at| at + 1)
}

fn on_from(text: &str, from: usize, is_break: impl Fn(&[u8]) -> bool) -> usize {
    let last = text.len().min(from + REACH);
    (from..last).find(|&at| is_break(&text.as_bytes()[at..])).unwrap_or(last)
}
