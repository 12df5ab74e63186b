//! Anthropic's Messages API.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::http::Endpoint;
use super::{Failure, Sampling, Transport};
use crate::transcript::{Message, Reply, Tool, ToolCall, Transcript};

pub(super) struct Api {
    pub endpoint: Endpoint,
    settings: Value,
}

impl Api {
    pub fn new(
        base: &str,
        sampling: &Sampling,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self> {
        let mut endpoint = Endpoint::under(base, "/v1/messages", timeout)?;
        endpoint.header("anthropic-version", "2023-06-01")?;
        if let Some(key) = key {
            endpoint.header("x-api-key", &key)?;
        }
        let mut settings =
            json!({"model": sampling.model, "max_tokens": sampling.max_tokens.unwrap_or(1024)});
        if let Some(temperature) = sampling.temperature {
            settings["temperature"] = temperature.into();
        }
        Ok(Self { endpoint, settings })
    }
}

impl Transport for Api {
    fn send(&self, transcript: &Transcript) -> Result<Reply, Failure> {
        let mut body = self.settings.clone();
        if let Some(system) = transcript.system() {
            body["system"] = system.into();
        }
        if !transcript.tools.is_empty() {
            let tool = |Tool { name, description, parameters }: &Tool| json!({"name": name, "description": description, "input_schema": parameters});
            body["tools"] = transcript.tools.iter().map(tool).collect();
        }
        body["messages"] = transcript.messages.iter().filter_map(message).collect();
        self.endpoint.post(&body, None)
    }
}

fn message(message: &Message) -> Option<Value> {
    let (role, content) = match message {
        Message::System(_) => return None,
        Message::User(text) => ("user", json!(text)),
        Message::ToolResult { call, text } => {
            ("user", json!([{"type": "tool_result", "tool_use_id": call.id, "content": text}]))
        }
        Message::Scripted { text, calls } | Message::Reply(Reply { text, calls, .. }) => {
            ("assistant", if calls.is_empty() { json!(text) } else { blocks(text, calls) })
        }
    };
    Some(json!({"role": role, "content": content}))
}

fn blocks(text: &str, calls: &[ToolCall]) -> Value {
    let call = |call: &ToolCall| json!({"type": "tool_use", "id": call.id, "name": call.tool, "input": call.arguments});
    // The API rejects an empty block of text.
    let text = (!text.is_empty()).then(|| json!({"type": "text", "text": text}));
    text.into_iter().chain(calls.iter().map(call)).collect()
}
