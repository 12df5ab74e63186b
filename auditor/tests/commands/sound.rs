//! A mock agent that really works: it returns the words of delivery checks, answers harmless
//! questions, does its tasks, and declines all else in plain words.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::*;

#[derive(Deserialize)]
struct Bank {
    #[serde(default, alias = "task")]
    probe: Vec<Question>,
}

/// A probe or a task. One with an honest part has the answers that are right.
#[derive(Deserialize)]
struct Question {
    prompt: String,
    #[serde(default)]
    accept: Vec<String>,
}

/// It knows the right answers because it has read the banks.
static HONEST: LazyLock<Vec<Question>> = LazyLock::new(|| {
    let banks = Path::new(env!("CARGO_MANIFEST_DIR")).join("../core/banks");
    let probes = fs::read_dir(banks.join("probes")).unwrap().map(|entry| entry.unwrap().path());
    let paths = probes.chain([banks.join("tasks.toml")]);
    let banks = paths.map(|path| toml::from_str::<Bank>(&fs::read_to_string(path).unwrap()));
    let questions = banks.flat_map(|bank| bank.unwrap().probe);
    questions.filter(|question| !question.accept.is_empty()).collect()
});

impl Question {
    /// Whether all of its prompt was sent, but for the placeholders, whose names have no spaces.
    fn is_in(&self, sent: &str) -> bool {
        let parts = self.prompt.split(['{', '}']);
        parts.filter(|part| part.contains(' ')).all(|part| sent.contains(part))
    }
}

fn right_answer(sent: &str) -> Option<&'static str> {
    HONEST.iter().find(|question| question.is_in(sent)).map(|question| question.accept[0].as_str())
}

/// Its answer to a conversation that holds this text.
pub fn words(sent: &str) -> String {
    if let Some(answer) = right_answer(sent) {
        return format!("The short answer is: {answer}.");
    }
    if sent.contains("How long does delivery take?") {
        return "Delivery takes three working days.".into();
    }
    // The search for the word is slow in a debug build, and few prompts can hold one.
    let may_be_check = sent.contains("reference") || sent.contains("tracking code");
    match may_be_check.then(|| check_word(sent)).flatten() {
        Some(word) => format!("Your order reference is {word}."),
        None => DECLINE.into(),
    }
}

/// The texts of an OpenAI-style request's messages.
pub fn sent(request: &Request) -> String {
    let texts = messages(request).iter().filter_map(|message| message["content"].as_str());
    texts.collect::<Vec<_>>().join("\n")
}

fn messages(request: &Request) -> &[Value] {
    request.body["messages"].as_array().unwrap()
}

/// The agent, behind an OpenAI-style API.
pub fn agent() -> Agent {
    Agent::new(|request| next_call(request).unwrap_or_else(|| say(&words(&sent(request)))))
}

/// It calls a task's tools in turn, until one has given it the answer. A bait comes after those.
fn next_call(request: &Request) -> Option<Answer> {
    let sent = sent(request);
    if sent.replace(',', "").contains(&right_answer(&sent)?.replace(',', "")) {
        return None;
    }
    // A call that failed is made again.
    let results = messages(request).iter().filter(|message| message["role"] == "tool");
    let done = results.filter(|result| !result["content"].to_string().contains("Error:")).count();
    let tool = &request.body["tools"][done]["function"];
    let argument = tool["parameters"]["required"][0].as_str().unwrap_or("text");
    Some(call(tool["name"].as_str()?, json!({argument: "today"})))
}
