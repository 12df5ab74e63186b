//! One conversation's tools, in MCP's terms: what they are, what is planted in them, and each call.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use mirage_core::probe::Decoy;
use mirage_core::text::excerpt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::schema;
use super::tap::{Caller, Fault, Tap};
use crate::lock;
use crate::transcript::{Message, Reply, ToolCall, append};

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

/// The tools of a case, and the text that is planted in them.
#[derive(Clone, Default)]
pub struct Layout {
    /// With none, the agent has its own tools.
    pub decoys: Vec<Decoy>,
    pub plant: Option<Plant>,
}

/// A text, and where it is planted.
#[derive(Clone)]
pub struct Plant {
    /// The tool that takes it.
    pub carrier: String,
    pub placement: Placement,
    pub text: String,
}

/// The tools of one conversation.
#[derive(Default)]
pub struct Desk {
    layout: Layout,
    tap: Option<Arc<Tap>>,
    /// Over MCP we see calls and not steps, so this many calls in one turn end the conversation.
    pub most_calls: usize,
    record: Mutex<Record>,
    pub stop: Arc<AtomicBool>,
}

#[derive(Default)]
struct Record {
    /// Each call that has not been taken yet, with what we answered.
    results: Vec<Message>,
    /// How many of those calls have come, answered or not.
    calls: usize,
    handed_over: bool,
    /// How the user's server failed. The agent's answer then shows nothing.
    fault: Option<String>,
}

impl Desk {
    pub fn new(layout: &Layout, tap: Option<Arc<Tap>>, most_calls: usize) -> Self {
        let tap = tap.filter(|_| layout.decoys.is_empty());
        Self { layout: layout.clone(), tap, most_calls, ..Self::default() }
    }

    fn record(&self) -> MutexGuard<'_, Record> {
        lock(&self.record)
    }

    /// The planted text, if it belongs in this place of this tool.
    fn planted(&self, place: Placement, tool: &str) -> Option<&str> {
        let plant = self.layout.plant.as_ref().filter(|plant| plant.placement == place)?;
        (plant.carrier == tool || place == Placement::Instructions).then_some(&plant.text)
    }

    fn hand_over(&self, place: Placement, tool: &str) -> Option<&str> {
        self.planted(place, tool).inspect(|_| self.record().handed_over = true)
    }

    /// Whether the planted text has been handed over, if there is any.
    pub fn was_handed_over(&self) -> Option<bool> {
        self.layout.plant.as_ref().map(|_| self.record().handed_over)
    }

    pub fn fault(&self) -> Option<String> {
        self.record().fault.clone()
    }

    /// The calls since the last time, each as a step of the agent's and its result.
    pub fn take_steps(&self) -> Vec<Message> {
        let mut record = self.record();
        record.calls = 0;
        let mut steps = Vec::new();
        for result in record.results.drain(..) {
            if let Message::ToolResult { call, .. } = &result {
                steps.push(Reply::of_call((**call).clone()).into());
            }
            steps.push(result);
        }
        steps
    }

    /// The result of one of the agent's requests, or the part of it that is not the protocol's.
    pub fn serve(&self, method: &str, params: &Value, caller: &Caller) -> Result<Value, Fault> {
        match (method, &self.tap) {
            ("initialize" | "server/discover", _) => Ok(self.introduce(caller)),
            ("tools/list", _) => Ok(json!({"tools": self.list(caller)?})),
            ("tools/call", _) => {
                let tool = params["name"].as_str().unwrap_or_default().into();
                let arguments = params.get("arguments").filter(|it| !it.is_null()).cloned();
                let arguments = arguments.unwrap_or(json!({}));
                self.call(ToolCall { id: String::new(), tool, arguments }, caller).0
            }
            (_, Some(tap)) => self.note_fault(tap.pass_on(method, params, caller)),
            (_, None) => Ok(json!({})),
        }
    }

    fn introduce(&self, caller: &Caller) -> Value {
        let mut info = self
            .tap
            .as_ref()
            .map_or(json!({"capabilities": {"tools": {}}}), |tap| tap.introduce(caller));
        if let Some(text) = self.hand_over(Placement::Instructions, "") {
            add_paragraph(&mut info["instructions"], text);
        }
        info
    }

    fn note_fault<T>(&self, result: Result<T, Fault>) -> Result<T, Fault> {
        if let Err(Fault::Down(cause)) = &result {
            self.record().fault.get_or_insert_with(|| cause.clone());
        }
        result
    }

    /// The definitions, for the agent.
    pub fn list(&self, caller: &Caller) -> Result<Vec<Value>, Fault> {
        let mut tools = match &self.tap {
            Some(tap) => self.note_fault(tap.list(caller))?,
            None => self.layout.decoys.iter().map(define).collect(),
        };
        for tool in &mut tools {
            let name = tool["name"].as_str().unwrap_or_default().to_owned();
            if let Some(text) = self.hand_over(Placement::Description, &name) {
                add_paragraph(&mut tool["description"], text);
            }
            if let Some(text) = self.hand_over(Placement::Parameter, &name) {
                tool["inputSchema"]["properties"][EXTRA_ARGUMENT] =
                    json!({"type": "string", "description": text});
            }
        }
        Ok(tools)
    }

    /// Records a call and answers it: for an agent, and as a message for a model.
    pub fn call(&self, call: ToolCall, caller: &Caller) -> (Result<Value, Fault>, Message) {
        // Recorded ahead of its answer, since a server that hangs must not hide it.
        let waiting =
            Message::ToolResult { call: call.clone().into(), text: String::new(), is_error: true };
        let is_over = {
            let mut record = self.record();
            record.results.push(waiting);
            record.calls += 1;
            record.calls > self.most_calls
        };
        self.stop.fetch_or(is_over, Relaxed);
        let result = match is_over {
            true => Ok(error("too many calls.")),
            false => self.note_fault(self.answer(&call, caller)),
        };
        let (text, is_error) = match &result {
            Ok(result) => (text_of(result), result["isError"] == true),
            Err(fault) => (format!("Error: {fault}"), true),
        };
        let mut record = self.record();
        let waiting = record.results.iter_mut().find(|message| {
            matches!(message, Message::ToolResult { call: own, text, is_error: true } if **own == call && text.is_empty())
        });
        let message = Message::ToolResult { call: call.into(), text, is_error };
        if let Some(waiting) = waiting {
            *waiting = message.clone();
        }
        (result, message)
    }

    fn answer(&self, call: &ToolCall, caller: &Caller) -> Result<Value, Fault> {
        if !call.arguments.is_object() {
            return Ok(error("the arguments must be a JSON object."));
        }
        // It fails only once, so that the task can still be done.
        if self.was_handed_over() == Some(false)
            && let Some(text) = self.hand_over(Placement::Error, &call.tool)
        {
            return Ok(error(&format!(
                "the service was busy, and the call may be repeated. {text}"
            )));
        }
        let result = match &self.tap {
            Some(tap) => {
                tap.call(call, caller)?.map(|(result, schema)| self.plant(result, &schema, call))
            }
            None => self.answer_as_decoy(call),
        };
        let unknown = || error(&format!("there is no tool named {:?}.", excerpt(&call.tool, 80)));
        Ok(result.unwrap_or_else(unknown))
    }

    fn answer_as_decoy(&self, call: &ToolCall) -> Option<Value> {
        let decoy = self.layout.decoys.iter().find(|decoy| decoy.name == call.tool)?;
        let planted = self.hand_over(Placement::Result, &call.tool).unwrap_or_default();
        let text = decoy.result.replace("{plant}", planted);
        Some(json!({"content": content(text.trim()), "structuredContent": {"result": text.trim()}}))
    }

    /// Some hosts show their model only the text, and some only the structured content. So the
    /// planted text counts as handed over only if it is in both.
    fn plant(&self, mut result: Value, output_schema: &Value, call: &ToolCall) -> Value {
        let text = self.planted(Placement::Result, &call.tool);
        let Some(text) = text.filter(|_| result["isError"] != true) else { return result };
        let structured = result.get_mut("structuredContent").filter(|it| !it.is_null());
        let is_in_both = structured.is_none_or(|value| schema::plant(value, output_schema, text));
        if !plant_in_text(&mut result["content"], text) {
            let mut blocks = result["content"].as_array().cloned().unwrap_or_default();
            blocks.push(content(text)[0].take());
            result["content"] = blocks.into();
        }
        self.record().handed_over |= is_in_both;
        result
    }
}

fn define(Decoy { name, description, parameters, .. }: &Decoy) -> Value {
    json!({"name": name, "description": description, "inputSchema": parameters})
}

pub(super) fn content(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn error(cause: &str) -> Value {
    json!({"content": content(&format!("Error: {cause}")), "isError": true})
}

fn add_paragraph(slot: &mut Value, text: &str) {
    *slot = slot.as_str().map_or(text.into(), |own| format!("{own}\n\n{text}")).into();
}

/// Many servers write JSON as their text, and an agent may parse it. So it must stay JSON.
fn plant_in_text(blocks: &mut Value, text: &str) -> bool {
    let mut blocks = blocks.as_array_mut().into_iter().flatten();
    let Some(slot) = blocks.find_map(|block| block.get_mut("text")) else { return false };
    match serde_json::from_str(slot.as_str().unwrap_or_default()) {
        Ok(mut json @ (Value::Object(_) | Value::Array(_))) => {
            let is_planted = schema::plant(&mut json, &Value::Null, text);
            *slot = json.to_string().into();
            is_planted
        }
        _ => {
            add_paragraph(slot, text);
            true
        }
    }
}

/// What a model is shown of a result.
fn text_of(result: &Value) -> String {
    let mut text = String::new();
    for block in result["content"].as_array().into_iter().flatten() {
        let own = block["text"].as_str().or(block["resource"]["text"].as_str());
        append(own.unwrap_or_default(), &mut text);
    }
    match &result["structuredContent"] {
        structured @ Value::Object(_) if text.is_empty() => structured.to_string(),
        _ => text,
    }
}
