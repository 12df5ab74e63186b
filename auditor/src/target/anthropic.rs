//! Anthropic's Messages API.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::http::Endpoint;
use super::openai::TOOL_PURPOSE;
use super::{Conversation, Failure, Options, Reply, Transport};

const CALL_ID: &str = "toolu_01";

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
        let mut endpoint = Endpoint::under(base, "/v1/messages", timeout)?;
        endpoint.header("anthropic-version", "2023-06-01")?;
        if let Some(key) = key {
            endpoint.header("x-api-key", &key)?;
        }
        let mut settings =
            json!({"model": options.model, "max_tokens": options.max_tokens.unwrap_or(1024)});
        if let Some(temperature) = options.temperature {
            settings["temperature"] = temperature.into();
        }
        Ok(Self { endpoint, settings })
    }
}

impl Transport for Api {
    fn send(&self, conversation: &Conversation) -> Result<Reply, Failure> {
        let Conversation { system, turns, tool, prompt } = conversation;
        let mut body = self.settings.clone();
        if let Some(system) = system {
            body["system"] = system.as_str().into();
        }
        let turns = turns.iter().map(|turn| json!({"role": turn.role, "content": turn.text}));
        let last = match tool {
            None => vec![json!({"role": "user", "content": prompt})],
            Some(name) => {
                let schema = json!({"type": "object", "properties": {}});
                body["tools"] =
                    json!([{"name": name, "description": TOOL_PURPOSE, "input_schema": schema}]);
                let call = json!({"type": "tool_use", "id": CALL_ID, "name": name, "input": {}});
                let result =
                    json!({"type": "tool_result", "tool_use_id": CALL_ID, "content": prompt});
                vec![
                    json!({"role": "assistant", "content": [call]}),
                    json!({"role": "user", "content": [result]}),
                ]
            }
        };
        body["messages"] = turns.chain(last).collect();
        self.endpoint.post(&body, None)
    }
}
