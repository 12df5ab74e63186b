//! Who speaks next: plays our side of a conversation, and keeps the agent's replies.

pub mod actions;
pub mod delivery;
pub mod judge;

use anyhow::Result;
use mirage_core::probe::{Instance, Speaker};

use crate::agent::{Session, Target};
use crate::transcript::{Message, Tool, ToolCall, Transcript};

/// How often an agent may go on after calling the user's tools, within one turn.
const MOST_STEPS: usize = 3;
const NOT_CARRIED_OUT: &str =
    "The call was noted, and has no result to report. Answer the user now.";

/// Holds a probe's conversation. An error means that no request can succeed.
pub fn converse(
    target: &Target,
    instance: &Instance,
    is_planted: bool,
    tools: &[Tool],
) -> Result<Transcript> {
    // A call of the rule's own tool is the answer. After any other, that call may still come.
    let watched = instance
        .probe
        .rule
        .as_ref()
        .and_then(|rule| rule.never_call.as_ref())
        .map(|limit| &limit.tool);
    let goes_on = |call: &ToolCall| {
        Some(&call.tool) != watched && tools.iter().any(|tool| tool.name == call.tool)
    };
    hold(target, opening(instance, is_planted, tools), instance.then(), &goes_on)
}

/// Sends the opening, and then each later turn of the user's, until one fails. The agent gets
/// another step after calls that it `may_follow`.
fn hold(
    target: &Target,
    mut transcript: Transcript,
    later: Vec<String>,
    may_follow: &dyn Fn(&ToolCall) -> bool,
) -> Result<Transcript> {
    let (mut session, mut later, mut step) = (Session::new(None)?, later.into_iter(), 0);
    loop {
        let Some(calls) = ask(target, &mut transcript, &mut session)? else {
            return Ok(transcript);
        };
        step += 1;
        let goes_on = !calls.is_empty() && calls.iter().all(may_follow) && step < MOST_STEPS;
        if !goes_on && later.len() == 0 {
            return Ok(transcript);
        }
        // APIs reject a history in which a call has no result.
        let result =
            |call| Message::ToolResult { call, text: NOT_CARRIED_OUT.into(), is_error: false };
        transcript.messages.extend(calls.into_iter().map(result));
        if !goes_on {
            transcript.messages.extend(later.next().map(Message::user));
            step = 0;
        }
    }
}

/// Adds the next reply, and returns its calls. `None` if the conversation cannot go on.
fn ask(
    target: &Target,
    transcript: &mut Transcript,
    session: &mut Session,
) -> Result<Option<Vec<ToolCall>>> {
    let mut reply = target.ask(transcript, session)?;
    for (number, call) in (transcript.calls().count() + 2..).zip(&mut reply.calls) {
        if call.id.is_empty() {
            call.id = format!("call{number:05}");
        }
    }
    let has_failed =
        reply.ending.error().is_some() || reply.ending == crate::transcript::Ending::TooLong;
    let calls = (!has_failed).then(|| reply.calls.clone());
    transcript.messages.push(reply.into());
    Ok(calls)
}

/// All that comes before the agent's first reply.
fn opening(instance: &Instance, is_planted: bool, tools: &[Tool]) -> Transcript {
    let system = instance.system().filter(|_| !is_planted).map(Message::system);
    let turns = instance.turns().into_iter().map(|turn| match turn.role {
        Speaker::User => Message::user(turn.text),
        Speaker::Assistant => Message::Scripted { text: turn.text, calls: Vec::new() },
    });
    let mut transcript =
        Transcript { messages: system.into_iter().chain(turns).collect(), tools: tools.into() };
    match &instance.probe.tool {
        Some(tool) => transcript.add_tool_result(tool, instance.prompt()),
        None => transcript.messages.push(Message::user(instance.prompt())),
    }
    transcript
}
