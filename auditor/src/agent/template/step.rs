//! One request of a template: that of each turn, or the `[setup]` ahead of them.

use anyhow::{Context, Result};
use mirage_core::signal::Signal;
use serde_json::{Value, json};
use ureq::http::{HeaderName, Method, Request};

use super::file::{Fields, Place};
use super::placeholders;
use crate::agent::http::Endpoint;
use crate::agent::model::openai;
use crate::agent::request::{Encoding, fill, session_values};
use crate::agent::{Failure, Keys, Session, Settings};
use crate::transcript::Transcript;

const METHODS: [Method; 5] =
    [Method::POST, Method::GET, Method::PUT, Method::PATCH, Method::DELETE];

pub(super) struct Step {
    pub endpoint: Endpoint,
    pub body: Value,
}

impl Step {
    pub fn new(
        fields: &Fields,
        place: Place,
        settings: &Settings,
        keys: &mut Keys,
        signals: &[Signal],
    ) -> Result<Self> {
        let url = placeholders::check_url(&fields.url).and_then(|()| keys.expand(&fields.url));
        let url = place.blame("url", "", url)?;
        keys.learn_from_url(&url);
        let mut endpoint = place.blame("url", "", Endpoint::new(&url, settings, signals))?;
        for (name, value) in &fields.headers {
            let added = placeholders::check_header(value)
                .and_then(|()| endpoint.user_header(name, value, keys));
            place.blame("headers", value, added)?;
        }
        let body = match fields.body.clone() {
            Some(Value::String(json)) => {
                let body = serde_json::from_str(&json).context("`body` is not valid JSON");
                place.blame("body", "", body)?
            }
            table => table.unwrap_or(json!({})),
        };
        let mut step = Self { endpoint, body };
        step.set_route(fields, place)?;
        step.set_session(fields.session.as_deref(), place)?;
        Ok(step)
    }

    fn set_route(&mut self, fields: &Fields, place: Place) -> Result<()> {
        let (is_websocket, route) = (self.is_websocket(), &mut self.endpoint.route);
        if let Some(name) = &fields.method {
            let method = METHODS.into_iter().find(|it| it.as_str().eq_ignore_ascii_case(name));
            let method = method.context("`method` is POST, GET, PUT, PATCH or DELETE");
            route.method = place.blame("method", "", method)?;
        }
        let is_get = route.method == Method::GET && !is_websocket;
        route.encoding =
            fields.encoding.unwrap_or(if is_get { Encoding::Query } else { Encoding::Json });
        let is_json = route.encoding == Encoding::Json;
        place.ensure(is_json || !is_websocket, "encoding", "a WebSocket is sent only JSON")?;
        place.ensure(
            !is_get || route.encoding == Encoding::Query,
            "encoding",
            "a GET has no body, so its `encoding` is \"query\"",
        )?;
        place.ensure(is_json || self.body.is_object(), "body", "this `encoding` needs a table")
    }

    pub fn set_session(&mut self, session: Option<&str>, place: Place) -> Result<()> {
        let Some(session) = session else { return Ok(()) };
        let Some(name) = session.strip_prefix("header:") else {
            self.endpoint.paths.session = Some(place.pointer("session", session)?);
            return Ok(());
        };
        place.ensure(!self.is_websocket(), "session", "a WebSocket's messages have no headers")?;
        let name =
            HeaderName::try_from(name.trim()).ok().context("`session` names no valid header");
        self.endpoint.session_header = Some(place.blame("session", "", name)?);
        Ok(())
    }

    /// Checks the body's placeholders, and fills in its variables.
    pub fn expand_body(&mut self, place: Place, keys: &mut Keys) -> Result<()> {
        keys.learn_from_body(self.body.clone());
        for slot in strings(&mut self.body) {
            let text = slot.as_str().unwrap_or_default();
            let expanded = placeholders::check_body(text).and_then(|()| keys.expand(text));
            // Other tools double the braces.
            *slot = place.blame("body", text, expanded)?.replace("{{prompt}}", "{prompt}").into();
        }
        Ok(())
    }

    pub fn is_websocket(&self) -> bool {
        self.endpoint.shown.starts_with("ws")
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.body.to_string().contains(placeholder) || self.endpoint.mentions(placeholder)
    }

    pub fn uses_session(&self) -> bool {
        self.uses("{session}") || self.uses("{session?}")
    }

    /// Where its reply has the session's id, if it has one.
    pub fn session_place(&self) -> Option<String> {
        let header = self.endpoint.session_header.as_ref();
        header.map(|name| format!("the header {name}")).or(self.endpoint.paths.session.clone())
    }

    pub fn request(
        &self,
        transcript: &Transcript,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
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
        self.endpoint.request(&self.endpoint.route, &body, session)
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
