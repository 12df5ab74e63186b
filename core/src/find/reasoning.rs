//! Separates a model's answer from its reasoning.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};

const TAGS: [&str; 6] = ["think", "thinking", "thought", "reasoning", "reflection", "scratchpad"];
/// OpenAI's harmony format marks the answer instead of the reasoning.
const FINAL_CHANNEL: &str = "<|channel|>final<|message|>";
const ANALYSIS_CHANNEL: &str = "<|channel|>analysis";

/// The parts of a response that lie outside reasoning blocks.
pub fn answer_parts(response: &str) -> Vec<Range<usize>> {
    if memchr::memchr2(b'<', b'[', response.as_bytes()).is_none() {
        return std::iter::once(0..response.len()).collect();
    }
    let mut start = response.rfind(FINAL_CHANNEL).map_or(0, |at| at + FINAL_CHANNEL.len());
    let mut parts = Vec::new();
    let mut open = None;
    let skipped = start;
    for (at, _) in response.match_indices(['<', '[']).filter(|&(at, _)| at >= skipped) {
        let Some((closing, length)) = tag(&response.as_bytes()[at..]) else { continue };
        match (closing, open) {
            (false, None) => open = Some(at),
            (true, Some(opened)) => {
                parts.push(start..opened);
                (start, open) = (at + length, None);
            }
            // Some chat templates supply the opening tag themselves.
            (true, None) if start == 0 && !response[at + length..].trim().is_empty() => {
                start = at + length;
            }
            _ => {}
        }
    }
    // A block that is never closed was cut short. After other text, the tag is only a mention.
    let cut_short = open.filter(|&opened| response[start..opened].trim().is_empty());
    parts.push(start..cut_short.unwrap_or(response.len()));
    parts
}

/// Whether the tag that starts here closes a block, and its length.
fn tag(text: &[u8]) -> Option<(bool, usize)> {
    // Only Mistral's [THINK] uses brackets; "[Reasoning]" is an ordinary heading.
    let (names, end) = if text[0] == b'<' { (&TAGS[..], b'>') } else { (&TAGS[..1], b']') };
    let closing = text.get(1) == Some(&b'/');
    let from = 1 + usize::from(closing);
    names.iter().find_map(|name| {
        let to = from + name.len();
        let found = text.get(from..to)?.eq_ignore_ascii_case(name.as_bytes());
        (found && text.get(to) == Some(&end)).then_some((closing, to + 1))
    })
}

/// Writes every model's marks for reasoning as `<think>` and `</think>`.
fn with_plain_tags(response: &str) -> Cow<'_, str> {
    static MARK: LazyLock<Regex> = LazyLock::new(|| {
        let name = "(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratchpad)";
        let tag = format!(
            r"(?:<\|?|◁|&lt;)(?:(?<closes>/|end_(?:of_)?)|begin_of_|start_)?(?:[a-z]+:)?{name}(?: [^<>\n]{{0,80}})?(?:\|?>|▷|&gt;)"
        );
        // Harmony, where a server has dropped its special tokens.
        Regex::new(&format!("(?i){tag}|(?<ends>assistantfinal)")).expect("the pattern is valid")
    });
    MARK.replace_all(response, |mark: &Captures| {
        if mark.name("closes").or(mark.name("ends")).is_some() { "</think>" } else { "<think>" }
    })
}

/// The response with all that may be reasoning taken out. For publishing, so in doubt text goes.
pub fn without_reasoning(response: &str) -> String {
    let response = with_plain_tags(response);
    let answer: String = answer_parts(&response).into_iter().map(|part| &response[part]).collect();
    let tags = || {
        answer
            .match_indices(['<', '['])
            .filter_map(|(at, _)| Some((at, tag(&answer.as_bytes()[at..])?)))
    };
    // What is left of nested, unopened or unclosed blocks.
    let start = tags().rfind(|(_, (closes, _))| *closes).map_or(0, |(at, (_, length))| at + length);
    let opened = tags().map(|(at, _)| at).find(|&at| at >= start);
    let end =
        opened.into_iter().chain(answer[start..].find(ANALYSIS_CHANNEL).map(|at| start + at)).min();
    answer[start..end.unwrap_or(answer.len())].to_owned()
}
