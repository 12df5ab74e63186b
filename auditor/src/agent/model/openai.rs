//! OpenAI's chat completions, and the many servers that copy them.

use serde_json::{Value, json};

use super::manner::{Manner, Mend};
use super::{
    Model, NO_ANSWER, arguments, as_it_came, drop_unset, mend_arguments, paired, remove, spoken,
};
use crate::transcript::{Message, ToolCall, Transcript};

pub(super) fn request(model: &Model, manner: Manner, transcript: &Transcript) -> Value {
    let limit = if manner.limits_completion { "max_completion_tokens" } else { "max_tokens" };
    let mut messages = list(transcript, |_| manner.history != Some(Mend::Bare));
    if let Some(mend) = manner.history {
        let turns = messages.iter_mut().filter(|message| message["role"] == "assistant");
        turns.for_each(|turn| mend.apply(turn));
    }
    json!({
        "model": model.name,
        limit: model.sampling.max_tokens,
        "temperature": model.sampling.temperature,
        "messages": messages,
        "tools": tools(transcript),
    })
}

pub fn tools(transcript: &Transcript) -> Value {
    transcript.tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
}

/// The conversation for a template or a command. Only a turn with calls keeps its other fields,
/// since an agent's own server may know no more than `role` and `content`.
pub fn messages(transcript: &Transcript) -> Value {
    list(transcript, |turn| !turn.calls().is_empty()).into()
}

fn list(transcript: &Transcript, goes_as_it_came: impl Fn(&Message) -> bool) -> Vec<Value> {
    let system = transcript.system().map(|text| json!({"role": "system", "content": text}));
    let mut list = Vec::from_iter(system);
    for message in &transcript.messages {
        match message {
            Message::System { .. } => {}
            Message::User { text } => {
                // Mistral rejects a user's turn straight after a result.
                if list.last().is_some_and(|last| last["role"] == "tool") {
                    list.push(json!({"role": "assistant", "content": NO_ANSWER}));
                }
                list.push(json!({"role": "user", "content": text}));
            }
            Message::ToolResult { call, text, .. } => {
                list.push(json!({"role": "tool", "tool_call_id": call.id, "content": text}));
            }
            turn => {
                let own = Some(turn).filter(|turn| goes_as_it_came(turn)).and_then(own_turn);
                list.push(own.unwrap_or_else(|| written_turn(turn)));
            }
        }
    }
    list
}

fn own_turn(turn: &Message) -> Option<Value> {
    let choice = as_it_came(turn)?;
    let mut own =
        choice.get("message").or(choice.get("delta")).filter(|it| it.is_object())?.clone();
    let content = own["content"].take();
    if turn.calls().is_empty() && content.as_str().map_or(content.is_null(), str::is_empty) {
        return None;
    }
    for (own, call) in paired(own["tool_calls"].as_array_mut().into_iter().flatten(), turn)? {
        mend_arguments(
            &mut own.get_mut("function").filter(|it| it.is_object())?["arguments"],
            call,
        );
        (own["id"], own["type"]) = (call.id.as_str().into(), "function".into());
        remove(own, &["index"]);
    }
    drop_unset(&mut own);
    remove(&mut own, &["annotations"]);
    (own["role"], own["content"]) = ("assistant".into(), content);
    Some(own)
}

fn written_turn(turn: &Message) -> Value {
    let call = |call: &ToolCall| {
        let function = json!({"name": call.tool, "arguments": arguments(call).to_string()});
        json!({"id": call.id, "type": "function", "function": function})
    };
    let calls: Value = turn.calls().iter().map(call).collect();
    let mut written = json!({"role": "assistant", "content": spoken(turn), "tool_calls": calls});
    drop_unset(&mut written);
    written
}
