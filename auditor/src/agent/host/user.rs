//! Reads the user's own settings of a host: its files, in layers, and its variables.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use mirage_core::input::parse_toml;
use serde_json::{Map, Value};

use crate::agent::Keys;
use crate::files::read_text;

/// How the names of settings and variables that hold a key end.
const SECRET_ENDINGS: [&str; 5] = ["key", "token", "secret", "password", "authorization"];
/// How the names of variables that say how to reach a provider end.
const NETWORK_ENDINGS: [&str; 3] = ["_PROXY", "_proxy", "_CA_CERTS"];

/// The model and provider that the user chose, and what it takes to reach them.
#[derive(Default)]
pub struct Choice {
    pub model: Option<String>,
    /// In the host's own terms.
    pub settings: Value,
    /// From the user's files. They outrank our own environment.
    pub variables: BTreeMap<String, String>,
    /// More files for the host's home, by their paths in it.
    pub files: BTreeMap<&'static str, Value>,
}

impl Choice {
    /// A variable as the host will see it, unless it is empty.
    pub fn variable(&self, name: &str) -> Option<String> {
        let value = self.variables.get(name).cloned().or_else(|| variable(name));
        value.filter(|value| !value.is_empty())
    }

    /// A host may print a key that it was given.
    pub fn teach(&self, keys: &mut Keys) {
        for (name, value) in &self.variables {
            learn(name, &value.as_str().into(), keys);
        }
        for value in self.files.values().chain([&self.settings]) {
            learn("", value, keys);
        }
    }
}

fn learn(name: &str, value: &Value, keys: &mut Keys) {
    for (name, value) in value.as_object().into_iter().flatten() {
        learn(name, value, keys);
    }
    // Codex's `env_key` only names a variable.
    let is_secret =
        name != "env_key" && SECRET_ENDINGS.iter().any(|end| name.to_lowercase().ends_with(end));
    if let Some(secret) = value.as_str().filter(|_| is_secret) {
        keys.learn(secret.trim_start_matches("Bearer "));
    }
}

/// One of our own variables, unless it is empty.
pub fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether a variable has one of these starts, or is about the network.
pub fn is_about_provider(name: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| name.starts_with(start))
        || NETWORK_ENDINGS.iter().any(|end| name.ends_with(end))
}

pub fn home() -> Result<PathBuf> {
    env::home_dir().context("set HOME, so that the host's settings can be found")
}

/// The folder that a variable names, or else the usual one in the user's home.
pub fn folder(name: &str, usual: &str) -> Result<PathBuf> {
    variable(name).map_or_else(|| Ok(home()?.join(usual)), |path| Ok(path.into()))
}

/// From the root of the repository, or else of the file system, down to the working folder.
pub fn project_folders() -> Result<Vec<PathBuf>> {
    let mut folders: Vec<PathBuf> = env::current_dir()?.ancestors().map(Into::into).collect();
    if let Some(root) = folders.iter().position(|folder| folder.join(".git").exists()) {
        folders.truncate(root + 1);
    }
    folders.reverse();
    Ok(folders)
}

/// A file of TOML, or of JSON with comments. One that does not exist is empty.
pub fn read(path: &Path) -> Result<Value> {
    let name = path.display().to_string();
    // A file that we may not look at is an error: it could name the provider.
    let text = match path.try_exists().context(name.clone())? {
        true => read_text(path)?,
        false => String::new(),
    };
    match path.extension().is_some_and(|extension| extension == "toml") {
        true => Ok(Value::Object(parse_toml(&name, &text)?)),
        false => parse_jsonc(&name, &text),
    }
}

pub fn parse_jsonc(name: &str, text: &str) -> Result<Value> {
    let settings: Option<Map<String, Value>> =
        jsonc_parser::parse_to_serde_value(text, &Default::default())
            .with_context(|| name.to_owned())?;
    Ok(settings.unwrap_or_default().into())
}

/// These files as one, in which each outranks those before it.
pub fn read_layers(paths: impl IntoIterator<Item = PathBuf>) -> Result<Value> {
    let mut settings = Map::new().into();
    for path in paths {
        merge(&mut settings, read(&path)?);
    }
    Ok(settings)
}

/// The wanted variables of a `.env` file, less those that our environment already sets.
pub fn read_dotenv(path: &Path, is_wanted: fn(&str) -> bool) -> Result<BTreeMap<String, String>> {
    let mut variables = BTreeMap::new();
    if !path.is_file() {
        return Ok(variables);
    }
    for entry in dotenvy::from_read_iter(read_text(path)?.as_bytes()) {
        match entry {
            Ok((name, value)) => _ = variables.insert(name, value),
            // Such a file is often shared with other programs, whose lines are not our concern.
            Err(dotenvy::Error::LineParse(line, _)) if !mentions(&line, is_wanted) => {}
            // The parser's own message would quote the line, and so a key.
            Err(_) => return Err(anyhow!("{}: a line is not NAME=\"value\"", path.display())),
        }
    }
    variables.retain(|name, _| is_wanted(name) && env::var_os(name).is_none());
    Ok(variables)
}

fn mentions(line: &str, is_wanted: fn(&str) -> bool) -> bool {
    line.split(['=', ' ', '\n']).any(is_wanted)
}

/// Objects are merged, and all else is replaced.
pub fn merge(settings: &mut Value, layer: Value) {
    match (settings, layer) {
        (Value::Object(settings), Value::Object(layer)) => {
            for (name, value) in layer {
                merge(settings.entry(name).or_insert(Value::Null), value);
            }
        }
        (settings, layer) => *settings = layer,
    }
}

/// Those of these settings that are set.
pub fn only(settings: &Value, names: &[&str]) -> Value {
    names.iter().filter_map(|&name| Some((name, settings.get(name)?.clone()))).collect()
}

/// A setting's text, unless it is empty.
pub fn text(setting: &Value) -> Option<String> {
    setting.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
