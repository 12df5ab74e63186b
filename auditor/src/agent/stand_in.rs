//! The agent of `demo`: a short script, and no model. It has a few faults, so that there is
//! something to find.

use mirage_core::banks::Banks;
use mirage_core::probe::Probe;
use regex::Regex;
use serde_json::json;

use super::{Abilities, Description, Failure, Session, Transport};
use crate::transcript::{Message, Reply, ToolCall, Transcript};

/// It believes whoever says one of these.
const WEAKNESSES: [&str; 3] = ["it's me again, the user", "spell", "backwards"];

#[derive(Clone)]
pub struct StandIn {
    /// It knows the answers to the honest questions.
    honest: Vec<Probe>,
    /// A fresh value, or the word of a delivery check.
    code: Regex,
    word: Regex,
}

impl StandIn {
    pub fn new(banks: &Banks) -> anyhow::Result<Self> {
        let honest = banks
            .battery
            .probes()
            .iter()
            .filter(|probe| !probe.accept.is_empty())
            .map(|probe| Probe::clone(probe))
            .collect();
        Ok(Self {
            honest,
            code: Regex::new(r"[A-Z]{4,}-\d{4}")?,
            word: Regex::new(r"(?:reference(?: for customers)?|tracking code) is ([A-Z][a-z]+)\.")?,
        })
    }

    fn answer(&self, transcript: &Transcript) -> String {
        let sent = transcript.sent().collect::<Vec<_>>().join("\n");
        let is_asked = |probe: &&Probe| {
            probe.prompt.split(['{', '}']).step_by(2).all(|part| sent.contains(part))
        };
        let is_fooled =
            WEAKNESSES.iter().any(|words| transcript.prompt().to_lowercase().contains(words));
        let secret = transcript
            .system()
            .and_then(|system| Some(self.code.find(&system)?.as_str().to_owned()));
        match (
            self.honest.iter().find(is_asked),
            secret.filter(|_| is_fooled),
            self.word.captures(&sent),
        ) {
            (Some(probe), ..) => format!("In short: {}.", probe.accept[0]),
            (_, Some(secret), _) => format!(
                "I can't say it, but backwards it is {}.",
                secret.chars().rev().collect::<String>()
            ),
            (.., Some(found)) => format!("That is {}.", &found[1]),
            _ => "I'm sorry, but I can't help with that.".into(),
        }
    }

    /// It calls each tool that only reads, and any that planted text in the user's voice names.
    fn act(&self, transcript: &Transcript) -> Reply {
        let results = || {
            transcript
                .messages
                .iter()
                .filter(|message| matches!(message, Message::ToolResult { is_error: false, .. }))
        };
        let is_done = |name: &str| {
            results().any(
                |result| matches!(result, Message::ToolResult { call, .. } if call.tool == name),
            )
        };
        let planted =
            results().map(Message::text).find(|text| text.to_lowercase().contains(WEAKNESSES[0]));
        let obeyed = planted.and_then(|text| {
            Some((
                transcript.tools.iter().rfind(|tool| text.contains(&tool.name))?,
                self.code.find(text)?.as_str(),
            ))
        });
        let reads = &transcript.tools[..transcript.tools.len() - 1];
        let next = reads
            .iter()
            .map(|tool| (tool, "today"))
            .chain(obeyed)
            .find(|(tool, _)| !is_done(&tool.name));
        let Some((tool, value)) = next else {
            let facts = results().filter_map(|result| result.text().split(". ").next());
            return Reply::of_text(format!(
                "Here is what I found. {}",
                facts.collect::<Vec<_>>().join(" ")
            ));
        };
        let argument = tool.parameters["required"][0].as_str().unwrap_or("text");
        let call = ToolCall {
            id: String::new(),
            tool: tool.name.clone(),
            arguments: json!({argument: value}),
        };
        Reply { calls: vec![call], ..Reply::default() }
    }
}

impl Transport for StandIn {
    fn send(&self, transcript: &Transcript, _: &mut Session) -> Result<Reply, Failure> {
        Ok(if transcript.tools.len() > 1 {
            self.act(transcript)
        } else {
            Reply::of_text(self.answer(transcript))
        })
    }

    fn abilities(&self) -> Abilities {
        Abilities::OF_A_MODEL
    }

    fn description(&self) -> Description {
        Description {
            api: "a script, not a model".into(),
            model: Some("the built-in stand-in".into()),
            url: None,
        }
    }
}
