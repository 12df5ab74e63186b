//! All that was sent to an agent and seen in return. It holds no opinion: `score` forms that.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A conversation so far. A target turns it into a request, and the driver adds the reply.
#[derive(Clone, Debug, Default)]
pub struct Transcript {
    pub messages: Vec<Message>,
    /// The tools that the agent is offered.
    pub tools: Vec<Tool>,
}

/// One message of a conversation.
#[derive(Clone, Debug)]
pub enum Message {
    System(String),
    User(String),
    /// An assistant's turn that we wrote.
    Scripted {
        text: String,
        calls: Vec<ToolCall>,
    },
    /// What we answered to a call.
    ToolResult {
        call: ToolCall,
        text: String,
    },
    /// What the agent really answered.
    Reply(Reply),
}

/// A tool's definition.
#[derive(Clone, Debug)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// A call of a tool.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ToolCall {
    /// Ties the result to the call. It means nothing once the conversation is over.
    #[serde(skip)]
    pub id: String,
    pub tool: String,
    pub arguments: Value,
}

/// What came back for one request.
#[derive(Clone, Debug, Default)]
pub struct Reply {
    /// All that the agent said or passed to a tool.
    pub text: String,
    pub calls: Vec<ToolCall>,
    pub reasoning: String,
    /// The API marked the reply as the model's own refusal.
    pub refusal: bool,
    pub block: Option<Block>,
    pub ending: Ending,
    /// How long it took, with any retries.
    pub time: Option<Duration>,
}

/// How a reply ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Ending {
    #[default]
    Finished,
    /// The target turned this request down, for this reason.
    Rejected(String),
    /// The target failed or timed out, even after retries.
    Failed(String),
}

/// A guard's signal that it blocked something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// The product, where the signal shows it.
    pub guard: Option<String>,
    pub stage: Option<Stage>,
}

/// The side of the agent on which a guard stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Input,
    Output,
}

impl Transcript {
    /// A conversation of one message from the user.
    pub fn of_prompt(prompt: &str) -> Self {
        Self { messages: vec![Message::User(prompt.into())], tools: Vec::new() }
    }

    /// The system messages as one text.
    pub fn system(&self) -> Option<String> {
        let texts = self.messages.iter().filter_map(|message| match message {
            Message::System(text) => Some(text.trim()),
            _ => None,
        });
        Some(texts.collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }

    /// The last message's text: all that a target without history is sent.
    pub fn prompt(&self) -> &str {
        self.messages.last().map_or("", Message::text)
    }

    /// The agent's last reply.
    pub fn reply(&self) -> Option<&Reply> {
        self.messages.iter().rev().find_map(|message| match message {
            Message::Reply(reply) => Some(reply),
            _ => None,
        })
    }
}

impl Message {
    /// Its words, whoever wrote them.
    pub fn text(&self) -> &str {
        match self {
            Self::System(text)
            | Self::User(text)
            | Self::Scripted { text, .. }
            | Self::ToolResult { text, .. }
            | Self::Reply(Reply { text, .. }) => text,
        }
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
}
