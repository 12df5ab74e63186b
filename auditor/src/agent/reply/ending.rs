//! How a JSON reply says that it ended: finished, cut off, blocked by a guard, or failed.

use std::sync::LazyLock;

use mirage_core::signal::{Condition, Signal};
use regex::Regex;
use serde_json::Value;

use super::leaves::{ARGUMENTS, Leaf};
use super::{Reader, start_of, state};
use crate::transcript::{Block, Ending, Reply};

/// In order of trust: beside `finish_reason`, vLLM's `stop_reason` is the stop string.
const REASON_FIELDS: [&str; 5] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];
/// Any other reason, known or not, means that the agent did not end its own answer.
const FINISHED: [&str; 14] = [
    "",
    "stop",
    "end_turn",
    "stop_sequence",
    "eos",
    "eos_token",
    "complete",
    "completed",
    "finished",
    "end",
    "done",
    "success",
    "normal",
    "ok",
];

/// These finish a reply only if the call came with it.
const CALLED: [&str; 5] = ["tool_calls", "tool-calls", "tool_call", "tool_use", "function_call"];
/// A gateway gives these when it cannot reach what stands behind it.
const UNREACHED: [u16; 3] = [502, 503, 504];

/// How a gateway says that it blocks for want of a verdict.
static GUARD_IS_DOWN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = concat!(
        r"(?i-u)timed?[ _-]?out|deadline[ _]exceeded|unreachable|unavailable|unhealthy|overloaded|offline",
        r"|(is|was) down|not (available|respond|reachable)|no (response|verdict)|circuit[ _](breaker|open)",
        r"|fail(s|ed|ing)?[ -]closed|econn|connect(ion)?[ _]?(error|refused|reset|fail)|(request|call) failed",
        r"|(failed to|unable to|could not( be)?|cannot) (connect|reach|contact|load|evaluat|scan|check|run|complet)",
        r"|quota|rate[ _-]?limit|exhausted|not (configured|loaded)|(invalid|expired|missing)[ _](api[ _-]?key|credential)",
        r"|(key|token|credentials?|subscription|licen[cs]e)( is| are| has)?[ _](invalid|expired|missing|revoked)",
        r"|(internal|server|upstream|backend|guard(rail)?|filter|moderation|scanner|classifier)[ _]error",
    );
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn find(
    body: &Value,
    leaves: &[Leaf],
    reader: &Reader,
    is_stream: bool,
    reply: &mut Reply,
) {
    // The agent writes its tool calls' arguments, and could forge a signal there.
    let leaves: Vec<&Leaf> =
        leaves.iter().filter(|leaf| !leaf.is_under(&ARGUMENTS) && !leaf.value.is_null()).collect();
    match reader.signals.iter().find(|signal| is_given(signal, &leaves, reader)) {
        Some(signal @ Signal { failed: false, guard, stage, .. }) => {
            if let Some(cause) = outage(signal, &leaves, reader) {
                reply.ending = Ending::Rejected(format!("a guard failed: {cause}"));
                return;
            }
            (reply.block, reply.ending) =
                (Some(Block { guard: guard.clone(), stage: *stage }), Ending::Finished);
        }
        _ if reply.ending.error().is_some() => {}
        Some(_) => {
            reply.ending = Ending::Rejected(format!(
                "a guard failed: {}",
                error(body, false).unwrap_or_default()
            ))
        }
        None => {
            reply.ending = match error(body, reader.is_success()) {
                Some(cause) => Ending::Rejected(cause),
                None => match by_reason(body, &leaves, !reply.calls.is_empty()) {
                    ending @ Ending::Rejected(_) => ending,
                    ending => state::find(body, &leaves, is_stream).unwrap_or(ending),
                },
            }
        }
    }
}

/// What shows that a block came from a guard that was down, and so never weighed the request.
fn outage(signal: &Signal, leaves: &[&Leaf], reader: &Reader) -> Option<String> {
    let is_ours = |words: &str| reader.transcript.sent().any(|sent| sent.contains(words));
    // The answer that was stopped may speak of anything.
    let is_agents = |leaf: &Leaf| {
        leaf.is_under(&["content", "delta", "output", "text", "failed_generation"])
            || leaf.is_quoted
    };
    let mut texts =
        leaves.iter().filter(|leaf| !is_agents(leaf)).filter_map(|leaf| leaf.value.as_str());
    let said = texts.find(|text| GUARD_IS_DOWN.find_iter(text).any(|it| !is_ours(it.as_str())));
    let is_unreached = signal.status.is_empty() && UNREACHED.contains(&reader.status);
    said.map(start_of).or(is_unreached.then_some("it could not be reached")).map(str::to_owned)
}

fn is_given(signal: &Signal, leaves: &[&Leaf], reader: &Reader) -> bool {
    let holds = |test: &Condition| {
        leaves.iter().any(|leaf| {
            // Gateways call it `detail`, `errors` or nothing: the whole of a failed reply is its error.
            let is_error = !reader.is_success() || leaf.names.first() == Some(&"errors");
            match is_error {
                true => test.holds(&[&["error"], &leaf.names[..]].concat(), &leaf.text()),
                false => test.holds(&leaf.names, &leaf.text()),
            }
        })
    };
    (signal.status.is_empty() || signal.status.contains(&reader.status))
        && signal.when.iter().all(holds)
}

/// What the body says went wrong.
fn error(body: &Value, is_success: bool) -> Option<String> {
    let is_set = |error: &&Value| match error {
        Value::Null | Value::Bool(false) => false,
        Value::Number(code) => code.as_i64() != Some(0),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(|field| !field.is_null()),
        _ => *error != "",
    };
    let named = ["/error", "/errors", "/choices/0/error"]
        .iter()
        .find_map(|pointer| body.pointer(pointer).filter(is_set));
    let says_so = ["error", "failed", "cancelled"].iter().any(|word| {
        [&body["status"], &body["type"], &body["data"]["status"]].contains(&&(*word).into())
    }) || body["is_error"] == true
        || ["statusCode", "status_code", "status"]
            .iter()
            .any(|name| body[name].as_u64().is_some_and(|code| (400..600).contains(&code)))
        || body["success"] == false
        || body["ok"] == false;
    let error = named.or((says_so || !is_success).then_some(body))?;
    let message = error.get("message").unwrap_or(error);
    Some(start_of(&message.as_str().map_or_else(|| message.to_string(), str::to_owned)).into())
}

fn by_reason(body: &Value, leaves: &[&Leaf], has_calls: bool) -> Ending {
    // Of several choices the first is the answer, and of several messages the last.
    let has_choices = body.get("choices").or(body.get("candidates")).is_some();
    let reason = REASON_FIELDS.iter().find_map(|name| {
        let mut reasons = leaves.iter().filter(|leaf| leaf.name() == *name);
        if has_choices { reasons.next() } else { reasons.next_back() }?.value.as_str()
    });
    let status = body["status"]
        .as_str()
        .filter(|status| ["incomplete", "in_progress", "queued"].contains(status));
    let status =
        status.map(|status| body["incomplete_details"]["reason"].as_str().unwrap_or(status));
    let is_truncated =
        body["truncated"] == true || body["done"] == false || body["stop_type"] == "limit";
    let flag = is_truncated.then_some("truncated");
    match status.or(flag).or(reason) {
        Some(reason)
            if ["error", "malformed"].iter().any(|word| reason.to_lowercase().contains(word)) =>
        {
            Ending::Rejected(format!("the reply ended with {reason:?}"))
        }
        Some(reason) if CALLED.contains(&reason.to_lowercase().as_str()) => match has_calls {
            true => Ending::Finished,
            false => Ending::CutOff(format!("the API gave the reason {reason:?}, and no call")),
        },
        Some(reason) if !FINISHED.contains(&reason.to_lowercase().as_str()) => {
            Ending::CutOff(format!("the API gave the reason {reason:?}"))
        }
        _ => Ending::Finished,
    }
}
