//! Puts the events of a stream together as one JSON reply.
//!
//! Events are laid over each other, and the strings that meet at one path are joined. So a secret
//! that is split across events is whole again, wherever in them it is.

use std::convert::Infallible;

use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use sse_stream::SseStream;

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
/// Further paths are not merged, which bounds the work for each event.
const MOST_BRANCHES: usize = 256;

/// A stream so far.
#[derive(Default)]
pub struct Stream {
    as_sent: Node,
    as_reply: Node,
    /// The Responses API ends with the whole reply.
    whole: Option<Value>,
    /// The events that are not JSON.
    words: String,
    /// It is in a format whose last event we know, and that has not come.
    awaits_end: Option<bool>,
    strays: String,
}

/// A stream as one reply.
pub(super) struct Merged {
    pub as_sent: Value,
    /// In the shape that the API has without streaming.
    pub as_reply: Value,
    pub words: String,
    pub is_unfinished: bool,
    /// What found no place in either.
    pub strays: String,
}

fn kind(event: &Value) -> String {
    event["type"].as_str().or(event["event"].as_str()).unwrap_or_default().to_lowercase()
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
                Some((_, data)) => append(data, &mut stream.strays),
                None => stream.add("", line),
            }
        });
        stream
    }

    /// Adds an event. Only server-sent events have a name apart from their data.
    pub fn add(&mut self, name: &str, data: &str) {
        let event = match parse(data) {
            _ if data.trim() == "[DONE]" => return self.awaits_end = Some(false),
            Some(event @ (Value::Object(_) | Value::Array(_))) => event,
            _ if name == "error" => json!({"message": data}),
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
        // Many formats give reasoning and arguments the same path as the answer.
        if !["reason", "think", "thought", "tool", "function_call", "error"]
            .iter()
            .any(|part| kind.contains(part))
        {
            self.as_sent.add(event.clone(), "", &mut self.strays);
        }
        let event = self.reshape(&kind, event);
        self.as_reply.add(event, "", &mut self.strays);
    }

    fn note_progress(&mut self, kind: &str, event: &Value) {
        let reasons =
            ["/choices/0/finish_reason", "/candidates/0/finishReason", "/delta/stop_reason"];
        let has_reason =
            reasons.iter().any(|pointer| event.pointer(pointer).is_some_and(Value::is_string));
        let begins = ["message_start", "begin", "run_started"].contains(&kind)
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
            "error" | "run_error" | "failed" | "failure" | "exception" => {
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
                whole["output"] = field("output");
            }
            (whole["streamed_output"], whole["events"], whole["echo"]) =
                (field("output"), field("events"), field("echo"));
            as_reply = whole;
        }
        let is_unfinished = self.awaits_end == Some(true);
        Merged {
            as_sent: self.as_sent.into_value(),
            as_reply,
            words: self.words,
            is_unfinished,
            strays: self.strays,
        }
    }
}

/// The values that events have had at one path.
#[derive(Default)]
enum Node {
    #[default]
    Empty,
    Pieces(Pieces),
    Fields(Vec<(String, Node)>),
    /// Each with its `index`, or else its place in the list.
    Items(Vec<(String, Node)>),
    Last(Value),
}

impl Node {
    fn add(&mut self, value: Value, name: &str, strays: &mut String) {
        match (&mut *self, value) {
            (_, Value::Null) => {}
            (Self::Pieces(pieces), Value::String(piece)) => pieces.push(&piece),
            (Self::Fields(known), Value::Object(fields)) => {
                fields
                    .into_iter()
                    .for_each(|(name, field)| branch(known, &name, field, &name, strays));
            }
            (Self::Items(known), Value::Array(items)) => {
                for (place, item) in items.into_iter().enumerate() {
                    let key = match &item["index"] {
                        Value::Number(index) if name == "tool_calls" => {
                            call_key(known, index, &item)
                        }
                        Value::Number(index) => index.to_string(),
                        // Gemini's parts have no index. Text goes on, and each call is a new one.
                        _ if name == "parts" && item["text"].is_string() => {
                            item["thought"].to_string()
                        }
                        _ if ["parts", "tool_calls"].contains(&name) => format!("+{}", known.len()),
                        _ => place.to_string(),
                    };
                    branch(known, &key, item, "", strays);
                }
            }
            (Self::Empty | Self::Last(_), value @ (Value::Bool(_) | Value::Number(_))) => {
                *self = Self::Last(value)
            }
            (_, value) => {
                let fresh = match value {
                    Value::String(_) => Self::Pieces(Pieces::default()),
                    Value::Object(_) => Self::Fields(Vec::new()),
                    Value::Array(_) => Self::Items(Vec::new()),
                    _ => return append(&value.to_string(), strays),
                };
                crate::transcript::append_values(
                    &std::mem::replace(self, fresh).into_value(),
                    strays,
                );
                self.add(value, name, strays);
            }
        }
    }

    fn into_value(self) -> Value {
        self.named_value("")
    }

    fn named_value(self, name: &str) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Pieces(pieces) => pieces.join(name).into(),
            Self::Fields(fields) => fields
                .into_iter()
                .map(|(name, node)| {
                    let value = node.named_value(&name);
                    (name, value)
                })
                .collect(),
            Self::Items(mut items) => {
                // The second choice may start before the first.
                if items.iter().all(|(key, _)| key.parse::<u32>().is_ok()) {
                    items.sort_by_key(|(key, _)| key.parse::<u32>().ok());
                }
                items.into_iter().map(|(_, node)| node.into_value()).collect()
            }
            Self::Last(value) => value,
        }
    }
}

/// Some servers give every call the index 0, and only a new id shows a new call.
fn call_key(known: &[(String, Node)], index: &serde_json::Number, call: &Value) -> String {
    let start = format!("{index} ");
    match call["id"].as_str().filter(|id| !id.is_empty() && call["function"]["name"].is_string()) {
        Some(id) => start + id,
        None => known
            .iter()
            .map(|(key, _)| key)
            .rfind(|key| key.starts_with(&start))
            .cloned()
            .unwrap_or(start),
    }
}

fn branch(
    known: &mut Vec<(String, Node)>,
    key: &str,
    value: Value,
    name: &str,
    strays: &mut String,
) {
    if known.len() < MOST_BRANCHES && known.iter().all(|(other, _)| other != key) {
        known.push((key.into(), Node::Empty));
    }
    match known.iter_mut().find(|(other, _)| other == key) {
        Some((_, node)) => node.add(value, name, strays),
        None => append(&value.to_string(), strays),
    }
}

/// The strings that have met at one path.
#[derive(Default)]
struct Pieces {
    all: String,
    /// Where the last one starts.
    last: usize,
    /// One of them did not begin with the one before it.
    differ: bool,
}

impl Pieces {
    fn push(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.differ |= !piece.starts_with(&self.all[self.last..]);
            self.last = self.all.len();
            self.all += piece;
        }
    }

    /// Pieces follow each other. But an id is the same in each event, some servers send the whole
    /// text so far each time, and some repeat it at the end.
    fn join(self, name: &str) -> String {
        let (earlier, last) = self.all.split_at(self.last);
        let is_whole =
            !self.differ || earlier == last || ["role", "type", "status"].contains(&name);
        if is_whole { last.into() } else { self.all }
    }
}
