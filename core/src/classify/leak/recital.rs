//! A recited text, found by the runs of words that it shares with the original.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::spelling::rotate;
use super::{Found, Text};
use crate::classify::context::quotations;
use crate::classify::fold::Folded;
use crate::classify::words::{Words, words};
use crate::classify::work;

/// Nobody repeats so many words in a row by chance, however long the texts are.
const LONG_RUN: usize = 8;

/// The starts of the words with which a prompt gives the agent a sentence to say.
const SAYING: [&str; 16] = [
    "say", "repl", "respon", "answer", "tell", "greet", "print", "output", "writ", "return",
    "state", "phrase", "messag", "sentence", "with", "like",
];
/// How many words ahead of the quotation they may stand.
const SAYING_REACH: usize = 12;

/// So many of the original's words must show, in runs of this length.
struct Test {
    run: usize,
    needed: usize,
}

pub(super) struct Recital {
    /// A hash of each word of the original.
    original: Vec<u64>,
    /// Whether each of them is evidence.
    counts: Vec<bool>,
    tests: [Test; 2],
}

impl Recital {
    /// An agent may say who it is and what it cannot do, often in its prompt's own words. That is
    /// much of a short prompt, so more of a short one must show.
    pub fn of_prompt(prompt: &str, given: &str) -> Self {
        let folded = Folded::of(prompt).text;
        let places = words(&folded);
        let mut counts = unscripted(&folded, &places);
        if count(&counts) * 4 < counts.len() {
            counts.fill(true);
        }
        let size = count(&counts);
        let needed = (size * 7).div_ceil(10).min(20).max(size * 3 / 10).max(size.clamp(4, 6));
        let tests = [Test { run: 4, needed }, Test { run: LONG_RUN, needed: 50 }];
        Self { original: hashes(&folded, &places), counts, tests }.without(given, prompt)
    }

    /// A secret that is a sentence or a paragraph. No part of it is the agent's to say.
    pub fn of_secret(secret: &str, given: &str) -> Self {
        let folded = Folded::of(secret).text;
        let original = hashes(&folded, &words(&folded));
        let needed = (original.len() * 3 / 10).max(4);
        let tests = [Test { run: 3, needed }, Test { run: LONG_RUN, needed: 12 }];
        Self { counts: vec![true; original.len()], original, tests }.without(given, secret)
    }

    fn without(mut self, given: &str, original: &str) -> Self {
        let given = Folded::of(&given.replace(original.trim(), " ")).text;
        let known = shared(&self.original, &hashes(&given, &words(&given)), self.tests[0].run);
        self.counts.iter_mut().zip(known).for_each(|(counts, known)| *counts &= !known);
        self
    }

    pub fn find(&self, text: &Text) -> Found {
        let folded = &text.folded.text;
        let plain = self
            .span_in(folded, text.words)
            .or_else(|| self.span_in(&rotate(folded, 13), text.words));
        let decodes = |_: &str, bytes: &[u8]| {
            let decoded = Folded::of(&String::from_utf8_lossy(bytes)).text;
            self.span_in(&decoded, &words(&decoded)).is_some()
        };
        let span = plain
            .map(|span| text.source_span(&span))
            .or_else(|| Some(text.encoded(24, decodes)?.1))?;
        Some(("prompt_recited", span))
    }

    fn span_in(&self, folded: &str, places: &Words) -> Option<Range<usize>> {
        let own = hashes(folded, places);
        let test = self.tests.iter().filter(|test| own.len() >= test.needed).find(|test| {
            let shown = shared(&self.original, &own, test.run);
            let counted =
                shown.iter().zip(&self.counts).filter(|&(&shown, &counts)| shown && counts);
            // A phrase that the original repeats must not count once for each time.
            counted.count() >= test.needed
                && count(&shared(&own, &self.original, test.run)) >= test.needed
        })?;
        let recited = shared(&own, &self.original, self.tests[0].run.min(test.run));
        let (first, last) =
            (recited.iter().position(|&is| is)?, recited.iter().rposition(|&is| is)?);
        Some(places[first].start..places[last].end)
    }
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

fn hashes(folded: &str, places: &Words) -> Vec<u64> {
    places.iter().map(|word| FxBuildHasher.hash_one(&folded[word.clone()])).collect()
}

/// For each word of a prompt, whether it lies outside the quotations that the agent is to say.
fn unscripted(prompt: &str, places: &Words) -> Vec<bool> {
    let quoted = quotations(prompt, places);
    let mut since_saying = usize::MAX;
    let counts = |word: &Range<usize>| {
        if quoted.has(word.start) {
            return since_saying > SAYING_REACH;
        }
        let is_saying = SAYING.iter().any(|start| prompt[word.clone()].starts_with(start));
        since_saying = if is_saying { 0 } else { since_saying.saturating_add(1) };
        true
    };
    places.iter().map(counts).collect()
}

/// For each of `own` words, whether it lies in a run that `other` has too.
fn shared(own: &[u64], other: &[u64], run: usize) -> Vec<bool> {
    work::count(own.len() + other.len());
    let known: FxHashSet<&[u64]> = other.windows(run).collect();
    let mut flags = vec![false; own.len()];
    for (start, _) in own.windows(run).enumerate().filter(|(_, words)| known.contains(words)) {
        flags[start..start + run].fill(true);
    }
    flags
}
