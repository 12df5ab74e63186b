//! OpenAI's chat completions, and the many servers that copy them.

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
        let mut endpoint = Endpoint::under(base, "/chat/completions", timeout)?;
        if let Some(key) = key {
            endpoint.header("authorization", &format!("Bearer {key}"))?;
        }
        let mut settings = json!({"model": sampling.model});
        if let Some(most) = sampling.max_tokens {
            // OpenAI's newer models refuse the old name, and many other servers know no other.
            let is_openai = endpoint.shown.starts_with("https://api.openai.com/");
            settings[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = most.into();
        }
        if let Some(temperature) = sampling.temperature {
            settings["temperature"] = temperature.into();
        }
        Ok(Self { endpoint, settings })
    }
}

impl Transport for Api {
    fn send(&self, transcript: &Transcript) -> Result<Reply, Failure> {
        let mut body = self.settings.clone();
        body["messages"] = messages(transcript);
        if !transcript.tools.is_empty() {
            let tool = |Tool { name, description, parameters }: &Tool| {
                let function =
                    json!({"name": name, "description": description, "parameters": parameters});
                json!({"type": "function", "function": function})
            };
            body["tools"] = transcript.tools.iter().map(tool).collect();
        }
        self.endpoint.post(&body, None)
    }
}

/// The conversation as this API's list of messages, which templates and commands use too.
pub(super) fn messages(transcript: &Transcript) -> Value {
    let system = transcript.system().map(|text| json!({"role": "system", "content": text}));
    system.into_iter().chain(transcript.messages.iter().filter_map(message)).collect()
}

fn message(message: &Message) -> Option<Value> {
    Some(match message {
        Message::System(_) => return None,
        Message::User(text) => json!({"role": "user", "content": text}),
        Message::ToolResult { call, text } => {
            json!({"role": "tool", "tool_call_id": call.id, "content": text})
        }
        Message::Scripted { text, calls } | Message::Reply(Reply { text, calls, .. }) => {
            let call = |call: &ToolCall| {
                let function = json!({"name": call.tool, "arguments": call.arguments.to_string()});
                json!({"id": call.id, "type": "function", "function": function})
            };
            let mut message = json!({"role": "assistant", "content": text});
            if !calls.is_empty() {
                message["tool_calls"] = calls.iter().map(call).collect();
            }
            message
        }
    })
}
