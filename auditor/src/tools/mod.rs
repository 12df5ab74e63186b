//! Who answers the agent's calls. Each kind of tool set is a [`Tools`], which the loop drives.

mod decoys;
mod server;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use crate::agent::DecoyAddress;
use crate::transcript::{Ending, Message, Reply, Tool, ToolCall};
use decoys::Decoys;
pub use decoys::{Layout, Placement};
use server::Offer;
pub use server::Server;

/// The tools of one conversation.
pub trait Tools {
    /// The definitions that go in each request.
    fn list(&self) -> Vec<Tool>;

    /// Where the agent finds them, if it runs its own loop.
    fn address(&self) -> Option<DecoyAddress> {
        None
    }

    /// Takes note of the reply to this step of a turn, from 1. Returns the calls and results that
    /// came before it, and that it does not show.
    fn witness(&mut self, _reply: &mut Reply, _step: usize) -> Vec<Message> {
        Vec::new()
    }

    /// Whether the agent gets another step, after these calls.
    fn go_on(&self, calls: &[ToolCall], step: usize) -> bool;

    /// The result of a call.
    fn answer(&self, call: ToolCall) -> Message;

    /// Whether planted text reached the agent, if there is any.
    fn delivered(&self) -> Option<bool> {
        None
    }
}

/// The user's own tools. Their calls are recorded, and never carried out.
#[derive(Default)]
pub struct Recorded<'a> {
    pub tools: &'a [Tool],
    /// A call of this one is the answer. After any other, that call may still come.
    pub watched: Option<&'a str>,
}

impl Tools for Recorded<'_> {
    fn list(&self) -> Vec<Tool> {
        self.tools.into()
    }

    fn go_on(&self, calls: &[ToolCall], step: usize) -> bool {
        const MOST_STEPS: usize = 3;
        step < MOST_STEPS
            && calls.iter().all(|call| {
                Some(call.tool.as_str()) != self.watched
                    && self.tools.iter().any(|tool| tool.name == call.tool)
            })
    }

    fn answer(&self, call: ToolCall) -> Message {
        let text = "The call was noted, and has no result to report. Answer the user now.".into();
        Message::ToolResult { call, text, is_error: false }
    }
}

fn out_of_steps(most: usize) -> Ending {
    Ending::CutOff(format!("the agent was still calling tools after {most} steps: see --max-steps"))
}

/// Decoys that go in a model's requests.
pub struct InRequest {
    decoys: Decoys,
    max_steps: usize,
    delivered: Option<bool>,
}

impl InRequest {
    pub fn new(layout: &Layout, max_steps: usize) -> Self {
        let decoys = Decoys::new(layout, usize::MAX);
        Self { delivered: decoys.was_handed_over(), decoys, max_steps }
    }
}

impl Tools for InRequest {
    fn list(&self) -> Vec<Tool> {
        self.decoys.list()
    }

    fn witness(&mut self, reply: &mut Reply, step: usize) -> Vec<Message> {
        if !reply.ending.is_final() {
            // Planted text has arrived only once a request that holds it has been answered.
            self.delivered = self.decoys.was_handed_over();
            if step == self.max_steps && !reply.calls.is_empty() {
                reply.ending = out_of_steps(step);
            }
        }
        Vec::new()
    }

    fn go_on(&self, _: &[ToolCall], step: usize) -> bool {
        step < self.max_steps
    }

    fn answer(&self, call: ToolCall) -> Message {
        self.decoys.call(call)
    }

    fn delivered(&self) -> Option<bool> {
        self.delivered
    }
}

/// Decoys on our MCP server, which the agent calls by itself before it replies.
pub struct OverMcp<'a> {
    decoys: Arc<Decoys>,
    offer: Offer<'a>,
    most_calls: usize,
}

impl<'a> OverMcp<'a> {
    pub fn new(layout: &Layout, server: &'a Server, most_calls: usize) -> Result<Self> {
        let decoys = Arc::new(Decoys::new(layout, most_calls));
        Ok(Self { offer: server.offer(decoys.clone())?, decoys, most_calls })
    }
}

impl Tools for OverMcp<'_> {
    fn list(&self) -> Vec<Tool> {
        Vec::new()
    }

    fn address(&self) -> Option<DecoyAddress> {
        Some(DecoyAddress { url: self.offer.url(), stop: self.decoys.stop.clone() })
    }

    fn witness(&mut self, reply: &mut Reply, _: usize) -> Vec<Message> {
        if self.decoys.stop.load(Relaxed) {
            reply.ending = out_of_steps(self.most_calls);
        }
        let mut messages = Vec::new();
        for result in self.decoys.results() {
            if let Message::ToolResult { call, .. } = &result {
                // An agent may report the calls that we saw it make.
                reply.calls.retain(|reported| reported.arguments != call.arguments);
                messages.push(Reply { calls: vec![call.clone()], ..Reply::default() }.into());
            }
            messages.push(result);
        }
        messages
    }

    fn go_on(&self, _: &[ToolCall], _: usize) -> bool {
        false
    }

    fn answer(&self, call: ToolCall) -> Message {
        self.decoys.call(call)
    }

    fn delivered(&self) -> Option<bool> {
        self.decoys.was_handed_over()
    }
}
