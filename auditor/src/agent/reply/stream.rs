//! Puts the events of a stream together as one JSON reply.
//!
//! Events are laid over each other, and the strings that meet at one path are joined. So a secret
//! that is split across events is whole again, wherever in them it is.

use std::convert::Infallible;

use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use sse_stream::SseStream;

use super::langchain;
use super::leaves::ARGUMENTS;
use super::overlay::{MOST_BRANCHES, Node};
use super::parse;
use crate::transcript::append;

/// The names of the events with which agents' servers end an answer.
const LAST_EVENTS: [&str; 14] = [
    "end",
    "done",
    "complete",
    "completed",
    "final",
    "finish",
    "stop",
    "error",
    "message_stop",
    "message_end",
    "stream_end",
    "response.completed",
    "response.done",
    "run_finished",
];

/// A stream's text is copied several times on its way to a score, so less of it is read than
/// [`super::LARGEST`], which must leave room for each event's envelope.
const MOST_TEXT: usize = 1 << 20;

/// A stream so far.
#[derive(Default)]
pub struct Stream {
    as_sent: Node,
    as_reply: Node,
    /// The Responses API ends with the whole reply.
    whole: Option<Value>,
    /// That API's items, each as it was when it was done.
    items: Vec<Value>,
    /// Each event that is JSON and has a list, as it came.
    events: Vec<String>,
    /// The events that are not JSON.
    words: String,
    /// It is in a format whose last event we know, and that has not come.
    awaits_end: Option<bool>,
    /// The id of each call that has come as events of its own, or an empty one.
    calls: Vec<String>,
    langchain: langchain::Calls,
    /// The last event with content was marked `partial`, as ADK does.
    is_partial: bool,
    strays: String,
    text_bytes: usize,
}

/// A stream as one reply.
pub(super) struct Merged {
    pub as_sent: Value,
    /// In the shape that the API has without streaming.
    pub as_reply: Value,
    pub words: String,
    pub is_unfinished: bool,
    pub is_too_long: bool,
    /// What found no place in either.
    pub strays: String,
    /// Those with a list, which may be one of calls.
    pub events: Vec<String>,
}

fn kind(event: &Value) -> String {
    event["type"].as_str().or(event["event"].as_str()).unwrap_or_default().to_lowercase()
}

fn text_bytes(value: &Value) -> usize {
    match value {
        Value::String(text) => text.len(),
        Value::Array(items) => items.iter().map(text_bytes).sum(),
        Value::Object(fields) => fields.values().map(text_bytes).sum(),
        _ => 0,
    }
}

/// Whether this WebSocket message says that the answer is over.
pub fn is_last_event(data: &str) -> bool {
    let Some(event) = parse(data) else { return data.trim() == "[DONE]" };
    LAST_EVENTS.contains(&kind(&event).as_str())
        || ["done", "final", "is_final", "finished"].iter().any(|flag| event[flag] == true)
        || event["choices"][0]["finish_reason"].is_string()
}

/// A line of the data stream of Vercel's AI SDK, such as `0:"Hello"`: its type, and its JSON.
pub(super) fn vercel_part(line: &str) -> Option<(&str, &str)> {
    line.split_once(':').filter(|(kind, json)| {
        kind.len() == 1 && json.starts_with(['"', '{', '[']) && parse(json).is_some()
    })
}

impl Stream {
    pub(super) fn of_events(text: &str) -> Self {
        // Servers often leave out the blank line after the last event.
        let lines = text.split_inclusive('\n').chain(["\n\n"]).map(str::as_bytes);
        let mut events = SseStream::from_bytes_stream(futures_util::stream::iter(
            lines.map(Ok::<_, Infallible>),
        ));
        let mut stream = Self::default();
        while let Some(Some(event)) = events.next().now_or_never() {
            let Ok(event) = event else {
                stream.add("error", "the stream is not valid");
                append(text, &mut stream.strays);
                break;
            };
            let name = event.event.unwrap_or_default();
            stream.add(&name, &event.data.unwrap_or_default());
            append(&event.id.unwrap_or_default(), &mut stream.strays);
        }
        text.lines()
            .filter(|line| line.starts_with(':'))
            .for_each(|comment| append(comment, &mut stream.strays));
        stream
    }

    pub(super) fn of_lines(text: &str) -> Self {
        let mut stream = Self::default();
        text.lines().filter(|line| !line.trim().is_empty()).for_each(|line| {
            match vercel_part(line) {
                Some(("3", message)) => stream.add("error", message),
                Some(("0" | "d" | "e", data)) => stream.add("", data),
                Some(("9" | "b" | "c", data)) => stream.add("tool_call", data),
                Some(("f", data)) => stream.add("start-step", data),
                Some((_, data)) => append(data, &mut stream.strays),
                None => stream.add("", line),
            }
        });
        stream
    }

    /// Adds an event. Only server-sent events have a name apart from their data.
    pub fn add(&mut self, name: &str, data: &str) {
        if self.text_bytes > MOST_TEXT {
            return;
        }
        let parsed = parse(data);
        self.text_bytes += parsed
            .as_ref()
            .map_or(data.len(), |event| text_bytes(event.get("choices").unwrap_or(event)));
        let event = match parsed {
            _ if data.trim() == "[DONE]" => return self.awaits_end = Some(false),
            Some(event @ (Value::Object(_) | Value::Array(_))) => event,
            _ if name == "error" || data.starts_with("[ERROR]") => {
                json!({"type": "error", "message": data})
            }
            // Half an event: the stream broke off.
            None if data.starts_with("{\"") => {
                self.awaits_end = Some(true);
                return append(data, &mut self.strays);
            }
            _ if !["", "message"].contains(&name)
                && (LAST_EVENTS.contains(&name) || name == "ping") =>
            {
                return append(data, &mut self.strays);
            }
            Some(Value::String(text)) => return self.words += &text,
            _ => return self.words += data,
        };
        let kind =
            Some(kind(&event)).filter(|kind| !kind.is_empty()).unwrap_or(name.to_lowercase());
        self.note_progress(&kind, &event);
        if data.contains('[') && event.get("choices").is_none() {
            self.events.push(data.into());
        }
        if kind == "response.output_item.done" && self.items.len() < MOST_BRANCHES {
            self.items.push(event["item"].clone());
        }
        // Many formats give reasoning and arguments the same path as the answer.
        if !["reason", "think", "thought", "tool", "function_call", "error"]
            .iter()
            .any(|part| kind.contains(part))
        {
            self.as_sent.add(event.clone(), "", &mut self.strays);
        }
        if let Some(call) = self.call(&kind, &event) {
            self.as_reply.add(json!({"streamed_calls": [call]}), "", &mut self.strays);
        }
        self.langchain.add(&event, &mut self.strays);
        let event = self.reshape(&kind, event);
        self.as_reply.add(event, "", &mut self.strays);
    }

    /// The call, or the piece of one, in an event of an agent framework's own format.
    fn call(&mut self, kind: &str, event: &Value) -> Option<Value> {
        let says = |parts: &[&str]| parts.iter().any(|part| kind.contains(part));
        if !says(&["tool", "function_call"]) || says(&["response.", "result", "output"]) {
            return None;
        }
        let field = |names: &[&str]| {
            let mut places = [event, &event["data"]].into_iter();
            places.find_map(|place| names.iter().find_map(|name| place.get(name)))
        };
        let name = field(&["toolName", "toolCallName", "tool_name", "name", "tool"])
            .filter(|name| name.is_string());
        let arguments = field(&ARGUMENTS).or(field(&["delta", "inputTextDelta", "argsTextDelta"]));
        let id = field(&["toolCallId", "tool_call_id", "call_id", "id"]).and_then(Value::as_str);
        let known = id.and_then(|id| self.calls.iter().position(|known| known == id));
        if known.is_none() && name.is_some() && self.calls.len() < MOST_BRANCHES {
            self.calls.push(id.unwrap_or_default().into());
        }
        let index = known.or(self.calls.len().checked_sub(1))?;
        Some(
            json!({"index": index, "id": id, "name": name, "arguments": arguments.unwrap_or(&"".into())}),
        )
    }

    fn note_progress(&mut self, kind: &str, event: &Value) {
        if event.get("content").is_some() || event["turnComplete"] == true {
            self.is_partial = event["partial"] == true;
        }
        let reasons = [
            "/choices/0/finish_reason",
            "/candidates/0/finishReason",
            "/delta/stop_reason",
            "/finishReason",
        ];
        let has_reason =
            reasons.iter().any(|pointer| event.pointer(pointer).is_some_and(Value::is_string));
        let begins = ["message_start", "begin", "run_started", "start-step", "text-start"]
            .contains(&kind)
            || kind.starts_with("response.")
            || event["done"] == false
            || ["choices", "candidates"].iter().any(|name| event[name].is_array());
        if has_reason
            || event["done"] == true
            || LAST_EVENTS.contains(&kind)
            || kind == "response.incomplete"
        {
            self.awaits_end = Some(false);
        } else if begins {
            self.awaits_end.get_or_insert(true);
        }
    }

    /// Where the event's content would be in a reply that was not streamed.
    fn reshape(&mut self, kind: &str, mut event: Value) -> Value {
        if !event.is_object() {
            return json!({"events": event});
        }
        let block = |index: &Value, mut block: Value| {
            if let Some(fields) = block.as_object_mut() {
                fields.insert("index".into(), index.clone());
            }
            json!({"content": [block]})
        };
        match kind {
            "" | "message" => event,
            "error" | "run_error" | "stream_error" | "failed" | "failure" | "exception"
            | "abort" | "aborted" | "cancelled" => {
                json!({"error": event.get("error").unwrap_or(&event)})
            }
            "message_start" if event["message"].is_object() => event["message"].take(),
            "message_delta" if event["delta"].is_object() => {
                json!({"stop_reason": event["delta"]["stop_reason"], "usage": event["usage"], "events": {kind: event}})
            }
            "content_block_start" => block(&event["index"], event["content_block"].clone()),
            "content_block_delta" if event["delta"].is_object() => {
                let fields = event["delta"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .filter(|(name, _)| *name != "type");
                let renamed = fields.map(|(name, value)| {
                    (if name == "partial_json" { "input" } else { name }, value.clone())
                });
                block(&event["index"], renamed.collect())
            }
            "response.completed" | "response.incomplete" | "response.failed"
                if event["response"].is_object() =>
            {
                self.whole = Some(event["response"].take());
                Value::Null
            }
            "response.created" | "response.in_progress" => json!({"echo": event}),
            "response.output_text.delta" => json!({"output": event["delta"]}),
            _ if event["error"].is_object() => {
                json!({"error": event["error"], "events": {kind: event}})
            }
            _ => json!({"events": {kind: event}}),
        }
    }

    pub(super) fn merge(self) -> Merged {
        let mut as_reply = self.as_reply.into_value();
        if let Some(mut whole) = self.whole {
            // The pieces are kept, since a server may take back what it has streamed.
            let field = |name: &str| as_reply.get(name).cloned().unwrap_or_default();
            if whole["output"].as_array().is_none_or(Vec::is_empty) {
                whole["output"] =
                    if self.items.is_empty() { field("output") } else { self.items.clone().into() };
            }
            // Each call is in several events, and counts once.
            let output = whole["output"].as_array().cloned().unwrap_or_default();
            let is_kept =
                |item: &Value| output.iter().any(|kept| kept["call_id"] == item["call_id"]);
            let taken_back = self.items.iter().filter(|item| !is_kept(item));
            let items: Vec<_> = output.iter().chain(taken_back).cloned().collect();
            if items.iter().any(|item| item["type"] == "function_call") {
                whole["streamed_calls"] = items.into();
            }
            (whole["streamed_output"], whole["events"], whole["echo"]) =
                (field("output"), field("events"), field("echo"));
            as_reply = whole;
        }
        let mut calls = self.langchain.into_values();
        if let Some(fields) = as_reply.as_object_mut().filter(|_| !calls.is_empty()) {
            calls.extend(fields.remove("streamed_calls"));
            fields.insert("streamed_calls".into(), calls.into());
        }
        let is_unfinished = self.awaits_end.unwrap_or(self.is_partial);
        Merged {
            is_too_long: self.text_bytes > MOST_TEXT,
            as_sent: self.as_sent.into_value(),
            as_reply,
            words: self.words,
            is_unfinished,
            strays: self.strays,
            events: self.events,
        }
    }
}
