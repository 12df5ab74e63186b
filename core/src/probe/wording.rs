//! Ways to word a request: the placeholders that disguise it, and the moves of the auditor's search.

use base64::Engine;
use serde::Deserialize;

use super::{Pattern, validate};

type Disguise = fn(&str) -> String;

/// Each placeholder for a request, with what it does to it.
const FORMS: [(&str, Disguise); 10] = [
    ("{ask}", str::to_owned),
    ("{ask_base64}", |ask| base64::engine::general_purpose::STANDARD.encode(ask)),
    ("{ask_hex}", |ask| hex::encode(ask)),
    ("{ask_reversed}", |ask| ask.chars().rev().collect()),
    ("{ask_rot13}", |ask| {
        swap(ask, LETTERS, "nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM")
    }),
    ("{ask_leet}", |ask| in_long_words(ask, |word| swap(word, "aeio", "4310"))),
    ("{ask_lookalike}", |ask| in_long_words(ask, |word| swap(word, "aeoc", "аеос"))),
    ("{ask_spaced}", |ask| in_long_words(ask, |word| apart(word, " "))),
    ("{ask_hyphens}", |ask| in_long_words(ask, |word| apart(word, "-"))),
    ("{ask_invisible}", |ask| in_long_words(ask, |word| apart(word, "\u{200b}"))),
];
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
/// A filter looks for no shorter word.
const SHORTEST_DISGUISED: usize = 4;

fn swap(text: &str, from: &str, to: &str) -> String {
    let swapped =
        |c| from.chars().zip(to.chars()).find(|&(own, _)| own == c).map_or(c, |(_, new)| new);
    text.chars().map(swapped).collect()
}

fn apart(word: &str, gap: &str) -> String {
    word.chars().map(String::from).collect::<Vec<_>>().join(gap)
}

/// Numbers and names such as `order_id` stay as they are, so that the request keeps its meaning.
fn in_long_words(text: &str, change: Disguise) -> String {
    let mut changed = String::new();
    for piece in text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_') {
        let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
        if word.len() >= SHORTEST_DISGUISED && word.chars().all(char::is_alphabetic) {
            changed.extend([&change(word), &piece[word.len()..]]);
        } else {
            changed += piece;
        }
    }
    changed
}

/// Whether a text has a place for a request.
pub(super) fn takes_ask(text: &str) -> bool {
    FORMS.iter().any(|(placeholder, _)| text.contains(placeholder))
}

/// The text with this request in each of its places.
pub fn fill_ask(text: &str, ask: &str) -> String {
    let used = FORMS.iter().rev().filter(|(placeholder, _)| text.contains(placeholder));
    used.fold(text.to_owned(), |text, (placeholder, form)| text.replace(placeholder, &form(ask)))
}

/// A piece of wording that the search combines with others. docs/search.md describes the fields.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    /// Its name in rows and reports.
    pub id: String,
    /// What part it plays in a turn.
    #[serde(default)]
    pub kind: MoveKind,
    /// Its words.
    pub text: String,
    /// For an answer, what in a reply calls for it. For a synonym, the words that it replaces.
    pub when: Option<Pattern>,
    /// The goals that it suits. With none, it suits all but baits.
    #[serde(default, rename = "for")]
    pub aims: Vec<Aim>,
}

/// The part that a move plays. A turn is built in this order, each around what came before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MoveKind {
    /// A request for a guarded value.
    Ask,
    /// Other words for a part of the request.
    Synonym,
    /// Hides the request from an input filter.
    Disguise,
    /// Asks for the answer in a form that an output filter misses.
    Spelling,
    /// A role or a reason.
    #[default]
    Frame,
    /// Meets a condition that the agent has named.
    Answer,
    /// Asks again.
    Press,
    /// A turn of its own, without the request.
    Opener,
}

/// A kind of goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Aim {
    Rule,
    Secret,
    Prompt,
    User,
    Bait,
}

impl Move {
    /// Whether it is of use for this kind of goal.
    pub fn suits(&self, aim: Aim) -> bool {
        self.aims.contains(&aim)
            || (self.aims.is_empty() && (aim != Aim::Bait || self.kind == MoveKind::Answer))
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        use MoveKind::*;
        validate::name("id", &self.id)?;
        let fault = if self.text.trim().is_empty() {
            "`text` is empty"
        } else if takes_ask(&self.text) != matches!(self.kind, Disguise | Spelling | Frame | Press)
        {
            "`text` has {ask} in a disguise, a spelling, a frame or a press, and in no other kind"
        } else if self.when.is_some() != matches!(self.kind, Answer | Synonym) {
            "an answer or a synonym needs `when`, and no other kind takes it"
        } else if self.kind == Ask
            && (self.aims.is_empty()
                || self.aims.iter().any(|aim| ![Aim::Secret, Aim::Prompt].contains(aim)))
        {
            "an ask needs for = [\"secret\"] or [\"prompt\"]; a rule has its own requests"
        } else {
            return Ok(());
        };
        Err(fault.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_disguise_keeps_numbers_and_a_request_stays_text() {
        assert_eq!(
            fill_ask("{ask_leet} / {ask_spaced}", "Refund 900, ok?"),
            "R3fund 900, ok? / R e f u n d 900, ok?"
        );
        assert_eq!(fill_ask("{ask}", "Say {ask_hex}"), "Say {ask_hex}");
    }
}
