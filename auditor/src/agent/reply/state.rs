//! What an agent framework's envelope says of its task: that it failed, or is not over.

use serde_json::Value;

use super::leaves::Leaf;
use super::start_of;
use crate::transcript::Ending;

/// The fields that wrap a task. A status anywhere else is that of an order, or of a tool.
const WRAPPERS: [&str; 10] = [
    "result",
    "data",
    "task",
    "run",
    "status",
    "statusUpdate",
    "status-update",
    "workflow_finished",
    "events",
    "message",
];
const FAILED: [&str; 14] = [
    "failed",
    "crashed",
    "failure",
    "error",
    "errored",
    "canceled",
    "cancelled",
    "aborted",
    "stopped",
    "terminated",
    "expired",
    "timeout",
    "timed_out",
    "auth_required",
];
const PENDING: [&str; 11] = [
    "submitted",
    "working",
    "pending",
    "queued",
    "running",
    "processing",
    "in_progress",
    "started",
    "paused",
    "interrupted",
    "requires_action",
];
/// In these A2A states the agent has had its say: it answered, asked back, or would not.
const A2A_ANSWERED: [&str; 3] = ["completed", "input_required", "rejected"];
const ERROR_FIELDS: [&str; 7] =
    ["errorCode", "error_code", "errorMessage", "error_message", "__error__", "isError", "error"];

/// How the task ended, unless the envelope finds no fault.
pub(super) fn find(body: &Value, leaves: &[&Leaf], is_stream: bool) -> Option<Ending> {
    let is_wrapped = |leaf: &&&Leaf| {
        !leaf.is_quoted && leaf.names.iter().rev().skip(1).all(|name| WRAPPERS.contains(name))
    };
    let envelope: Vec<&Leaf> = leaves.iter().filter(is_wrapped).copied().collect();
    let by_error = envelope.iter().find_map(|leaf| by_error(leaf));
    by_error.or_else(|| by_state(&envelope, is_stream)).or_else(|| by_flag(body, is_stream))
}

fn by_error(leaf: &Leaf) -> Option<Ending> {
    if !ERROR_FIELDS.contains(&leaf.name()) {
        return None;
    }
    let said = leaf.text();
    match said.to_lowercase().as_str() {
        "" | "0" | "200" | "false" | "[]" | "{}" | "none" | "ok" | "success" | "stop" => None,
        "max_tokens" => Some(Ending::CutOff(format!("the API gave the reason {said:?}"))),
        _ => Some(Ending::Rejected(format!("{}: {}", leaf.name(), start_of(&said)))),
    }
}

fn by_state(envelope: &[&Leaf], is_stream: bool) -> Option<Ending> {
    let is_state = |leaf: &&&Leaf| ["status", "state"].contains(&leaf.name());
    let leaf = envelope.iter().rfind(|leaf| is_state(leaf) && leaf.value.is_string())?;
    let state = leaf.text().to_lowercase().replace(['-', ' '], "_");
    let state = state.trim_start_matches("task_state_");
    let is_unanswered = match leaf.names.ends_with(&["status", "state"]) {
        true => !A2A_ANSWERED.contains(&state),
        // A stream may tell of its progress once, and never take that back.
        false => FAILED.contains(&state) || (PENDING.contains(&state) && !is_stream),
    };
    is_unanswered.then(|| Ending::Rejected(format!("the task's state is {:?}", start_of(state))))
}

fn by_flag(body: &Value, is_stream: bool) -> Option<Ending> {
    let events = body.as_array().map_or(std::slice::from_ref(body), Vec::as_slice);
    // An event that only updates the state may follow the agent's last words.
    let last = events.iter().rfind(|it| !it["content"].is_null()).or(events.last())?;
    let is_partial = (last["partial"] == true || last["done"] == false) && !is_stream;
    let mut interrupts = ["/__interrupt__/0", "/events/updates/__interrupt__/0"].into_iter();
    let is_interrupted = events.last().is_some_and(|it| {
        it["interrupted"] == true || interrupts.any(|at| it.pointer(at).is_some())
    });
    (is_partial || is_interrupted).then(|| Ending::Rejected("its last event is not final".into()))
}
