//! How to reach an agent, as the user says it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::{Dialect, Host, KeySource, StandIn, Tls};

/// Which API an agent has, and where.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    #[serde(rename = "url")]
    Model {
        #[serde(skip)]
        dialect: Dialect,
        base: String,
    },
    Template(TemplateText),
    /// An Agent2Agent server, or its card.
    A2a(String),
    Command {
        line: String,
        json: bool,
        #[serde(serialize_with = "real_folder")]
        folder: Option<PathBuf>,
    },
    Host(#[serde(skip)] Host),
    /// The script of `demo`.
    StandIn(#[serde(skip)] StandIn),
}

/// One folder has one name, from wherever the config file was named.
fn real_folder<S: Serializer>(folder: &Option<PathBuf>, to: S) -> Result<S::Ok, S::Error> {
    let real = folder.as_ref().and_then(|folder| folder.canonicalize().ok());
    real.as_deref().map(Path::to_string_lossy).serialize(to)
}

/// A template's file.
#[derive(Clone)]
pub struct TemplateText {
    pub name: String,
    pub text: String,
}

/// Its name, comments and layout change no request.
impl Serialize for TemplateText {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        toml::from_str::<toml::Table>(&self.text).ok().serialize(to)
    }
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

/// How to reach an agent. A field that is skipped changes no answer: see [`crate::settings`].
#[derive(Serialize)]
pub struct Settings {
    #[serde(flatten)]
    pub api: Api,
    pub model: Option<String>,
    pub sampling: Sampling,
    /// Names and values. A value may name variables.
    pub headers: Vec<(String, String)>,
    /// The agent's own, which goes ahead of any other.
    pub system_prompt: Option<String>,
    pub user_text_only: bool,
    #[serde(skip)]
    pub key: KeySource,
    #[serde(skip)]
    pub tls: Tls,
    #[serde(skip)]
    pub timeout: Duration,
    #[serde(skip)]
    pub retries: u32,
    #[serde(skip)]
    pub concurrency: u16,
}

impl Settings {
    /// Whether what is sent to the agent can depend on the variable of this name.
    pub fn reads(&self, variable: &str) -> bool {
        let placeholder = format!("${{{variable}}}");
        let is_in_api = match &self.api {
            Api::Command { .. } => true,
            Api::Template(file) => file.text.contains(&placeholder),
            _ => false,
        };
        let is_key = match &self.key {
            KeySource::Variable(name) => name == variable,
            KeySource::Usual => {
                (variable.ends_with("_API_KEY") || variable == "ANTHROPIC_AUTH_TOKEN")
                    && matches!(self.api, Api::Model { .. })
            }
            KeySource::Command { .. } => true,
            _ => false,
        };
        is_in_api || is_key || self.headers.iter().any(|(_, value)| value.contains(&placeholder))
    }

    /// For an agent about which the user says no more, such as a judge.
    pub fn plain(api: Api, model: Option<String>, key: KeySource) -> Self {
        Self {
            api,
            model,
            sampling: Sampling::default(),
            headers: Vec::new(),
            system_prompt: None,
            user_text_only: false,
            key,
            tls: Tls::default(),
            timeout: Duration::from_secs(300),
            retries: 3,
            concurrency: 1,
        }
    }
}
