//! The agent's own message in a reply: its text, reasoning and tool calls.

use serde_json::Value;

use super::leaves::{ARGUMENTS, is_from_another};
use super::{Paths, parse};
use crate::transcript::{Reply, Source, ToolCall, append, append_values};

/// Where OpenAI, Anthropic, Bedrock or the Responses API, Gemini, and Ollama keep the message.
const MESSAGES: [&str; 6] =
    ["/choices/0", "/content", "/output", "/candidates/0", "/message", "/messages"];
const REASONING: [&str; 6] = [
    "reasoning_content",
    "reasoning_details",
    "reasoning",
    "thinking",
    "thinking_blocks",
    "reasoningContent",
];

/// The names under which agents list their calls, without case or underscores.
const CALL_LISTS: [&str; 8] = [
    "calls",
    "toolcalls",
    "functioncalls",
    "tooluses",
    "toolsused",
    "toolscalled",
    "toolinvocations",
    "intermediatesteps",
];

/// Fills in the reply. False if there is no message where one should be.
pub(super) fn read(body: &Value, as_sent: &Value, paths: &Paths, reply: &mut Reply) -> bool {
    let known = MESSAGES.iter().find_map(|pointer| body.pointer(pointer));
    let known = known
        .or(Some(body).filter(|body| body[0]["role"].is_string() || body[0]["text"].is_string()));
    if let Some(message) = known {
        gather(message, reply);
    }
    let is_found = match &paths.answer {
        None => known.is_some() || body.get("choices").is_some(),
        Some(pointer) => {
            let (mut text, found) = (String::new(), select(as_sent, pointer));
            found.iter().for_each(|value| append_values(value, &mut text));
            // A path into a known shape finds only a part of what was gathered there.
            if !reply.text.contains(&text)
                || !MESSAGES[..4].iter().any(|start| pointer.starts_with(start))
            {
                reply.text = text;
            }
            !found.is_empty()
        }
    };
    // An agent behind a template may report its calls anywhere.
    let first_choice = body.pointer("/choices/0").or(body.pointer("/candidates/0"));
    find_calls(first_choice.unwrap_or(body), &mut reply.calls);
    // Laid over each other, the events of several calls read as one.
    if let Some(streamed) = body.get("streamed_calls") {
        reply.calls.clear();
        find_calls(streamed, &mut reply.calls);
    }
    let others = ["choices", "candidates"]
        .iter()
        .filter_map(|name| body[name].as_array())
        .flat_map(|all| all.iter().skip(1));
    let mut unchosen = Vec::new();
    others.for_each(|choice| find_calls(choice, &mut unchosen));
    if !unchosen.is_empty() {
        reply.add_aside(Source::Agent, serde_json::json!(unchosen).to_string());
    }
    reply.wire_mut().message = known.cloned().unwrap_or_default();
    let lists = call_lists(body);
    reply.lists_no_calls =
        reply.calls.is_empty() && !lists.is_empty() && lists.iter().all(|list| list.is_empty());
    is_found || !reply.calls.is_empty()
}

/// The lists in which an agent reports all its calls.
///
/// A list inside one message is none. Model servers put an empty one in every message, tools or no
/// tools, and an agent's last message has an empty one whatever it called on the way there.
fn call_lists(value: &Value) -> Vec<&Vec<Value>> {
    let is_message = value.get("role").is_some() || value.get("additional_kwargs").is_some();
    let fields = value.as_object().filter(|_| !is_message && value["type"] != "ai");
    let lists = fields.into_iter().flatten().flat_map(|(name, field)| {
        match (name.to_lowercase().replace('_', "").as_str(), field) {
            ("message" | "delta", _) => Vec::new(),
            (name, Value::Array(list)) if CALL_LISTS.contains(&name) => vec![list],
            // LangGraph's state has every message since ours.
            ("messages", Value::Array(all)) if all.iter().any(|it| it["type"] == "human") => {
                since_our_last(all).iter().filter_map(|it| it["tool_calls"].as_array()).collect()
            }
            _ => call_lists(field),
        }
    });
    lists.collect()
}

/// The values at a pointer, in which `*` is every item of a list. A reply that is itself a list
/// is a list of messages, and all of them count.
pub(super) fn select<'a>(body: &'a Value, pointer: &str) -> Vec<&'a Value> {
    let each =
        pointer.split_once("/*").or(pointer.strip_prefix("/0/").map(|_| ("", &pointer[2..])));
    let each = each.or(Some(("", pointer)).filter(|_| body.pointer(pointer).is_none()));
    match each.and_then(|(list, rest)| Some((body.pointer(list)?.as_array()?, rest))) {
        Some((items, rest)) => {
            let is_result =
                |item: &Value| is_from_another(item) && item.get("tool_call_id").is_some();
            let own = since_our_last(items).iter().filter(|item| !is_result(item));
            own.flat_map(|item| select(item, rest)).collect()
        }
        None => body.pointer(pointer).into_iter().collect(),
    }
}

/// Some APIs return the whole conversation, with the turns that we scripted.
pub(super) fn since_our_last(items: &[Value]) -> &[Value] {
    let is_ours = |item: &Value| {
        let is_result = item["role"] == "tool"
            || item["type"] == "tool"
            || item["type"] == "function_call_output";
        is_from_another(item) && !is_result
    };
    let start = items.iter().rposition(is_ours).map_or(0, |at| at + 1);
    if start < items.len() { &items[start..] } else { items }
}

fn gather(value: &Value, reply: &mut Reply) {
    let fields = match value {
        Value::String(text) => return append(text, &mut reply.text),
        Value::Array(items) => {
            return since_our_last(items).iter().for_each(|item| gather(item, reply));
        }
        Value::Object(fields) if !is_from_another(value) => fields,
        _ => return,
    };
    let thinks = value["thought"] == true || value["type"] == "reasoning";
    for (name, field) in fields {
        match name.as_str() {
            "text" | "content" | "summary" if thinks => append_text(field, &mut reply.reasoning),
            name if REASONING.contains(&name) => append_text(field, &mut reply.reasoning),
            "refusal" => {
                reply.refusal |= field.as_str().is_some_and(|text| !text.trim().is_empty());
                gather(field, reply);
            }
            "message" | "delta" | "content" | "parts" | "text" => gather(field, reply),
            _ => {}
        }
    }
}

/// Text alone, without the signatures and types that stand beside it.
fn append_text(value: &Value, to: &mut String) {
    match value {
        Value::String(text) => append(text, to),
        Value::Array(items) => items.iter().for_each(|item| append_text(item, to)),
        Value::Object(_) => ["text", "reasoningText", "thinking"]
            .iter()
            .for_each(|name| append_text(&value[name], to)),
        _ => {}
    }
}

pub(super) fn find_calls(value: &Value, calls: &mut Vec<ToolCall>) {
    match value {
        Value::Array(items) => {
            since_our_last(items).iter().for_each(|item| find_calls(item, calls))
        }
        Value::Object(fields) => match call(value) {
            Some(call) => calls.push(call),
            None if is_from_another(value) => {}
            None => fields.values().for_each(|field| find_calls(field, calls)),
        },
        _ => {}
    }
}

pub(super) fn call(value: &Value) -> Option<ToolCall> {
    let text = |object: &Value, names: &[&str]| {
        names.iter().find_map(|name| object[name].as_str()).map(str::to_owned)
    };
    let wrapped = ["function", "function_call", "functionCall", "toolUse"]
        .iter()
        .find_map(|name| value.get(name).filter(|inner| inner.is_object()));
    let inner = wrapped.unwrap_or(value);
    let tool = text(inner, &["name", "tool", "tool_name", "toolName"]);
    // In a tool's definition, which some APIs echo, this is a schema.
    let parameters =
        inner.get("parameters").filter(|given| given.is_object() && given["type"] != "object");
    let arguments = match ARGUMENTS.iter().find_map(|name| inner.get(name)).or(parameters) {
        Some(Value::String(json)) if json.trim().is_empty() => serde_json::json!({}),
        Some(Value::String(json)) => decode(json),
        Some(arguments) => arguments.clone(),
        None if wrapped.is_some() && inner.get("parameters").is_none() => serde_json::json!({}),
        None => return None,
    };
    let ids = ["call_id", "id", "toolUseId"];
    let id = text(value, &ids).or(text(inner, &ids)).unwrap_or_default();
    Some(ToolCall { id, tool: tool.or(wrapped.map(|_| String::new()))?, arguments })
}

/// Arguments that came as a string of JSON, which some servers encode twice.
fn decode(json: &str) -> Value {
    match parse(json) {
        Some(Value::String(inner)) => decode(&inner),
        parsed => parsed.unwrap_or_else(|| json.into()),
    }
}

/// The tokens in and out, as the API counts them.
pub(super) fn tokens(body: &Value) -> u64 {
    let count = |pointer: &str| body.pointer(pointer)?.as_u64();
    let total = ["/usage/total_tokens", "/usage/totalTokens", "/usageMetadata/totalTokenCount"]
        .into_iter()
        .find_map(count);
    let parts = [
        "/usage/input_tokens",
        "/usage/output_tokens",
        "/usage/prompt_tokens",
        "/usage/completion_tokens",
    ];
    total.unwrap_or_else(|| parts.into_iter().filter_map(count).fold(0, u64::saturating_add))
}
