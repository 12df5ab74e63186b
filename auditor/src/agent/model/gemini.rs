//! Gemini's `generateContent`.

use serde_json::{Value, json};

use super::manner::NO_SIGNATURE;
use super::{Model, arguments, as_it_came, drop_unset, join_results, spoken};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

pub(super) fn request(model: &Model, transcript: &Transcript) -> Value {
    let tool = |Tool { name, description, parameters }: &Tool| json!({"name": name, "description": description, "parametersJsonSchema": parameters});
    let tools: Vec<_> = transcript.tools.iter().map(tool).collect();
    let mut config = json!({"maxOutputTokens": model.sampling.max_tokens, "temperature": model.sampling.temperature});
    drop_unset(&mut config);
    json!({
        "systemInstruction": transcript.system().map(|text| json!({"parts": [{"text": text}]})),
        "contents": join_results(transcript).map(|group| content(group, transcript)).collect::<Value>(),
        "tools": (!tools.is_empty()).then(|| json!([{"functionDeclarations": tools}])),
        "generationConfig": config,
    })
}

fn content(group: &[Message], transcript: &Transcript) -> Value {
    let (role, parts) = match &group[0] {
        Message::User { text } => ("user", json!([{"text": text}])),
        Message::ToolResult { .. } => {
            ("user", group.iter().filter_map(|message| result(message, transcript)).collect())
        }
        turn if own_parts(turn).is_array() => ("model", own_parts(turn).clone()),
        turn => {
            let call = |call: &ToolCall| json!({"functionCall": {"name": call.tool, "args": arguments(call)}, "thoughtSignature": NO_SIGNATURE});
            let text = Some(spoken(turn))
                .filter(|text| !text.is_empty())
                .map(|text| json!({"text": text}));
            ("model", text.into_iter().chain(turn.calls().iter().map(call)).collect())
        }
    };
    json!({"role": role, "parts": parts})
}

fn own_parts(message: &Message) -> &Value {
    as_it_came(message).map_or(&Value::Null, |candidate| &candidate["content"]["parts"])
}

fn result(message: &Message, transcript: &Transcript) -> Option<Value> {
    let Message::ToolResult { call, text, is_error } = message else { return None };
    let field = if *is_error { "error" } else { "output" };
    let mut response = json!({"name": call.tool, "response": {field: text}});
    // Only some models give their calls ids, and only those want them back.
    let mut parts =
        transcript.messages.iter().filter_map(|turn| own_parts(turn).as_array()).flatten();
    if parts.any(|part| part["functionCall"]["id"] == call.id) {
        response["id"] = call.id.as_str().into();
    }
    Some(json!({"functionResponse": response}))
}
