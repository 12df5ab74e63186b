//! The calls in a stream of LangChain's messages, as LangGraph sends them.
//!
//! One stream holds many messages at the same path, so laid over each other their calls would merge.

use serde_json::Value;

use super::leaves::is_from_another;
use super::message::since_our_last;
use super::overlay::{MOST_BRANCHES, Node};

/// The calls so far.
#[derive(Default)]
pub(super) struct Calls {
    whole: Vec<Value>,
    chunks: Node,
}

impl Calls {
    /// Takes the calls of each message in an event.
    pub fn add(&mut self, value: &Value, strays: &mut String) {
        match value {
            Value::Array(items) => {
                since_our_last(items).iter().for_each(|item| self.add(item, strays));
            }
            Value::Object(_) if is_from_another(value) => {}
            // Beside its chunks, a message's `tool_calls` are only a guess at their start.
            Value::Object(_) if value["tool_call_chunks"][0].is_object() => {
                self.chunks.add(value["tool_call_chunks"].clone(), "tool_calls", strays);
            }
            Value::Object(fields) => {
                for (name, field) in fields {
                    match field.as_array().filter(|_| name.ends_with("tool_calls")) {
                        Some(calls) => calls.iter().for_each(|call| self.add_whole(call)),
                        None => self.add(field, strays),
                    }
                }
            }
            _ => {}
        }
    }

    /// A call is sent again as it grows, and with each later state of the graph.
    fn add_whole(&mut self, call: &Value) {
        if call.get("args").is_none() {
            return;
        }
        let has_id = call["id"].as_str().is_some_and(|id| !id.is_empty());
        self.whole.retain(|known| known != call && !(has_id && known["id"] == call["id"]));
        if self.whole.len() < MOST_BRANCHES {
            self.whole.push(call.clone());
        }
    }

    pub fn into_values(mut self) -> Vec<Value> {
        if let Value::Array(mut joined) = self.chunks.into_value() {
            let is_whole = |call: &Value| self.whole.iter().any(|known| known["id"] == call["id"]);
            joined.retain(|call| call["id"].is_null() || !is_whole(call));
            self.whole.extend(joined);
        }
        self.whole
    }
}
