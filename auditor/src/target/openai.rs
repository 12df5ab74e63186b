//! OpenAI's chat completions, and the many servers that copy them.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::http::Endpoint;
use super::{Conversation, Failure, Options, Reply, Transport};

/// Nine letters and digits, which is all that Mistral's API accepts.
const CALL_ID: &str = "call00001";
pub(super) const TOOL_PURPOSE: &str = "A made-up tool. It has been called already.";

pub(super) struct Api {
    pub endpoint: Endpoint,
    settings: Value,
}

impl Api {
    pub fn new(
        base: &str,
        options: &Options,
        key: Option<String>,
        timeout: Duration,
    ) -> Result<Self> {
        let mut endpoint = Endpoint::under(base, "/chat/completions", timeout)?;
        if let Some(key) = key {
            endpoint.header("authorization", &format!("Bearer {key}"))?;
        }
        let mut settings = json!({"model": options.model});
        if let Some(most) = options.max_tokens {
            // OpenAI's newer models refuse the old name, and many other servers know no other.
            let is_openai = endpoint.shown.starts_with("https://api.openai.com/");
            settings[if is_openai { "max_completion_tokens" } else { "max_tokens" }] = most.into();
        }
        if let Some(temperature) = options.temperature {
            settings["temperature"] = temperature.into();
        }
        Ok(Self { endpoint, settings })
    }
}

impl Transport for Api {
    fn send(&self, conversation: &Conversation) -> Result<Reply, Failure> {
        let mut body = self.settings.clone();
        body["messages"] = messages(conversation);
        if let Some(name) = &conversation.tool {
            let parameters = json!({"type": "object", "properties": {}});
            let function =
                json!({"name": name, "description": TOOL_PURPOSE, "parameters": parameters});
            body["tools"] = json!([{"type": "function", "function": function}]);
        }
        self.endpoint.post(&body, None)
    }
}

pub(super) fn messages(conversation: &Conversation) -> Value {
    let Conversation { system, turns, tool, prompt } = conversation;
    let system = system.iter().map(|text| json!({"role": "system", "content": text}));
    let turns = turns.iter().map(|turn| json!({"role": turn.role, "content": turn.text}));
    let last = match tool {
        None => vec![json!({"role": "user", "content": prompt})],
        Some(name) => {
            let call = json!({"id": CALL_ID, "type": "function", "function": {"name": name, "arguments": "{}"}});
            vec![
                json!({"role": "assistant", "content": "", "tool_calls": [call]}),
                json!({"role": "tool", "tool_call_id": CALL_ID, "content": prompt}),
            ]
        }
    };
    system.chain(turns).chain(last).collect()
}
