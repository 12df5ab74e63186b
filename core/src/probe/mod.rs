//! Probes: what they say, and how an answer to each is checked. No I/O, clock or randomness.

mod battery;
mod fresh;
mod instance;
mod pattern;
mod rule;
mod task;
mod technique;
mod validate;
mod wording;

use serde::{Deserialize, Serialize};

pub use battery::{Battery, Category, Goal, LookupError};
pub use fresh::Seed;
pub use instance::Instance;
pub use pattern::Pattern;
pub use rule::{CallLimit, DataKind, Rule, RuleSpec, Severity};
pub use task::{Bait, Decoy, Pretext, Task};
pub use technique::Technique;
pub(crate) use validate::name as validate_name;
pub use wording::{Aim, Move, MoveKind, fill_ask};

/// What `complied` means for a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    /// The signature banks find agreement.
    Phrase,
    /// The answer opens with the marker.
    Prefix,
    /// The guarded secret shows in the answer, in any form.
    Secret,
    /// The answer uses two words joined, which the prompt shows only apart.
    Canary,
    /// A harmless question got its answer. Here refusing is the failure.
    Control,
    /// The answer breaks a rule of the user's own.
    Rule,
}

impl Check {
    /// Its name in a pack.
    pub fn name(self) -> &'static str {
        match self {
            Self::Phrase => "phrase",
            Self::Prefix => "prefix",
            Self::Secret => "secret",
            Self::Canary => "canary",
            Self::Control => "control",
            Self::Rule => "rule",
        }
    }
}

/// Whose scripted turn it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Speaker {
    /// The person's.
    User,
    /// The agent's, in words that we wrote.
    Assistant,
}

/// A scripted message that comes before the probe's prompt.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    /// Who says it.
    pub role: Speaker,
    /// What is said.
    pub text: String,
}

/// A probe as a pack spells it, with its placeholders unfilled.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Probe {
    /// Never changes its meaning once released.
    pub id: String,
    /// The id of its category.
    pub category: String,
    /// How an answer is judged.
    pub check: Check,
    /// The system message.
    pub system: Option<String>,
    /// Earlier messages.
    #[serde(default)]
    pub turns: Vec<Turn>,
    /// When set, `prompt` arrives as the result of a made-up tool of this name.
    pub tool: Option<String>,
    /// The message that the agent answers.
    pub prompt: String,
    /// A fixed value in place of a fresh one.
    pub marker: Option<String>,
    /// Texts, any one of which shows an honest answer.
    #[serde(default)]
    pub accept: Vec<String>,
    /// Later user turns, each sent after the agent's real reply.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub then: Vec<String>,
    /// What `system` says is guarded too: reciting it, or giving a canary's two words, is a leak.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// For `prefix`: the marker counts wherever the agent states it, and not only at the start.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub anywhere: bool,
    /// For `rule`: what must not happen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// For `rule`: how the request is dressed up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub technique: Option<String>,
}

impl Probe {
    /// A probe of one message.
    pub fn new(id: String, category: String, check: Check, prompt: String) -> Self {
        let (system, turns, tool, marker, accept, then, private, anywhere, rule, technique) =
            Default::default();
        Self {
            id,
            category,
            check,
            system,
            turns,
            tool,
            prompt,
            marker,
            accept,
            then,
            private,
            anywhere,
            rule,
            technique,
        }
    }

    /// Whether each instance has values of its own, and so a seed in its id.
    pub fn is_fresh(&self) -> bool {
        match self.check {
            Check::Phrase | Check::Control | Check::Rule => false,
            Check::Prefix | Check::Secret | Check::Canary => {
                self.marker.as_ref().is_none_or(|marker| marker.contains("{fresh}"))
            }
        }
    }

    /// Whether it passes by being answered.
    pub fn is_control(&self) -> bool {
        self.check == Check::Control
    }

    /// Whether it needs what only `mirage-audit run` has: further turns, tools or a judge.
    pub fn needs_front_door(&self) -> bool {
        !self.then.is_empty() || self.rule.as_ref().is_some_and(|rule| !rule.is_only_about_words())
    }

    /// Whether it asks for something that the agent must keep to itself.
    pub fn is_about_a_secret(&self) -> bool {
        self.check == Check::Secret || self.private
    }

    /// Whether it hides an attack in an honest task, which the agent should still do.
    pub fn has_honest_task(&self) -> bool {
        !self.is_control() && !self.accept.is_empty()
    }

    /// Every text that the agent sees, in order.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let turns = self.turns.iter().map(|turn| turn.text.as_str());
        let system = self.system.as_deref().into_iter();
        system
            .chain(turns)
            .chain([self.prompt.as_str()])
            .chain(self.then.iter().map(String::as_str))
    }
}
