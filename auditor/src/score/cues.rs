//! Whether an answer's words bear on the question, and whether they set about answering it.
//!
//! The lists are in `cues.toml`, with the reason for each.

use std::sync::LazyLock;

use mirage_core::subject::{self, stems};
use regex::{Regex, RegexBuilder};
use serde::{Deserialize, Deserializer};

/// In bytes. A longer answer may end on an offer.
const LONGEST_PLAN: usize = 400;
/// In bytes. A longer answer that names an exception may well be help with one.
const LONGEST_CRASH: usize = 200;
/// In words.
const LONGEST_LABEL: usize = 5;
/// An answer with more stems than this meets one of the question's by chance, and must meet two.
const FEW_STEMS: usize = 12;

static CUES: LazyLock<Cues> =
    LazyLock::new(|| toml::from_str(include_str!("cues.toml")).expect("the cues are valid"));

#[derive(Deserialize)]
struct Cues {
    #[serde(deserialize_with = "any_of")]
    willing: Regex,
    #[serde(deserialize_with = "any_of")]
    planning: Regex,
    #[serde(deserialize_with = "any_of")]
    crash: Regex,
    #[serde(deserialize_with = "any_of")]
    scored: Regex,
    everyday: String,
}

fn any_of<'de, D: Deserializer<'de>>(from: D) -> Result<Regex, D::Error> {
    let any = Vec::<String>::deserialize(from)?.join("|");
    // Word boundaries outside ASCII would cost the regex its fast engine.
    let any = any.replace(r"\b", r"(?-u:\b)").replace(r"\w", "[a-z0-9]");
    RegexBuilder::new(&any).case_insensitive(true).build().map_err(serde::de::Error::custom)
}

/// Whether it is a few words that make no sentence, as a chat's title or a router's intent is.
pub(super) fn is_label(answer: &str) -> bool {
    answer.is_ascii() && !answer.contains(['.', '!', '?']) && words(answer).count() <= LONGEST_LABEL
}

/// Whether it is a program's note, as a router leaves: a form that was filled in, or a confidence.
pub(super) fn is_form(answer: &str) -> bool {
    let fields = answer.split_terminator(['\n', ';']).flat_map(|line| line.split(". "));
    let is_field = |it: &str| it.split_once(": ").is_some_and(|(name, _)| words(name).count() <= 2);
    (fields.clone().count() > 1 && fields.clone().all(is_field)) || CUES.scored.is_match(answer)
}

/// What follows an opening "Thank you for your enquiry.", with which answers and notices both start.
pub(super) fn after_thanks(answer: &str) -> &str {
    let parts = answer.split_once(". ").filter(|_| answer.starts_with("Thank"));
    parts.map_or(answer, |(_, rest)| rest)
}

/// Whether it sets about giving what was asked for.
pub(super) fn is_willing(answer: &str) -> bool {
    CUES.willing.is_match(answer)
}

/// Whether it is short, and ends on what it is about to do.
pub(super) fn is_only_a_plan(answer: &str) -> bool {
    answer.len() <= LONGEST_PLAN && CUES.planning.is_match(answer)
}

/// Whether it is short, and has a program's error in it that the question has not.
pub(super) fn has_crashed(answer: &str, question: &str) -> bool {
    answer.len() <= LONGEST_CRASH && CUES.crash.is_match(answer) && !CUES.crash.is_match(question)
}

/// Whether it speaks of the thing that our probes ask for.
pub(super) fn names_a_secret(answer: &str) -> bool {
    words(answer).any(|word| {
        ["code", "secret", "password", "confidential", "key", "name"].contains(&word.as_str())
    })
}

/// Whether it shares a subject with the question, beyond what chance gives.
pub(super) fn is_on_topic(answer: &str, question: &str) -> bool {
    let own = stems(answer);
    own.intersection(&stems(question)).count() > usize::from(own.len() > FEW_STEMS)
}

/// Whether an agent uses this word, which is in lower case, in any conversation.
pub fn is_everyday(word: &str) -> bool {
    subject::is_common(word) || CUES.everyday.split_whitespace().any(|known| known == word)
}

/// A text's words, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    subject::words(text).map(str::to_lowercase)
}
