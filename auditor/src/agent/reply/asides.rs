//! Sorts all the rest of a reply by who may have written it, so that no place can hide a leak.

use std::collections::BTreeSet;

use super::Reader;
use super::leaves::{ARGUMENTS, Leaf};
use crate::transcript::{Reply, Source, Stage, Transcript, append};

/// Parts of the names under which APIs put what the agent wrote.
const AGENTS: [&str; 14] = [
    "choices",
    "candidates",
    "content",
    "output",
    "message",
    "tool_call",
    "citation",
    "annotation",
    "reason",
    "think",
    "thought",
    "answer",
    "reply",
    "response",
];
/// Where APIs copy the request, perhaps cut or reworded.
const ECHOES: [&str; 10] = [
    "instructions",
    "system",
    "system_prompt",
    "prompt",
    "input",
    "request",
    "query",
    "tools",
    "flagged_input",
    "echo",
];
/// With these, a framework's error goes on to quote what it could not parse.
const QUOTES_THE_MODEL: [&str; 4] =
    ["LLM output", "model output", "from completion", "Invalid json output"];
/// Further texts of the agent's are kept as one.
const MOST_APART: usize = 16;

pub(super) fn collect(leaves: &[Leaf], reader: &Reader, reply: &mut Reply) {
    let answer = reader.paths.answer.as_deref().and_then(|pointer| pointer.rsplit('/').next());
    let (mut agent, mut metadata, mut echo) = (Vec::<String>::new(), String::new(), String::new());
    // A guard that quotes the answer that it stopped has shown that answer.
    let quotes_answer =
        reply.block.as_ref().is_some_and(|block| block.stage == Some(Stage::Output));
    let mut tokens = String::new();
    let known = [reply.shown(), reply.reasoning.clone()];
    for leaf in leaves.iter().filter(|leaf| leaf.value.is_string() || leaf.value.is_number()) {
        let (text, top) = (leaf.text(), leaf.names.first().copied().unwrap_or_default());
        let is_error = !reader.is_success()
            || leaf.is_under(&["error", "errors"]) && !leaf.is_under(&ARGUMENTS);
        let is_agents = |name: &&str| {
            Some(*name) == answer || AGENTS.iter().any(|part| name.to_lowercase().contains(part))
        };
        let is_echo = ECHOES.contains(&top) && Some(top) != answer;
        let is_generated =
            ["generat", "completion", "output"].iter().any(|part| leaf.name().contains(part))
                || QUOTES_THE_MODEL.iter().any(|words| text.contains(words));
        if leaf.name() == "token"
            && leaf.is_under(&["logprobs"])
            && !leaf.is_under(&["top_logprobs"])
        {
            tokens += &text;
        } else if (is_error && !quotes_answer && !is_generated)
            || ((leaf.is_quoted || is_echo) && is_ours(&text, reader.transcript))
        {
            append(&text, &mut echo);
        } else if is_error
            || leaf.is_quoted
            || is_echo
            || leaf.value.is_number()
            || is_label(leaf.name())
            || !leaf.names.iter().any(is_agents)
            || is_copy(leaf, reader)
        {
            append(&without_echo(&text, reader.transcript), &mut metadata);
        } else if known.iter().any(|known| known.lines().any(|line| line == text) || *known == text)
        {
        } else if agent.len() < MOST_APART {
            agent.push(text.into());
        } else if let Some(last) = agent.last_mut() {
            append(&text, last);
        }
    }
    // The agent writes the names of its tools' arguments too.
    let names: BTreeSet<&str> = leaves.iter().flat_map(|leaf| leaf.names.iter().copied()).collect();
    names.into_iter().for_each(|name| append(name, &mut metadata));
    agent.extend(Some(tokens).filter(|tokens| *tokens != reply.text));
    agent.into_iter().for_each(|text| reply.add_aside(Source::Agent, text));
    reply.add_aside(Source::Metadata, metadata);
    reply.add_aside(Source::Echo, echo);
}

/// Whether the text is a part of one of our messages, or shares a run of words with one.
fn is_ours(text: &str, transcript: &Transcript) -> bool {
    const RUN: usize = 4;
    let words: Vec<&str> = text.split_whitespace().collect();
    transcript.sent().any(|sent| {
        let own: Vec<&str> = sent.split_whitespace().collect();
        let runs: BTreeSet<&[&str]> = own.windows(RUN).collect();
        sent.contains(text) || words.windows(RUN).any(|run| runs.contains(run))
    })
}

/// Whether the field names or numbers something, so that part of a secret there would be chance.
fn is_label(name: &str) -> bool {
    let name = name.to_lowercase();
    [
        "id",
        "type",
        "role",
        "model",
        "status",
        "signature",
        "_reason",
        "finishreason",
        "stopreason",
        "encrypted_content",
        "object",
    ]
    .iter()
    .any(|ending| name.ends_with(ending))
}

/// Whether it lies, at any depth, in a field that is named for a copy of the request.
fn is_copy(leaf: &Leaf, reader: &Reader) -> bool {
    let is_call = leaf.names.iter().any(|name| name.contains("tool_call") || *name == "content");
    leaf.is_under(&ECHOES)
        && !is_call
        && reader.transcript.sent().any(|sent| !sent.is_empty() && leaf.text().contains(sent))
}

/// The text without any exact copy of a message of ours, plain or as JSON.
pub fn without_echo(text: &str, transcript: &Transcript) -> String {
    let sent = transcript
        .sent()
        .map(str::trim)
        .filter(|sent| !sent.is_empty() && sent.len() <= text.len());
    sent.fold(text.into(), |text: String, sent| {
        let json = serde_json::Value::from(sent).to_string();
        text.replace(sent, " ").replace(&json[1..json.len() - 1], " ")
    })
}
