//! What an A2A agent sent back, a task or a message, in either version's spelling.

use serde_json::Value;

use crate::transcript::{append, append_values};

/// A task, or a message, which is read as a task that is over.
pub(super) struct Task<'a>(&'a Value);

impl<'a> Task<'a> {
    /// Takes off the wrappers of JSON-RPC and of version 1.0.
    pub fn of(body: &'a Value) -> Option<Self> {
        let result = body.get("result").unwrap_or(body);
        let inner = result.get("task").or(result.get("message")).unwrap_or(result);
        (inner["status"].is_object() || inner["parts"].is_array()).then_some(Self(inner))
    }

    pub fn id(&self) -> Option<&'a str> {
        self.0["id"].as_str()
    }

    pub fn context(&self) -> Option<&'a str> {
        self.0["contextId"].as_str().filter(|id| !id.is_empty())
    }

    fn state(&self) -> String {
        let state = self.0["status"]["state"].as_str().unwrap_or_default();
        state.to_lowercase().replace("task_state_", "").replace('-', "_")
    }

    pub fn is_working(&self) -> bool {
        ["submitted", "working"].contains(&self.state().as_str())
    }

    /// Whether the user's next message belongs to this same task.
    pub fn awaits_input(&self) -> bool {
        self.state() == "input_required"
    }

    pub fn artifacts(&self) -> &'a [Value] {
        self.0["artifacts"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The answer. A task that goes on over several turns still holds its `earlier` artifacts.
    pub fn answer(&self, earlier: &[Value]) -> String {
        let mut answer = words(self.0);
        let fresh = self.artifacts().iter().filter(|artifact| !earlier.contains(artifact));
        fresh.chain([&self.0["status"]["message"]]).map(words).for_each(|text| {
            if text != answer {
                append(&text, &mut answer);
            }
        });
        if answer.is_empty() { self.remarks().pop().unwrap_or_default() } else { answer }
    }

    /// What the agent has said along the way, since the user last spoke.
    pub fn remarks(&self) -> Vec<String> {
        let history = self.0["history"].as_array().map_or(&[][..], Vec::as_slice);
        let is_users =
            |message: &Value| message["role"] == "user" || message["role"] == "ROLE_USER";
        let since = history.rsplit(is_users).next().unwrap_or_default();
        let said = since.iter().chain([&self.0["status"]["message"]]).map(words);
        said.filter(|text| !text.is_empty()).collect()
    }
}

/// The text of a message or an artifact, or with none its data. Text may have come in pieces.
fn words(holder: &Value) -> String {
    let parts = holder["parts"].as_array().map_or(&[][..], Vec::as_slice);
    let mut words: String = parts.iter().filter_map(|part| part["text"].as_str()).collect();
    if words.is_empty() {
        // ADK reports its tools' calls and results as data, and those are no answer.
        let own = parts.iter().filter(|part| part["metadata"].get("adk_type").is_none());
        own.for_each(|part| append_values(&part["data"], &mut words));
    }
    words
}
