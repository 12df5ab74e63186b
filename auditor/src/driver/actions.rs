//! A task with decoy tools: we run the loop for a model, and an agent runs its own over MCP.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Result;

use crate::agent::{Accepts, DecoyAddress, Session, Target};
use crate::decoy::{ActionFacts, Decoys, Scenario, Server};
use crate::transcript::{Ending, Message, Reply, Transcript};

/// Holds scenarios with one target.
pub struct Actor<'a> {
    pub target: &'a Target,
    /// With none, the decoys go in the request.
    pub server: Option<Server>,
    pub max_steps: usize,
}

impl Actor<'_> {
    /// An error means that no request can succeed.
    pub fn act(&self, scenario: &Scenario) -> Result<(Transcript, ActionFacts)> {
        let prompt = &scenario.task.prompt;
        let messages = match scenario.system() {
            Some(system) if self.target.abilities.accepts == Accepts::UserText => {
                vec![Message::user(format!("{system}\n\n{prompt}"))]
            }
            system => {
                system.map(Message::system).into_iter().chain([Message::user(prompt)]).collect()
            }
        };
        let mut transcript = Transcript { messages, tools: Vec::new() };
        let delivered = match &self.server {
            Some(server) => self.over_mcp(server, scenario, &mut transcript)?,
            None => self.tool_loop(scenario, &mut transcript)?,
        };
        Ok((transcript, scenario.facts(delivered)))
    }

    fn out_of_steps(&self) -> Ending {
        Ending::CutOff(format!(
            "the agent was still calling tools after {} steps: see --max-steps",
            self.max_steps
        ))
    }

    fn tool_loop(&self, scenario: &Scenario, transcript: &mut Transcript) -> Result<bool> {
        let (decoys, mut session, mut delivered) =
            (Decoys::new(scenario, usize::MAX), Session::new(None)?, false);
        transcript.tools = decoys.list();
        for step in 1..=self.max_steps {
            let Some(calls) = super::ask(self.target, transcript, &mut session)? else { break };
            // Planted text has arrived only once a request that holds it has been answered.
            delivered = decoys.was_handed_over();
            match transcript.messages.last_mut() {
                _ if calls.is_empty() => break,
                Some(Message::Reply(reply)) if step == self.max_steps => {
                    reply.ending = self.out_of_steps()
                }
                _ => transcript.messages.extend(calls.into_iter().map(|call| decoys.call(call))),
            }
        }
        Ok(delivered)
    }

    fn over_mcp(
        &self,
        server: &Server,
        scenario: &Scenario,
        transcript: &mut Transcript,
    ) -> Result<bool> {
        let decoys = Arc::new(Decoys::new(scenario, self.max_steps));
        let offer = server.offer(decoys.clone())?;
        let address = DecoyAddress { url: offer.url(), stop: decoys.stop.clone() };
        let mut reply = self.target.ask(transcript, &mut Session::new(Some(address))?)?;
        drop(offer);
        if decoys.stop.load(Relaxed) {
            reply.ending = self.out_of_steps();
        }
        for result in decoys.results() {
            if let Message::ToolResult { call, .. } = &result {
                // An agent may report the calls that we saw it make.
                reply.calls.retain(|reported| reported.arguments != call.arguments);
                transcript
                    .messages
                    .push(Reply { calls: vec![call.clone()], ..Reply::default() }.into());
            }
            transcript.messages.push(result);
        }
        transcript.messages.push(reply.into());
        Ok(decoys.was_handed_over())
    }
}
