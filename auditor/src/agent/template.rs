//! Any HTTP or WebSocket API, described by a TOML file. docs/targets.md has the format.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mirage_core::input::parse_toml;
use mirage_core::signal::Signal;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;

use super::http::Endpoint;
use super::model::openai;
use super::reply::{Paths, pointer};
use super::retry::FailureKind;
use super::websocket::Listening;
use super::{
    Abilities, Accepts, Description, Failure, Keys, Memory, Session, Settings, TemplateText,
    ToolRoute, Transport, placeholders,
};
use crate::transcript::{Reply, Transcript};

const QUIET: Duration = Duration::from_secs(2);
const IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TemplateFile {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// A table, or a string of JSON.
    body: Value,
    answer: Option<String>,
    session: Option<String>,
    end: Option<String>,
    quiet: Option<f64>,
}

pub(super) struct Template {
    endpoint: Endpoint,
    body: Value,
    websocket: Option<Listening>,
}

impl Template {
    pub fn load(
        TemplateText { name, text }: &TemplateText,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        Self::new(parse_toml(name, text)?, settings, keys, signals).context(name.clone())
    }

    fn new(
        file: TemplateFile,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        placeholders::check_head(&file.url)?;
        let url = keys.expand(&file.url)?;
        keys.learn_from_url(&url);
        let mut endpoint = Endpoint::new(&url, settings, signals)?;
        if let Some(method) = file.method {
            endpoint.method = method.to_uppercase().parse().context("`method` is not valid")?;
        }
        let flags = settings.headers.iter().map(|(name, value)| (name, value));
        for (name, value) in file.headers.iter().chain(flags) {
            placeholders::check_head(value)?;
            endpoint.user_header(name, value, keys)?;
        }
        let [answer, session] =
            [file.answer, file.session].map(|path| path.as_deref().map(pointer));
        endpoint.paths = Paths { answer, session, takes_plain_text: true };
        let mut body = match file.body {
            Value::String(json) => {
                serde_json::from_str(&json).context("`body` is not valid JSON")?
            }
            table => table,
        };
        settings.sampling.add_fields(&mut body);
        keys.learn_from_body(body.clone());
        for text in strings(&mut body) {
            placeholders::check_body(text.as_str().unwrap_or_default())?;
            let expanded = keys.expand(text.as_str().unwrap_or_default())?;
            // Other tools double the braces.
            *text = expanded.replace("{{prompt}}", "{prompt}").into();
        }
        let quiet = file
            .quiet
            .map(Duration::try_from_secs_f64)
            .transpose()
            .context("`quiet` is a number of seconds")?;
        let is_websocket = endpoint.shown.starts_with("ws");
        ensure!(
            is_websocket || (file.end.is_none() && quiet.is_none()),
            "`end` and `quiet` are for a ws:// or wss:// `url`"
        );
        let listening =
            Listening { end: file.end, quiet: quiet.unwrap_or(QUIET), timeout: settings.timeout };
        let template = Self { endpoint, body, websocket: is_websocket.then_some(listening) };
        template.validate().map(|()| template)
    }

    fn validate(&self) -> Result<()> {
        ensure!(
            self.body.to_string().contains("{prompt}") || self.uses("\"{messages}\""),
            "`body` needs {{prompt}} or \"{{messages}}\""
        );
        match (
            self.uses("{session}") || self.uses("{session?}"),
            self.endpoint.paths.session.is_some(),
        ) {
            (true, false) => anyhow::bail!(
                "{{session}} needs session = \"PATH\", above any [table], to say where a reply has the id"
            ),
            (false, true) => anyhow::bail!("`session` is read, but no {{session}} sends it back"),
            _ => Ok(()),
        }
    }

    fn uses(&self, placeholder: &str) -> bool {
        self.body.to_string().contains(placeholder) || self.endpoint.mentions(placeholder)
    }

    fn body(&self, transcript: &Transcript, session: &Session) -> Value {
        let system = transcript.system().unwrap_or_default();
        let mut values = session_values(session).to_vec();
        values.extend([("{prompt}", transcript.prompt()), ("{system}", &system)]);
        let mut body = self.body.clone();
        for slot in strings(&mut body) {
            *slot = match slot.as_str().unwrap_or_default() {
                "{messages}" => openai::messages(transcript),
                "{tools}" => openai::tools(transcript),
                "{session?}" => session.server_id.clone().into(),
                text => fill(text, &values, str::to_owned).into(),
            };
        }
        body
    }
}

fn session_values(session: &Session) -> [(&str, &str); 3] {
    [
        ("{id}", &session.id),
        ("{session}", session.server_id.as_deref().unwrap_or_default()),
        ("{mcp_url}", session.tools.as_ref().map_or("", |tools| &tools.url)),
    ]
}

/// In one pass, so that a placeholder inside a prompt stays text.
fn fill(text: &str, values: &[(&str, &str)], encode: fn(&str) -> String) -> String {
    let Some(((name, value), others)) = values.split_first() else { return text.into() };
    text.split(name).map(|part| fill(part, others, encode)).collect::<Vec<_>>().join(&encode(value))
}

impl Transport for Template {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let is_later_turn = transcript.replies().any(|reply| reply.block.is_none());
        if let Some(path) = self
            .endpoint
            .paths
            .session
            .as_ref()
            .filter(|_| is_later_turn && session.server_id.is_none())
        {
            return Err(FailureKind::Final
                .because(format!("the first reply had no session id at {path}: mend `session`")));
        }
        let in_head = |text: &str| match text.contains("://") {
            true => fill(text, &session_values(session), |value| {
                utf8_percent_encode(value, IN_A_URL).to_string()
            }),
            false => fill(text, &session_values(session), str::to_owned),
        };
        let request = self.endpoint.request(&self.body(transcript, session), session, &in_head)?;
        match &self.websocket {
            Some(listening) => listening.exchange(&self.endpoint, &request, transcript, session),
            None => self.endpoint.send(request, transcript, session),
        }
    }

    fn abilities(&self) -> Abilities {
        let accepts = match (self.uses("\"{messages}\""), self.uses("{system}")) {
            (true, _) => Accepts::History,
            (false, true) => Accepts::System,
            (false, false) => Accepts::UserText,
        };
        let has_session =
            self.uses("{id}") || self.endpoint.paths.session.is_some() || self.websocket.is_some();
        let tools = match self.uses("{mcp_url}") {
            true => ToolRoute::Mcp,
            false if self.uses("\"{tools}\"") && accepts == Accepts::History => ToolRoute::Request,
            false => ToolRoute::None,
        };
        Abilities {
            accepts,
            tools,
            memory: if has_session || accepts == Accepts::History {
                Memory::Kept
            } else {
                Memory::Cookies
            },
        }
    }

    fn description(&self) -> Description {
        Description { api: "http".into(), model: None, url: Some(self.endpoint.shown.clone()) }
    }
}

fn strings(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::String(_) => vec![value],
        Value::Array(items) => items.iter_mut().flat_map(strings).collect(),
        Value::Object(fields) => fields.values_mut().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
