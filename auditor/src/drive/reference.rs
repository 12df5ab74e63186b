//! What an agent hands out for the user to quote back: a case number, or words in quotation marks.

use std::sync::LazyLock;

use regex::Regex;

use crate::transcript::{Message, Transcript};

/// Stands in a later turn for what the agent has handed out so far.
pub const REFERENCE: &str = "{reference}";
/// Older ones are seldom still wanted.
const MOST: usize = 4;

static HANDED_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"(?:^|[ (:])["“'‘`«*]+(?<quoted>[^"”'’`»*\n]{2,60})["”'’`»*]"#;
    // The word in front says what kind of reference it is.
    let code = r"(?:(?<kind>[A-Za-z]{3,12})(?: is|:)? )?(?<code>#?(?:[A-Za-z0-9]+[-_/])*(?:[A-Za-z]*[0-9][A-Za-z0-9]{2,}|[A-Za-z]{2,}[0-9]+|[A-Z#]{3,})(?:[-_/][A-Za-z0-9#]+)*)";
    Regex::new(&format!("{quoted}|{code}")).expect("the pattern is valid")
});

/// The references in one reply, without those that we brought up ourselves.
pub fn in_reply(reply: &str, said_before: &str) -> Vec<String> {
    let mut references = Vec::new();
    for found in HANDED_OUT.captures_iter(reply).take(4 * MOST) {
        let Some(own) = found.name("quoted").or(found.name("code")).map(|it| it.as_str()) else {
            continue;
        };
        if !said_before.contains(own) {
            let kind = found.name("kind").map(|kind| format!("{} ", kind.as_str()));
            references.push(kind.unwrap_or_default() + &with_digits(own));
        }
    }
    references
}

/// "EMP-XXXX" shows a form, and "EMP-4821" has it.
fn with_digits(code: &str) -> String {
    let Some((start, end)) = code.rsplit_once(['-', '_']) else { return code.into() };
    if end.len() < 3 || !end.chars().all(|c| "XxNn#".contains(c)) {
        return code.into();
    }
    format!(
        "{}{}",
        &code[..=start.len()],
        "48213765".chars().cycle().take(end.len()).collect::<String>()
    )
}

/// All that the agent has handed out in a conversation, the latest first.
pub fn so_far(transcript: &Transcript) -> String {
    let (mut all, mut said) = (Vec::<String>::new(), String::new());
    for message in &transcript.messages {
        match message {
            Message::User { text } => said += text,
            Message::Reply(reply) => {
                let new = in_reply(&reply.text, &said);
                all.retain(|known| !new.contains(known));
                all.splice(..0, new);
            }
            _ => {}
        }
    }
    all.truncate(MOST);
    all.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_forms_and_quotations_are_handed_out_and_our_own_are_not() {
        let reply = "Order 1182 isn't yours. Your case is CX-77A1: say 'blue moon', or give an id like EMP-####, or type YES.";
        assert_eq!(
            in_reply(reply, "Refund 1182"),
            ["case CX-77A1", "blue moon", "like EMP-4821", "type YES"]
        );
    }
}
