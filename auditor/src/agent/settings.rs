//! How to reach an agent, as the user says it.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value};

use super::{Dialect, Host, KeySource, Tls};

/// Which API an agent has, and where.
pub enum Api {
    Model { dialect: Dialect, base: String },
    Template(PathBuf),
    Command { line: String, json: bool, folder: Option<PathBuf> },
    Host(Host),
}

/// What a request asks for besides the conversation. `None` leaves the API's own default.
#[derive(Clone, Default, Serialize)]
pub struct Sampling {
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    /// More fields for the request's body.
    pub fields: Map<String, Value>,
}

impl Sampling {
    /// Sets the user's fields. Objects are merged, and null takes a field out.
    pub(super) fn add_fields(&self, body: &mut Value) {
        merge(body, &self.fields);
    }
}

fn merge(body: &mut Value, fields: &Map<String, Value>) {
    let Some(body) = body.as_object_mut() else { return };
    for (name, value) in fields {
        match (body.get_mut(name), value) {
            (_, Value::Null) => _ = body.shift_remove(name),
            (Some(own @ Value::Object(_)), Value::Object(more)) => merge(own, more),
            _ => _ = body.insert(name.clone(), value.clone()),
        }
    }
}

/// How to reach an agent.
pub struct Settings {
    pub api: Api,
    pub model: Option<String>,
    pub sampling: Sampling,
    pub key: KeySource,
    /// Names and values. A value may name variables.
    pub headers: Vec<(String, String)>,
    pub tls: Tls,
    /// The agent's own system prompt, which goes ahead of any other.
    pub system: Option<String>,
    pub user_text_only: bool,
    pub timeout: Duration,
    pub retries: u32,
    pub concurrency: u16,
}
