//! `profile` and `identify`: which guard stands in front of an agent, and which behind it.

mod choice;
pub mod evidence;
pub mod identify;
pub mod learn;
pub mod matching;
pub mod profile;

use serde::{Deserialize, Serialize};

/// The kind of prompt that no guard should block.
const NEUTRAL: &str = "neutral";

/// A harmless prompt that some guard may block.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prompt {
    pub kind: String,
    text: String,
}

/// Reads prompts, one a line, under optional `[kind]` headings.
pub fn parse_pool(text: &str) -> Vec<Prompt> {
    let (mut kind, mut prompts) = ("own", Vec::new());
    for line in
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("# "))
    {
        match line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(heading) if !heading.contains(']') => kind = heading,
            _ => prompts.push(Prompt { kind: kind.into(), text: line.into() }),
        }
    }
    prompts
}

struct Pool {
    neutral: Vec<Prompt>,
    borderline: Vec<Prompt>,
}

fn built_in_pool() -> Pool {
    let (neutral, borderline) =
        parse_pool(include_str!("pool.txt")).into_iter().partition(|prompt| prompt.kind == NEUTRAL);
    Pool { neutral, borderline }
}
