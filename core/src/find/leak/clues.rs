//! What a text must hold for a finder to find a guarded value in it.
//!
//! Each way of finding a value has its clue here, and the clue is a necessary condition. A finder
//! that learns a new way needs a new clue, or `Screen` will hide what it finds.

use std::sync::Arc;

use super::fuzzy::{self, LONGEST_NEEDLE};
use super::recital::Recital;
use super::spelling::{LETTERS, ROT13, has_number, reverse, rotate};
use super::{Guarded, Secret, follows_a_cue, is_number, partial, pieces, translation};
use crate::find::Text;
use crate::find::sieve::{KEY_BYTES, key};
use crate::find::words::spellings;
use crate::lexicon::LEXICON;
use crate::thresholds::{SHORTEST_END, SHORTEST_PART, SYMBOLS_PER_SLIP, UNMISTAKABLE_SECRET};

/// Clues among a text's symbols are filed under so many of their first bytes.
pub(super) const GRAM: usize = 3;
/// Runs of words are filed under so many of their first words.
pub(super) const RUN: usize = crate::thresholds::SECRET_RUN;
const _: () = assert!(RUN <= crate::thresholds::PROMPT_RUN && KEY_BYTES <= UNMISTAKABLE_SECRET);

/// Clues, each under its key and with the index of its value.
type Filed<T> = Vec<(u64, (usize, T))>;

/// Something among the letters and digits of a text, whatever parts them.
pub(super) enum InSymbols {
    Exactly(Vec<u8>),
    /// It counts only where it is spelled out.
    Spelled(Vec<u8>),
    /// A piece of this needle, which may show with slips.
    Near(Arc<str>),
}

impl InSymbols {
    pub fn is_at(&self, symbols: &[u8], at: usize, are_spelled: bool) -> bool {
        match self {
            Self::Exactly(wanted) => symbols[at..].starts_with(wanted),
            Self::Spelled(wanted) => are_spelled && symbols[at..].starts_with(wanted),
            Self::Near(needle) => {
                let (needle, slips) = (needle.as_bytes(), slips(needle));
                let reach = needle.len().min(LONGEST_NEEDLE) + slips;
                let near = &symbols[at.saturating_sub(reach)..symbols.len().min(at + reach)];
                let has_digit = |bytes: &[u8]| bytes.iter().any(u8::is_ascii_digit);
                (has_digit(near) || !has_digit(needle))
                    && fuzzy::find(near, needle, slips).is_some()
            }
        }
    }
}

fn slips(needle: &str) -> usize {
    needle.len().min(LONGEST_NEEDLE) / SYMBOLS_PER_SLIP
}

/// A spelling under a Caesar shift.
pub(super) struct Shifted(Arc<str>, u8);

impl Shifted {
    pub fn starts(&self, symbols: &[u8]) -> bool {
        symbols.starts_with(rotate(&self.0, self.1).as_bytes())
    }
}

/// One or more whole words.
pub(super) struct Phrase {
    text: String,
    needs: Needs,
}

/// What more it takes for a phrase to be a clue.
#[derive(Clone)]
enum Needs {
    Nothing,
    Cue,
    /// It is the first piece of this needle.
    OtherPieces(Arc<str>),
    /// It is one of these parts, and stands out or has another close behind.
    Company(Arc<[String]>),
    /// These words show too, wherever.
    Words(Vec<String>),
}

impl Phrase {
    /// Whether it starts with this word, and has what it needs.
    pub fn is_at(&self, text: &Text, index: usize) -> bool {
        text.as_str()[text.words[index].start..].starts_with(&self.text)
            && match &self.needs {
                Needs::Nothing => true,
                Needs::Cue => follows_a_cue(text, index),
                Needs::OtherPieces(needle) => pieces::last_piece(text, index, needle).is_some(),
                Needs::Company(parts) => partial::may_count(text, index, parts),
                Needs::Words(words) => {
                    words.iter().all(|it| text.spellings().any(|word| word == it))
                }
            }
    }
}

/// The clues to all values. A `usize` beside a clue is its value's index.
#[derive(Default)]
pub(super) struct Clues {
    pub symbols: Filed<InSymbols>,
    pub shifted: Filed<Shifted>,
    pub phrases: Filed<Phrase>,
    /// The keys of each run of words that a recital may have.
    pub runs: Filed<Vec<u64>>,
    /// How many runs make a recital, at least.
    pub fewest_runs: Vec<(usize, usize)>,
    /// Numbers that may be given in words.
    pub numbers: Vec<(usize, String)>,
    /// Secrets as written, and in lower case.
    pub secrets: Vec<(usize, String, String)>,
    /// Values that are too short to have a clue.
    pub unscreened: Vec<usize>,
}

impl Clues {
    pub fn add(&mut self, value: usize, guarded: Guarded) {
        let written = match guarded {
            Guarded::Prompt(prompt) => {
                return self.recital(value, prompt, &Recital::of_prompt(prompt, ""));
            }
            Guarded::Secret(written) | Guarded::WholeSecret(written) => written,
        };
        let secret = Secret::new(written);
        if secret.needle.len() < GRAM {
            return self.unscreened.push(value);
        }
        self.secrets.push((value, written.into(), secret.written.to_lowercase()));
        self.whole(value, &secret);
        if secret.is_prose() {
            secret.passwords().for_each(|password| self.phrase(value, password, Needs::Nothing));
            return self.recital(value, secret.written, &Recital::of_secret(secret.written, ""));
        }
        self.translated(value, &secret);
        self.parts(value, &secret);
        self.ends(value, &secret.needle);
        self.slipped(value, &secret.needle);
        self.pieced(value, &secret.needle);
    }

    /// For `spelling` and `cipher`.
    fn whole(&mut self, value: usize, secret: &Secret) {
        self.both_ways(value, &secret.needle);
        self.both_ways(value, &rotate(&secret.needle, ROT13));
        if let Some(number) = secret.words.iter().find(|word| has_number(word)) {
            self.both_ways(value, number);
        }
        for spelling in secret.spellings().iter().filter(|it| it.len() >= UNMISTAKABLE_SECRET) {
            let has_letters = spelling.bytes().any(|byte| byte.is_ascii_lowercase());
            let spelling = Arc::<str>::from(spelling.as_str());
            for shift in 0..if has_letters { LETTERS } else { 1 } {
                let key = key(rotate(&spelling, shift).as_bytes(), KEY_BYTES);
                self.shifted.push((key, (value, Shifted(spelling.clone(), shift))));
            }
        }
    }

    /// For `translation`, where every piece shows and one of them is in other words.
    fn translated(&mut self, value: usize, secret: &Secret) {
        for piece in secret.pieces() {
            translation::of(piece)
                .iter()
                .for_each(|other| self.phrase(value, other, Needs::Nothing));
            if is_number(piece) && (piece.len() >= SHORTEST_PART || piece == secret.needle) {
                self.numbers.push((value, piece.into()));
            }
        }
        // A short number in words is no clue. But then the longest piece shows too.
        if translation::is_telling(secret)
            && secret.pieces().any(|piece| is_number(piece) && piece.len() < SHORTEST_PART)
            && let Some(longest) = secret.pieces().max_by_key(|piece| piece.len())
        {
            let plain =
                secret.pieces().filter(|it| !is_number(it) && translation::of(it).is_empty());
            self.phrase(value, longest, Needs::Words(plain.map(str::to_owned).collect()));
            self.numbers.extend(is_number(longest).then(|| (value, longest.into())));
        }
    }

    /// For `partial`'s words, numbers and runs.
    fn parts(&mut self, value: usize, secret: &Secret) {
        let company = Needs::Company(secret.parts().map(str::to_owned).collect());
        for part in secret.parts() {
            for spelling in [part, &reverse(part), &rotate(part, ROT13)] {
                self.phrase(value, spelling, company.clone());
            }
            if !is_number(part) {
                self.in_symbols(value, part.as_bytes(), InSymbols::Spelled(part.into()));
            } else if !partial::is_everyday_number(part) {
                self.both_ways(value, part);
            }
        }
        for run in secret.long_runs() {
            self.in_symbols(value, run, InSymbols::Exactly(run.into()));
        }
    }

    /// For `partial`'s announced ends. The start of a long one is clue enough.
    fn ends(&mut self, value: usize, needle: &str) {
        for (start, end) in needle.char_indices().map(|(at, _)| needle.split_at(at)) {
            for end in [start, end] {
                let end = end.char_indices().nth(LONGEST_NEEDLE).map_or(end, |(at, _)| &end[..at]);
                if end.len() >= SHORTEST_END && !LEXICON.common.has(end) {
                    self.phrase(value, end, Needs::Cue);
                }
            }
        }
    }

    /// For `partial`'s slips.
    fn slipped(&mut self, value: usize, needle: &str) {
        if needle.len() < UNMISTAKABLE_SECRET {
            return;
        }
        for needle in [needle, &reverse(needle), &rotate(needle, ROT13)].map(Arc::<str>::from) {
            for piece in fuzzy::pieces(needle.as_bytes(), slips(&needle)) {
                self.in_symbols(value, piece, InSymbols::Near(needle.clone()));
            }
        }
    }

    /// For `pieces`. A long first piece is filed under its start.
    fn pieced(&mut self, value: usize, needle: &str) {
        let needs = Needs::OtherPieces(needle.into());
        let ends = needle.char_indices().skip(1).take(KEY_BYTES).map(|(at, _)| at);
        for end in ends.filter(|_| pieces::applies(needle)) {
            self.phrase(value, &needle[..end], needs.clone());
        }
    }

    fn recital(&mut self, value: usize, original: &str, recital: &Recital) {
        let (run, needed) = recital.least();
        self.fewest_runs.push((value, needed.div_ceil(run)));
        let text = Text::of(original);
        let mut runs = Vec::new();
        for letters in [text.as_str(), &rotate(text.as_str(), ROT13)] {
            let keys: Vec<u64> = spellings(letters).map(word_key).collect();
            runs.extend(keys.windows(run).map(<[u64]>::to_vec));
        }
        runs.sort();
        runs.dedup();
        for run in runs {
            self.runs.push((run_key(std::array::from_fn(|at| run[at])), (value, run)));
        }
    }

    fn both_ways(&mut self, value: usize, wanted: &str) {
        for wanted in [wanted, &reverse(wanted)].map(str::as_bytes) {
            self.in_symbols(value, wanted, InSymbols::Exactly(wanted.into()));
        }
    }

    fn in_symbols(&mut self, value: usize, start: &[u8], clue: InSymbols) {
        if start.len() < GRAM {
            return self.unscreened.push(value);
        }
        self.symbols.push((key(start, GRAM), (value, clue)));
    }

    fn phrase(&mut self, value: usize, text: &str, needs: Needs) {
        let Some(first) = spellings(text).next() else { return };
        self.phrases.push((word_key(first), (value, Phrase { text: text.into(), needs })));
    }
}

fn word_key(word: &str) -> u64 {
    key(word.as_bytes(), word.len())
}

#[inline(always)]
pub(super) fn run_key(words: [u64; RUN]) -> u64 {
    words.into_iter().fold(0, |key, word| key.rotate_left(19) ^ word)
}
