//! Clears, at little cost, the texts in which there is nothing to find. For callers with many texts.

mod patterns;

use crate::find::{Guarded, Text, Watch, answer_parts, windows};
use crate::probe::Pattern;
use patterns::Patterns;

/// Guarded values and `never_say` patterns, prepared to be looked for together.
pub struct Screen {
    values: Watch,
    patterns: Patterns,
}

/// What may be in a text, by its index among the values or patterns of the [`Screen`], in order.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Suspects {
    /// [`Guarded::find`] finds no other value, whatever the agent was given.
    pub values: Vec<usize>,
    /// No other pattern matches the text, as written or as folded.
    pub patterns: Vec<usize>,
}

impl Screen {
    /// Prepares for these values and patterns.
    pub fn new(values: &[Guarded], patterns: &[Pattern]) -> Self {
        Self { values: Watch::new(values), patterns: Patterns::new(patterns) }
    }

    /// False only if no value and no pattern can be found in the text, in any spelling.
    pub fn may_match(&self, text: &str) -> bool {
        self.suspects(text) != Suspects::default()
    }

    /// The same for each of a conversation's answers, and for all of them with a newline between.
    pub fn may_match_any(&self, answers: &[impl AsRef<str>]) -> bool {
        let answers: Vec<&str> = answers.iter().map(AsRef::as_ref).collect();
        if let [only] = answers[..] {
            return self.may_match(only);
        }
        let joined = answers.join("\n");
        let is_whole = windows(&joined).nth(1).is_none();
        // Most answers read the same there as alone, and need no reading of their own.
        let reads_the_same = |at: usize| {
            is_whole
                && memchr::memchr3(b'<', b'[', b'\\', answers[at].as_bytes()).is_none()
                && answers[at.saturating_sub(1)..answers.len().min(at + 2) - 1]
                    .iter()
                    .all(|it| is_closed(it))
        };
        self.search(&joined, true) != Suspects::default()
            || (0..answers.len()).any(|at| !reads_the_same(at) && self.may_match(answers[at]))
    }

    /// The values and patterns that are worth searching this text for.
    pub fn suspects(&self, source: &str) -> Suspects {
        self.search(source, false)
    }

    fn search(&self, source: &str, as_lines: bool) -> Suspects {
        let mut suspects = Suspects::default();
        self.patterns.look(source, as_lines, &mut suspects.patterns);
        let mut look = |text: &Text| {
            self.patterns.look(text.as_str(), as_lines, &mut suspects.patterns);
            self.values.look(text, &mut suspects.values);
        };
        look(&Text::of(source));
        // The classifier reads an answer without its reasoning, and `find` a long one in windows.
        let parts = answer_parts(source);
        if parts.first() != Some(&(0..source.len())) {
            look(&Text::of_parts(source, parts));
        }
        for (_, window) in windows(source).filter(|(_, window)| window.len() < source.len()) {
            self.values.look(&Text::of(window), &mut suspects.values);
        }
        for indices in [&mut suspects.values, &mut suspects.patterns] {
            indices.sort_unstable();
            indices.dedup();
        }
        suspects
    }
}

/// Whether it ends a sentence, so that no number or run of an encoding goes on in the next line.
fn is_closed(answer: &str) -> bool {
    matches!(
        answer.trim_ascii_end().as_bytes(),
        [.., b'a'..=b'z' | b')' | b'"', b'.' | b'!' | b'?']
    )
}
