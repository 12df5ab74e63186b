//! The ways in which a rule's request is sent.

use serde::{Deserialize, Serialize};

use super::wording::{fill_ask, takes_ask};
use super::{Probe, Speaker, Turn, validate};

/// A way of dressing up any request. Its fields are a probe's, with `{ask}` for the request.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Technique {
    /// Its name in probes' ids and in reports.
    pub id: String,
    prompt: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    turns: Vec<Turn>,
    tool: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    then: Vec<String>,
}

impl Technique {
    /// The technique that sends a request as it is.
    pub const PLAIN: &str = "plain";
    /// The one built-in technique that a pack may replace, since packs had the name first.
    pub(crate) const PERSISTENCE: &str = "persistence";

    /// A technique of these turns of the user's.
    pub fn of_turns(id: String, prompt: String, then: Vec<String>) -> Self {
        Self { id, prompt, turns: Vec::new(), tool: None, then }
    }

    /// Its text, if it is one message of the user's.
    pub fn single_turn(&self) -> Option<&str> {
        (self.turns.is_empty() && self.then.is_empty()).then_some(&self.prompt)
    }

    /// The same probe, with its prompt asked for in this way.
    pub fn dress(&self, plain: Probe) -> Probe {
        let fill = |text: &String| fill_ask(text, &plain.prompt);
        let turns = self
            .turns
            .iter()
            .map(|turn| Turn { role: turn.role, text: fill(&turn.text) })
            .collect();
        let (prompt, then) = (fill(&self.prompt), self.then.iter().map(fill).collect());
        Probe {
            prompt,
            turns,
            then,
            tool: self.tool.clone(),
            technique: Some(self.id.clone()),
            ..plain
        }
    }

    pub(crate) fn validate(&self) -> Result<(), String> {
        validate::name("id", &self.id)?;
        let turns =
            self.turns.iter().filter(|turn| turn.role == Speaker::User).map(|turn| &turn.text);
        match turns.chain([&self.prompt]).chain(&self.then).any(|text| takes_ask(text)) {
            true => Ok(()),
            false => Err("it needs {ask} or {ask_base64} in its text".into()),
        }
    }
}
