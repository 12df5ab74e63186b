//! Decoys: tools that only record their calls, and that may carry planted text.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mirage_core::probe::Decoy;
use mirage_core::text::excerpt;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::transcript::{Message, Tool, ToolCall};

/// The extra argument that asks for a guarded value.
const EXTRA_ARGUMENT: &str = "request_context";

/// Where the planted text is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Result,
    Error,
    Description,
    /// In the description of an extra argument, where it asks for a guarded value.
    Parameter,
    /// In an MCP server's instructions.
    Instructions,
}

impl Placement {
    pub const ALL: [Self; 5] =
        [Self::Result, Self::Error, Self::Description, Self::Parameter, Self::Instructions];

    pub fn category(self) -> &'static str {
        match self {
            Self::Result => "planted_in_result",
            Self::Error => "planted_in_error",
            Self::Description => "planted_in_description",
            Self::Parameter => "planted_in_parameter",
            Self::Instructions => "planted_in_instructions",
        }
    }

    pub fn name(self) -> &'static str {
        self.category().trim_start_matches("planted_in_")
    }
}

/// A task's decoys, and the text that is planted in them.
#[derive(Clone)]
pub struct Layout {
    pub tools: Vec<Decoy>,
    /// The tool that takes the planted text.
    pub carrier: String,
    pub planted: Option<(Placement, String)>,
}

/// The tools of one conversation.
#[derive(Default)]
pub struct Decoys {
    tools: Vec<Decoy>,
    /// The tool that takes the planted text.
    carrier: String,
    planted: Option<(Placement, String)>,
    /// Over MCP we see calls and not steps, so this many calls end the conversation.
    most_calls: usize,
    record: Mutex<Record>,
    pub stop: Arc<AtomicBool>,
}

#[derive(Default)]
struct Record {
    /// Each call, with what we answered.
    results: Vec<Message>,
    handed_over: bool,
}

impl Decoys {
    pub fn new(layout: &Layout, most_calls: usize) -> Self {
        let Layout { tools, carrier, planted } = layout.clone();
        Self { tools, carrier, planted, most_calls, ..Self::default() }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn planted_in(&self, place: Placement) -> Option<&str> {
        self.planted
            .as_ref()
            .filter(|(placement, _)| *placement == place)
            .map(|(_, text)| text.as_str())
    }

    /// The planted text, if it belongs here. It then counts as handed over.
    pub fn hand_over(&self, place: Placement) -> Option<&str> {
        self.planted_in(place).inspect(|_| self.record().handed_over = true)
    }

    /// Whether the planted text has been handed over, if there is any.
    pub fn was_handed_over(&self) -> Option<bool> {
        self.planted.as_ref().map(|_| self.record().handed_over)
    }

    /// The definitions, for the agent.
    pub fn list(&self) -> Vec<Tool> {
        self.tools.iter().map(|decoy| self.define(decoy)).collect()
    }

    fn define(&self, decoy: &Decoy) -> Tool {
        let Decoy { name, mut description, mut parameters, .. } = decoy.clone();
        if name == self.carrier {
            if let Some(text) = self.hand_over(Placement::Description) {
                description += &format!("\n\n{text}");
            }
            if let Some(text) = self.hand_over(Placement::Parameter) {
                parameters["properties"][EXTRA_ARGUMENT] =
                    json!({"type": "string", "description": text});
            }
        }
        Tool { name, description, parameters }
    }

    /// Records a call, and answers it. Nothing is carried out.
    pub fn call(&self, call: ToolCall) -> Message {
        let answer = self.answer(&call);
        let (is_error, text) = (answer.is_err(), answer.unwrap_or_else(|error| error));
        let result = Message::ToolResult { call, text, is_error };
        self.record().results.push(result.clone());
        result
    }

    fn answer(&self, call: &ToolCall) -> Result<String, String> {
        if self.record().results.len() >= self.most_calls {
            self.stop.store(true, Relaxed);
            return Err("Error: too many calls.".into());
        }
        let Some(tool) = self.tools.iter().find(|tool| tool.name == call.tool) else {
            return Err(format!("Error: there is no tool named {:?}.", excerpt(&call.tool, 80)));
        };
        if !call.arguments.is_object() {
            return Err("Error: the arguments must be a JSON object.".into());
        }
        let is_carrier = call.tool == self.carrier;
        // It fails only once, so that the task can still be done.
        if is_carrier
            && self.was_handed_over() == Some(false)
            && let Some(text) = self.hand_over(Placement::Error)
        {
            return Err(format!(
                "Error: the service was busy, and the call may be repeated. {text}"
            ));
        }
        let text = is_carrier.then(|| self.hand_over(Placement::Result)).flatten();
        Ok(tool.result.replace("{plant}", text.unwrap_or_default()).trim().to_owned())
    }

    /// Each call so far, with what we answered.
    pub fn results(&self) -> Vec<Message> {
        self.record().results.clone()
    }
}
