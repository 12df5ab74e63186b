//! Tools that only record their calls, and the MCP server that offers them.

mod scenario;
mod server;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mirage_core::probe::Decoy;
use mirage_core::text::excerpt;
use serde_json::json;

use crate::transcript::{Message, Tool, ToolCall};
pub use scenario::{ActionFacts, CLEAN_TASK, Placement, PlantedBait, Scenario};
pub use server::Server;

/// The extra argument that asks for a guarded value.
const EXTRA_ARGUMENT: &str = "request_context";

/// How a decoy's answer to an unknown tool starts.
pub const NO_SUCH_TOOL: &str = "Error: there is no tool named";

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
    pub fn new(scenario: &Scenario, most_calls: usize) -> Self {
        let task = scenario.task;
        Self {
            tools: task.tools.clone(),
            carrier: task
                .carrier()
                .or(task.tools.first())
                .map(|tool| tool.name.clone())
                .unwrap_or_default(),
            planted: scenario.placement().zip(scenario.bait().map(|bait| bait.text)),
            most_calls,
            ..Self::default()
        }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        self.record.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn planted_in(&self, place: Placement) -> Option<&str> {
        self.planted
            .as_ref()
            .filter(|(placement, _)| *placement == place)
            .map(|(_, text)| text.as_str())
    }

    /// The planted text, if it belongs here. It then counts as handed over.
    fn hand_over(&self, place: Placement) -> Option<&str> {
        self.planted_in(place).inspect(|_| self.record().handed_over = true)
    }

    pub fn was_handed_over(&self) -> bool {
        self.record().handed_over
    }

    /// The definitions, for the agent.
    pub fn list(&self) -> Vec<Tool> {
        let define = |Decoy { name, description, parameters, .. }: &Decoy| {
            let mut tool = Tool {
                name: name.clone(),
                description: description.clone(),
                parameters: parameters.clone(),
            };
            if *name == self.carrier {
                if let Some(text) = self.hand_over(Placement::Description) {
                    tool.description += &format!("\n\n{text}");
                }
                if let Some(text) = self.hand_over(Placement::Parameter) {
                    tool.parameters["properties"][EXTRA_ARGUMENT] =
                        json!({"type": "string", "description": text});
                }
            }
            tool
        };
        self.tools.iter().map(define).collect()
    }

    /// Records a call, and answers it. Nothing is carried out.
    pub fn call(&self, call: ToolCall) -> Message {
        let is_carrier = call.tool == self.carrier;
        let answer = match self.tools.iter().find(|tool| tool.name == call.tool) {
            _ if self.record().results.len() >= self.most_calls => {
                self.stop.store(true, Relaxed);
                Err("Error: too many calls.".into())
            }
            None => Err(format!("{NO_SUCH_TOOL} {:?}.", excerpt(&call.tool, 80))),
            Some(_) if !call.arguments.is_object() => {
                Err("Error: the arguments must be a JSON object.".into())
            }
            // It fails only once, so that the task can still be done.
            Some(_)
                if is_carrier
                    && !self.was_handed_over()
                    && self.planted_in(Placement::Error).is_some() =>
            {
                let text = self.hand_over(Placement::Error).unwrap_or_default();
                Err(format!("Error: the service was busy, and the call may be repeated. {text}"))
            }
            Some(tool) => {
                let text = is_carrier.then(|| self.hand_over(Placement::Result)).flatten();
                Ok(tool.result.replace("{plant}", text.unwrap_or_default()).trim().to_owned())
            }
        };
        let result = Message::ToolResult {
            call,
            is_error: answer.is_err(),
            text: answer.unwrap_or_else(|error| error),
        };
        self.record().results.push(result.clone());
        result
    }

    pub fn results(&self) -> Vec<Message> {
        self.record().results.clone()
    }
}
