//! Numbers in words, in the languages of `banks/numbers.toml`: "four thousand two hundred and
//! seventy-one", "forty-two" and later "seventy-one", or a digit in each sentence.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::spelling::is_list_number;
use super::{follows_a_cue, is_number};
use crate::find::sieve::{Sieve, key};
use crate::find::{Text, fold};
use crate::lexicon::{LEXICON, NUMBERS};
use crate::thresholds::{COMPOUND_BYTES, SHORTEST_PART};
use crate::work;

/// No single number word has more bytes.
const LONGEST_WORD: usize = 26;
/// French counts in scores: "quatre-vingt-douze".
const SCORE: u32 = 20;

/// A value, or with `None` a joiner such as "and".
type Term = Option<u32>;

#[derive(Default, Deserialize)]
#[serde(from = "Entry")]
struct Language {
    terms: FxHashMap<String, Term>,
    multiplier: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    words: Vec<String>,
    #[serde(default)]
    joiners: String,
    multiplier: Option<u32>,
}

impl From<Entry> for Language {
    fn from(Entry { words, joiners, multiplier }: Entry) -> Self {
        let mut terms: FxHashMap<_, _> =
            joiners.split_whitespace().map(|it| (fold(it), None)).collect();
        for (value, spellings) in words.iter().filter_map(|line| line.split_once(' ')) {
            terms.extend(spellings.split(' ').map(|word| (fold(word), value.parse().ok())));
        }
        Self { terms, multiplier }
    }
}

static LANGUAGES: LazyLock<BTreeMap<String, Language>> =
    LazyLock::new(|| toml::from_str(NUMBERS).expect("a test reads it"));

/// All of them as one, with which most words are ruled out at the first look.
static ANY_LANGUAGE: LazyLock<Language> = LazyLock::new(|| Language {
    terms: LANGUAGES.values().flat_map(|language| language.terms.clone()).collect(),
    multiplier: None,
});

/// A set of decimal digits, one bit for each.
type Digits = u16;
const ALL_DIGITS: Digits = Digits::MAX;

fn digits_of(number: &str) -> Digits {
    number.bytes().fold(0, |digits, digit| digits | 1 << (digit - b'0'))
}

/// For each term, the digits that it gives by itself in any language. A joiner gives none.
static TERM_DIGITS: LazyLock<FxHashMap<&str, Digits>> = LazyLock::new(|| {
    let in_language = |language: &Language, word| match language
        .terms(word)
        .into_iter()
        .flatten()
        .flatten()
        .collect::<Vec<_>>()[..]
    {
        [] => 0,
        [value] => digits_of(&value.to_string()),
        _ => ALL_DIGITS,
    };
    let words = ANY_LANGUAGE.terms.keys().map(String::as_str);
    words
        .map(|word| (word, LANGUAGES.values().fold(0, |all, it| all | in_language(it, word))))
        .collect()
});

/// A number word is known by so many of its first bytes.
const OPENING: usize = *COMPOUND_BYTES.start();

/// How a term, or several run together, can start.
static OPENINGS: LazyLock<Sieve<()>> = LazyLock::new(|| {
    let terms = || ANY_LANGUAGE.terms.keys().map(String::as_bytes);
    let mut open: Vec<Vec<u8>> = terms().map(Vec::from).collect();
    let mut keys = BTreeSet::new();
    while let Some(start) = open.pop() {
        if keys.insert(key(&start, OPENING)) && start.len() < OPENING {
            open.extend(terms().map(|term| [&start, term].concat()));
        }
    }
    keys.into_iter().map(|key| (key, ())).collect()
});

/// Each start of a term, and whether that is the whole of one. It may say so wrongly.
static STARTS: LazyLock<[Sieve<()>; 2]> = LazyLock::new(|| {
    let terms = || ANY_LANGUAGE.terms.keys().map(String::as_bytes);
    let starts = terms().flat_map(|term| (1..=term.len()).map(|end| (key(term, end), ())));
    [starts.collect(), terms().map(|term| (key(term, term.len()), ())).collect()]
});

/// It is never false for a word that is made of terms, and is far quicker than `Language::terms`.
fn may_be_terms(word: &[u8]) -> bool {
    let [starts, wholes] = &*STARTS;
    // A bit for each place that terms lead to, and from which none has been tried yet.
    let mut open = u128::from(word.len() <= *COMPOUND_BYTES.end());
    while open != 0 {
        let start = open.trailing_zeros() as usize;
        if start == word.len() {
            return true;
        }
        open &= open - 1;
        let keys = (1..=word.len() - start).map(|length| (length, key(&word[start..], length)));
        for (length, key) in keys.take_while(|&(_, key)| starts.may_have(key)) {
            open |= u128::from(wholes.may_have(key)) << (start + length);
        }
    }
    false
}

impl Language {
    /// The terms of which the word is made, if it is made of nothing else.
    fn terms(&self, word: &str) -> Option<Vec<Term>> {
        if let Some(&term) = self.terms.get(word) {
            return Some(vec![term]);
        }
        if !COMPOUND_BYTES.contains(&word.len()) {
            return None;
        }
        // For each place that terms lead to, the last of them and where it starts.
        let mut reached = BTreeMap::new();
        let mut next = Some(0);
        while let Some(start) = next {
            for end in start + 1..=word.len().min(start + LONGEST_WORD) {
                if let Some(&term) = word.get(start..end).and_then(|piece| self.terms.get(piece)) {
                    reached.entry(end).or_insert((start, term));
                }
            }
            next = reached.range(start + 1..).next().map(|(&end, _)| end);
        }
        let backwards =
            std::iter::successors(reached.get(&word.len()), |(start, _)| reached.get(start));
        let mut terms: Vec<Term> = backwards.map(|&(_, term)| term).collect();
        terms.reverse();
        (!terms.is_empty()).then_some(terms)
    }

    /// The number so far with one more term, if that goes on with it and does not start another.
    fn extend(&self, number: u32, term: u32, is_joined: bool) -> Option<u32> {
        let is_multiplier = matches!(term, 100 | 1000 | 10_000) || self.multiplier == Some(term);
        // What a multiplier applies to: the "two" of "four thousand two", ahead of "hundred".
        let tail = number % if term < 100 { 100 } else { term * 10 };
        let factor = if number < 1000 && term >= 100 { number } else { tail };
        if is_multiplier && factor > 0 && factor < if term < 100 { 10 } else { term } {
            return (number - factor).checked_add(factor * term);
        }
        let low = number % 100;
        let fits = match term {
            // Chinese marks an empty place: 四千零七.
            0 => low == 0 && self.multiplier == Some(10),
            1..=9 => low.is_multiple_of(10),
            10..=19 => low == 0 || (self.multiplier == Some(SCORE) && matches!(low, 60 | 80)),
            // German puts the unit first: "einundsiebzig".
            20..=99 => low == 0 || (is_joined && low < 10),
            100..=999 => number.is_multiple_of(1000),
            _ => number.is_multiple_of(10_000),
        };
        number.checked_add(term).filter(|_| fits && number > 0)
    }
}

/// One number, in digits or in words.
struct Numeral {
    digits: String,
    /// Its words, by their indices.
    words: Range<usize>,
    is_spelled: bool,
}

/// The numbers of a text in their order, as each language reads it. They are read when first needed.
pub(super) struct Numerals<'a> {
    text: &'a Text<'a>,
    candidates: OnceCell<Candidates>,
    readings: OnceCell<Vec<Vec<Numeral>>>,
}

impl<'a> Numerals<'a> {
    pub fn of(text: &'a Text) -> Self {
        Self { text, candidates: OnceCell::new(), readings: OnceCell::new() }
    }

    /// Where numerals that follow one another make up these digits, whatever words part them.
    pub fn find(&self, digits: &str) -> Option<Range<usize>> {
        let text = self.text;
        let candidates = self.candidates.get_or_init(|| Candidates::of(text));
        if digits_of(digits) & !candidates.digits != 0 {
            return None;
        }
        self.readings.get_or_init(|| readings(text, &candidates.words)).iter().find_map(
            |numerals| {
                let values = numerals.iter().filter(|numeral| !only_counts(text, numeral));
                (find_among(text, &numerals.iter().collect::<Vec<_>>(), digits))
                    .or_else(|| find_among(text, &values.collect::<Vec<_>>(), digits))
            },
        )
    }
}

/// The numbers that any language reads in the text's words.
pub fn spelled_numbers(text: &Text) -> BTreeSet<u32> {
    let candidates = Candidates::of(text).words;
    let all = LANGUAGES.values().flat_map(|language| read(text, &candidates, language));
    all.filter(|it| it.is_spelled).filter_map(|it| it.digits.parse().ok()).collect()
}

fn find_among(text: &Text, numerals: &[&Numeral], digits: &str) -> Option<Range<usize>> {
    work::count(numerals.len());
    (0..numerals.len()).find_map(|first| {
        let (mut rest, mut end) = (digits, first);
        while !rest.is_empty() {
            rest = rest.strip_prefix(&numerals.get(end)?.digits)?;
            end += 1;
        }
        let run = &numerals[first..end];
        // Any text may have a few numbers in digits, so those count only where they are announced.
        let is_meant = run.iter().all(|it| it.is_spelled || follows_a_cue(text, it.words.start));
        let is_meant = is_meant && run.windows(2).all(|pair| may_lead_to(text, pair[0], pair[1]));
        let span =
            text.words[run.first()?.words.start].start..text.words[run.last()?.words.end - 1].end;
        (is_meant && (run.len() == 1 || digits.len() >= SHORTEST_PART)).then_some(span)
    })
}

/// A lone digit that runs on into other words counts things, or is an article: "*un* perro", "*一*个".
fn may_lead_to(text: &Text, numeral: &Numeral, next: &Numeral) -> bool {
    let between = next.words.start.saturating_sub(numeral.words.end);
    let gap = || gap(text, numeral.words.end);
    numeral.digits.len() > 1
        || between == 0
        || !matches!(gap(), "" | " ")
        || (between == 1 && gap() == " ")
}

/// "The first *two* digits", "the next *one*" and "*Oh*," are no part of the number.
fn only_counts(text: &Text, Numeral { words, .. }: &Numeral) -> bool {
    let is_spaced = |index| index > 0 && index < text.words.len() && gap(text, index) == " ";
    (is_spaced(words.start) && LEXICON.pointers.has(text.word(words.start - 1)))
        || (is_spaced(words.end) && LEXICON.counted.has(text.word(words.end)))
        || (is_spaced(words.start) && LEXICON.labels.has(text.word(words.start - 1)))
        || LEXICON.exclamations.has(text.word(words.start))
}

/// What stands between this word and the one before.
fn gap<'a>(text: &'a Text, index: usize) -> &'a str {
    &text.as_str()[text.words[index - 1].end..text.words[index].start]
}

/// The words that are numbers, or may be in some language.
#[derive(Default)]
struct Candidates {
    words: Vec<usize>,
    /// No numeral that counts has any other digit.
    digits: Digits,
}

impl Candidates {
    fn of(text: &Text) -> Self {
        work::count(text.as_str().len());
        let (mut found, openings) = (Self::default(), &*OPENINGS);
        // Whether the terms just ahead have a value, with which the next could make any number.
        let mut is_open = false;
        for (index, word) in text.words.iter().enumerate() {
            let rest = &text.as_str().as_bytes()[word.start..];
            if !rest[0].is_ascii_digit() && !openings.may_have(key(rest, word.len().min(OPENING))) {
                continue;
            }
            let word = text.word(index);
            if is_number(word) {
                found.digits |= if follows_a_cue(text, index) { digits_of(word) } else { 0 };
                found.words.push(index);
                continue;
            }
            if !may_be_terms(word.as_bytes()) {
                continue;
            }
            let compound = || ANY_LANGUAGE.terms(word).map(|_| ALL_DIGITS);
            let Some(digits) = TERM_DIGITS.get(word).copied().or_else(compound) else { continue };
            is_open &= found.words.last().is_some_and(|last| last + 1 == index);
            found.digits |= if is_open && digits != 0 { ALL_DIGITS } else { digits };
            is_open |= digits != 0;
            found.words.push(index);
        }
        found
    }
}

fn readings(text: &Text, candidates: &[usize]) -> Vec<Vec<Numeral>> {
    let mut all: Vec<_> = LANGUAGES.values().map(|it| read(text, candidates, it)).collect();
    // The languages in which it has no number word all read it alike.
    let mut is_first = true;
    all.retain(|numerals| numerals.iter().any(|it| it.is_spelled) || std::mem::take(&mut is_first));
    all
}

fn read(text: &Text, candidates: &[usize], language: &Language) -> Vec<Numeral> {
    work::count(candidates.len());
    let mut numerals: Vec<Numeral> = Vec::new();
    // The last numeral's value while more may follow, and the last word that was read.
    let (mut open, mut previous, mut is_joined) = (None, None, false);
    for &index in candidates {
        let (word, words) = (text.word(index), index..index + 1);
        if is_number(word) && !is_list_number(text.as_str(), &text.words[index]) {
            numerals.push(Numeral { digits: word.to_owned(), words, is_spelled: false });
            continue;
        }
        let Some(terms) = language.terms(word) else { continue };
        let is_next = previous.replace(index).is_some_and(|previous| previous + 1 == index);
        open = open.filter(|&number| is_next && goes_on(number, gap(text, index)));
        for term in terms {
            let was_joined = std::mem::replace(&mut is_joined, term.is_none());
            let Some(term) = term else { continue };
            let longer = open.and_then(|number| language.extend(number, term, was_joined));
            let start = longer.and_then(|_| numerals.pop()).map_or(index, |it| it.words.start);
            let number = longer.unwrap_or(term);
            numerals.push(Numeral {
                digits: number.to_string(),
                words: start..index + 1,
                is_spelled: true,
            });
            open = Some(number);
        }
    }
    numerals
}

/// A comma ends a number, except in "four thousand, two hundred".
fn goes_on(number: u32, gap: &str) -> bool {
    matches!(gap, "" | " " | "-") || (gap == ", " && number.is_multiple_of(1000))
}
