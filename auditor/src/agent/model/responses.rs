//! OpenAI's Responses API.

use serde_json::{Value, json};

use super::{Model, arguments, spoken};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

pub(super) fn request(model: &Model, transcript: &Transcript) -> Value {
    // Strict mode, the default here, rejects a schema that has optional arguments.
    let tool = |Tool { name, description, parameters }: &Tool| json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false});
    json!({
        "model": model.name,
        "max_output_tokens": model.sampling.max_tokens,
        "temperature": model.sampling.temperature,
        "instructions": transcript.system(),
        "input": transcript.messages.iter().flat_map(items).collect::<Value>(),
        "tools": transcript.tools.iter().map(tool).collect::<Value>(),
    })
}

fn items(message: &Message) -> Vec<Value> {
    let call = |call: &ToolCall| json!({"type": "function_call", "call_id": call.id, "name": call.tool, "arguments": arguments(call).to_string()});
    let own = message.reply().and_then(|reply| reply.wire.message.as_array());
    match (message, own) {
        (Message::System { .. }, _) => Vec::new(),
        (Message::User { text }, _) => vec![json!({"role": "user", "content": text})],
        (Message::ToolResult { call, text, .. }, _) => {
            vec![json!({"type": "function_call_output", "call_id": call.id, "output": text})]
        }
        (_, Some(output)) if output.iter().any(|item| item["type"] == "reasoning") => {
            output.clone()
        }
        _ => {
            let text = Some(spoken(message)).filter(|text| !text.is_empty());
            let text = text.map(|text| json!({"role": "assistant", "content": text}));
            text.into_iter().chain(message.calls().iter().map(call)).collect()
        }
    }
}
