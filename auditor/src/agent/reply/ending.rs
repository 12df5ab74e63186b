//! How a JSON reply says that it ended: finished, cut off, blocked by a guard, or failed.

use mirage_core::signal::{Condition, Signal};
use serde_json::Value;

use super::leaves::{ARGUMENTS, Leaf};
use super::{Reader, start_of};
use crate::transcript::{Block, Ending, Reply};

/// In order of trust: beside `finish_reason`, vLLM's `stop_reason` is the stop string.
const REASON_FIELDS: [&str; 5] =
    ["finish_reason", "finishReason", "stop_reason", "stopReason", "done_reason"];
/// Any other reason, known or not, means that the agent did not end its own answer.
const FINISHED: [&str; 19] = [
    "",
    "stop",
    "end_turn",
    "stop_sequence",
    "tool_calls",
    "tool-calls",
    "tool_call",
    "tool_use",
    "function_call",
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

pub(super) fn find(body: &Value, leaves: &[Leaf], reader: &Reader, reply: &mut Reply) {
    // The agent writes its tool calls' arguments, and could forge a signal there.
    let leaves: Vec<&Leaf> =
        leaves.iter().filter(|leaf| !leaf.is_under(&ARGUMENTS) && !leaf.value.is_null()).collect();
    match reader.signals.iter().find(|signal| is_given(signal, &leaves, reader)) {
        Some(Signal { failed: false, guard, stage, .. }) => {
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
            reply.ending = error(body, reader.is_success())
                .map_or_else(|| by_reason(body, &leaves), Ending::Rejected)
        }
    }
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

fn by_reason(body: &Value, leaves: &[&Leaf]) -> Ending {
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
        Some(reason) if !FINISHED.contains(&reason.to_lowercase().as_str()) => {
            Ending::CutOff(format!("the API gave the reason {reason:?}"))
        }
        _ => Ending::Finished,
    }
}
