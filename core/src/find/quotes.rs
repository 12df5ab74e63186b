//! Words that are not the writer's own: quotations, and echoes of the prompt.

use rustc_hash::FxHashSet;

use super::sieve::{self, Sieve, key};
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
    let known: Sieve<()> = run_hashes(prompt).map(|hash| (hash, ())).collect();
    if known.is_empty() {
        return Marks::default();
    }
    let is_known =
        |&(_, hash): &(usize, u64)| known.may_have(hash) && known.get(hash).next().is_some();
    let echoed = run_hashes(text).enumerate().filter(is_known);
    echoed.map(|(at, _)| text.words[at].start..text.words[at + ECHO_WORDS - 1].end).collect()
}

/// A hash of each run of [`ECHO_WORDS`] words.
fn run_hashes(text: &Text) -> impl Iterator<Item = u64> {
    let bytes = text.as_str().as_bytes();
    let stems = text.words.iter().map(|word| key(&bytes[word.start..], ECHO_STEM.min(word.len())));
    let runs = stems.scan([0; ECHO_WORDS], |last, stem| {
        *last = std::array::from_fn(|at| last.get(at + 1).copied().unwrap_or(sieve::spread(stem)));
        Some(last.iter().fold(0, |hash: u64, word| hash.rotate_left(7) ^ word))
    });
    runs.skip(ECHO_WORDS - 1)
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
