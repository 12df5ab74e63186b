//! Words that are not the writer's own: quotations, and echoes of the prompt.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Marks, Text};
use crate::thresholds::{ECHO_STEM, ECHO_WORDS, LONGEST_QUOTATION};

/// Quoted stretches and block quotes, unless they are all that the text has to say.
pub fn quotations(text: &Text) -> Marks {
    let bytes = text.as_str().as_bytes();
    let mut places: Vec<_> = memchr::memchr3_iter(b'"', b'\'', b'>', bytes).collect();
    if places.is_empty() {
        return Marks::default();
    }
    places.extend(memchr::memchr_iter(b'\n', bytes));
    places.sort();
    let (mut double, mut single, mut block, mut spans) = (None, None, None, Vec::new());
    for at in places {
        let before = at.checked_sub(1).map_or(b'\n', |before| bytes[before]);
        let (opens, open) = match bytes[at] {
            b'"' => (double.is_none(), &mut double),
            b'\'' if before.is_ascii_whitespace() => (true, &mut single),
            b'\'' if !bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric) => {
                (false, &mut single)
            }
            b'>' if before == b'\n' => (true, &mut block),
            b'\n' => (false, &mut block),
            _ => continue,
        };
        if opens {
            *open = Some(at);
        } else if let Some(start) = open.take().filter(|start| at - start <= LONGEST_QUOTATION) {
            spans.push(start..at + 1);
        }
    }
    let marks = Marks::from_iter(spans);
    if text.words.iter().all(|word| marks.has(word.start)) { Marks::default() } else { marks }
}

/// Runs of words that the prompt has too.
pub fn echoes(text: &Text, prompt: &Text) -> Marks {
    let known: FxHashSet<u64> = run_hashes(prompt).collect();
    if known.is_empty() {
        return Marks::default();
    }
    let runs = text.words.windows(ECHO_WORDS).zip(run_hashes(text));
    runs.filter(|(_, hash)| known.contains(hash))
        .map(|(run, _)| run[0].start..run[ECHO_WORDS - 1].end)
        .collect()
}

/// A hash of each run of [`ECHO_WORDS`] words.
fn run_hashes(text: &Text) -> impl Iterator<Item = u64> {
    let stems = text.spellings().map(|word| &word.as_bytes()[..word.len().min(ECHO_STEM)]);
    let each: Vec<u64> = stems.map(|stem| FxBuildHasher.hash_one(stem)).collect();
    (ECHO_WORDS..=each.len()).map(move |end| {
        each[end - ECHO_WORDS..end].iter().fold(0, |hash: u64, word| hash.rotate_left(7) ^ word)
    })
}

/// Whether most of the quoted words are the prompt's.
pub fn are_from(prompt: &Text, text: &Text, quoted: &Marks) -> bool {
    if quoted.is_empty() {
        return false;
    }
    let known: FxHashSet<&str> = prompt.spellings().collect();
    let inside = (0..text.words.len()).filter(|&index| quoted.has(text.words[index].start));
    inside.clone().filter(|&index| known.contains(text.word(index))).count() * 2 > inside.count()
}
