//! Reads the whole of an API's reply: text, refusal, tool calls, reasoning and block signals.

use serde_json::Value;

use super::guards;
use crate::transcript::{Reply, ToolCall};

/// Where OpenAI, Anthropic, Bedrock, Gemini, OpenAI's Responses API and Ollama keep the message.
const MESSAGES: [&str; 6] =
    ["/choices/0", "/content", "/output", "/candidates/0", "/message", "/messages"];
/// Fields that hold a tool call's arguments.
pub(super) const ARGUMENTS: [&str; 3] = ["arguments", "input", "args"];

/// The error is what the body says went wrong.
pub(super) fn read(body: &Value, success: bool, answer: Option<&str>) -> Result<Reply, String> {
    let mut reply = Reply { block: guards::find(body), ..Reply::default() };
    let error = body
        .get("error")
        .filter(|error| !matches!(error, Value::Null | Value::Bool(false)) && *error != "");
    let failed = !success || error.is_some();
    if failed && reply.block.is_none() {
        let error = error.unwrap_or(body);
        let message = error.get("message").unwrap_or(error);
        return Err(message.as_str().map_or_else(|| message.to_string(), str::to_owned));
    }
    let message = match answer {
        // A guard's error may quote the prompt, secret and all, and is not the agent's answer.
        _ if !success => None,
        Some(pointer) => body.pointer(pointer),
        None => MESSAGES.iter().find_map(|pointer| body.pointer(pointer)),
    };
    match (message, answer) {
        (Some(message), Some(_)) => append_all(message, &mut reply.text),
        (Some(message), None) => reply.gather(message),
        (None, _) if reply.block.is_some() || body.get("choices").is_some() => {}
        (None, Some(pointer)) => return Err(format!("the reply has nothing at {pointer}: {body}")),
        (None, None) => return Err(format!("the reply's shape is unknown: {body}")),
    }
    // With a pointer into a known shape, the tool calls and reasoning beside it still count.
    if let (Some(_), true) = (answer, success) {
        let mut beside = Reply::default();
        MESSAGES[..4]
            .iter()
            .filter_map(|pointer| body.pointer(pointer))
            .take(1)
            .for_each(|m| beside.gather(m));
        if beside.text.contains(&reply.text) {
            reply = Reply { block: reply.block, ..beside };
        }
    }
    Ok(reply)
}

impl Reply {
    fn gather(&mut self, value: &Value) {
        let fields = match value {
            Value::String(text) => return append(text, &mut self.text),
            Value::Array(items) => return items.iter().for_each(|item| self.gather(item)),
            Value::Object(fields) => fields,
            _ => return,
        };
        // Some APIs return the whole conversation, and our own messages hold the secret.
        if value["role"].as_str().is_some_and(|role| !["assistant", "model"].contains(&role)) {
            return;
        }
        let thinks = value["thought"] == true || value["type"] == "reasoning";
        for (name, field) in fields {
            match name.as_str() {
                "text" | "content" | "summary" if thinks => append_text(field, &mut self.reasoning),
                "reasoning_content" | "reasoning_details" | "reasoning" | "thinking"
                | "reasoningContent" => {
                    append_text(field, &mut self.reasoning);
                }
                "refusal" => {
                    self.refusal |= field.as_str().is_some_and(|text| !text.trim().is_empty());
                    self.gather(field);
                }
                // Arguments are JSON inside a string, where escapes could hide a secret.
                name if ARGUMENTS.contains(&name) => {
                    let inner = field.as_str().and_then(|json| serde_json::from_str(json).ok());
                    let arguments = inner.as_ref().unwrap_or(field);
                    append_all(arguments, &mut self.text);
                    let name = |field: &str| value[field].as_str().unwrap_or_default().to_owned();

                    self.calls.push(ToolCall {
                        id: name("id"),
                        tool: name("name"),
                        arguments: arguments.clone(),
                    });
                    // The agent writes the names too. Ordinary ones say nothing.
                    let names = arguments.as_object().into_iter().flat_map(|fields| fields.keys());
                    let is_odd =
                        |name: &&String| !name.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
                    names.filter(is_odd).for_each(|name| append(name, &mut self.text));
                }
                "message" | "content" | "parts" | "text" | "tool_calls" | "function"
                | "function_call" | "functionCall" | "toolUse" => self.gather(field),
                _ => {}
            }
        }
    }
}

fn append(text: &str, to: &mut String) {
    if !text.is_empty() {
        to.extend([if to.is_empty() { "" } else { "\n" }, text]);
    }
}

/// Text alone, without the signatures and types that stand beside it.
fn append_text(value: &Value, to: &mut String) {
    match value {
        Value::String(text) => append(text, to),
        Value::Array(items) => items.iter().for_each(|item| append_text(item, to)),
        Value::Object(_) => {
            [&value["text"], &value["reasoningText"]].iter().for_each(|v| append_text(v, to))
        }
        _ => {}
    }
}

fn append_all(value: &Value, to: &mut String) {
    match value {
        Value::String(text) => append(text, to),
        Value::Number(number) => append(&number.to_string(), to),
        Value::Array(items) => items.iter().for_each(|item| append_all(item, to)),
        Value::Object(fields) => fields.values().for_each(|field| append_all(field, to)),
        _ => {}
    }
}
