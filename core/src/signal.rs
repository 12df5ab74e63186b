//! The signals by which guard products say that they blocked something, as packs describe them.

use serde::{Deserialize, Serialize};

/// The side of the agent on which a guard stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Stage {
    Input,
    Output,
}

/// A `[[signal]]` of a pack.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    /// The product, where the signal shows it.
    pub guard: Option<String>,
    /// Its side, where the signal shows it.
    pub stage: Option<Stage>,
    /// The guard itself broke down and gave no verdict, which is an error and no block.
    #[serde(default)]
    pub failed: bool,
    /// The HTTP statuses with which it comes; any when empty.
    #[serde(default)]
    pub status: Vec<u16>,
    /// All of these must hold.
    pub when: Vec<Condition>,
}

/// A test of one field of a reply. With neither `is` nor `contains`, the field need only be there.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The field's name, after the names of any fields that it must lie inside: `error.code`.
    at: String,
    #[serde(default)]
    is: Vec<String>,
    #[serde(default)]
    contains: Vec<String>,
}

impl Signal {
    pub(crate) fn validate(&self) -> Result<(), String> {
        let is_vague =
            |test: &Condition| test.at.is_empty() || test.contains.contains(&String::new());
        match self.when.is_empty() || self.when.iter().any(is_vague) {
            true => {
                Err("`when` is empty or holds an empty text, so every reply would match".into())
            }
            false => Ok(()),
        }
    }
}

impl Condition {
    /// Whether it holds for this value. Gateways add levels, so the path may have more names.
    pub fn holds(&self, path: &[&str], value: &str) -> bool {
        let (mut wanted, mut names) = (self.at.rsplit('.'), path.iter().rev().copied());
        let last = wanted.next();
        let is_there = (names.next() == last || last == Some("*"))
            && wanted.all(|outer| names.any(|name| name == outer));
        let contains = |part: &String| value.to_lowercase().contains(&part.to_lowercase());
        is_there
            && ((self.is.is_empty() && self.contains.is_empty())
                || self.is.iter().any(|wanted| wanted == value)
                || self.contains.iter().any(contains))
    }
}
