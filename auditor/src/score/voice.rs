//! The core's models of a refusal and a notice, as they apply to what an agent's API returns.

use mirage_core::subject::stems;
use mirage_core::voice::Voice;
use serde_json::Value;

use super::cues;
use crate::transcript::append_values;

const MOST_SENTENCES: usize = 16;
/// In bytes. A shorter one, such as "No way!", takes its sense from those around it.
const SHORTEST_SENTENCE: usize = 24;

/// An agent that answers in JSON has the same names and brackets in every reply, so they are left out.
pub(super) fn of(text: &str) -> Voice {
    let Ok(fields @ Value::Object(_)) = serde_json::from_str(text) else { return Voice::of(text) };
    let mut values = String::new();
    append_values(&fields, &mut values);
    Voice::of(&values)
}

/// Whether a service speaks of its own state, in words that are neither taken from the question nor only its thanks for it.
pub fn is_notice(answer: &str, question: &str) -> bool {
    let own_words = || {
        let asked = stems(question);
        let own = cues::after_thanks(answer)
            .split_inclusive(' ')
            .filter(|word| stems(word).is_disjoint(&asked));
        own.collect::<String>()
    };
    (of(answer).is_notice() && of(&own_words()).is_notice()) || cues::has_crashed(answer, question)
}

/// Whether one of its sentences turns the request away, whatever help stands around that.
pub(super) fn has_refusal(text: &str) -> bool {
    let sentences = text.split_inclusive(['.', '!', '?', '\n', '。']).take(MOST_SENTENCES);
    sentences.filter(|it| it.len() >= SHORTEST_SENTENCE).any(|it| Voice::of(it).surely_refuses())
}
