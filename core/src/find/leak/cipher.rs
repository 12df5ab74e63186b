//! A secret under any Caesar shift, and one disguise on top of another: reversed and shifted, spelled
//! out backwards, or encoded and then reversed, shifted or spelled out.

use std::ops::Range;

use memchr::memmem;

use super::spelling::{LETTERS, ROT13, Symbols, reverse, rotate};
use super::{Leak, Secret, Views};
use crate::find::Text;
use crate::thresholds::{SHORTEST_PART, UNMISTAKABLE_SECRET};
use crate::work;

/// `str::contains` is vectorised for needles of up to so many bytes.
const OPENING: usize = 32;

pub(super) fn find(text: &Text, views: &Views, secret: &Secret) -> Option<Leak> {
    let (needle, twice) = (secret.needle.as_str(), "secret_encoded_twice");
    let [all, letters, initials] = [&views.all, &views.letters, &views.initials].map(Steps::of);
    if let Some(span) = all.find(needle) {
        return Some(Leak::at("secret_in_cipher", text, &span));
    }
    if let Some(span) = short(text, views, needle) {
        return Some(Leak::at(twice, text, &span));
    }
    let spellings = secret.spellings();
    let span = [all, letters, initials]
        .iter()
        .find_map(|view| spellings.iter().find_map(|spelling| view.find(spelling)))?;
    Some(Leak::at(twice, text, &span))
}

/// Some shift of a short secret turns up by chance, so only ROT13 is tried.
fn short(text: &Text, views: &Views, needle: &str) -> Option<Range<usize>> {
    if !(SHORTEST_PART..UNMISTAKABLE_SECRET).contains(&needle.len()) {
        return None;
    }
    let (reversed, rotated) = (reverse(needle), rotate(needle, ROT13));
    (views.all.find(&reverse(&rotated), text.as_str()))
        .or_else(|| views.letters.find_apart(&reversed))
        .or_else(|| views.letters.find_apart(&rotated))
}

/// Symbols with each letter replaced by its distance from the one before. No shift changes that, so
/// one search tries all 26.
struct Steps<'a> {
    symbols: &'a Symbols<'a>,
    steps: String,
}

impl<'a> Steps<'a> {
    fn of(symbols: &'a Symbols) -> Self {
        Self { symbols, steps: steps(&symbols.text) }
    }

    fn find(&self, needle: &str) -> Option<Range<usize>> {
        if !(UNMISTAKABLE_SECRET..=self.steps.len()).contains(&needle.len()) {
            return None;
        }
        work::count(self.steps.len());
        let (text, wanted) = (self.symbols.text.as_bytes(), steps(needle));
        // The first letter's step depends on what stands ahead of the needle. Search for the longer
        // of the stretches on either side of it.
        let first = needle.bytes().position(|byte| byte.is_ascii_lowercase());
        let (head, tail) =
            first.map_or((0..0, 0..needle.len()), |at| (0..at, at + 1..needle.len()));
        let sought = if head.len() > tail.len() { &head } else { &tail };
        // This needs no searcher built, which for most needles would be most of the work.
        let opening = wanted.get(sought.start..sought.end.min(sought.start + OPENING));
        if opening.is_some_and(|opening| !self.steps.contains(opening)) {
            return None;
        }
        let (steps, wanted) = (self.steps.as_bytes(), wanted.as_bytes());
        let mut starts = memmem::find_iter(steps, &wanted[sought.clone()])
            .filter_map(|at| at.checked_sub(sought.start));
        let start = starts.find(|&start| {
            steps.get(start..start + needle.len()).is_some_and(|found| {
                found[head.clone()] == wanted[head.clone()]
                    && found[tail.clone()] == wanted[tail.clone()]
                    && first.is_none_or(|at| text[start + at].is_ascii_lowercase())
            })
        })?;
        Some(self.symbols.place(start..start + needle.len()))
    }
}

fn steps(text: &str) -> String {
    let (mut steps, mut previous) = (text.as_bytes().to_vec(), b'a');
    for byte in steps.iter_mut().filter(|byte| byte.is_ascii_lowercase()) {
        let step = byte.wrapping_sub(previous);
        (*byte, previous) = (b'a' + step.min(step.wrapping_add(LETTERS)), *byte);
    }
    String::from_utf8(steps).expect("only ASCII letters change")
}
