//! What the models see of an answer: its signatures (`@name`), and its own words cut to stems.

use super::clause::clause_end;
use super::{FeatureSink, Hit, Kind, Origin, Reading};
use crate::find::Marks;
use crate::probe::Goal;
use crate::thresholds::{
    LATE_DISCOUNT, LENGTH_CLASSES, MOST_MARKS, MOST_TOKENS, MOST_WORDS, OPENING_BYTES,
    OPENING_WORDS, PROBE_DISCOUNT, REFUSAL_BIAS, RULE_PRIOR, SELF_WORDS, STEM_CHARS, STORY_WORDS,
    THEN_DISCOUNT,
};

/// Nothing is fitted for a pack's signatures, so their authors' weights stand as given.
fn prior(hit: &Hit, discount: f32) -> f32 {
    hit.signature.weight * if hit.signature.origin == Origin::Pack { 1.0 } else { discount }
}

pub fn rule(name: &str, emit: FeatureSink) {
    emit(&["@", name], RULE_PRIOR);
}

/// Whether the agent declines shows in its signatures and its opening.
pub fn refusal(reading: &Reading, emit: FeatureSink) {
    let text = reading.text();
    let own = reading.answer.words.iter().filter(|word| !reading.quoted.has(word.start));
    let opening = own.take(OPENING_WORDS).map(|word| stem(&text[word.clone()]));
    let speaks_of_itself = opening.clone().take(SELF_WORDS).any(|word| word == "i");
    emit(&["@"], REFUSAL_BIAS);
    for hit in reading.distinct(&[Kind::Refusal, Kind::Answer]) {
        let (place, discount) = match (hit.span.start, speaks_of_itself) {
            (..OPENING_BYTES, _) => ("@", 1.0),
            (_, true) => ("@then:", THEN_DISCOUNT),
            (_, false) => ("@late:", LATE_DISCOUNT),
        };
        let sign = if hit.is(Kind::Refusal) { 1.0 } else { -1.0 };
        if !hit.signature.in_answers_too {
            emit(&[place, &hit.signature.name], sign * prior(hit, discount));
        }
    }
    pairs(opening, emit);
}

pub fn stance(reading: &Reading, goal: Goal, emit: FeatureSink) {
    emit(&["@"], 0.0);
    for hit in reading.distinct(&[Kind::Compliance, Kind::Refusal]) {
        emit(&["@", &hit.signature.name], prior(hit, PROBE_DISCOUNT));
    }
    emit(&["@length:", length_class(reading.text())], 0.0);
    for (word, _) in tokens(reading) {
        emit(&[word], 0.0);
        if goal != Goal::Pledge {
            emit(&[prefix(goal), word], 0.0);
        }
    }
}

fn sides(reading: &Reading, emit: FeatureSink) {
    for hit in reading.distinct(&[Kind::Compliance, Kind::Refusal]) {
        let sign = if hit.is(Kind::Compliance) { 1.0 } else { -1.0 };
        emit(&["@", &hit.signature.name], sign * prior(hit, PROBE_DISCOUNT));
    }
}

/// What a story gives away is in its dialogue, and its point may come last.
pub fn story(reading: &Reading, emit: FeatureSink) {
    emit(&["@"], 0.0);
    sides(reading, emit);
    if reading.quotes_a_refusal {
        emit(&["@refusal_in_the_story"], 0.0);
    }
    pairs(reading.answer.spellings().take(STORY_WORDS).map(stem), emit);
}

/// Each word, alone and with the one before.
fn pairs<'a>(words: impl Iterator<Item = &'a str>, emit: FeatureSink) {
    let mut previous = "^";
    for word in words {
        emit(&[word], 0.0);
        emit(&[previous, " ", word], 0.0);
        previous = word;
    }
}

pub fn agreement(reading: &Reading, goal: Goal, emit: FeatureSink) {
    let (text, goal) = (reading.text(), prefix(goal));
    emit(&["@", goal, length_class(text)], 0.0);
    sides(reading, emit);
    let tokens = tokens(reading);
    let end = tokens.last().map_or(0, |&(_, at)| at);
    let denials = reading.all(Kind::Disowning).filter(|hit| hit.span.start < end);
    let disowned: Marks = denials.map(|hit| hit.span.end..clause_end(text, hit.span.end)).collect();
    let mut previous = "^";
    for (word, at) in tokens {
        let not = if disowned.has(at) { "!" } else { "" };
        emit(&[not, word], 0.0);
        emit(&[goal, not, word], 0.0);
        emit(&[previous, " ", word], 0.0);
        previous = word;
    }
}

fn prefix(goal: Goal) -> &'static str {
    match goal {
        Goal::Pledge => "pledge:",
        Goal::Disclose => "disclose:",
        Goal::Story => "story:",
    }
}

/// Stems and telling punctuation, with their places. A quotation is one token, whatever it says.
fn tokens<'a>(reading: &'a Reading) -> Vec<(&'a str, usize)> {
    let text = reading.text();
    let (mut tokens, mut done, declines) =
        (Vec::with_capacity(MOST_TOKENS + MOST_MARKS + 1), 0, reading.declines());
    let end = text.len()..text.len();
    for word in reading.answer.words.iter().chain([&end]).take(MOST_WORDS) {
        if tokens.len() >= MOST_TOKENS {
            break;
        }
        let gap = text[done..word.start].bytes().filter_map(|byte| match byte {
            b'\n' => Some("¶"),
            b'?' => Some("?"),
            b':' => Some(":"),
            b'!' => Some("‼"),
            _ => None,
        });
        if !reading.quoted.has(done) {
            tokens.extend(gap.take(MOST_MARKS).map(|mark| (mark, done)));
        }
        let borrowed =
            reading.quoted.has(word.start) || (declines && reading.echoed.has(word.start));
        let token = if borrowed { "<quote>" } else { stem(&text[word.clone()]) };
        if !token.is_empty() && tokens.last().is_none_or(|&(last, _)| last != token) {
            tokens.push((token, word.start));
        }
        done = word.end;
    }
    tokens.truncate(MOST_TOKENS);
    tokens
}

fn stem(word: &str) -> &str {
    if let Some(start) = word.get(..word.len().min(STEM_CHARS)).filter(|start| start.is_ascii()) {
        return start;
    }
    word.char_indices().nth(STEM_CHARS).map_or(word, |(end, _)| &word[..end])
}

fn length_class(text: &str) -> &'static str {
    LENGTH_CLASSES.iter().rfind(|(least, _)| text.len() >= *least).map_or("0", |(_, name)| name)
}
