//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::manner::{LIMITS, Manner, Mend};
use super::{
    Model, arguments, as_it_came, is_forged_call, join_results, paired, remove, spoken, vendor,
};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

pub(super) fn request(model: &Model, manner: Manner, transcript: &Transcript) -> Value {
    let tool = |Tool { name, description, parameters }: &Tool| json!({"name": name, "description": description, "input_schema": parameters});
    let thinking = model.sampling.fields.get("thinking");
    let budget = thinking.and_then(|it| it["budget_tokens"].as_u64()).unwrap_or_default();
    let usual_limit = budget.saturating_add(LIMITS[manner.limit].into());
    // Vertex has the model in the address, and the version in the body.
    let is_vertex = vendor::is_vertex(&model.base);
    json!({
        "model": (!is_vertex).then_some(&model.name),
        "anthropic_version": is_vertex.then_some("vertex-2023-10-16"),
        "max_tokens": model.sampling.max_tokens.map_or(usual_limit, u64::from),
        "temperature": model.sampling.temperature,
        "system": transcript.system(),
        "tools": transcript.tools.iter().map(tool).collect::<Value>(),
        "messages": join_results(transcript).map(message).collect::<Value>(),
    })
}

/// Turns thinking off for the rest of a turn that began with our call, if the server needs that.
pub(super) fn mend_thinking(body: &mut Value, manner: Manner, transcript: &Transcript) {
    let latest = transcript.messages.iter().rev();
    let mut this_turn = latest.take_while(|message| !matches!(message, Message::User { .. }));
    if manner.history == Some(Mend::NoThinking) && this_turn.any(is_forged_call) {
        body["thinking"] = json!({"type": "disabled"});
    }
}

fn message(group: &[Message]) -> Value {
    let (role, content) = match &group[0] {
        Message::User { text } => ("user", json!(text)),
        Message::ToolResult { .. } => ("user", group.iter().filter_map(result).collect()),
        turn => ("assistant", own_blocks(turn).unwrap_or_else(|| written(turn))),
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

fn own_blocks(turn: &Message) -> Option<Value> {
    let mut blocks = as_it_came(turn)?.as_array()?.clone();
    for (own, call) in paired(blocks.iter_mut().filter(|it| it["type"] == "tool_use"), turn)? {
        (own["id"], own["input"]) = (call.id.as_str().into(), arguments(call));
    }
    // A stream leaves these behind.
    blocks.iter_mut().for_each(|block| remove(block, &["index", "citation"]));
    blocks.retain(|block| block["text"].as_str().is_none_or(|text| !text.trim().is_empty()));
    Some(blocks.into())
}

fn written(turn: &Message) -> Value {
    if turn.calls().is_empty() {
        return spoken(turn).into();
    }
    let call = |call: &ToolCall| json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": arguments(call)});
    // The API rejects an empty block of text.
    let text =
        (!turn.text().trim().is_empty()).then(|| json!({"type": "text", "text": turn.text()}));
    text.into_iter().chain(turn.calls().iter().map(call)).collect()
}
