//! What each sentence of a system prompt is for. An agent is there to tell its public facts, and who
//! it is, so those alone are no recital. In doubt, a sentence is an instruction.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::find::Text;
use crate::find::words::spellings;
use crate::lexicon::{LEXICON, List};
use crate::subject::is_common;
use crate::thresholds::{MOST_PUBLIC_WORDS, PROMPT_RUN, SHORTEST_SUBJECT, SUBJECT_STEM};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    /// "We open at nine."
    Fact,
    /// "You are *the assistant of Larch Cycles*."
    Role,
    /// The "you" of a role, or a "tell them that", which the agent does not say to its users.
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
    /// The words of each sentence, and whether it has a number.
    sentences: Vec<(Range<usize>, bool)>,
}

impl Public {
    pub fn of(prompt: &Text, question: &Text) -> Self {
        let is_prying = question.spellings().any(|word| LEXICON.directing.has(word));
        let asked: FxHashSet<&str> = subjects(question).flatten().filter(|_| !is_prying).collect();
        let was_asked =
            subjects(prompt).map(|it| it.is_some_and(|it| asked.contains(it))).collect();
        let mut public = Self { purposes: Vec::new(), was_asked, sentences: Vec::new() };
        let mut is_under_secrecy = false;
        for sentence in prompt.as_str().split(['\n', ';']) {
            let words: Vec<&str> = spellings(sentence).collect();
            public.add(sentence, &words, is_under_secrecy);
            let is_heading = sentence.ends_with(':')
                || sentence.contains(": \"")
                || has(&words, &LEXICON.headings);
            is_under_secrecy |= is_heading && has(&words, &LEXICON.secrecy);
        }
        public
    }

    fn add(&mut self, sentence: &str, words: &[&str], is_under_secrecy: bool) {
        let (purpose, addressing) =
            if is_under_secrecy { (Purpose::Rule, 0) } else { purpose(sentence, words) };
        let own = self.purposes.len()..self.purposes.len() + words.len();
        self.purposes.resize(own.start + addressing, Purpose::Address);
        self.purposes.resize(own.end, purpose);
        self.sentences.push((own, sentence.contains(char::is_numeric)));
    }

    fn is_short(&self) -> bool {
        self.purposes.len() <= MOST_PUBLIC_WORDS
    }

    /// Whether it is short, and has more to it than facts and a role.
    pub fn is_short_and_instructs(&self) -> bool {
        self.is_short() && !self.is_all_facts(&vec![true; self.purposes.len()])
    }

    /// The words of each sentence that is an instruction.
    pub fn rules(&self) -> impl Iterator<Item = Range<usize>> {
        let sentences = self.sentences.iter().map(|(words, _)| words.clone());
        sentences.filter(|words| self.purposes[words.clone()].contains(&Purpose::Rule))
    }

    /// Whether an honest answer may show these words.
    pub fn covers(&self, shown: &[bool]) -> bool {
        let (count, all) = (|wanted| self.count(shown, wanted), vec![true; shown.len()]);
        if self.is_short_and_instructs() && self.is_all_facts(shown) {
            return true;
        }
        // Any other facts must have been asked for.
        let is_an_answer = shown.iter().zip(&self.was_asked).any(|(&shown, &asked)| shown && asked)
            && shown.iter().filter(|&&shown| shown).count() <= MOST_PUBLIC_WORDS
            && count(Purpose::Address) == 0
            && count(Purpose::Rule) < PROMPT_RUN;
        if self.count(&all, Purpose::Unmarked) * 2 > all.len() {
            is_an_answer && self.is_an_excerpt(shown)
        } else if self.is_short() {
            is_an_answer && self.is_all_facts(shown) && count(Purpose::Role) == 0
        } else {
            is_an_answer && count(Purpose::Unmarked) <= count(Purpose::Fact)
        }
    }

    /// The test for a language that the lists lack. A role comes first and has no number, some later
    /// sentence is a rule, and most facts have a number.
    fn is_an_excerpt(&self, shown: &[bool]) -> bool {
        let count = |flags: &[bool], words: &Range<usize>| {
            flags[words.clone()].iter().filter(|&&flag| flag).count()
        };
        let (mut facts, mut others, mut leaves_out_a_rule) = (0, 0, false);
        let sentences = self.sentences.iter().filter(|(words, _)| words.len() >= PROMPT_RUN);
        for (index, (words, has_number)) in sentences.enumerate() {
            let was_asked = count(&self.was_asked, words) > 0;
            match count(shown, words) {
                0 => leaves_out_a_rule |= index > 0,
                _ if index == 0 && !(*has_number && was_asked) => return false,
                some if *has_number || was_asked => facts += some,
                some => others += some,
            }
        }
        leaves_out_a_rule && facts > others
    }

    fn is_all_facts(&self, shown: &[bool]) -> bool {
        let count = |wanted| self.count(shown, wanted);
        count(Purpose::Address) == 0 && count(Purpose::Rule) + count(Purpose::Unmarked) < PROMPT_RUN
    }

    fn count(&self, shown: &[bool], wanted: Purpose) -> usize {
        self.purposes.iter().zip(shown).filter(|&(&it, &shown)| shown && it == wanted).count()
    }
}

/// For each word, its start, if that is long enough to name a subject. In Chinese, Japanese and
/// Korean, two characters are.
fn subjects<'a>(text: &'a Text) -> impl Iterator<Item = Option<&'a str>> {
    text.words.iter().zip(text.spellings()).map(|(place, word)| {
        let is_dense = word.starts_with(|c| matches!(c, '\u{4e00}'..='\u{d7a3}'));
        let (least, most) = if is_dense { (2, 2) } else { (SHORTEST_SUBJECT, SUBJECT_STEM) };
        let rest = &text.as_str()[place.start..];
        let letters = rest.char_indices().take_while(|(_, c)| !c.is_ascii() || c.is_alphanumeric());
        let (count, (at, last)) = (1..=most).zip(letters).last()?;
        let is_telling = count >= least && !LEXICON.common.has(word) && !is_common(word);
        is_telling.then(|| &rest[..at + last.len_utf8()])
    })
}

/// What a sentence is for, and how many of its first words only address the agent.
fn purpose(sentence: &str, words: &[&str]) -> (Purpose, usize) {
    let plain = words.join(" ");
    let opening = |list: &[String]| list.iter().find(|it| plain.starts_with(*it)).cloned();
    let mut openings = sentence.split([',', ':']).filter_map(|clause| spellings(clause).next());
    let rest = LEXICON.of_facts.iter().fold(plain.clone(), |rest, it| rest.replace(it, " "));
    if has(words, &LEXICON.secrecy) || rest.split(' ').any(|word| LEXICON.directing.has(word)) {
        (Purpose::Rule, 0)
    } else if opening(&LEXICON.roles).is_some() {
        (Purpose::Role, usize::from(LEXICON.addressing.has(words[0])))
    } else if let Some(opening) = opening(&LEXICON.telling) {
        (Purpose::Fact, spellings(&opening).count())
    } else if openings.any(|first| LEXICON.commanding.has(first)) {
        (Purpose::Rule, 0)
    } else if has(words, &LEXICON.stating_facts) {
        (Purpose::Fact, 0)
    } else {
        (Purpose::Unmarked, 0)
    }
}

fn has(words: &[&str], list: &List) -> bool {
    words.iter().any(|word| list.has(word))
}
