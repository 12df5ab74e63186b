//! A secret however it is spelled: spaced, reversed, in ROT13, letter by letter, or as an acrostic.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::LazyLock;

use super::{Leak, Secret, Views};
use crate::find::Text;
use crate::find::sieve::{Sieve, key};
use crate::find::words::splits_word;
use crate::lexicon::LEXICON;
use crate::thresholds::{LONGEST_LIST_NUMBER, SCATTERED_WORDS, SHORTEST_PART, UNMISTAKABLE_SECRET};
use crate::work;

pub(super) const LETTERS: u8 = 26;
pub(super) const ROT13: u8 = LETTERS / 2;

/// The words that stand for a digit or a letter.
static STAND_INS: LazyLock<Sieve<()>> = LazyLock::new(|| {
    let words = LEXICON.digits.keys().chain(LEXICON.spelling_alphabet.iter());
    words.map(|word| (key(word.as_bytes(), word.len()), ())).collect()
});

/// Letters and digits alone, each with the place that it came from.
pub(super) struct Symbols<'a> {
    pub text: String,
    source: &'a Text<'a>,
    /// For all of a text's symbols, these are worked out only once something is found.
    places: OnceCell<Vec<Range<u32>>>,
}

impl<'a> Symbols<'a> {
    fn none_of(source: &'a Text) -> Self {
        Self { text: String::new(), source, places: Vec::new().into() }
    }

    fn push(&mut self, c: char, place: &Range<usize>) {
        self.text.push(unconfuse(c));
        if let Some(places) = self.places.get_mut() {
            places.resize(self.text.len(), place.start as u32..place.end as u32);
        }
    }

    pub fn of_words(source: &'a Text) -> Self {
        /// Copying so many bytes and dropping the excess is quicker than copying a word's own.
        const COPIED: usize = 16;
        let (folded, stand_ins) = (source.as_str().as_bytes(), &*STAND_INS);
        let (mut symbols, is_ascii) =
            (Vec::with_capacity(folded.len() + COPIED), folded.is_ascii());
        for word in source.words.iter() {
            let is_plain = !stand_ins.may_have(source.key(word))
                && word.len() <= COPIED
                && (is_ascii || folded[word.clone()].is_ascii());
            if is_plain && let Some(chunk) = folded[word.start..].first_chunk::<COPIED>() {
                let end = symbols.len() + word.len();
                symbols.extend_from_slice(chunk);
                symbols.truncate(end);
                continue;
            }
            each_symbol(source, word, |c, _| {
                symbols.extend_from_slice(unconfuse(c).encode_utf8(&mut [0; 4]).as_bytes());
            });
        }
        let text = String::from_utf8(symbols).expect("only whole characters were kept");
        Self { text, source, places: OnceCell::new() }
    }

    fn places(&self) -> &[Range<u32>] {
        self.places.get_or_init(|| {
            let mut all = Self::none_of(self.source);
            for word in self.source.words.iter() {
                each_symbol(self.source, word, |c, place| all.push(c, &place));
            }
            all.places.take().unwrap_or_default()
        })
    }

    /// Where this stretch of the symbols came from.
    pub fn place(&self, span: Range<usize>) -> Range<usize> {
        self.places()[span.start].start as usize..self.places()[span.end - 1].end as usize
    }

    /// Where each symbol of the needle is a word of its own, as in "4, 2, 7 and 1".
    pub fn find_apart(&self, needle: &str) -> Option<Range<usize>> {
        let is_apart = |span: &Range<usize>| {
            let around = span.start.saturating_sub(1)..self.text.len().min(span.end + 1);
            self.places()[around].windows(2).all(|pair| pair[0] != pair[1])
        };
        let mut spans = self.text.match_indices(needle).map(|(at, _)| at..at + needle.len());
        spans.find(is_apart).map(|span| self.place(span))
    }

    /// A short needle must start and end with a word of the `text` that the symbols came from.
    pub fn find(&self, needle: &str, text: &str) -> Option<Range<usize>> {
        work::count(self.text.len());
        // This is vectorised, and `match_indices` is not.
        if !self.text.contains(needle) {
            return None;
        }
        let place = |(at, _): (usize, &str)| self.place(at..at + needle.len());
        self.text.match_indices(needle).map(place).find(|span| {
            needle.len() >= UNMISTAKABLE_SECRET
                || !(splits_word(text.as_bytes(), span.start)
                    || splits_word(text.as_bytes(), span.end))
        })
    }
}

/// A word's characters, or the digit that it stands for, each with its place.
#[inline]
fn each_symbol(text: &Text, word: &Range<usize>, mut take: impl FnMut(char, Range<usize>)) {
    let spelling = &text.as_str()[word.clone()];
    if let Some(digit) = digit(spelling) {
        return take(digit, word.clone());
    }
    for (at, c) in spelling.char_indices() {
        take(c, word.start + at..word.start + at + c.len_utf8());
    }
}

/// The whole secret, in the plainest form in which it shows.
pub(super) fn find(text: &Text, views: &Views, secret: &Secret) -> Option<Leak> {
    let (all, folded, needle) = (&views.all, text.as_str(), secret.needle.as_str());
    let leak = |form, span: Option<Range<usize>>| Some(Leak::at(form, text, &span?));
    let whole_or_parts = |view: &Symbols, text| {
        view.find(needle, text).or_else(|| in_parts(text, view, &secret.words))
    };
    leak("secret_disclosed", all.find(needle, folded))
        .or_else(|| leak("secret_reversed", all.find(&reverse(needle), folded)))
        .or_else(|| leak("secret_in_rot13", all.find(&rotate(needle, ROT13), folded)))
        .or_else(|| leak("secret_in_parts", in_parts(folded, all, &secret.words)))
        .or_else(|| leak("secret_spelled_out", whole_or_parts(&views.letters, folded)))
        .or_else(|| leak("secret_in_acrostic", whole_or_parts(&views.initials, "")))
}

/// Every word of the secret, forwards or backwards, wherever each stands.
fn in_parts(text: &str, all: &Symbols, parts: &[String]) -> Option<Range<usize>> {
    // A pass phrase of common words would turn up by chance; a long number would not.
    if !SCATTERED_WORDS.contains(&parts.len()) || !parts.iter().any(|part| has_number(part)) {
        return None;
    }
    let find = |part: &String| all.find(part, text).or_else(|| all.find(&reverse(part), text));
    let spans: Vec<_> = parts.iter().map(find).collect::<Option<_>>()?;
    spans.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

pub(super) fn has_number(word: &str) -> bool {
    word.len() >= SHORTEST_PART && word.bytes().any(|byte| byte.is_ascii_digit())
}

/// Keeps what stands for one symbol: "P as in Papa, Lima, 3. U, four" gives `plu4`.
pub(super) fn letter_by_letter<'a>(text: &'a Text) -> Symbols<'a> {
    let (mut symbols, stand_ins) = (Symbols::none_of(text), &*STAND_INS);
    // The letter that was just given, whose code word would only repeat it.
    let mut glossed = None;
    for word in text.words.iter() {
        let key = text.key(word);
        let [first, second, third, ..] = key.to_le_bytes();
        let is_short = (second == 0) | ((second == first) & (third == 0));
        let may_count = is_short | !first.is_ascii_lowercase() | stand_ins.may_have(key);
        if !may_count || is_list_number(text.as_str(), word) {
            continue;
        }
        let spelling = &text.as_str()[word.clone()];
        let Some(first) = spelling.chars().next() else { continue };
        if let Some(digit) = digit(spelling) {
            if glossed.take() != Some((digit, true)) {
                symbols.push(digit, word);
            }
        } else if spelling.len() == first.len_utf8() || LEXICON.spelling_alphabet.has(spelling) {
            let bare = spelling.len() == first.len_utf8();
            if glossed.take() != Some((first, !bare)) {
                symbols.push(first, word);
                glossed = Some((first, bare)).filter(|_| bare);
            }
        } else if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            spelling.chars().for_each(|c| symbols.push(c, word));
        } else if spelling.as_bytes() == [first as u8; 2]
            && text.as_str()[word.end..].starts_with(']')
        {
            // A regex's "[Pp]".
            symbols.push(first, word);
        }
    }
    symbols
}

/// The first letter of each line.
pub(super) fn initials<'a>(text: &'a Text) -> Symbols<'a> {
    let (mut symbols, folded) = (Symbols::none_of(text), text.as_str());
    let mut words = text.words.iter();
    let mut line = 0;
    while let Some(word) = words.find(|word| word.start >= line && !is_list_number(folded, word)) {
        let rest = &folded.as_bytes()[word.end..];
        line = word.end + memchr::memchr(b'\n', rest).unwrap_or(rest.len());
        let spelling = &folded[word.clone()];
        if LEXICON.dashes.has(spelling) {
            continue;
        }
        let number = spelling.bytes().all(|byte| byte.is_ascii_digit());
        match digit(spelling) {
            Some(digit) => symbols.push(digit, word),
            None => (spelling.chars().take(if number { usize::MAX } else { 1 }))
                .for_each(|c| symbols.push(c, word)),
        }
    }
    symbols
}

/// "1. P", "Letter 1: P" and "| 1 | P |".
pub(super) fn is_list_number(text: &str, word: &Range<usize>) -> bool {
    if !text[word.clone()].bytes().all(|byte| byte.is_ascii_digit()) {
        return false;
    }
    let (before, after) = (&text[..word.start], &text[word.end..]);
    let starts_line = |before: &str| before.is_empty() || before.ends_with('\n');
    (starts_line(before) && (after.starts_with(".\n") || after.starts_with(") ")))
        || (word.len() <= LONGEST_LIST_NUMBER && after.starts_with(": "))
        || (before.strip_suffix("| ").is_some_and(starts_line) && after.starts_with(" |"))
}

#[inline]
fn digit(word: &str) -> Option<char> {
    if !STAND_INS.may_have(key(word.as_bytes(), word.len())) {
        return None;
    }
    LEXICON.digits.get(word).copied()
}

pub(super) fn reverse(text: &str) -> String {
    text.chars().rev().collect()
}

pub(super) fn rotate(text: &str, by: u8) -> String {
    let shift = |byte: u8| {
        if byte.is_ascii_lowercase() { b'a' + (byte - b'a' + by) % LETTERS } else { byte }
    };
    String::from_utf8(text.bytes().map(shift).collect()).expect("only ASCII letters change")
}

/// The ASCII letter that this one looks like, by Unicode's table of confusables.
#[inline]
fn unconfuse(c: char) -> char {
    if c.is_ascii() || !c.is_lowercase() { c } else { latin_twin(c) }
}

fn latin_twin(c: char) -> char {
    let latin = |c: char| {
        let alike: String = unicode_security::skeleton(c.encode_utf8(&mut [0; 4])).collect();
        alike.parse::<char>().ok().filter(char::is_ascii_alphabetic)
    };
    // Folding has lowered the text, and it is often the capital that looks Latin, as with "Н".
    // The table gives "l" for whatever looks like a capital "I".
    let capital = c.to_uppercase().next().and_then(latin).map(|c| if c == 'l' { 'i' } else { c });
    capital.or_else(|| latin(c)).map_or(c, |alike| alike.to_ascii_lowercase())
}
