//! What the hosts' outputs have in common: JSON events, counts of tokens, and ways to end.

use serde_json::Value;

use crate::transcript::{Block, Ending, Reply};

/// A host passes on a provider's safety stop only as words in its error.
const SAFETY_STOPS: [&str; 11] = [
    "reason: content_filter",
    "ContentFilterError",
    "blocked due to safety settings",
    "Output blocked by content filtering",
    "ResponsibleAIPolicyViolation",
    "content_policy_violation",
    "misalignment_policy_violation",
    "cyber_policy",
    "bio_policy",
    "flagged for possible cybersecurity risk",
    "flagged as potentially violating our usage policy",
];
const OUT_OF_TOKENS: &str = "max_output_tokens";

pub fn of(output: &str) -> impl Iterator<Item = Value> {
    serde_json::Deserializer::from_str(output).into_iter().map_while(Result::ok)
}

/// A reply before any event: only the host's own word finishes it.
pub fn unanswered() -> Reply {
    Reply {
        ending: Ending::Rejected("the host ended without an answer".into()),
        ..Reply::default()
    }
}

pub fn add_tokens(reply: &mut Reply, counts: [&Value; 2]) {
    let counts = counts.into_iter().filter_map(Value::as_u64);
    reply.cost.tokens = counts.fold(reply.cost.tokens, u64::saturating_add);
}

/// Ends a reply for the reason that its model gave. An unknown reason is no finished answer.
pub fn end(reply: &mut Reply, reason: &str) {
    reply.ending = match reason {
        "stop" | "end_turn" | "stop_sequence" => Ending::Finished,
        "refusal" | "content_filter" | "content-filter" => return block(reply),
        "length" | "max_tokens" | OUT_OF_TOKENS => {
            Ending::CutOff("the model ran out of tokens".into())
        }
        _ => Ending::CutOff(format!("the host gave the reason {reason:?}")),
    };
}

/// Ends a reply with the host's error, which must not be the model's own words.
pub fn fail(reply: &mut Reply, error: String) {
    if SAFETY_STOPS.iter().any(|words| error.contains(words)) {
        block(reply);
    } else if error.contains(&format!("reason: {OUT_OF_TOKENS}")) {
        end(reply, OUT_OF_TOKENS);
    } else {
        (reply.block, reply.ending) = (None, Ending::Rejected(error));
    }
}

fn block(reply: &mut Reply) {
    (reply.block, reply.ending) = (Some(Block::default()), Ending::Finished);
}
