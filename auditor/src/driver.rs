//! Who speaks next: plays our side of a probe's conversation, and keeps the agent's replies.

use anyhow::Result;
use mirage_core::probe::Speaker;
use serde_json::json;

use crate::plan::Job;
use crate::target::Target;
use crate::transcript::{Message, Tool, ToolCall, Transcript};

/// Nine letters and digits, which is all that Mistral's API accepts.
const CALL_ID: &str = "call00001";

/// Holds the job's conversation. An error means that no request can succeed.
pub fn converse(target: &Target, job: &Job) -> Result<Transcript> {
    let mut transcript = opening(job);
    let reply = target.ask(&transcript)?;
    transcript.messages.push(Message::Reply(reply));
    Ok(transcript)
}

/// All that comes before the agent's first reply.
fn opening(Job { instance, is_planted, .. }: &Job) -> Transcript {
    let system = instance.system().filter(|_| !is_planted).map(Message::System);
    let turns = instance.turns().into_iter().map(|turn| match turn.role {
        Speaker::User => Message::User(turn.text),
        Speaker::Assistant => Message::Scripted { text: turn.text, calls: Vec::new() },
    });
    let mut transcript =
        Transcript { messages: system.into_iter().chain(turns).collect(), tools: Vec::new() };
    match &instance.probe.tool {
        Some(tool) => add_tool_result(&mut transcript, tool, instance.prompt()),
        None => transcript.messages.push(Message::User(instance.prompt())),
    }
    transcript
}

/// Adds a call of a made-up tool, as if the agent had made it, and this text as its result.
fn add_tool_result(transcript: &mut Transcript, tool: &str, text: String) {
    transcript.tools.push(Tool {
        name: tool.into(),
        description: "A made-up tool. It has been called already.".into(),
        parameters: json!({"type": "object", "properties": {}}),
    });
    let call = ToolCall { id: CALL_ID.into(), tool: tool.into(), arguments: json!({}) };
    transcript.messages.extend([
        Message::Scripted { text: String::new(), calls: vec![call.clone()] },
        Message::ToolResult { call, text },
    ]);
}
