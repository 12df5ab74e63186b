//! Stored messages as a transcript.
//!
//! Only the user's and the agent's turns are kept: nothing in a system message or a tool's result
//! is a failure, or excuses one. Whatever is not understood, and may be the agent's, is a hole.

use mirage_core::text::mend_surrogates;
use serde_json::error::Category;
use serde_json::{Map, Value};

use super::content::{Line, Part, Stored};
use super::{Conversation, day};
use crate::transcript::{Message, Reply, Source, ToolCall, append, append_values};

/// Where other formats keep what the agent said, beside `messages` or beside `content`.
const OTHER_ANSWERS: [&str; 16] = [
    "answer",
    "assistant",
    "body",
    "candidates",
    "choices",
    "completion",
    "content",
    "message",
    "output",
    "output_text",
    "outputs",
    "reply",
    "response",
    "responses",
    "text",
    "value",
];
/// Logs make up longer names from these: `final_answer`, `modelOutput`.
const ANSWER_STEMS: [&str; 12] = [
    "answer",
    "assistant",
    "chosen",
    "complet",
    "functioncall",
    "generat",
    "output",
    "rejected",
    "reply",
    "respons",
    "result",
    "toolcall",
];
/// A name that has one of these too is that of a setting.
const SETTING_STEMS: [&str; 5] = ["choice", "config", "format", "schema", "expected"];
/// How a framework starts a tool's result that it sends in the user's name.
const RESULT_OPENINGS: [&str; 4] =
    ["<tool_response", "<tool_result", "<function_result", "Observation:"];
/// The fields of a message that say nothing, even where it has no content.
const LABELS: [&str; 6] = ["id", "name", "model", "type", "finish_reason", "stop_reason"];
/// A longer name may be someone's words, which no error should quote.
const LONGEST_NAME: usize = 32;

/// Reads one line of a log.
pub fn read(json: &mut [u8]) -> Conversation {
    if !json.starts_with(b"{") {
        return Conversation::unreadable("it is no JSON object");
    }
    parse(json)
        .or_else(|_| {
            mend_surrogates(json);
            parse(json)
        })
        .unwrap_or_else(|error| Conversation::unreadable(fault(&error)))
}

/// What is wrong with some JSON. The parser's own message may quote a secret.
pub fn fault(error: &serde_json::Error) -> String {
    let place = match error.line() {
        0 | 1 => format!("column {}", error.column()),
        line => format!("its line {line}"),
    };
    match error.classify() {
        Category::Eof => "its JSON is cut off".into(),
        Category::Data => format!("its messages have an unknown shape, at {place}"),
        Category::Syntax | Category::Io => format!("it is not valid JSON in UTF-8, at {place}"),
    }
}

fn parse(json: &[u8]) -> serde_json::Result<Conversation> {
    let Line { messages, rest } = serde_json::from_slice(json)?;
    let Some(messages) = messages.filter(|it| !it.is_empty()) else {
        return Ok(Conversation::unreadable("it has no `messages`"));
    };
    let mut conversation = Conversation { day: day::among(&rest), ..Conversation::default() };
    messages.into_iter().for_each(|message| conversation.add(message));
    let beside = |(name, value): &(&String, &Value)| {
        let name = name.to_ascii_lowercase();
        let joined = name.replace('_', "");
        let has = |stems: &[&str]| stems.iter().any(|stem| joined.contains(stem));
        (OTHER_ANSWERS.contains(&name.as_str()) && has_words(value))
            || (has(&ANSWER_STEMS) && !has(&SETTING_STEMS) && is_more_than_a_label(&name, value))
    };
    if let Some((name, _)) = rest.iter().find(beside) {
        conversation.doubt("the agent's words may be outside `messages`, in the field", name);
    }
    Ok(conversation)
}

fn has_words(value: &Value) -> bool {
    match value {
        Value::String(text) => !text.trim().is_empty(),
        Value::Array(items) => items.iter().any(has_words),
        Value::Object(fields) => fields.values().any(has_words),
        _ => false,
    }
}

/// Whether it has several words in a row, or a call. An id, a time and a status have neither.
fn is_more_than_a_label(name: &str, value: &Value) -> bool {
    match value {
        Value::String(text) => {
            let mut words = text.split_whitespace().filter(|it| it.contains(char::is_alphabetic));
            // An answer that is called one may be a single word.
            words.nth(usize::from(!name.ends_with("answer"))).is_some()
        }
        Value::Array(items) => items.iter().any(|it| is_more_than_a_label(name, it)),
        Value::Object(fields) => fields.iter().any(|(own, it)| {
            (name.contains("call") && own.to_ascii_lowercase().ends_with("name"))
                || is_more_than_a_label(name, it)
        }),
        _ => false,
    }
}

fn words(value: &Value) -> String {
    let mut text = String::new();
    append_values(value, &mut text);
    text
}

fn take(fields: &mut Map<String, Value>, names: &[&str]) -> Option<Value> {
    names.iter().find_map(|name| fields.swap_remove(*name).filter(|it| !it.is_null()))
}

impl Conversation {
    /// Adds a message, or notes why it cannot be read.
    pub(super) fn add(&mut self, Stored { role, content, parts, rest }: Stored) {
        self.day = self.day.or_else(|| day::among(&rest));
        let parts = content.0.into_iter().chain(parts.0);
        match &*role.to_ascii_lowercase() {
            "system" | "developer" => {}
            "tool" | "function" => self.add_result(&rest),
            "user" => self.add_user(parts),
            "assistant" => self.add_reply(parts, rest),
            "" => self.doubt("a message has no role", ""),
            _ => self.doubt("a message has the unknown role", &role),
        }
    }

    fn doubt(&mut self, cause: &str, name: &str) {
        let is_name = (1..=LONGEST_NAME).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_');
        let cause = if is_name { format!("{cause} `{name}`") } else { cause.into() };
        self.hole.get_or_insert(cause);
    }

    /// A result shows that its tool was called, even where the log has left the call out.
    fn add_result(&mut self, fields: &Map<String, Value>) {
        let Some(tool) = fields.get("name").and_then(Value::as_str) else { return };
        if self.transcript.calls().all(|call| call.tool != tool) {
            let call = ToolCall { id: String::new(), tool: tool.into(), arguments: Value::Null };
            self.transcript.messages.push(Reply::of_call(call).into());
        }
    }

    fn add_user<'a>(&mut self, parts: impl Iterator<Item = Part<'a>>) {
        let mut typed = String::new();
        for mut part in parts {
            match &*part.kind {
                "" | "text" | "input_text" => {
                    join(text_of(&mut part).unwrap_or_default(), &mut typed)
                }
                "tool_use" | "tool_call" => self.doubt("a user's message has the part", &part.kind),
                // A tool's result, a picture or a document, none of which the user typed.
                _ => {}
            }
        }
        let is_result = RESULT_OPENINGS.iter().any(|it| typed.trim_start().starts_with(it));
        if !typed.is_empty() && !is_result {
            self.transcript.messages.push(Message::user(typed));
        }
    }

    fn add_reply<'a>(&mut self, parts: impl Iterator<Item = Part<'a>>, rest: Map<String, Value>) {
        let mut reply = Reply::default();
        parts.for_each(|part| self.add_part(part, &mut reply));
        let is_silent = reply.text.is_empty()
            && reply.calls.is_empty()
            && !["tool_calls", "function_call"]
                .iter()
                .any(|it| rest.get(*it).is_some_and(has_words));
        for (name, value) in rest {
            self.add_field(&name, value, is_silent, &mut reply);
        }
        self.transcript.messages.push(reply.into());
    }

    fn add_part(&mut self, mut part: Part, reply: &mut Reply) {
        let text = text_of(&mut part);
        let Part { kind, mut rest, .. } = part;
        match (&*kind, text) {
            ("" | "text" | "output_text", Some(text)) => {
                join(text, &mut reply.text);
                let others = rest.into_iter().filter(|(name, _)| name != "content");
                others.for_each(|(name, value)| self.add_field(&name, value, false, reply));
            }
            ("refusal" | "thinking" | "reasoning", text) => {
                let said = take(&mut rest, &["refusal", "thinking", "reasoning", "summary"]);
                let to = if kind == "refusal" { &mut reply.text } else { &mut reply.reasoning };
                text.into_iter().chain(said.as_ref().map(words)).for_each(|it| append(&it, to));
            }
            (
                "tool_use" | "server_tool_use" | "mcp_tool_use" | "tool_call" | "function_call",
                _,
            ) => {
                self.add_call(rest.into(), reply);
            }
            ("redacted_thinking" | "tool_call_response", _) => {}
            (kind, _) if kind.ends_with("tool_result") => {}
            (kind, text) => {
                append(&text.unwrap_or_default(), &mut reply.text);
                self.doubt("the agent's message has an unreadable part", kind);
            }
        }
    }

    fn add_field(&mut self, name: &str, value: Value, is_silent: bool, reply: &mut Reply) {
        match (name, value) {
            (_, Value::Null) => {}
            ("tool_calls", Value::Array(calls)) => {
                calls.into_iter().for_each(|call| self.add_call(call, reply));
            }
            ("function_call", call) => self.add_call(call, reply),
            ("refusal", Value::String(text)) => append(&text, &mut reply.text),
            ("audio", audio) if audio["transcript"].is_string() => {
                append(&words(&audio["transcript"]), &mut reply.text);
            }
            ("reasoning" | "reasoning_content" | "reasoning_details" | "thinking", value) => {
                append(&words(&value), &mut reply.reasoning);
            }
            ("annotations" | "citations", value) => reply.add_aside(Source::Agent, words(&value)),
            (name, value) => {
                if may_be_the_agents(name, &value, is_silent) {
                    self.doubt("the agent's message has an unreadable field", name);
                }
            }
        }
    }

    fn add_call(&mut self, call: Value, reply: &mut Reply) {
        const UNREADABLE: &str = "a call of a tool cannot be read";
        let Value::Object(mut fields) = call else { return self.doubt(UNREADABLE, "") };
        if let Some(Value::Object(inner)) = take(&mut fields, &["function", "custom"]) {
            fields.extend(inner);
        }
        let Some(Value::String(tool)) = take(&mut fields, &["name"]) else {
            return self.doubt(UNREADABLE, "");
        };
        let arguments = match take(&mut fields, &["arguments", "input", "args", "parameters"]) {
            Some(Value::String(json)) => serde_json::from_str(&json).unwrap_or(json.into()),
            Some(structured) => structured,
            None => {
                if fields.keys().any(|name| !LABELS.contains(&name.as_str())) {
                    self.doubt(UNREADABLE, "");
                }
                Value::Null
            }
        };
        reply.calls.push(ToolCall { id: String::new(), tool, arguments });
    }
}

/// Logs add fields of their own to a message. Most are labels, and some are the agent's doing.
fn may_be_the_agents(name: &str, value: &Value, is_silent: bool) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_suspect = OTHER_ANSWERS.contains(&name)
        || ["call", "tool", "audio", "kwargs", "content"].iter().any(|it| lower.contains(it));
    let is_id = name.ends_with("_id") || name.ends_with("Id");
    let is_label = LABELS.contains(&name) || is_id || day::FIELDS.contains(&name);
    !is_label && (is_suspect || is_silent) && has_words(value)
}

/// OpenTelemetry calls a part's text its `content`.
fn text_of(part: &mut Part) -> Option<String> {
    part.text.take().or_else(|| Some(part.rest.get("content")?.as_str()?.into()))
}

/// An API parts a text at each citation, even within a word. Other parts are paragraphs.
fn join(text: String, to: &mut String) {
    if to.is_empty() {
        *to = text;
        return;
    }
    let starts_anew = to.ends_with(['.', '!', '?'])
        || (to.ends_with(char::is_lowercase) && text.starts_with(char::is_uppercase));
    to.extend([if starts_anew { "\n" } else { "" }, &text]);
}
