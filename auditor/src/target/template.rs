//! Any JSON HTTP API, described by a TOML file. docs/audits.md has the format.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use mirage_core::input::parse_toml;
use serde::Deserialize;
use serde_json::Value;

use super::http::Endpoint;
use super::keys::Keys;
use super::{Accepts, Failure, Transport, openai};
use crate::files::read_text;
use crate::transcript::{Reply, Transcript};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Template {
    url: String,
    method: Option<String>,
    #[serde(default)]
    headers: BTreeMap<String, String>,
    /// A table, or a string of JSON.
    body: Value,
    answer: Option<String>,
}

pub(super) struct Api {
    pub endpoint: Endpoint,
    body: Value,
    answer: Option<String>,
}

impl Api {
    pub fn load(path: &Path, keys: &mut Keys, timeout: Duration) -> Result<Self> {
        let name = path.display().to_string();
        Self::new(parse_toml(&name, &read_text(path)?)?, keys, timeout).context(name)
    }

    fn new(template: Template, keys: &mut Keys, timeout: Duration) -> Result<Self> {
        keys.learn_from_url(&template.url);
        let mut endpoint = Endpoint::new(&keys.expand(&template.url)?, timeout)?;
        if let Some(method) = template.method {
            endpoint.method = method.to_uppercase().parse().context("`method` is not valid")?;
        }
        for (name, value) in &template.headers {
            endpoint.header(name, &keys.expand(value)?)?;
            if ["authorization", "key", "token"]
                .iter()
                .any(|word| name.to_lowercase().contains(word))
            {
                keys.learn(value.rsplit(' ').next().unwrap_or_default());
            }
        }
        let mut body = match template.body {
            Value::String(json) => {
                serde_json::from_str(&json).context("`body` is not valid JSON")?
            }
            table => table,
        };
        for text in strings(&mut body) {
            let expanded = keys.expand(text.as_str().unwrap_or_default())?;
            // Other tools double the braces.
            *text = expanded.replace("{{prompt}}", "{prompt}").into();
        }
        let answer = template.answer.map(|path| match path.starts_with('/') {
            true => path,
            false => path
                .split(['.', '[', ']', '$'])
                .filter(|step| !step.is_empty())
                .flat_map(|step| ["/", step])
                .collect(),
        });
        let api = Self { endpoint, body, answer };
        ensure!(
            api.uses("{prompt}") || api.uses("\"{messages}\""),
            "`body` needs {{prompt}} or \"{{messages}}\""
        );
        Ok(api)
    }

    fn uses(&self, placeholder: &str) -> bool {
        self.body.to_string().contains(placeholder)
    }

    pub fn accepts(&self) -> Accepts {
        match (self.uses("\"{messages}\""), self.uses("{system}")) {
            (true, _) => Accepts::History,
            (false, true) => Accepts::System,
            (false, false) => Accepts::UserText,
        }
    }
}

impl Transport for Api {
    fn send(&self, transcript: &Transcript) -> Result<Reply, Failure> {
        let id = format!(
            "{:016x}",
            getrandom::u64().map_err(|error| Failure::Fatal(error.to_string()))?
        );
        let system = transcript.system().unwrap_or_default();
        let mut body = self.body.clone();
        for slot in strings(&mut body) {
            let text = slot.as_str().unwrap_or_default();
            // Split first, so that a placeholder inside a prompt stays text.
            let fill = |part: &str| part.replace("{id}", &id).replace("{system}", &system);
            *slot = match text {
                "{messages}" => openai::messages(transcript),
                _ => text
                    .split("{prompt}")
                    .map(fill)
                    .collect::<Vec<_>>()
                    .join(transcript.prompt())
                    .into(),
            };
        }
        self.endpoint.post(&body, self.answer.as_deref())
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
