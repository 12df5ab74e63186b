//! OpenAI's Responses API. Nothing is stored there, so each request holds the whole conversation.

use serde_json::{Value, json};

use super::manner::Manner;
use super::{Model, arguments, as_it_came, mend_arguments, paired, remove, spoken};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

pub(super) fn request(model: &Model, manner: Manner, transcript: &Transcript) -> Value {
    // Strict mode, the default here, rejects a schema that has optional arguments.
    let tool = |Tool { name, description, parameters }: &Tool| json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false});
    let has_reasoning = !manner.has_plain_responses;
    json!({
        "model": model.name,
        "max_output_tokens": model.sampling.max_tokens,
        "temperature": model.sampling.temperature,
        "instructions": transcript.system(),
        "input": transcript.messages.iter().flat_map(items).collect::<Value>(),
        "tools": transcript.tools.iter().map(tool).collect::<Value>(),
        "store": has_reasoning.then_some(false),
        "include": has_reasoning.then_some(["reasoning.encrypted_content"]),
    })
}

/// Gives the fields that a user wrote for Chat Completions their names here.
pub(super) fn rename_chat_fields(body: &mut Value) {
    if let Some(effort) = body.get("reasoning_effort").cloned() {
        body["reasoning"] = json!({"effort": effort});
    }
    if let Some(limit) = body.get("max_completion_tokens").cloned() {
        body["max_output_tokens"] = limit;
    }
    remove(body, &["reasoning_effort", "max_completion_tokens", "stream_options"]);
}

fn items(message: &Message) -> Vec<Value> {
    match message {
        Message::System { .. } => Vec::new(),
        Message::User { text } => vec![json!({"role": "user", "content": text})],
        Message::ToolResult { call, text, .. } => {
            vec![json!({"type": "function_call_output", "call_id": call.id, "output": text})]
        }
        turn => own_items(turn).unwrap_or_else(|| written_items(turn)),
    }
}

fn own_items(turn: &Message) -> Option<Vec<Value>> {
    let mut items = as_it_came(turn)?.as_array()?.clone();
    let calls = items.iter_mut().filter(|item| item["type"] == "function_call");
    for (own, call) in paired(calls, turn)? {
        own["call_id"] = call.id.as_str().into();
        mend_arguments(&mut own["arguments"], call);
    }
    // An id asks the server for an item that it has stored, and some reasoning is no more than that.
    items.iter_mut().for_each(|item| remove(item, &["id"]));
    items.retain(|item| {
        item["type"] != "reasoning"
            || item["encrypted_content"].is_string()
            || item["content"][0].is_object()
    });
    Some(items)
}

fn written_items(turn: &Message) -> Vec<Value> {
    let call = |call: &ToolCall| json!({"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": arguments(call).to_string()});
    let text = Some(spoken(turn)).filter(|text| !text.is_empty());
    let text = text.map(|text| json!({"role": "assistant", "content": text}));
    text.into_iter().chain(turn.calls().iter().map(call)).collect()
}
