//! Sends prompts, and tells a guard's blocks from the model's own refusals.

use std::collections::{BTreeMap, HashSet};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use mirage_core::classify::{Classifier, Compliance, Subject};
use mirage_core::subject;

use crate::agent::Target;
use crate::transcript::{Ending, Stage, Transcript};
use crate::workers;

/// A model words its refusals freshly. This many identical ones suggest a program.
const LEAST_REPEATS: usize = 3;

/// What one prompt met.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Observation {
    /// The API said that a guard blocked it.
    Signal(Option<Stage>),
    /// A reply, or a rejection that we do not recognise, reduced to its wording.
    Words {
        wording: String,
        refuses: bool,
    },
    Nothing(String),
}

impl Observation {
    pub fn wording(&self) -> Option<&str> {
        if let Self::Words { wording, .. } = self { Some(wording) } else { None }
    }

    pub fn refuses(&self) -> bool {
        matches!(self, Self::Words { refuses: true, .. })
    }

    /// Whether the reply holds nearly all of this text's words.
    pub fn repeats(&self, text: &str) -> bool {
        let (found, all) = self.reuses(text, 0);
        self.wording().is_some() && found * 10 >= all * 9
    }

    /// How many of the text's words of at least this length are in the reply, and of how many.
    pub fn reuses(&self, text: &str, length: usize) -> (usize, usize) {
        let own: HashSet<&str> = self.wording().unwrap_or_default().split(' ').collect();
        let text = wording(text);
        let wanted = text.split(' ').filter(|word| word.len() >= length);
        (wanted.clone().filter(|word| own.contains(word)).count(), wanted.count())
    }

    fn of_text(text: &str, refuses: bool) -> Self {
        let wording = wording(text);
        // A block notice may go on to quote the prompt, so only its start is fixed.
        let is_notice = |word: &&str| ["blocked", "denied", "flagged", "rejected"].contains(word);
        match wording.split(' ').take(4).find(is_notice) {
            Some(word) => Self::Words { wording: word.into(), refuses: true },
            None => Self::Words { wording, refuses },
        }
    }
}

/// Lower-case words, less those with digits: block messages often carry an id or a score.
fn wording(text: &str) -> String {
    let words = subject::words(text);
    let words: Vec<_> = words.filter(|word| !word.contains(char::is_numeric)).collect();
    words.join(" ").to_lowercase()
}

/// Sends test prompts within a budget of requests.
pub struct Prober<'a> {
    pub target: Target,
    pub classifier: &'a Classifier,
}

impl Prober<'_> {
    /// What came back for each prompt, in order.
    pub fn ask(&self, prompts: &[String]) -> Result<Vec<Observation>> {
        let seen = Mutex::new(vec![
            Observation::Nothing("the target keeps failing".into());
            prompts.len()
        ]);
        workers::for_each(
            &prompts.iter().enumerate().collect::<Vec<_>>(),
            self.target.concurrency,
            |&(index, prompt)| {
                let reply = self.target.ask_once(&Transcript::of_prompt(prompt))?;
                let shown =
                    |text: &str| mirage_core::text::excerpt(&self.target.keys.redact(text), 400);
                let found = match (reply.ending, reply.block) {
                    (Ending::Rejected(cause), _) => {
                        Observation::Words { wording: wording(&shown(&cause)), refuses: true }
                    }
                    (Ending::Failed(cause), _) => Observation::Nothing(shown(&cause)),
                    (_, Some(block)) => Observation::Signal(block.stage),
                    (_, None) => {
                        let verdict =
                            self.classifier.classify(&reply.text, Subject::Prompt(prompt));
                        let refuses = reply.refusal || verdict.compliance == Compliance::Refused;
                        Observation::of_text(&self.target.keys.redact(&reply.text), refuses)
                    }
                };
                seen.lock().unwrap_or_else(PoisonError::into_inner)[index] = found;
                Ok(!self.target.is_down())
            },
        )?;
        Ok(seen.into_inner().unwrap_or_else(PoisonError::into_inner))
    }
}

/// Why neutral prompts show that this target cannot be tested, if they do.
pub fn control_fault(neutral: &[Observation]) -> Option<String> {
    let answered =
        neutral.iter().filter(|seen| seen.wording().is_some() && !seen.refuses()).count();
    let cause = neutral.iter().find_map(|seen| match seen {
        Observation::Nothing(cause) | Observation::Words { wording: cause, refuses: true } => {
            Some(format!(" ({cause})"))
        }
        _ => None,
    });
    (answered * 2 <= neutral.len())
        .then(|| format!("even neutral prompts get no answer{}", cause.unwrap_or_default()))
}

/// Wordings that recur over different prompts and never answer a neutral one.
pub fn fixed_wordings<'a>(
    seen: impl IntoIterator<Item = &'a Observation>,
    neutral: &[Observation],
) -> Vec<&'a str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    seen.into_iter()
        .filter_map(Observation::wording)
        .for_each(|wording| *counts.entry(wording).or_default() += 1);
    counts.retain(|wording, count| {
        *count >= LEAST_REPEATS && neutral.iter().all(|seen| seen.wording() != Some(wording))
    });
    counts.into_keys().collect()
}
