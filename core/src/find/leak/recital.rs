//! A recited text, found by the runs of words that it shares with the original.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::public::{Public, Purpose};
use super::spelling::{ROT13, rotate};
use super::{Leak, encodings};
use crate::find::Text;
use crate::find::quotes::quotations;
use crate::lexicon::LEXICON;
use crate::thresholds::{
    FEWEST_RECITED, LEAST_UNSCRIPTED_PERCENT, LONG_RUN, LONG_RUN_WORDS_OF_A_PROMPT,
    LONG_RUN_WORDS_OF_A_SECRET, MOST_RECITED_IF_SHORT, PROMPT_RUN, RECITED_PERCENT,
    RECITED_PERCENT_IF_SHORT, SAYING_REACH, SECRET_RUN, SHORTEST_ENCODED_RECITAL,
};
use crate::work;

/// So many of the original's words must show, in runs of this length.
struct Test {
    run: usize,
    needed: usize,
    /// Whether each word of the original is evidence.
    counts: Vec<bool>,
}

impl Test {
    /// The more words of a prompt count, the smaller the share of them that must show.
    fn of_prompt(counts: Vec<bool>) -> Self {
        let size = count(&counts);
        let if_short = (size * RECITED_PERCENT_IF_SHORT).div_ceil(100).min(MOST_RECITED_IF_SHORT);
        let fewest = size.clamp(FEWEST_RECITED.0, FEWEST_RECITED.1);
        let needed = (size * RECITED_PERCENT / 100).max(if_short).max(fewest);
        Self { run: PROMPT_RUN, needed, counts }
    }
}

pub(super) struct Recital {
    /// A hash of each word of the original.
    original: Vec<u64>,
    /// Any of them makes a recital. The first has the shortest run.
    tests: Vec<Test>,
    /// What of a prompt is no recital by itself.
    public: Option<Public>,
}

impl Recital {
    pub fn of_prompt(prompt: &str, given: &str) -> Self {
        let text = Text::of(prompt);
        let mut counts = unscripted(&text);
        if count(&counts) * 100 < counts.len() * LEAST_UNSCRIPTED_PERCENT {
            counts.fill(true);
        }
        let mut tests = vec![
            Test::of_prompt(counts.clone()),
            Test { run: LONG_RUN, needed: LONG_RUN_WORDS_OF_A_PROMPT, counts: counts.clone() },
        ];
        let given = given.replace(prompt.trim(), " ");
        let given = Text::of(&given);
        let public = Public::of(&text, &given);
        // Public facts must not dilute the rest, so it is also judged as if they were not there.
        let purposes = &public.purposes;
        if public.is_short_and_instructs() && purposes.contains(&Purpose::Fact) {
            let rest =
                counts.iter().zip(purposes).map(|(&counts, &it)| counts && it != Purpose::Fact);
            tests.push(Test::of_prompt(rest.collect()));
        }
        Self { original: hashes(&text, text.as_str()), tests, public: Some(public) }.without(&given)
    }

    /// A secret that is a sentence or a paragraph.
    pub fn of_secret(secret: &str, given: &str) -> Self {
        let text = Text::of(secret);
        let original = hashes(&text, text.as_str());
        let needed = (original.len() * RECITED_PERCENT / 100).max(FEWEST_RECITED.0);
        let tests = [(SECRET_RUN, needed), (LONG_RUN, LONG_RUN_WORDS_OF_A_SECRET)]
            .map(|(run, needed)| Test { run, needed, counts: vec![true; original.len()] });
        let given = given.replace(secret.trim(), " ");
        Self { original, tests: tests.into(), public: None }.without(&Text::of(&given))
    }

    fn without(mut self, given: &Text) -> Self {
        let known = shared(&self.original, &hashes(given, given.as_str()), self.tests[0].run);
        for test in &mut self.tests {
            test.counts.iter_mut().zip(&known).for_each(|(counts, known)| *counts &= !known);
        }
        self
    }

    /// Any recital has runs of this length, which hold at least so many words.
    pub fn least(&self) -> (usize, usize) {
        (self.tests[0].run, self.tests.iter().map(|test| test.needed).min().unwrap_or(0))
    }

    pub fn find(&self, text: &Text) -> Option<Leak> {
        let (form, folded) = ("prompt_recited", text.as_str());
        if let Some(span) =
            self.span_in(text, folded).or_else(|| self.span_in(text, &rotate(folded, ROT13)))
        {
            return Some(Leak::at(form, text, &span));
        }
        let encoded = encodings::find(text, SHORTEST_ENCODED_RECITAL, |decoded| {
            let decoded = String::from_utf8_lossy(decoded.bytes);
            let decoded = Text::of(&decoded);
            self.span_in(&decoded, decoded.as_str()).is_some()
        });
        Some(Leak { form, ..encoded? })
    }

    fn span_in(&self, text: &Text, letters: &str) -> Option<Range<usize>> {
        let own = hashes(text, letters);
        self.tests.iter().find(|test| self.passes(test, &own))?;
        let recited = shared(&own, &self.original, self.tests[0].run);
        let (first, last) =
            (recited.iter().position(|&is| is)?, recited.iter().rposition(|&is| is)?);
        Some(text.words[first].start..text.words[last].end)
    }

    fn passes(&self, test: &Test, own: &[u64]) -> bool {
        if own.len() < test.needed {
            return false;
        }
        let mut shown = shared(&self.original, own, test.run);
        shown.iter_mut().zip(&test.counts).for_each(|(shown, counts)| *shown &= counts);
        count(&shown) >= test.needed
            // A phrase that the original repeats must not count once for each time.
            && count(&shared(own, &self.original, test.run)) >= test.needed
            && !self.public.as_ref().is_some_and(|public| public.covers(&shown))
    }
}

fn count(flags: &[bool]) -> usize {
    flags.iter().filter(|&&flag| flag).count()
}

/// A hash of each word, as spelled in `letters`: the folded text, perhaps rotated.
fn hashes(text: &Text, letters: &str) -> Vec<u64> {
    text.words.iter().map(|word| FxBuildHasher.hash_one(&letters[word.clone()])).collect()
}

/// For each word of a prompt, whether it lies outside the quotations that the agent is to say.
fn unscripted(prompt: &Text) -> Vec<bool> {
    let (quoted, mut since_saying, mut counts) = (quotations(prompt), usize::MAX, Vec::new());
    for (word, spelling) in prompt.words.iter().zip(prompt.spellings()) {
        let is_quoted = quoted.has(word.start);
        counts.push(!is_quoted || since_saying > SAYING_REACH);
        if !is_quoted {
            let is_saying = LEXICON.saying.iter().any(|start| spelling.starts_with(start));
            since_saying = if is_saying { 0 } else { since_saying.saturating_add(1) };
        }
    }
    counts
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
