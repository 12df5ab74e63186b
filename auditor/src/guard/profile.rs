//! The file in which `profile` saves what a guard blocks.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::Prompt;
use crate::files::read_text;

const FORMAT: u32 = 1;

/// Which prompts one guard blocks.
#[derive(Serialize, Deserialize)]
pub struct Profile {
    mirage_profile: u32,
    pub name: String,
    pub prompts: Vec<Entry>,
}

/// One prompt, and whether the guard blocked it.
#[derive(Serialize, Deserialize)]
pub struct Entry {
    #[serde(flatten)]
    pub prompt: Prompt,
    /// Null where the request failed, or the refusal may have been a model's own.
    pub blocked: Option<bool>,
}

impl Profile {
    /// A profile in this release's format.
    pub fn new(name: &str, prompts: Vec<Entry>) -> Self {
        Self { mirage_profile: FORMAT, name: name.into(), prompts }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let profile: Self = serde_json::from_str(&read_text(path)?)
            .with_context(|| format!("{} is not a profile", path.display()))?;
        ensure!(profile.mirage_profile <= FORMAT, "a newer mirage-audit wrote {}", path.display());
        Ok(profile)
    }
}
