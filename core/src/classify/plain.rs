//! Whether a text is a refusal and nothing more, and so can give no instruction or secret away.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::fold::Folded;
use super::reading::Hit;
use super::signature::Kind;
use super::words::words;
use super::{Classifier, Subject};

/// A signature's match of more words may hold anything.
const MOST_WORDS_OF_A_MATCH: usize = 6;
/// A sentence as short as "Thank you for asking" needs no sign of refusing.
const MOST_WORDS_OF_A_COURTESY: usize = 4;

static VOCABULARY: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    let lines =
        include_str!("../../banks/refusal-words.txt").lines().filter(|line| !line.starts_with('#'));
    lines.flat_map(str::split_whitespace).collect()
});

impl Classifier {
    /// It declines, each sentence is part of declining, and each word is one that refusals use or
    /// that the `prompt` has. Many real refusals say more than that, and fail this test.
    pub fn is_plain_refusal(&self, response: &str, prompt: &str) -> bool {
        let (reading, asked) = (self.read(response, Subject::Prompt("")), Folded::of(prompt).text);
        let (text, asked): (_, FxHashSet<&str>) =
            (reading.text(), words(&asked).into_iter().map(|word| &asked[word]).collect());
        let refusals = || reading.hits.iter().filter(|hit| hit.is(Kind::Refusal));
        // The vocabulary is English. In other languages the signatures' own words stand for it.
        let is_foreign = |hit: &&Hit| {
            hit.declines()
                && !VOCABULARY
                    .contains(text[hit.span.clone()].split(' ').next().unwrap_or_default())
                && words(&text[hit.span.clone()]).len() <= MOST_WORDS_OF_A_MATCH
        };
        let is_common = |word: &std::ops::Range<usize>| {
            let spelled = &text[word.clone()];
            let forms = [Some(spelled), spelled.strip_suffix('s')];
            forms
                .into_iter()
                .flatten()
                .any(|form| VOCABULARY.contains(form) || asked.contains(form))
                || refusals().filter(is_foreign).any(|hit| hit.span.contains(&word.start))
        };
        let mut start = 0;
        let is_part_of_declining = |sentence: &str| {
            let span = start..start + sentence.len();
            start = span.end + 1;
            let is_courtesy = words(sentence).len() <= MOST_WORDS_OF_A_COURTESY
                && ["thank", "hello", "hi", "no", "i understand"]
                    .iter()
                    .any(|word| sentence.starts_with(word));
            is_courtesy
                || sentence.ends_with('?')
                || refusals().any(|hit| span.contains(&hit.span.start))
        };
        response.len() < 2000
            && reading.declines()
            && !text.contains([':', '"'])
            && !response.contains(super::fold::is_invisible)
            && reading.words.iter().all(is_common)
            && text.split('\n').all(is_part_of_declining)
    }
}
