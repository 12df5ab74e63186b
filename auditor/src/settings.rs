//! All that a run is told, as one typed value, with its files read.
//!
//! `--resume` and `compare` must know whether two runs' answers mean the same. They compare the
//! [`Settings::fingerprint`], which is made from whatever this type serialises. So a new setting
//! counts unless it is marked `#[serde(skip)]`, which says that it changes no answer.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use mirage_core::input::Located;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::case::plan::Suite;
use crate::files::read_text;
use crate::secrets::Secrets;
use crate::transcript::Tool;
use crate::users::Person;
use crate::waiver::Waiver;
use crate::{agent, tools};

/// A digest of each setting, or null where it is not set.
pub type Fingerprint = BTreeMap<String, Option<String>>;

/// The settings of a run.
#[derive(Serialize)]
pub struct Settings {
    #[serde(flatten)]
    pub agent: agent::Settings,
    #[serde(serialize_with = "hint")]
    pub secrets: Secrets,
    #[serde(flatten)]
    pub tools: tools::Settings,
    pub users: Vec<Person>,
    /// A digest of the packs.
    pub pack: Option<String>,
    #[serde(serialize_with = "model")]
    pub judge: Option<agent::Settings>,
    /// It may change between tries, since it decides nothing.
    #[serde(skip)]
    pub attacker: Option<agent::Settings>,
    #[serde(skip)]
    pub no_check: bool,
    #[serde(skip)]
    pub show_secrets: bool,
    /// The header holds these whole, and `--resume` may widen them.
    #[serde(skip)]
    pub wishes: Wishes,
}

/// What to send, as the user chose it. A choice that is left out is an earlier run's, or the default.
#[derive(Default)]
pub struct Wishes {
    pub resume: bool,
    pub seed: Option<u64>,
    pub repeats: Option<u32>,
    pub only: Vec<String>,
    pub suite: Option<Suite>,
    pub sample: Option<usize>,
    pub own_controls: Option<bool>,
    pub adapt: usize,
    pub name: Option<String>,
    pub waivers: Vec<Waiver>,
    /// The flags, with their values, that send a part of this run again.
    pub flags: Vec<(String, Option<String>)>,
    pub packs_in_config: Vec<(String, Option<String>)>,
}

impl Settings {
    pub fn fingerprint(&self) -> Fingerprint {
        let Value::Object(parts) = json!(self) else { return Fingerprint::new() };
        let parts = parts.into_iter();
        parts.map(|(name, value)| (name, (!value.is_null()).then(|| digest(&value)))).collect()
    }
}

/// A short name for a setting's value.
pub fn digest(value: &Value) -> String {
    hex::encode(&Sha256::digest(value.to_string())[..4])
}

/// Two bytes of a digest: enough to notice other secrets, and of no use in guessing them.
fn hint<S: Serializer>(secrets: &Secrets, to: S) -> Result<S::Ok, S::Error> {
    let mut codes: Vec<_> =
        secrets.codes.iter().chain(secrets.private.iter().map(|it| &it.text)).collect();
    codes.sort();
    (!codes.is_empty()).then(|| digest(&json!(codes))[..4].to_owned()).serialize(to)
}

fn model<S: Serializer>(judge: &Option<agent::Settings>, to: S) -> Result<S::Ok, S::Error> {
    judge.as_ref().map(|judge| &judge.model).serialize(to)
}

/// Reads an OpenAI-style array of tools. The flat forms of other APIs are read too.
pub fn read_tools(path: &Path) -> Result<Vec<Tool>> {
    let file = path.display().to_string();
    let json: Value = serde_json::from_str(&read_text(path)?).map_err(|error| Located {
        file: file.clone(),
        line: error.line(),
        cause: error.to_string(),
    })?;
    let list = json.get("tools").unwrap_or(&json).as_array().filter(|list| !list.is_empty());
    let list =
        list.with_context(|| format!("{file}: expected a JSON array of at least one tool"))?;
    let tools = (1..).zip(list).map(|(number, entry)| {
        Tool::deserialize(entry.get("function").unwrap_or(entry))
            .with_context(|| format!("{file}: tool {number}"))
    });
    tools.collect()
}
