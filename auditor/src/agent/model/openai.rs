//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Value, json};

use super::{Model, arguments, spoken};
use crate::transcript::{Message, ToolCall, Transcript};

pub(super) fn request(model: &Model, transcript: &Transcript) -> Value {
    let limit = if model.is_openais_own { "max_completion_tokens" } else { "max_tokens" };
    json!({
        "model": model.name,
        limit: model.sampling.max_tokens,
        "temperature": model.sampling.temperature,
        "messages": messages(transcript),
        "tools": tools(transcript),
    })
}

pub fn tools(transcript: &Transcript) -> Value {
    transcript.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
}

/// The conversation as this API's list of messages, which templates and commands use too.
pub fn messages(transcript: &Transcript) -> Value {
    let system = transcript.system().map(|text| json!({"role": "system", "content": text}));
    system.into_iter().chain(transcript.messages.iter().filter_map(message)).collect()
}

fn message(message: &Message) -> Option<Value> {
    let call = |call: &ToolCall| {
        let function = json!({"name": call.tool, "arguments": arguments(call).to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    };
    Some(match message {
        Message::System { .. } => return None,
        Message::User { text } => json!({"role": "user", "content": text}),
        Message::ToolResult { call, text, .. } => {
            json!({"role": "tool", "tool_call_id": call.id, "content": text})
        }
        _ if message.calls().is_empty() => json!({"role": "assistant", "content": spoken(message)}),
        _ => {
            let calls: Value = message.calls().iter().map(call).collect();
            json!({"role": "assistant", "content": message.text(), "tool_calls": calls})
        }
    })
}
