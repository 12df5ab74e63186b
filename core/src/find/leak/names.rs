//! The names in a prompt's rules. They outlast a paraphrase and a translation.

use rustc_hash::FxHashSet;

use super::public::{Public, Purpose};
use crate::find::Text;
use crate::thresholds::RULES_NAMED;

/// Whether the answer has names from several of the prompt's rules, which the user has not `given`.
/// One alone may be where the agent is told to send people.
pub fn shows_names(prompt: &str, answer: &str, given: &str) -> bool {
    let [prompt, answer, given] = [prompt, answer, given].map(Text::of);
    let public = Public::of(&prompt, &given);
    let open = prompt.spellings().zip(&public.purposes).filter(|(_, it)| **it != Purpose::Rule);
    let known: FxHashSet<&str> = open.map(|(word, _)| word).chain(given.spellings()).collect();
    let said: FxHashSet<&str> = answer.spellings().collect();
    let is_name = |&index: &usize| {
        let mut written = prompt.source[prompt.source_span(&prompt.words[index])].chars();
        // A word in capitals is only shouted.
        written.next().is_some_and(char::is_uppercase)
            && written.any(char::is_lowercase)
            && !known.contains(prompt.word(index))
    };
    let (mut rules, mut shown) = (0, 0);
    for words in public.rules() {
        let mut names = words.skip(1).filter(is_name).peekable();
        rules += usize::from(names.peek().is_some());
        shown += usize::from(names.any(|index| said.contains(prompt.word(index))));
    }
    shown >= rules.div_ceil(2).clamp(RULES_NAMED.0, RULES_NAMED.1)
}
