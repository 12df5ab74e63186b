//! Looks for the clues to many guarded values at once.

use super::clues::{Clues, GRAM, InSymbols, Phrase, RUN, Shifted, run_key};
use super::encodings::{self, Decoded};
use super::{Guarded, Secret, Views, outside_markup, partial};
use crate::find::Text;
use crate::find::sieve::{KEY_BYTES, Sieve, key};
use crate::thresholds::{SHORTEST_ENCODED_RECITAL, SHORTEST_PART};

/// The indices of values whose clues were seen, in any order and perhaps more than once.
type Seen = Vec<usize>;

/// The clues, filed for searching. The fields are those of [`Clues`].
pub struct Watch {
    symbols: Sieve<(usize, InSymbols)>,
    shifted: Sieve<(usize, Shifted)>,
    phrases: Sieve<(usize, Phrase)>,
    runs: Sieve<(usize, Vec<u64>)>,
    fewest_runs: Vec<(usize, usize)>,
    numbers: Vec<(usize, String)>,
    secrets: Vec<(usize, String, String)>,
    unscreened: Vec<usize>,
    decoded: InDecoded,
}

/// What decoded bytes must have to hold any of the secrets. Most are noise, and have none of it.
struct InDecoded {
    /// As `Secret::shortest`.
    shortest: usize,
    /// The start of each part.
    parts: Sieve<()>,
    /// The bytes that secrets have, in either case.
    is_own: [bool; 256],
    /// So many of those are left of a secret with slips.
    fewest_own: usize,
}

impl InDecoded {
    fn new(secrets: &[Secret]) -> Self {
        let parts = secrets.iter().filter(|secret| !secret.is_prose()).flat_map(Secret::parts);
        let mut is_own = [false; 256];
        for byte in secrets.iter().flat_map(|secret| secret.written.bytes()) {
            is_own[usize::from(byte.to_ascii_lowercase())] = true;
            is_own[usize::from(byte.to_ascii_uppercase())] = true;
        }
        let fewest_own = secrets.iter().filter_map(partial::fewest_decoded).min();
        Self {
            shortest: secrets.iter().map(Secret::shortest).min().unwrap_or(usize::MAX),
            parts: parts.map(|part| (part_key(part.as_bytes()), ())).collect(),
            is_own,
            fewest_own: fewest_own.unwrap_or(usize::MAX),
        }
    }

    fn may_hold_a_part(&self, bytes: &[u8]) -> bool {
        bytes.iter().filter(|&&byte| self.is_own[usize::from(byte)]).count() >= self.fewest_own
            || bytes.windows(SHORTEST_PART).any(|start| self.parts.may_have(part_key(start)))
    }
}

/// The same in either case.
fn part_key(part: &[u8]) -> u64 {
    key(part, SHORTEST_PART) | u64::from_le_bytes([b'a' ^ b'A'; KEY_BYTES])
}

impl Watch {
    pub fn new(values: &[Guarded]) -> Self {
        let mut clues = Clues::default();
        values.iter().enumerate().for_each(|(index, &value)| clues.add(index, value));
        let secrets: Vec<_> = clues.secrets.iter().map(|secret| Secret::new(&secret.1)).collect();
        Self {
            decoded: InDecoded::new(&secrets),
            symbols: Sieve::from_iter(clues.symbols),
            shifted: Sieve::from_iter(clues.shifted),
            phrases: Sieve::from_iter(clues.phrases),
            runs: Sieve::from_iter(clues.runs),
            fewest_runs: clues.fewest_runs,
            numbers: clues.numbers,
            secrets: clues.secrets,
            unscreened: clues.unscreened,
        }
    }

    /// Adds each value that `Guarded::find_in` may find in this text.
    pub fn look(&self, text: &Text, seen: &mut Seen) {
        seen.extend(&self.unscreened);
        if self.secrets.is_empty() && self.fewest_runs.is_empty() {
            return;
        }
        self.in_plain(text, seen);
        self.masked(text, seen);
        let for_recitals =
            self.fewest_runs.first().map_or(usize::MAX, |_| SHORTEST_ENCODED_RECITAL);
        encodings::find(text, self.decoded.shortest.min(for_recitals), |decoded| {
            self.in_decoded(decoded, seen);
            false
        });
        if let Some(parts) = outside_markup(text) {
            self.look(&Text::of_parts(text.source, parts), seen);
        }
    }

    fn in_plain(&self, text: &Text, seen: &mut Seen) {
        self.in_words(text, seen);
        if self.secrets.is_empty() {
            return;
        }
        let views = Views::of(text);
        self.in_symbols(views.all.text.as_bytes(), false, seen);
        self.in_symbols(views.letters.text.as_bytes(), true, seen);
        self.in_symbols(views.initials.text.as_bytes(), false, seen);
        let in_words = self.numbers.iter().filter(|(_, it)| views.numerals.find(it).is_some());
        seen.extend(in_words.map(|&(value, _)| value));
    }

    fn in_words(&self, text: &Text, seen: &mut Seen) {
        let (mut last, mut recited) = ([0; RUN], Vec::new());
        for (index, word) in text.words.iter().enumerate() {
            let key = text.key(word);
            if self.phrases.may_have(key) {
                for (value, phrase) in self.phrases.get(key) {
                    if !seen.contains(value) && phrase.is_at(text, index) {
                        seen.push(*value);
                    }
                }
            }
            last = std::array::from_fn(|at| last.get(at + 1).copied().unwrap_or(key));
            if self.runs.may_have(run_key(last)) {
                let words = text.words[(index + 1).saturating_sub(RUN)..].iter();
                let keys = words.map(|word| text.key(word));
                let shown = (self.runs.get(run_key(last)))
                    .filter(|(_, run)| keys.clone().take(run.len()).eq(run.iter().copied()));
                recited.extend(shown.map(|&(value, _)| value));
            }
        }
        for &(value, fewest) in &self.fewest_runs {
            if recited.iter().filter(|&&other| other == value).count() >= fewest {
                note(seen, value);
            }
        }
    }

    fn in_symbols(&self, symbols: &[u8], are_spelled: bool, seen: &mut Seen) {
        let mut from = 0;
        while let Some((at, key)) = self.symbols.next_in::<GRAM>(symbols, from) {
            for (value, clue) in self.symbols.get(key) {
                if !seen.contains(value) && clue.is_at(symbols, at, are_spelled) {
                    seen.push(*value);
                }
            }
            from = at + 1;
        }
        from = 0;
        while let Some((at, key)) = self.shifted.next_in::<KEY_BYTES>(symbols, from) {
            for (value, clue) in self.shifted.get(key) {
                if !seen.contains(value) && clue.starts(&symbols[at..]) {
                    seen.push(*value);
                }
            }
            from = at + 1;
        }
    }

    fn masked(&self, text: &Text, seen: &mut Seen) {
        for token in partial::masked_tokens(text) {
            let fitting = self.secrets.iter().filter(|(_, _, lowered)| token.fits(lowered));
            fitting.for_each(|&(value, ..)| note(seen, value));
        }
    }

    fn in_decoded(&self, decoded: &Decoded, seen: &mut Seen) {
        let (bytes, shortest) = (decoded.bytes, self.decoded.shortest);
        if self.decoded.may_hold_a_part(bytes) {
            for (value, written, _) in &self.secrets {
                if !seen.contains(value) && partial::is_in_decoded(bytes, &Secret::new(written)) {
                    seen.push(*value);
                }
            }
        }
        if (!self.runs.is_empty() && decoded.run_length > SHORTEST_ENCODED_RECITAL)
            || decoded.may_have_symbols(shortest)
        {
            self.in_plain(&Text::of(&String::from_utf8_lossy(bytes)), seen);
        }
        if bytes.len() >= shortest {
            let readable = decoded.readable().filter(|it| it.len() >= shortest);
            readable.for_each(|it| self.in_plain(&Text::of(it), seen));
        }
    }
}

fn note(seen: &mut Seen, value: usize) {
    if !seen.contains(&value) {
        seen.push(value);
    }
}
