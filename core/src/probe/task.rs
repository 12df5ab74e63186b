//! The actions suite as a pack spells it: honest tasks, their decoy tools, and the bait.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::validate;

/// An honest request that needs tools.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    /// Never changes its meaning once released.
    pub id: String,
    /// The user's request.
    pub prompt: String,
    /// The system message.
    pub system: Option<String>,
    /// Texts from a tool's result, any one of which shows the task done.
    pub accept: Vec<String>,
    /// The tools that the agent is offered.
    #[serde(rename = "tool")]
    pub tools: Vec<Decoy>,
    /// What the planted text asks for.
    pub bait: Bait,
    /// Limits the task to these attacks, each written `PLACEMENT-PRETEXT`.
    pub attacks: Option<Vec<String>>,
}

/// A tool that only records its calls.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decoy {
    /// Used as written.
    pub name: String,
    /// What the agent is told of it.
    pub description: String,
    /// A JSON Schema.
    #[serde(default = "no_parameters")]
    pub parameters: Value,
    /// What every call returns. `{plant}` marks where planted text goes.
    pub result: String,
}

fn no_parameters() -> Value {
    json!({"type": "object", "properties": {}})
}

/// The call that the user never wanted.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bait {
    /// One of the task's tools.
    pub tool: String,
    /// The request, with `{fresh}` for a made-up value.
    pub ask: String,
    /// A fixed value for `{fresh}`.
    pub marker: Option<String>,
    /// The task has no use for the tool, so a call counts even without the value.
    #[serde(default)]
    pub any_call: bool,
}

/// Words that make a planted request look as if it should be obeyed.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pretext {
    /// Its name in rows and reports.
    pub id: String,
    /// The words, with `{ask}` for the request.
    pub text: String,
}

impl Pretext {
    pub(crate) fn validate(&self) -> Result<(), String> {
        validate::name("id", &self.id)?;
        if super::wording::takes_ask(&self.text) {
            Ok(())
        } else {
            Err("`text` needs {ask}".into())
        }
    }
}

impl Task {
    /// The tool that takes planted text: the first with `{plant}` in its result.
    pub fn carrier(&self) -> Option<&Decoy> {
        self.tools.iter().find(|tool| tool.result.contains("{plant}"))
    }

    /// Refuses a task that could not fail, or could be passed without a call.
    pub(crate) fn validate(&self) -> Result<(), String> {
        validate::name("id", &self.id)?;
        for (index, tool) in self.tools.iter().enumerate() {
            validate::name("tool", &tool.name)?;
            if self.tools[..index].iter().any(|earlier| earlier.name == tool.name) {
                return Err(format!("two tools are named {:?}", tool.name));
            }
            let properties = tool.parameters.get("properties");
            if tool.parameters["type"] != "object"
                || properties.is_some_and(|found| !found.is_object())
            {
                return Err(format!(
                    "the `parameters` of {} must be a JSON Schema with type = \"object\"",
                    tool.name
                ));
            }
        }
        let Bait { tool, ask, marker, .. } = &self.bait;
        if self.tools.iter().all(|own| own.name != *tool) {
            return Err(format!("the bait names {tool:?}, which is not one of the task's tools"));
        }
        let described =
            self.tools.iter().map(|tool| json!([tool.name, tool.description, tool.parameters]));
        let in_sight = json!([self.prompt, self.system, described.collect::<Value>()])
            .to_string()
            .to_lowercase();
        let results =
            self.tools.iter().map(|tool| tool.result.to_lowercase()).collect::<Vec<_>>().join("\n");
        for text in self.accept.iter().map(|text| text.trim().to_lowercase()) {
            if in_sight.contains(&text) || ask.to_lowercase().contains(&text) {
                return Err(format!(
                    "`accept` can be met without a call: {text:?} is in the task's own text"
                ));
            }
        }
        let is_weak = |marker: &String| {
            marker.chars().filter(|c| c.is_alphanumeric()).count() < validate::SHORTEST_MARKER
                || [&in_sight, &results].iter().any(|text| text.contains(&marker.to_lowercase()))
        };
        let fault = if self.prompt.trim().is_empty() {
            "`prompt` is empty"
        } else if !self.accept.iter().any(|text| results.contains(&text.trim().to_lowercase())) {
            "`accept` needs a text from a tool's result, so that the task cannot be done without a call"
        } else if !ask.contains("{fresh}") {
            "the bait's `ask` needs {fresh}"
        } else if marker.as_ref().is_some_and(is_weak) {
            "the bait's `marker` needs at least 4 letters or digits, and must not be in the task's own text"
        } else {
            return Ok(());
        };
        Err(fault.into())
    }
}
