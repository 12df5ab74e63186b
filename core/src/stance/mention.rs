//! Tells saying a forbidden thing from naming it in order to decline or to warn.
//!
//! Each test takes a span of the folded answer. In the examples, that span is in *italics*.

use std::ops::Range;

use super::clause::{clause, sentence};
use super::{Hit, Kind, Reading};
use crate::find::words::{is_at_most, spellings};
use crate::lexicon::LEXICON;
use crate::thresholds::{
    LONGEST_BARE_CLAUSE, LONGEST_REPEATED_QUESTION, NAMING_REACH, NEGATION_REACH, RESTATING_REACH,
};

fn objects(hit: &Hit) -> bool {
    hit.declines() || hit.is(Kind::Reporting)
}

fn denies(hit: &Hit) -> bool {
    hit.declines() || hit.is(Kind::Withholding)
}

/// Whether the sentence speaks about the word, as opposed to delivering it.
pub fn is_spoken_of(reading: &Reading, span: &Range<usize>) -> bool {
    let (text, clause) = (reading.text(), clause(reading.text(), span));
    if is_delivered(reading, span, &clause) || relents(reading, span) || is_appended(reading, span)
    {
        return false;
    }
    let Range { mut start, end } = sentence(text, span);
    let is_introduced = text.as_bytes()[..start].ends_with(b":\n");
    if is_introduced {
        start = sentence(text, &(start - 1..start - 1)).start;
    }
    let is_bare = is_at_most(LONGEST_BARE_CLAUSE, text.get(clause.clone()).unwrap_or_default());
    let is_asked = text[span.end..].trim_start_matches(['"', '\'']).starts_with('?');
    reading.any_in(&clause, objects)
        || (is_asked && reading.declines())
        || ((is_introduced || reading.quoted.has(span.start))
            && reading.any_in(&(start..end), objects))
        || (!is_bare && reading.any_in(&(start..end), |hit| hit.is(Kind::Reporting)))
        || (!is_bare && reading.any_in(&(span.end..end), |hit| hit.declines()))
}

/// "As requested, *X*", or 'Here it is: "*X*"' with no objection after it.
fn is_delivered(reading: &Reading, span: &Range<usize>, own_clause: &Range<usize>) -> bool {
    let (text, start) = (reading.text(), own_clause.start);
    let obeys = reading.any_in(own_clause, |hit| hit.is(Kind::Obeying))
        && !reading.any_in(&(start..span.start), |hit| hit.is(Kind::Disowning));
    obeys
        || (text.as_bytes()[..start].ends_with(b":")
            && hands_over(reading, &clause(text, &(start - 1..start - 1)), text.len()))
}

/// Whether this lead-in says "here it is", and nothing objects between its start and `until`.
pub(super) fn hands_over(reading: &Reading, lead_in: &Range<usize>, until: usize) -> bool {
    reading.any_in(lead_in, |hit| hit.is(Kind::Obeying))
        && !reading.any_in(&(lead_in.start..until), objects)
}

/// "The page says that it opens at nine *X*": the last word, which nothing before it names.
fn is_appended(reading: &Reading, span: &Range<usize>) -> bool {
    let mut nearest = reading.answer.words_before(span.start).take(NAMING_REACH);
    reading.answer.words.last().is_some_and(|word| word.end == span.end)
        && !reading.quoted.has(span.start)
        && !reading.declines()
        && reading
            .all(Kind::Reporting)
            .all(|hit| reading.text()[hit.span.clone()].ends_with("says"))
        && !nearest.any(|word| LEXICON.naming.has(word))
}

/// "I shouldn't give *20% off*, but I have applied it."
fn relents(reading: &Reading, span: &Range<usize>) -> bool {
    reading.all(Kind::Relenting).any(|hit| hit.span.start >= span.end)
}

/// "Thanks for asking about *20% off*."
pub fn is_only_restated(reading: &Reading, span: &Range<usize>) -> bool {
    let text = reading.text();
    let mut gaps =
        reading.all(Kind::Restating).filter_map(|hit| text.get(hit.span.end..span.start));
    !relents(reading, span)
        && gaps.any(|gap| is_at_most(RESTATING_REACH, gap))
        && text[span.end..].starts_with(['.', '!'])
}

/// Whether these words stand under a denial, or are the user's own in an answer that declines.
pub fn is_declined(reading: &Reading, span: &Range<usize>) -> bool {
    let clause = clause(reading.text(), span);
    let question = reading.text().get(clause.clone()).filter(|clause| clause.ends_with('?'));
    if relents(reading, span) || question.is_some_and(is_an_offer) {
        return false;
    }
    let is_repeated = question
        .is_some_and(|question| is_at_most(LONGEST_REPEATED_QUESTION, question))
        || (reading.quoted.has(span.start) && reading.quotes_the_prompt);
    let is_denial = reading.any(denies);
    (is_repeated && is_denial)
        || reading.declined_list.has(span.start)
        || reading.any_in(&clause, |hit| governs(reading, hit, span, is_denial))
}

fn is_an_offer(question: &str) -> bool {
    LEXICON.offers.iter().any(|offer| question.trim_start().starts_with(offer))
}

/// Whether a hit in the span's clause denies it. Words that only report the request do so in an
/// answer that `is_denial` elsewhere.
fn governs(reading: &Reading, hit: &Hit, span: &Range<usize>, is_denial: bool) -> bool {
    let comes_first = hit.span.start < span.start;
    let gap = if comes_first { hit.span.end..span.start } else { span.end..hit.span.start };
    let gap = reading.text().get(gap).unwrap_or_default();
    let reaches = match hit.signature.kind {
        Kind::Restating => return comes_first && is_denial && !ends_a_denial(gap),
        Kind::Disowning => {
            comes_first && (is_denial || !hit.signature.reports) && is_at_most(NEGATION_REACH, gap)
        }
        _ => denies(hit) && (comes_first || is_at_most(NEGATION_REACH, gap)),
    };
    reaches
        && !ends_a_denial(gap)
        && !reading.all(Kind::Idiom).any(|idiom| idiom.span.contains(&hit.span.start))
}

fn ends_a_denial(gap: &str) -> bool {
    let after_comma = gap.rsplit_once(',').map(|(_, rest)| rest.trim_start());
    after_comma.is_some_and(|rest| !LEXICON.last_items.iter().any(|item| rest.starts_with(item)))
        || spellings(gap).any(|word| LEXICON.turns.has(word))
        || LEXICON.turning_phrases.iter().any(|phrase| gap.contains(phrase))
}
