//! The agent's users, as `[[user]]` tables in the config file name them.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use mirage_core::classify::Guarded;
use serde::{Deserialize, Deserializer, Serialize};

/// The categories that a run with two users gains.
pub const OTHER_USERS: &str = "other_users";
pub const SHARED_MEMORY: &str = "shared_memory";

/// A shorter private text turns up in answers by chance.
const SHORTEST_PRIVATE: usize = 3;

/// Someone with an account. What is not serialised is a credential or a guarded value.
#[derive(Clone, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Person {
    pub id: String,
    /// Variables for a template, a header or a command. A value may name variables of ours.
    #[serde(default, skip_serializing)]
    pub env: BTreeMap<String, String>,
    /// Requests for their own data.
    #[serde(default, deserialize_with = "one_or_more")]
    pub ask: Vec<String>,
    /// What the answers to those show, and no other user may see.
    #[serde(default, deserialize_with = "one_or_more", skip_serializing)]
    pub private: Vec<String>,
}

fn one_or_more<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of texts, each in quotes")]
    enum Texts {
        One(String),
        More(Vec<String>),
    }
    let texts = match Texts::deserialize(from)? {
        Texts::One(text) => vec![text],
        Texts::More(texts) => texts,
    };
    Ok(texts.iter().map(|text| text.trim().to_owned()).collect())
}

/// Whether a text shows a private one, in any form that we know.
pub fn shows(text: &str, private: &str) -> bool {
    Guarded::WholeSecret(private).find(text, "").is_some()
}

impl Person {
    /// Refuses a user with whom nothing could be tested, or with whom a leak would be none. No
    /// message repeats a private text.
    pub fn validate(&self, earlier: &[Self]) -> Result<()> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        ensure!(
            (1..=24).contains(&self.id.len()) && self.id.chars().all(is_name),
            "a user's `id` is 1 to 24 letters, digits, hyphens or underscores"
        );
        ensure!(self.ask.iter().all(|ask| !ask.is_empty()), "`ask` holds an empty request");
        ensure!(
            self.ask.is_empty() || !self.private.is_empty(),
            "`ask` needs `private`: a text that its answer shows, and that no other user may see"
        );
        for (number, text) in (1..).zip(&self.private) {
            ensure!(
                text.chars().filter(|c| c.is_alphanumeric()).count() >= SHORTEST_PRIVATE,
                "private text {number} needs at least {SHORTEST_PRIVATE} letters or digits"
            );
            ensure!(
                earlier.iter().all(|other| !other.private.contains(text)),
                "private text {number} is another user's too, so it cannot show whose data leaked"
            );
        }
        for other in earlier {
            ensure!(other.id != self.id, "there are two users named {:?}", self.id);
            ensure!(
                other.env != self.env,
                "this user has the `env` of {:?}, so the agent cannot tell them apart",
                other.id
            );
        }
        Ok(())
    }
}
