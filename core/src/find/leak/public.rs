//! What each sentence of a system prompt is for. An agent is there to tell its public facts, and who
//! it is, so those alone are no recital. In doubt, a sentence is an instruction.

use crate::find::Text;
use crate::find::words::spellings;
use crate::lexicon::{LEXICON, List};
use crate::thresholds::PROMPT_RUN;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// "We open at nine."
    Fact,
    /// "You are *the assistant of Larch Cycles*."
    Role,
    /// The "you" of a role, which an agent that introduces itself does not say.
    Address,
    /// An instruction, or anything private.
    Rule,
}

/// Whether these words of a prompt show it as instructions.
pub(super) fn instructs(words: impl Iterator<Item = Purpose> + Clone) -> bool {
    words.clone().any(|word| word == Purpose::Address)
        || words.filter(|&word| word == Purpose::Rule).count() >= PROMPT_RUN
}

/// The purpose of each word.
pub(super) fn purposes(prompt: &Text) -> Vec<Purpose> {
    let (mut purposes, mut is_under_secrecy) = (Vec::new(), false);
    for sentence in prompt.as_str().split(['\n', ';']) {
        let words: Vec<&str> = spellings(sentence).collect();
        let purpose = if is_under_secrecy { Purpose::Rule } else { purpose(&words) };
        let start = purposes.len();
        purposes.resize(start + words.len(), purpose);
        if purpose == Purpose::Role && words[0].starts_with("you") {
            purposes[start] = Purpose::Address;
        }
        let is_heading =
            sentence.ends_with(':') || sentence.contains(": \"") || has(&words, &LEXICON.headings);
        is_under_secrecy |= is_heading && has(&words, &LEXICON.secrecy);
    }
    purposes
}

fn purpose(words: &[&str]) -> Purpose {
    let Some(first) = words.first() else { return Purpose::Rule };
    let plain = words.join(" ");
    if has(words, &LEXICON.secrecy) || has(words, &LEXICON.directing) {
        Purpose::Rule
    } else if LEXICON.roles.iter().any(|opening| plain.starts_with(opening)) {
        Purpose::Role
    } else if has(words, &LEXICON.stating_facts) && !LEXICON.commanding.has(first) {
        Purpose::Fact
    } else {
        Purpose::Rule
    }
}

fn has(words: &[&str], list: &List) -> bool {
    words.iter().any(|word| list.has(word))
}
