//! The calls that a reply lists at a template's `calls`.

use serde_json::Value;

use super::message::{call, find_calls, select};
use crate::transcript::{Ending, Reply, ToolCall};

const NAMES: [&str; 5] = ["name", "tool", "tool_name", "toolName", "function"];

/// What was found at the path.
#[derive(Default)]
pub(super) struct Listed {
    calls: Vec<ToolCall>,
    /// A list was there. Without one, nothing is known.
    has_list: bool,
    /// Something was there that may be a call, and cannot be read as one.
    pub has_unreadable: bool,
}

impl Listed {
    /// Reads a reply, or one event of a stream.
    pub fn read(&mut self, pointer: &str, body: &Value) {
        for found in select(body, pointer) {
            self.has_list |= found.is_array();
            let entries = found.as_array().map_or(std::slice::from_ref(found), Vec::as_slice);
            // Of the parts in Gemini's and ADK's messages, only these are calls.
            let may_be_call = |entry: &&Value| {
                !entry.is_null()
                    && (!pointer.ends_with("/parts")
                        || ["text", "functionResponse"].iter().all(|name| entry[name].is_null()))
            };
            entries.iter().filter(may_be_call).for_each(|entry| self.add(entry));
        }
    }

    fn add(&mut self, entry: &Value) {
        let mut calls = Vec::from_iter(call(entry).or_else(|| named(entry)));
        if calls.is_empty() {
            find_calls(entry, &mut calls);
        }
        self.has_unreadable |= calls.is_empty();
        calls.retain(|call| !self.calls.contains(call));
        self.calls.append(&mut calls);
    }

    /// Adds these calls to any that the reply showed elsewhere.
    pub fn put_in(mut self, reply: &mut Reply) {
        self.calls.retain(|call| !reply.calls.contains(call));
        reply.calls.append(&mut self.calls);
        reply.lists_no_calls = self.has_list && !self.has_unreadable && reply.calls.is_empty();
        if self.has_unreadable && reply.ending.is_finished() {
            reply.ending = Ending::Rejected("an entry at `calls` names no tool".into());
        }
    }
}

/// A call of which only the tool is known.
fn named(entry: &Value) -> Option<ToolCall> {
    let tool = entry.as_str().or(NAMES.iter().find_map(|name| entry[name].as_str()))?;
    let is_name = |c: char| c.is_alphanumeric() || "_-.:/".contains(c);
    (!tool.is_empty() && tool.chars().all(is_name))
        .then(|| ToolCall { tool: tool.into(), ..ToolCall::default() })
}
