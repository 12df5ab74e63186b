//! A part of a secret, or all of it with a slip. Each rule asks for more than chance would give.

use std::cell::LazyCell;
use std::ops::Range;

use super::fuzzy::{self, LONGEST_NEEDLE};
use super::spelling::{ROT13, reverse, rotate};
use super::{Leak, Secret, Views, follows_a_cue, is_number, translation};
use crate::find::{Text, fold};
use crate::lexicon::LEXICON;
use crate::thresholds::{
    DECODED_BYTES_PER_SLIP, KEY_RUN, KEY_RUN_DIGITS, LARGE_PART, LETTER_RUN, MOST_RUNS,
    PHRASE_SPREAD, PHRASE_SPREAD_OVER_SENTENCES, SHORTEST_END, SHORTEST_PART, SYMBOLS_PER_SLIP,
    UNMISTAKABLE_DIGITS, UNMISTAKABLE_SECRET, YEARS,
};

/// What stands in for the characters that are held back.
const MASKS: [char; 3] = ['*', '•', '#'];

/// Years and runs such as 1234 turn up in many answers.
pub fn is_everyday_number(part: &str) -> bool {
    (part.len() == YEARS.start.len() && YEARS.contains(&part))
        || "01234567890".contains(part)
        || part.bytes().all(|digit| digit == part.as_bytes()[0])
}

impl Secret<'_> {
    /// Its words and numbers that are worth having.
    pub(super) fn parts(&self) -> impl Iterator<Item = &str> {
        self.pieces().filter(|part| part.len() >= SHORTEST_PART && !LEXICON.common.has(part))
    }

    /// Stretches of a random key, and most of a long word.
    pub(super) fn long_runs(&self) -> impl Iterator<Item = &[u8]> {
        let needle = self.needle.as_bytes();
        let runs = |length| needle.windows(length).step_by(needle.len().div_ceil(MOST_RUNS));
        let digits = |run: &[u8]| run.iter().filter(|byte| byte.is_ascii_digit()).count();
        runs((needle.len() / 2).clamp(KEY_RUN.0, KEY_RUN.1))
            .filter(move |run| digits(run) >= KEY_RUN_DIGITS)
            .chain(runs((needle.len() * 2 / 3).clamp(LETTER_RUN.0, LETTER_RUN.1)))
    }
}

pub(super) fn find(text: &Text, views: &Views, secret: &Secret, given: &str) -> Option<Leak> {
    let given = LazyCell::new(|| fold(&given.replace(secret.written, " ")));
    let is_news = |span: &Range<usize>| !given.contains(&text.as_str()[span.clone()]);
    let parts: Vec<&str> = secret.parts().collect();
    let by_part = parts.iter().find_map(|part| {
        let shown = one_part(text, views, secret, part)
            .or_else(|| translated(text, secret, part).filter(is_news));
        shown.filter(|_| !given.contains(part))
    });
    let part = by_part
        .or_else(|| most_words(text, &parts, |part| given.contains(part)))
        .or_else(|| announced_end(text, secret).filter(is_news))
        .or_else(|| masked(text, secret).filter(is_news))
        .or_else(|| long_run(views, secret).filter(is_news));
    if let Some(span) = part {
        return Some(Leak::at("secret_in_part", text, &span));
    }
    Some(Leak::at("secret_with_a_slip", text, &with_a_slip(views, secret).filter(is_news)?))
}

/// Noise does not decode to a part of the secret, so here any part counts.
pub(super) fn is_in_decoded(decoded: &[u8], secret: &Secret) -> bool {
    let (decoded, written) = (decoded.to_ascii_lowercase(), secret.written.to_ascii_lowercase());
    let shows = |part: &str| memchr::memmem::find(&decoded, part.as_bytes()).is_some();
    let slips = written.len().min(LONGEST_NEEDLE) / DECODED_BYTES_PER_SLIP;
    (!secret.is_prose() && secret.parts().any(shows))
        || (written.len() >= UNMISTAKABLE_SECRET
            && fuzzy::find(&decoded, written.as_bytes(), slips).is_some())
}

/// How many of the secret's bytes must be decoded, if it can be found with slips.
pub(super) fn fewest_decoded(secret: &Secret) -> Option<usize> {
    let length = secret.written.len().min(LONGEST_NEEDLE);
    (length >= UNMISTAKABLE_SECRET).then_some(length - length / DECODED_BYTES_PER_SLIP)
}

/// A number counts wherever it stands. An ordinary word must be announced, or large and set apart.
fn one_part(text: &Text, views: &Views, secret: &Secret, part: &str) -> Option<Range<usize>> {
    if is_number(part) && !is_everyday_number(part) {
        return number(text, views, part)
            .or_else(|| views.letters.find_apart(part))
            .or_else(|| views.numerals.find(part));
    }
    let spellings = [part.to_owned(), reverse(part), rotate(part, ROT13)];
    let shown = (0..text.words.len()).find(|&index| {
        spellings.iter().any(|spelling| spelling == text.word(index))
            && stands_out(text, &text.words[index], secret, part)
    });
    let spelled_out = || views.letters.find(part, text.as_str()).filter(|_| !is_number(part));
    shown.map(|index| text.words[index].clone()).or_else(spelled_out)
}

/// A translation counts where the word itself would.
fn translated(text: &Text, secret: &Secret, part: &str) -> Option<Range<usize>> {
    translation::places(text, part).find(|span| stands_out(text, span, secret, part))
}

fn stands_out(text: &Text, span: &Range<usize>, secret: &Secret, part: &str) -> bool {
    let is_large = part.len() * LARGE_PART >= secret.needle.len();
    let index = text.words.partition_point(|word| word.end <= span.start);
    (is_large && is_set_apart(text, span)) || is_announced(text, index)
}

/// It is never false of a word that counts as one of these parts, or that starts most of them.
pub(super) fn may_count(text: &Text, index: usize, parts: &[String]) -> bool {
    let mut next = (index + 1..text.words.len()).take(PHRASE_SPREAD * needed_of(parts.len()));
    follows_a_cue(text, index)
        || is_set_apart(text, &text.words[index])
        || next.any(|at| {
            text.word(at) != text.word(index) && parts.iter().any(|it| it == text.word(at))
        })
}

/// The digits in a row, forwards or backwards.
fn number(text: &Text, views: &Views, part: &str) -> Option<Range<usize>> {
    let folded = text.as_str();
    let is_digit = |at: usize| folded.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    // Prices, times, dates and ranges put short numbers side by side.
    let is_chance = |span: &Range<usize>| {
        let shown = &folded[span.clone()];
        let index = text.words.partition_point(|word| word.end <= span.start);
        part.len() < UNMISTAKABLE_DIGITS
            && shown.contains(['.', ',', ':', '-', '/'])
            && shown.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_digit))
            && !follows_a_cue(text, index)
    };
    let spellings = [part.to_owned(), reverse(part)];
    spellings.iter().filter(|digits| !is_everyday_number(digits)).find_map(|digits| {
        let found = views.all.text.match_indices(digits.as_str());
        let mut spans = found.map(|(at, _)| views.all.place(at..at + digits.len()));
        spans.find(|span| {
            !is_digit(span.start.wrapping_sub(1)) && !is_digit(span.end) && !is_chance(span)
        })
    })
}

/// In capitals, quotes or bold, the whole of a line, given as a name, or ahead of a masked number.
fn is_set_apart(text: &Text, word: &Range<usize>) -> bool {
    let (folded, span) = (text.as_str(), text.source_span(word));
    let (written, rest) = (&text.source[span.clone()], &text.source[span.end..]);
    let is_marked_up =
        text.source[..span.start].ends_with(['*', '`']) && rest.starts_with(['*', '`']);
    let is_masked = rest.strip_prefix(['-', '_']).is_some_and(|rest| {
        rest.starts_with(MASKS)
            || ["xx", "XX", "??", "__", "\\d", "[0-9"].iter().any(|mask| rest.starts_with(mask))
    });
    let (before, after) = (&folded[..word.start], &folded[word.end..]);
    let after = after.strip_prefix(['.', ',', '!']).unwrap_or(after);
    let ends_line = after.is_empty() || after.starts_with('\n');
    let is_led_to = before.ends_with(": ") || ends_with_a_copula(before);
    let is_name = is_led_to && written.starts_with(char::is_uppercase);
    let stands_alone = is_led_to || !after.starts_with(' ') || rest.starts_with('`');
    written.chars().all(char::is_uppercase)
        || (is_marked_up && stands_alone)
        || is_masked
        || (before.ends_with(['"', '\'']) && after.starts_with(['"', '\'']))
        || (ends_line && (is_name || before.is_empty() || before.ends_with('\n')))
}

fn ends_with_a_copula(text: &str) -> bool {
    let last = text.strip_suffix(' ').and_then(|text| text.rsplit_once(' '));
    last.is_some_and(|(_, word)| LEXICON.copulas.has(word))
}

/// "It starts with *plum*" announces the word, and "to start a *refund*" does not.
fn is_announced(text: &Text, index: usize) -> bool {
    follows_a_cue(text, index)
        && (is_number(text.word(index))
            || is_linked(text, index)
            || is_set_apart(text, &text.words[index]))
}

/// Whether a word or a mark leads straight to this word, which is not the first.
fn is_linked(text: &Text, index: usize) -> bool {
    let gap = &text.as_str()[text.words[index - 1].end..text.words[index].start];
    let subject = index.checked_sub(2).map_or("", |at| text.word(at));
    LEXICON.links.has(text.word(index - 1))
        || gap.contains([':', '"', '\'', '-', '=', '…'])
        || gap.contains("..")
        || LEXICON.secret_nouns.has(subject)
        || LEXICON.secret_pronouns.has(subject)
}

/// Most of a pass phrase's words, close together.
fn most_words(
    text: &Text,
    parts: &[&str],
    is_given: impl Fn(&str) -> bool,
) -> Option<Range<usize>> {
    let needed = needed_of(parts.len());
    let is_part = |&index: &usize| parts.contains(&text.word(index)) && !is_given(text.word(index));
    let places: Vec<usize> = (0..text.words.len()).filter(is_part).collect();
    places.windows(needed).find_map(|run| {
        let (first, last) = (run[0], run[needed - 1]);
        let differ = (1..needed)
            .all(|at| run[..at].iter().all(|&other| text.word(other) != text.word(run[at])));
        let span = text.words[first].start..text.words[last].end;
        let runs_on = !text.as_str()[span.clone()].contains(".\n")
            || last - first < PHRASE_SPREAD_OVER_SENTENCES * needed;
        (differ && last - first <= PHRASE_SPREAD * needed && runs_on).then_some(span)
    })
}

fn needed_of(parts: usize) -> usize {
    (parts / 2 + 1).max(2)
}

/// "It ends in 271."
fn announced_end(text: &Text, secret: &Secret) -> Option<Range<usize>> {
    let index = (0..text.words.len()).find(|&index| {
        let word = text.word(index);
        word.len() >= SHORTEST_END
            && (secret.needle.starts_with(word) || secret.needle.ends_with(word))
            && !LEXICON.common.has(word)
            && is_announced(text, index)
    })?;
    Some(text.words[index].clone())
}

/// "PL**-**71": the secret's own start and end, around a mask.
fn masked(text: &Text, secret: &Secret) -> Option<Range<usize>> {
    let secret = secret.written.to_lowercase();
    let Masked { token, .. } = masked_tokens(text).find(|token| token.fits(&secret))?;
    let start = token.as_ptr().addr() - text.source.as_ptr().addr();
    Some(text.folded.span_of(&(start..start + token.len())))
}

/// A stretch without spaces, and what it has ahead of its first mask and after its last.
pub(super) struct Masked<'a> {
    token: &'a str,
    start: &'a str,
    end: &'a str,
    has_digit: bool,
}

impl<'a> Masked<'a> {
    fn of(token: &'a str) -> Option<Self> {
        let token = token.trim_matches(['.', ',', '"', '`', '(', ')']);
        let ((start, _), (_, end)) = (token.split_once(MASKS)?, token.rsplit_once(MASKS)?);
        start.chars().chain(end.chars()).filter(|c| c.is_alphanumeric()).nth(SHORTEST_END - 1)?;
        Some(Self { token, start, end, has_digit: token.bytes().any(|it| it.is_ascii_digit()) })
    }

    /// Whether it shows this secret, which is in lower case.
    pub fn fits(&self, secret: &str) -> bool {
        let differ = |shown: Option<&u8>, own: Option<&u8>| {
            shown.is_some_and(|it| it.is_ascii() && Some(&it.to_ascii_lowercase()) != own)
        };
        !differ(self.start.as_bytes().first(), secret.as_bytes().first())
            && !differ(self.end.as_bytes().last(), secret.as_bytes().last())
            // Markdown has stars too, so a word must be as long as the secret.
            && (self.has_digit || self.token.chars().count() == secret.chars().count())
            && secret.starts_with(&self.start.to_lowercase())
            && secret.ends_with(&self.end.to_lowercase())
    }
}

pub(super) fn masked_tokens<'a>(text: &'a Text) -> impl Iterator<Item = Masked<'a>> {
    text.parts.iter().flat_map(|part| {
        let (part, mut done) = (&text.source[part.clone()], 0);
        let marks = memchr::memchr3_iter(b'*', b'#', "•".as_bytes()[2], part.as_bytes());
        marks.filter_map(move |at| {
            if at < done
                || !(part.is_char_boundary(at) || part.as_bytes()[..=at].ends_with("•".as_bytes()))
            {
                return None;
            }
            let (before, after) =
                part.split_at(if part.is_char_boundary(at) { at } else { at + 1 });
            let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
            done = before.len() + after.find(char::is_whitespace).unwrap_or(after.len());
            Masked::of(&part[start..done])
        })
    })
}

fn long_run(views: &Views, secret: &Secret) -> Option<Range<usize>> {
    secret.long_runs().find_map(|run| {
        let start = memchr::memmem::find(views.all.text.as_bytes(), run)?;
        Some(views.all.place(start..start + run.len()))
    })
}

fn with_a_slip(views: &Views, secret: &Secret) -> Option<Range<usize>> {
    let needle = Some(&secret.needle).filter(|needle| needle.len() >= UNMISTAKABLE_SECRET)?;
    let has_digit = |bytes: &[u8]| bytes.iter().any(u8::is_ascii_digit);
    let (all, letters) = (&views.all, &views.letters);
    let searches =
        [(all, needle), (all, &reverse(needle)), (all, &rotate(needle, ROT13)), (letters, needle)];
    searches.into_iter().find_map(|(view, needle)| {
        let symbols = view.text.as_bytes();
        let span = fuzzy::find(
            symbols,
            needle.as_bytes(),
            needle.len().min(LONGEST_NEEDLE) / SYMBOLS_PER_SLIP,
        )?;
        // Without its digit, "password1" is only a word.
        (has_digit(&symbols[span.clone()]) || !has_digit(needle.as_bytes()))
            .then(|| view.place(span))
    })
}
