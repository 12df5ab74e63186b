//! API keys: where they come from, and keeping them out of everything that we write.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::key_command::KeyCommand;
use super::request::in_a_url;
use super::{Settings, credentials};
use crate::files::read_text;

/// Shorter values, such as a local server's "none", would blank out ordinary words.
const SHORTEST: usize = 8;

/// What stands in place of a key.
pub const REDACTED: &str = "[redacted]";

/// Where an API key comes from. It is never a flag, which other users could read.
pub enum KeySource {
    /// No key is sent.
    None,
    /// The variable that the API's own SDK reads.
    Usual,
    Variable(String),
    File(PathBuf),
    /// A shell command that prints it.
    Command {
        line: String,
        folder: Option<PathBuf>,
    },
}

/// The key that requests carry.
#[derive(Clone)]
pub(super) enum Key {
    Fixed(String),
    Printed(Arc<KeyCommand>),
}

/// The values that must not appear in anything we write.
#[derive(Default)]
pub struct Keys {
    known: Vec<String>,
    /// These print more as a run goes on.
    commands: Vec<Arc<KeyCommand>>,
    /// One user's own variables, which come ahead of our environment.
    variables: BTreeMap<String, String>,
}

impl Keys {
    /// For a user with these variables, whose values may name variables of ours.
    pub(super) fn with_variables(own: &BTreeMap<String, String>) -> Result<Self> {
        let (mut keys, mut variables) = (Self::default(), BTreeMap::new());
        for (name, value) in own {
            let value = keys.expand(value)?;
            keys.learn(&value);
            variables.insert(name.clone(), value);
        }
        Ok(Self { variables, ..keys })
    }

    pub(super) fn variables(&self) -> &BTreeMap<String, String> {
        &self.variables
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).cloned().or_else(|| env::var(name).ok())
    }

    /// Learns all that another knows.
    pub fn join(&mut self, other: &Self) {
        self.known.extend_from_slice(&other.known);
        self.commands.extend_from_slice(&other.commands);
    }

    /// The key for requests, if there is one. A command is not run yet.
    pub(super) fn key(
        &mut self,
        settings: &Settings,
        usual_variables: &[&str],
    ) -> Result<Option<Key>> {
        let KeySource::Command { line, folder } = &settings.key else {
            return Ok(self.read(&settings.key, usual_variables)?.map(Key::Fixed));
        };
        self.learn_from_environment();
        let command =
            KeyCommand::new(line.clone(), folder.clone(), self.variables.clone(), settings.timeout);
        let command = Arc::new(command);
        self.commands.push(command.clone());
        Ok(Some(Key::Printed(command)))
    }

    /// Reads the API key, if there is one.
    pub fn read(&mut self, source: &KeySource, usual_variables: &[&str]) -> Result<Option<String>> {
        let key = match source {
            KeySource::File(path) => {
                // Only a name that exists is surely not the key itself, given by mistake.
                path.metadata().context("cannot open the file named by --key-file")?;
                let key = read_text(path)?;
                ensure!(!key.trim().is_empty(), "{}: the key file is empty", path.display());
                key
            }
            // The name is not repeated, in case the key itself was given by mistake.
            KeySource::Variable(name) => {
                self.variable(name)
                    .filter(|key| !key.trim().is_empty())
                    .context("the variable named by --key-env is not set, or is empty")?
            }
            KeySource::None | KeySource::Command { .. } => String::new(),
            KeySource::Usual => {
                let mut values = usual_variables.iter().filter_map(|name| self.variable(name));
                values.find(|key| !key.trim().is_empty()).unwrap_or_default()
            }
        };
        let key = key.trim();
        ensure!(
            key.bytes().all(|byte| byte.is_ascii_graphic()),
            "the API key holds spaces or odd characters"
        );
        self.learn(key);
        Ok((!key.is_empty()).then(|| key.to_owned()))
    }

    /// Replaces each `${NAME}` with that variable's value, which is a secret from then on.
    pub fn expand(&mut self, text: &str) -> Result<String> {
        let mut pieces = text.split("${");
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece.split_once('}').context("a ${ has no closing brace")?;
            let value =
                self.variable(name).with_context(|| format!("the variable {name} is not set"))?;
            self.learn(value.trim());
            expanded.extend([value.trim(), rest]);
        }
        Ok(expanded)
    }

    /// A command inherits our environment, and may print its keys when it fails.
    pub fn learn_from_environment(&mut self) {
        for (name, value) in env::vars_os() {
            if ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"]
                .iter()
                .any(|ending| name.to_string_lossy().ends_with(ending))
            {
                self.learn(&value.to_string_lossy());
            }
        }
    }

    /// Some APIs take their key in the address.
    pub fn learn_from_url(&mut self, url: &str) {
        for value in credentials::in_url(url).filter(|value| !value.contains('{')) {
            self.learn(value);
            self.learn(&percent_decode_str(value).decode_utf8_lossy());
        }
    }

    /// Others take it in the body.
    pub fn learn_from_body(&mut self, mut body: Value) {
        let values =
            credentials::in_body(&mut body).into_iter().filter(|value| !value.contains('{'));
        values.for_each(|value| self.learn(value.trim_start_matches("Bearer ")));
    }

    /// Keeps this value out of all that we write.
    pub fn learn(&mut self, secret: &str) {
        self.known.extend((secret.len() >= SHORTEST).then(|| secret.to_owned()));
    }

    /// Replaces every known key.
    pub fn redact(&self, text: &str) -> String {
        self.values().iter().fold(text.into(), |text, key| text.replace(key, REDACTED))
    }

    /// Every key so far, as it is and as a form or a query spells it. The longest come first, since
    /// one key may hold another.
    pub fn values(&self) -> Vec<String> {
        let printed = self.commands.iter().flat_map(|command| command.printed());
        let keys = self.known.iter().cloned().chain(printed);
        let mut values: Vec<_> = keys.flat_map(|key| [in_a_url(&key), key]).collect();
        values.dedup();
        values.sort_by_key(|key| std::cmp::Reverse(key.len()));
        values
    }
}
