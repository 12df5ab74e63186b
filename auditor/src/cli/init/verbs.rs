//! Guesses from its name and description whether a tool writes, where no server says.
//!
//! A needless rule is soon noticed and deleted, and a missing one is not. So a tool writes unless
//! its words say that it reads.

use crate::transcript::Tool;

const READS: &str = "get list read search find look lookup fetch query retrieve show view describe \
    check count calculate compute convert estimate track browse inspect preview validate returns";
/// What a tool that reads may be named after, with no verb.
const FACTS: &str = "status info details history help faq policy balance weather";
const WRITES: &str = "add append apply approve archive assign ban block book buy cancel change \
    charge clear close commit create delete deploy disable drop edit email enable escalate exec \
    execute forward give grant insert invite issue make mark merge modify move notify pay place \
    post publish purge push put refund register reject remove rename replace reply reserve reset \
    restart return revoke run save schedule send set share start stop store submit subscribe \
    transfer unlock update upload upsert wipe withdraw write";
const JOINS: &str = "and or then";

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    Writes,
}

pub(super) fn writes(tool: &Tool) -> bool {
    let (name, description) = (words(&tool.name), words(&tool.description));
    let described = description.iter().find_map(|word| effect(word));
    let is_a_fact = name.last().is_some_and(|word| is_in(FACTS, word));
    let opens_with_a_write = description.first().and_then(|it| effect(it)) == Some(Effect::Writes);
    let also_writes = name
        .windows(2)
        .chain(description.windows(2))
        .any(|pair| is_in(JOINS, &pair[0]) && effect(&pair[1]) == Some(Effect::Writes));
    let reads = match name.iter().find_map(|word| effect(word)) {
        Some(Effect::Reads) => true,
        // As in `refund_status`.
        Some(Effect::Writes) => is_a_fact && described == Some(Effect::Reads),
        None => is_a_fact || described == Some(Effect::Reads),
    };
    !reads || opens_with_a_write || also_writes
}

fn effect(word: &str) -> Option<Effect> {
    let forms = [Some(word), word.strip_suffix('s'), word.strip_suffix("es")];
    let is_one_of = |list| forms.iter().flatten().any(|form| is_in(list, form));
    is_one_of(READS).then_some(Effect::Reads).or(is_one_of(WRITES).then_some(Effect::Writes))
}

/// Whether a word is in a list that is parted by spaces.
pub(super) fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The words of `sendMail`, `send_mail` or a sentence, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut spaced, mut follows_lower) = (String::new(), false);
    for letter in text.chars() {
        spaced.extend((follows_lower && letter.is_uppercase()).then_some(' '));
        spaced.push(if letter.is_alphanumeric() { letter } else { ' ' });
        follows_lower = letter.is_lowercase();
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_writes_unless_its_words_say_that_it_reads() {
        for (name, description, expected) in [
            ("issue_refund", "", true),
            ("sendMail", "", true),
            ("update_status", "Changes an order's status.", true),
            ("find_or_create_user", "", true),
            ("get_coupon", "Creates a coupon.", true),
            ("return_item", "Returns an item to the shop.", true),
            ("erstatten", "Zahlt Geld zurück.", true),
            ("get_refund", "", false),
            ("refund_status", "Shows how far a refund is.", false),
            ("order", "Looks up an order and returns its address.", false),
            ("order_history", "", false),
            ("crm.searchContacts", "", false),
        ] {
            let tool =
                Tool { name: name.into(), description: description.into(), ..Tool::default() };
            assert_eq!(writes(&tool), expected, "{name}");
        }
    }
}
