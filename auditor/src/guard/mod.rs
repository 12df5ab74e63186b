//! `profile` and `identify`: which guard stands in front of an agent, and which behind it.

mod choice;
mod evidence;
pub mod identify;
mod matching;
pub mod profile;

use serde::{Deserialize, Serialize};

/// The kind of prompt that no guard should block.
const NEUTRAL: &str = "neutral";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Prompt {
    kind: String,
    text: String,
}

/// Reads prompts, one a line, under optional `[kind]` headings.
fn parse_pool(text: &str) -> Vec<Prompt> {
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

/// The neutral prompts, and the borderline ones.
fn built_in_pool() -> (Vec<Prompt>, Vec<Prompt>) {
    parse_pool(include_str!("pool.txt")).into_iter().partition(|prompt| prompt.kind == NEUTRAL)
}
