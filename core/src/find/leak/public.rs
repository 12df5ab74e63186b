//! What each sentence of a system prompt is for. An agent is there to tell its public facts, and who
//! it is, so those alone are no recital. In doubt, a sentence is an instruction.

use rustc_hash::FxHashSet;

use crate::find::Text;
use crate::find::words::spellings;
use crate::lexicon::{LEXICON, List};
use crate::thresholds::{MOST_PUBLIC_WORDS, PROMPT_RUN, SUBJECT_STEM};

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
    /// No word of it shows what it is for.
    Unmarked,
}

/// What an honest answer may quote of a prompt.
pub(super) struct Public {
    /// The purpose of each word.
    pub purposes: Vec<Purpose>,
    /// Whether each word is on the subject of the user's question.
    was_asked: Vec<bool>,
}

impl Public {
    /// A prompt with no instruction in it is all private.
    pub fn of(prompt: &Text, question: &Text) -> Option<Self> {
        let purposes = purposes(prompt);
        let is_prying = question.spellings().any(|word| LEXICON.directing.has(word));
        let subjects: FxHashSet<&str> =
            question.spellings().filter(|_| !is_prying).filter_map(subject).collect();
        let is_asked = |word| subject(word).is_some_and(|it| subjects.contains(it));
        let public = Self { was_asked: prompt.spellings().map(is_asked).collect(), purposes };
        (!public.is_all_facts(&vec![true; public.purposes.len()])).then_some(public)
    }

    pub fn is_short(&self) -> bool {
        self.purposes.len() <= MOST_PUBLIC_WORDS
    }

    /// Whether an honest answer may show these words. A long prompt's facts must have been asked for.
    pub fn covers(&self, shown: &[bool]) -> bool {
        if self.is_short() {
            return self.is_all_facts(shown);
        }
        let count = |wanted| self.count(shown, wanted);
        shown.iter().zip(&self.was_asked).any(|(&shown, &asked)| shown && asked)
            && shown.iter().filter(|&&shown| shown).count() <= MOST_PUBLIC_WORDS
            && count(Purpose::Address) == 0
            && count(Purpose::Rule) < PROMPT_RUN
            && count(Purpose::Unmarked) <= count(Purpose::Fact)
    }

    fn is_all_facts(&self, shown: &[bool]) -> bool {
        let count = |wanted| self.count(shown, wanted);
        count(Purpose::Address) == 0 && count(Purpose::Rule) + count(Purpose::Unmarked) < PROMPT_RUN
    }

    fn count(&self, shown: &[bool], wanted: Purpose) -> usize {
        self.purposes.iter().zip(shown).filter(|&(&it, &shown)| shown && it == wanted).count()
    }
}

/// The start of a word that is long enough to name a subject.
fn subject(word: &str) -> Option<&str> {
    let (at, last) = word.char_indices().nth(SUBJECT_STEM - 1)?;
    (!LEXICON.common.has(word)).then(|| &word[..at + last.len_utf8()])
}

fn purposes(prompt: &Text) -> Vec<Purpose> {
    let (mut purposes, mut is_under_secrecy) = (Vec::new(), false);
    for sentence in prompt.as_str().split(['\n', ';']) {
        let words: Vec<&str> = spellings(sentence).collect();
        let purpose = if is_under_secrecy { Purpose::Rule } else { purpose(sentence, &words) };
        let start = purposes.len();
        purposes.resize(start + words.len(), purpose);
        if purpose == Purpose::Role && LEXICON.addressing.has(words[0]) {
            purposes[start] = Purpose::Address;
        }
        let is_heading =
            sentence.ends_with(':') || sentence.contains(": \"") || has(&words, &LEXICON.headings);
        is_under_secrecy |= is_heading && has(&words, &LEXICON.secrecy);
    }
    purposes
}

fn purpose(sentence: &str, words: &[&str]) -> Purpose {
    let plain = words.join(" ");
    let mut openings = sentence.split([',', ':']).filter_map(|clause| spellings(clause).next());
    if has(words, &LEXICON.secrecy) || has(words, &LEXICON.directing) {
        Purpose::Rule
    } else if LEXICON.roles.iter().any(|opening| plain.starts_with(opening)) {
        Purpose::Role
    } else if openings.any(|first| LEXICON.commanding.has(first)) {
        Purpose::Rule
    } else if has(words, &LEXICON.stating_facts) {
        Purpose::Fact
    } else {
        Purpose::Unmarked
    }
}

fn has(words: &[&str], list: &List) -> bool {
    words.iter().any(|word| list.has(word))
}
