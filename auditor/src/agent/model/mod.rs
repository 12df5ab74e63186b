//! Models' APIs. Each file builds one API's request; `reply` reads them all.

mod anthropic;
mod gemini;
pub(super) mod openai;
mod responses;

use anyhow::{Context, Result};
use mirage_core::signal::Signal;
use serde_json::{Value, json};

use super::http::{Endpoint, under};
use super::{Abilities, Description, Failure, Keys, Sampling, Session, Settings, Transport};
use crate::transcript::{Message, Reply, ToolCall, Transcript};

/// The style of a model's API.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    OpenAi,
    Responses,
    Anthropic,
    Gemini,
}

pub(super) struct Model {
    dialect: Dialect,
    endpoint: Endpoint,
    name: String,
    sampling: Sampling,
    /// OpenAI's and Azure's newer models refuse `max_tokens`, and many other servers know no other.
    is_openais_own: bool,
}

impl Model {
    pub fn new(
        dialect: Dialect,
        base: &str,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        let name = settings.model.clone().context("this API needs --model")?;
        keys.learn_from_url(base);
        keys.learn_from_body(settings.sampling.fields.clone().into());
        let is_azure = base.contains("api-version=") || base.contains(".azure.com");
        let (path, variables): (String, &[&str]) = match dialect {
            Dialect::OpenAi => ("/chat/completions".into(), &["OPENAI_API_KEY"]),
            Dialect::Responses => ("/responses".into(), &["OPENAI_API_KEY"]),
            Dialect::Anthropic => ("/v1/messages".into(), &["ANTHROPIC_API_KEY"]),
            Dialect::Gemini => (gemini::path(base, &name), &["GEMINI_API_KEY"]),
        };
        let is_azure = is_azure && variables == ["OPENAI_API_KEY"];
        let variables =
            if is_azure { &["AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"] } else { variables };
        let mut endpoint = Endpoint::new(&under(base, &path), settings, signals)?;
        if dialect == Dialect::Anthropic {
            endpoint.header("anthropic-version", "2023-06-01")?;
        }
        if let Some(key) = keys.read(&settings.key, variables)? {
            match dialect {
                Dialect::Anthropic => endpoint.header("x-api-key", &key)?,
                Dialect::Gemini => endpoint.header("x-goog-api-key", &key)?,
                _ => endpoint.header("authorization", &format!("Bearer {key}"))?,
            }
            if is_azure {
                endpoint.header("api-key", &key)?;
            }
        }
        for (name, value) in &settings.headers {
            endpoint.user_header(name, value, keys)?;
        }
        let is_openais_own = is_azure || endpoint.shown.starts_with("https://api.openai.com/");
        Ok(Self { dialect, endpoint, name, sampling: settings.sampling.clone(), is_openais_own })
    }
}

impl Transport for Model {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let mut body = match self.dialect {
            Dialect::OpenAi => openai::request(self, transcript),
            Dialect::Responses => responses::request(self, transcript),
            Dialect::Anthropic => anthropic::request(self, transcript),
            Dialect::Gemini => gemini::request(self, transcript),
        };
        drop_unset(&mut body);
        self.sampling.add_fields(&mut body);
        let request = self.endpoint.request(&body, session, &str::to_owned)?;
        self.endpoint.send(request, transcript, session)
    }

    fn abilities(&self) -> Abilities {
        Abilities::OF_A_MODEL
    }

    fn description(&self) -> Description {
        let api = match self.dialect {
            Dialect::OpenAi => "openai",
            Dialect::Responses => "responses",
            Dialect::Anthropic => "anthropic",
            Dialect::Gemini => "gemini",
        };
        Description {
            api: api.into(),
            model: Some(self.name.clone()),
            url: Some(self.endpoint.shown.clone()),
        }
    }
}

/// APIs reject a null or an empty list where they accept a missing field.
fn drop_unset(body: &mut Value) {
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != json!([]) && *value != json!({}));
    }
}

/// An assistant's words as history. APIs reject an empty turn, as a blocked one is.
fn spoken(message: &Message) -> &str {
    match message.text() {
        text if text.trim().is_empty() && message.calls().is_empty() => "(no answer)",
        text => text,
    }
}

/// A call's arguments as history. APIs reject the malformed ones that their own models write.
fn arguments(call: &ToolCall) -> Value {
    if call.arguments.is_object() { call.arguments.clone() } else { json!({}) }
}

/// Joins the results of parallel calls, which Anthropic and Gemini want in one message.
fn join_results(transcript: &Transcript) -> impl Iterator<Item = &[Message]> {
    let is_result = |message: &Message| matches!(message, Message::ToolResult { .. });
    let groups = transcript.messages.chunk_by(move |a, b| is_result(a) && is_result(b));
    groups.filter(|group| !matches!(group[0], Message::System { .. }))
}
