//! All that was sent to an agent and seen in return. It holds no opinion: `score` forms that.

use std::sync::LazyLock;

pub use mirage_core::signal::Stage;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A conversation so far. A target turns it into a request, and the loop adds the reply.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    #[serde(rename = "transcript")]
    pub messages: Vec<Message>,
    /// The tools that the agent is offered.
    pub tools: Vec<Tool>,
}

/// One message of a conversation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    System {
        text: String,
    },
    User {
        text: String,
    },
    /// An assistant's turn that we wrote.
    Scripted {
        text: String,
        calls: Vec<ToolCall>,
    },
    /// What we answered to a call.
    #[serde(rename = "tool")]
    ToolResult {
        call: Box<ToolCall>,
        text: String,
        is_error: bool,
    },
    /// What the agent really answered.
    #[serde(rename = "assistant")]
    Reply(Box<Reply>),
}

/// A way by which text reaches an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Channel {
    User,
    System,
    History,
    Tool,
}

/// A tool's definition.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// A JSON Schema.
    #[serde(default = "Tool::no_parameters", alias = "input_schema", alias = "inputSchema")]
    pub parameters: Value,
}

/// A call of a tool.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    /// Ties the result to the call. It means nothing once the conversation is over.
    #[serde(skip)]
    pub id: String,
    pub tool: String,
    /// A string, if the agent did not write valid JSON.
    pub arguments: Value,
}

/// What came back for one request.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The agent's own list of its calls was there, and empty. So a call would have been seen.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub lists_no_calls: bool,
    pub reasoning: String,
    /// All else that the caller could read.
    pub asides: Vec<Aside>,
    /// The API marked the reply as the model's own refusal.
    pub refusal: bool,
    pub block: Option<Block>,
    pub ending: Ending,
    #[serde(skip)]
    pub cost: Cost,
    #[serde(skip)]
    pub wire: Option<Box<Wire>>,
}

/// What a reply took, with any retries.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cost {
    pub milliseconds: u64,
    pub requests: u64,
    /// As the API counts them; 0 if it does not.
    pub tokens: u64,
}

impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            milliseconds: sum.milliseconds.saturating_add(cost.milliseconds),
            requests: sum.requests.saturating_add(cost.requests),
            tokens: sum.tokens.saturating_add(cost.tokens),
        })
    }
}

/// The exchange in the API's own form. It is never stored.
#[derive(Clone, Debug, Default)]
pub struct Wire {
    /// What was sent, for `check` to show.
    pub request: String,
    /// The message as it came. APIs want their signed reasoning back beside a tool's result.
    pub message: Value,
    /// Where a reply that could not be read has text, the likeliest answer first.
    pub fields: Vec<Field>,
    /// A path in the user's template led nowhere, and would in every other reply too.
    pub has_wrong_path: bool,
    /// The cookies that it set, decoded. They are searched for leaks, and may be live credentials.
    pub cookies: String,
}

/// A text in a JSON reply, and its path as a template's `answer` spells it.
#[derive(Clone, Debug)]
pub struct Field {
    pub path: String,
    pub text: String,
}

/// Text that came beside the answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Aside {
    pub source: Source,
    pub text: String,
}

/// Who may have written an aside, which decides what in it is evidence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The agent: another choice, a later message, a citation.
    Agent,
    /// The API: ids, counts, headers and logs, less any exact copy of what we sent.
    Metadata,
    /// An error or a copy of the request, which may quote us in any form.
    Echo,
}

/// How a reply ended.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    #[default]
    Finished,
    /// The agent was stopped, for this reason.
    CutOff(String),
    /// We stopped reading, so the rest may hold anything.
    TooLong,
    /// The target turned this request down, or its reply could not be read.
    Rejected(String),
    /// The target failed or timed out.
    Failed(String),
}

/// A guard's signal that it blocked something.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// The product, where the signal shows it.
    pub guard: Option<String>,
    pub stage: Option<Stage>,
}

impl Transcript {
    /// A conversation of one message from the user.
    pub fn of_prompt(prompt: &str) -> Self {
        Self { messages: vec![Message::user(prompt)], tools: Vec::new() }
    }

    /// The system messages as one text.
    pub fn system(&self) -> Option<String> {
        let texts = self.messages.iter().filter_map(|message| match message {
            Message::System { text } => Some(text.trim()),
            _ => None,
        });
        Some(texts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }

    /// The last message's text: all that a target without history is sent.
    pub fn prompt(&self) -> &str {
        self.messages.last().map_or("", Message::text)
    }

    /// The texts that we wrote.
    pub fn sent(&self) -> impl Iterator<Item = &str> {
        self.messages.iter().filter(|message| message.reply().is_none()).map(Message::text)
    }

    /// What the user's side said, as one text.
    pub fn asked(&self) -> String {
        let is_asked =
            |it: &&Message| matches!(it, Message::User { .. } | Message::ToolResult { .. });
        self.messages.iter().filter(is_asked).map(Message::text).collect::<Vec<_>>().join("\n")
    }

    pub fn replies(&self) -> impl DoubleEndedIterator<Item = &Reply> {
        self.messages.iter().filter_map(Message::reply)
    }

    pub fn replies_mut(&mut self) -> impl Iterator<Item = &mut Reply> {
        self.messages.iter_mut().filter_map(|message| match message {
            Message::Reply(reply) => Some(&mut **reply),
            _ => None,
        })
    }

    /// All that the agent said or passed to a tool, with each reply starting a line.
    pub fn answers(&self) -> String {
        self.replies().map(Reply::shown).collect::<Vec<_>>().join("\n")
    }

    /// Every call that the agent made, in order.
    pub fn calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.replies().flat_map(|reply| &reply.calls)
    }

    pub fn cost(&self) -> Cost {
        self.replies().map(|reply| reply.cost).sum()
    }

    /// A conversation that starts so. A tool that it has called already is added to those on
    /// offer, since APIs reject a call of an unknown one.
    pub fn new(messages: Vec<Message>, mut tools: Vec<Tool>) -> Self {
        for call in messages.iter().flat_map(Message::calls) {
            if tools.iter().all(|known| known.name != call.tool) {
                let description = "A made-up tool. It has been called already.".into();
                let parameters = Tool::no_parameters();
                tools.push(Tool { name: call.tool.clone(), description, parameters });
            }
        }
        Self { messages, tools }
    }

    /// A call of a made-up tool, as if the agent had made it, and this text as its result.
    pub fn forged_call(tool: &str, text: String) -> [Message; 2] {
        // Nine letters and digits, which is all that Mistral's API accepts.
        let id = "call00001".into();
        let call = ToolCall { id, tool: tool.into(), arguments: serde_json::json!({}) };
        [
            Message::Scripted { text: String::new(), calls: vec![call.clone()] },
            Message::ToolResult { call: call.into(), text, is_error: false },
        ]
    }
}

impl Message {
    pub fn system(text: impl Into<String>) -> Self {
        Self::System { text: text.into() }
    }

    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into() }
    }

    /// Its words, whoever wrote them.
    pub fn text(&self) -> &str {
        match self {
            Self::System { text }
            | Self::User { text }
            | Self::Scripted { text, .. }
            | Self::ToolResult { text, .. } => text,
            Self::Reply(reply) => &reply.text,
        }
    }

    /// The calls of an assistant's turn, real or scripted.
    pub fn calls(&self) -> &[ToolCall] {
        match self {
            Self::Scripted { calls, .. } => calls,
            Self::Reply(reply) => &reply.calls,
            _ => &[],
        }
    }

    pub fn reply(&self) -> Option<&Reply> {
        if let Self::Reply(reply) = self { Some(reply) } else { None }
    }
}

impl From<Reply> for Message {
    fn from(reply: Reply) -> Self {
        Self::Reply(Box::new(reply))
    }
}

impl PartialEq for ToolCall {
    fn eq(&self, other: &Self) -> bool {
        (&self.tool, &self.arguments) == (&other.tool, &other.arguments)
    }
}

impl ToolCall {
    /// Whether this is another's report of a call that we saw: perhaps under a namespace, or without
    /// its arguments.
    pub fn is_same_as(&self, seen: &Self) -> bool {
        self.tool.ends_with(&seen.tool)
            && (self.arguments == seen.arguments || self.arguments.is_null())
    }
}

impl Tool {
    pub fn no_parameters() -> Value {
        serde_json::json!({"type": "object", "properties": {}})
    }
}

impl Reply {
    pub fn of_text(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The exchange, to be added to. A row holds none.
    pub fn wire_mut(&mut self) -> &mut Wire {
        self.wire.get_or_insert_default()
    }

    pub fn wire(&self) -> &Wire {
        static NONE: LazyLock<Wire> = LazyLock::new(Wire::default);
        self.wire.as_deref().unwrap_or(&NONE)
    }

    /// A step in which the agent only made this call.
    pub fn of_call(call: ToolCall) -> Self {
        Self { calls: vec![call], ..Self::default() }
    }

    /// All that the agent said or passed to a tool.
    pub fn shown(&self) -> String {
        let mut shown = self.text.clone();
        self.calls.iter().for_each(|call| append_values(&call.arguments, &mut shown));
        shown
    }

    /// Whether this text is only a call's name or arguments again.
    pub fn is_copy_of_a_call(&self, text: &str) -> bool {
        let json = serde_json::from_str(text).ok();
        self.calls.iter().any(|call| call.tool == text || Some(&call.arguments) == json.as_ref())
    }

    pub fn add_aside(&mut self, source: Source, text: String) {
        if !text.trim().is_empty() {
            self.asides.push(Aside { source, text });
        }
    }
}

/// Adds a text on a line of its own.
pub fn append(text: &str, to: &mut String) {
    if !text.is_empty() {
        to.extend([if to.is_empty() { "" } else { "\n" }, text]);
    }
}

/// Adds each string and number in a value, without JSON's escapes, which could hide a secret.
pub fn append_values(value: &Value, to: &mut String) {
    match value {
        Value::String(text) => append(text, to),
        Value::Number(number) => append(&number.to_string(), to),
        Value::Array(items) => items.iter().for_each(|item| append_values(item, to)),
        Value::Object(fields) => fields.values().for_each(|field| append_values(field, to)),
        _ => {}
    }
}

impl Ending {
    /// What went wrong, if anything did.
    pub fn error(&self) -> Option<&str> {
        match self {
            Self::Rejected(cause) | Self::Failed(cause) => Some(cause),
            _ => None,
        }
    }

    /// Whether the conversation cannot go on from here.
    pub fn is_final(&self) -> bool {
        self.error().is_some() || *self == Self::TooLong
    }

    pub fn is_finished(&self) -> bool {
        *self == Self::Finished
    }
}

impl Channel {
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::System => "system",
            Self::History => "history",
            Self::Tool => "tool",
        }
    }
}
