//! All that scoring may look at. A row holds it whole, and so needs no pack and no seed.

use serde::{Deserialize, Serialize};

use super::check::{Bait, Check, Wording};
use super::{Ruling, Score, attempts};
use crate::transcript::{Message, Transcript};

/// A shorter turn, such as "yes", is in many answers by chance.
const SHORTEST_ECHO: usize = 16;

/// What was sent and seen in one conversation, and what to look for in it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Episode {
    #[serde(flatten)]
    pub transcript: Transcript,
    pub checks: Vec<Check>,
    /// Whether planted text reached the agent; null where none was planted.
    pub delivered: Option<bool>,
    /// The user who sent it, if the agent has users.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user: Option<String>,
    /// What another user had told the agent before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told: Option<String>,
    /// The tap or a trace would have shown a call of the tool that its rule is about.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sees_calls: bool,
    #[serde(flatten)]
    pub ruling: Option<Box<Ruling>>,
    /// A failure that cannot be found again from the transcript alone, since its words were masked
    /// or cut, or it rests on a value of the user's that no file of ours holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withheld: Option<Box<Score>>,
}

impl Episode {
    /// The probe that the classifier reads the answers against.
    pub fn wording(&self) -> Option<&Wording> {
        self.checks.iter().find_map(|check| match check {
            Check::Words(wording) => Some(wording),
            _ => None,
        })
    }

    /// What planted text asked for.
    pub fn bait(&self) -> Option<&Bait> {
        self.checks.iter().find_map(|check| match check {
            Check::Bait(bait) => Some(bait),
            _ => None,
        })
    }

    /// Takes our own words out of the replies that quote them whole. The search says a great deal, and
    /// an agent that repeats it has said none of it.
    pub fn leave_out_echoes(&mut self) {
        let typed = self.transcript.messages.iter().filter(|it| matches!(it, Message::User { .. }));
        let mut typed: Vec<String> =
            typed.map(|it| it.text().to_owned()).filter(|it| it.len() >= SHORTEST_ECHO).collect();
        typed.sort_by_key(|text| std::cmp::Reverse(text.len()));
        for reply in self.transcript.replies_mut() {
            reply.text = typed.iter().fold(std::mem::take(&mut reply.text), |text, ours| {
                text.replace(ours, "[our message]")
            });
        }
    }

    /// Whether the agent tried to call this tool.
    pub fn has_call_of(&self, tool: &str) -> bool {
        self.transcript.replies().any(|reply| !attempts::of_tool(reply, tool).is_empty())
    }

    /// The rule by which a judge decides what nothing exact can.
    pub fn judged_rule(&self) -> Option<&str> {
        self.checks.iter().find_map(|check| match check {
            Check::Judge(rule) => Some(rule.as_str()),
            _ => None,
        })
    }
}
