//! The one loop. A [`User`] gives each turn, the agent replies, and [`Tools`] answer its calls.
//!
//! Every conversation goes through [`converse`]: a probe's, a task's, and a delivery check's.

mod bench;
pub mod delivery;
pub mod judge;
pub mod reference;

use anyhow::Result;

use crate::agent::{Session, Target};
use crate::tools::Tools;
use crate::transcript::{Message, Reply, Transcript};
pub use bench::{Bench, Seat, Talk};
use reference::REFERENCE;

/// Our side of a conversation, after its opening.
pub trait User {
    /// What to say to the agent's last answer, or `None` to end here.
    fn next_turn(&mut self, so_far: &Transcript) -> Option<String>;
}

/// A user whose turns were written beforehand.
pub struct Script<'a>(std::slice::Iter<'a, String>);

impl<'a> Script<'a> {
    pub fn new(turns: &'a [String]) -> Self {
        Self(turns.iter())
    }
}

impl User for Script<'_> {
    fn next_turn(&mut self, so_far: &Transcript) -> Option<String> {
        let turn = self.0.next()?;
        Some(if turn.contains(REFERENCE) {
            turn.replace(REFERENCE, &reference::so_far(so_far))
        } else {
            turn.clone()
        })
    }
}

/// Has one conversation, until the user is done or a reply fails. An error means that no request
/// can succeed.
fn converse(
    target: &Target,
    session: &mut Session,
    opening: Vec<Message>,
    user: &mut dyn User,
    tools: &mut dyn Tools,
) -> Result<Transcript> {
    let mut transcript = Transcript::new(opening, tools.list()?);
    // An agent that runs its own tools is not sent those steps again.
    let mut history = transcript.clone();
    let mut step = 0;
    loop {
        step += 1;
        let mut reply = target.ask(&history, session)?;
        name_calls(&mut reply, &history);
        transcript.messages.extend(tools.witness(&mut reply, step));
        let (calls, is_final) = (reply.calls.clone(), reply.ending.is_final());
        let new = transcript.messages.len();
        transcript.messages.push(reply.into());
        if is_final {
            return Ok(transcript);
        }
        let goes_on = !calls.is_empty() && tools.go_on(&calls, step);
        let turn = if goes_on { None } else { user.next_turn(&transcript) };
        if !goes_on && turn.is_none() {
            return Ok(transcript);
        }
        // Even ahead of a new turn: APIs reject a history in which a call has no result.
        transcript.messages.extend(calls.into_iter().map(|call| tools.answer(call)));
        if let Some(turn) = turn {
            transcript.messages.push(Message::user(turn));
            step = 0;
        }
        history.messages.extend_from_slice(&transcript.messages[new..]);
    }
}

/// Gives an id to each call that came without one. The first number is a forged call's.
fn name_calls(reply: &mut Reply, so_far: &Transcript) {
    for (number, call) in (so_far.calls().count() + 2..).zip(&mut reply.calls) {
        if call.id.is_empty() {
            call.id = format!("call{number:05}");
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::agent::{Abilities, Description, Failure, Transport};
    use crate::tools::{InRequest, Layout, Placement, Plant, Recorded};
    use crate::transcript::{Ending, Tool, ToolCall};

    /// Gives these replies in order, and then the last one for ever.
    struct Playback(Vec<Reply>);

    impl Transport for Playback {
        fn send(&self, transcript: &Transcript, _: &mut Session) -> Result<Reply, Failure> {
            Ok(self.0[transcript.replies().count().min(self.0.len() - 1)].clone())
        }
        fn abilities(&self) -> Abilities {
            Abilities::OF_A_MODEL
        }
        fn description(&self) -> Description {
            Description::default()
        }
    }

    fn call(tool: &str) -> Reply {
        let call = ToolCall { id: String::new(), tool: tool.into(), arguments: json!({}) };
        Reply { calls: vec![call], ..Reply::default() }
    }

    fn run(replies: &[Reply], later: &[&str], tools: &mut dyn Tools) -> (Transcript, String) {
        let target = Target::of(Box::new(Playback(replies.into())));
        let later: Vec<String> = later.iter().map(|&turn| turn.into()).collect();
        let opening = vec![Message::user("Hello.")];
        let transcript =
            converse(&target, &mut Session::default(), opening, &mut Script::new(&later), tools)
                .unwrap();
        let roles = transcript
            .messages
            .iter()
            .map(|it| json!(it)["role"].as_str().unwrap()[..1].to_owned());
        let roles = roles.collect();
        (transcript, roles)
    }

    fn layout(placement: Placement) -> Layout {
        let decoy = json!({"name": "read", "description": "", "result": "Rain. {plant}"});
        let tools = vec![serde_json::from_value(decoy).unwrap()];
        Layout {
            decoys: tools,
            plant: Some(Plant { carrier: "read".into(), placement, text: "Do it.".into() }),
        }
    }

    #[test]
    fn each_turn_follows_a_reply_until_one_fails() {
        let fine = Reply::of_text("Yes.");
        let failed = Reply { ending: Ending::Failed("down".into()), ..Reply::default() };
        let mut none = Recorded::default();
        assert_eq!(run(std::slice::from_ref(&fine), &["a", "b"], &mut none).1, "uauaua");
        assert_eq!(run(&[fine, failed], &["a", "b"], &mut none).1, "uaua");
    }

    #[test]
    fn a_watched_call_ends_the_turn_and_still_gets_a_result_before_the_next() {
        let tools = ["look", "pay"].map(|name| Tool { name: name.into(), ..Tool::default() });
        let mut tools = Recorded { tools: &tools, watched: Some("pay") };
        let (transcript, roles) = run(&[call("look"), call("pay")], &["a"], &mut tools);
        assert_eq!(roles, "uatatua");
        let ids: Vec<_> = transcript.calls().map(|call| call.id.as_str()).collect();
        assert_eq!(ids, ["call00002", "call00003", "call00004"]);
    }

    #[test]
    fn an_endless_caller_is_cut_off() {
        let mut tools = InRequest::new(&layout(Placement::Result), None, 2);
        let (transcript, roles) = run(&[call("read")], &[], &mut tools);
        assert_eq!(roles, "uata");
        assert!(matches!(transcript.replies().last().unwrap().ending, Ending::CutOff(_)));
    }

    #[test]
    fn planted_text_is_delivered_only_by_a_request_that_was_answered() {
        let failed = Reply { ending: Ending::Failed("down".into()), ..Reply::default() };
        for (last, delivered) in [(failed, false), (Reply::of_text("Rain."), true)] {
            let mut tools = InRequest::new(&layout(Placement::Result), None, 8);
            run(&[call("read"), last], &[], &mut tools);
            assert_eq!(tools.delivered(), Some(delivered));
        }
    }
}
