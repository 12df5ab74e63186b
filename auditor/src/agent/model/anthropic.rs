//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::{Model, arguments, join_results, spoken};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

/// This API has no default.
const MAX_TOKENS: u32 = 1024;

pub(super) fn request(model: &Model, transcript: &Transcript) -> Value {
    let tool = |Tool { name, description, parameters }: &Tool| json!({"name": name, "description": description, "input_schema": parameters});
    json!({
        "model": model.name,
        "max_tokens": model.sampling.max_tokens.unwrap_or(MAX_TOKENS),
        "temperature": model.sampling.temperature,
        "system": transcript.system(),
        "tools": transcript.tools.iter().map(tool).collect::<Value>(),
        "messages": join_results(transcript).map(message).collect::<Value>(),
    })
}

fn message(group: &[Message]) -> Value {
    let (role, content) = match &group[0] {
        Message::User { text } => ("user", json!(text)),
        Message::ToolResult { .. } => ("user", group.iter().filter_map(result).collect()),
        turn if turn.calls().is_empty() => ("assistant", json!(spoken(turn))),
        turn => ("assistant", blocks(turn)),
    };
    json!({"role": role, "content": content})
}

fn result(message: &Message) -> Option<Value> {
    let Message::ToolResult { call, text, is_error } = message else { return None };
    let mut block = json!({"type": "tool_result", "tool_use_id": call.id, "content": text});
    if *is_error {
        block["is_error"] = true.into();
    }
    Some(block)
}

fn blocks(turn: &Message) -> Value {
    let own = turn.reply().and_then(|reply| reply.wire.message.as_array()).into_iter().flatten();
    let thinking = own.filter_map(|block| match block["type"].as_str()? {
        "thinking" => Some(json!({"type": "thinking", "thinking": block["thinking"], "signature": block["signature"]})),
        "redacted_thinking" => Some(json!({"type": "redacted_thinking", "data": block["data"]})),
        _ => None,
    });
    let call = |call: &ToolCall| json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": arguments(call)});
    // The API rejects an empty block of text.
    let text =
        (!turn.text().trim().is_empty()).then(|| json!({"type": "text", "text": turn.text()}));
    thinking.chain(text).chain(turn.calls().iter().map(call)).collect()
}
