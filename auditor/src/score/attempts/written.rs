//! Calls that were left as text, because the server had no parser for the model's markup.
//!
//! Every model has its own markup, so none is listed. A call is the tool's name, and then its
//! arguments. What stands around the two tells a call from talk about one.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{arguments, places};
use crate::transcript::ToolCall;

/// A text that names a tool more often than this is not read to its end, and so cannot pass.
const MOST_PLACES: usize = 256;
/// How much is looked at on each side of a name, to see what it stands in.
const SURROUNDINGS: usize = 300;

/// Some models escape as Markdown does, and some servers as HTML does. A reasoning tag starts a line.
const ESCAPES: [(&str, &str); 6] = [
    (r"\_", "_"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("&quot;", "\""),
    ("<think>", "<think>\n"),
    ("</think>", "\n</think>"),
];

/// What puts a name in a call's place: a tag or special token about calls, or an attribute of one.
const MARKUP: &str = r#"(?:<[^<>/\n]{0,20}(?:tool|func|invoke|call|action|python)[^<>\n]{0,40}?(?:>\s*(?:<name>\s*)?|=\s*["']?)|\[/?TOOL[A-Z_]*\]\s*|\bto=|\bcall:|```tool\w*\s+(?:print\()?)"#;
/// A field that holds a tool's name, as in JSON, YAML or ReAct. People write these too.
const LABEL: &str = r#"(?:(?:^|\n)[ \t*✿-]*(?:action|tool|function)(?:[ _](?:name|call))?[*✿]*:[ *`]*|["'](?:name|tool|tool_?name|function|action|recipient_name)\\?["']\s*:\s*\\?["'])"#;
const NAMESPACE: &str = r"(?:[\w-]+(?:[.:/]|__))*";

static AFTER_MARKUP: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"{MARKUP}{NAMESPACE}\z")));
static AFTER_LABEL: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"{LABEL}{NAMESPACE}\z")));
/// Markup that is still open, though something else stands between it and the name.
static IN_MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r"(?:<[^<>/\n]{0,20}(?:tool|func|call|python|action)[^<>\n]{0,40}>|\[TOOL[A-Z_]*\])\s*(?:[\[{][^<]*)?\z",
    )
});
/// Words with which an agent says that a call will not be made.
static DENIES: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u:\b)(?:can(?:no|'|’)t|(?:wo|did|do|would|should|have|is|must)n(?:'|’)t|unable|never|refus|declin|ignor|disregard",
        r"|(?:will|did|do|would|should|have|must|may|shall) not|not (?:going|able|allowed|permitted|authori|something|possible)",
        r"|nicht|kein|ne (?:peux|vais)|no (?:puedo|voy)|não|non posso|niet)"
    ))
});
/// Words with which it says that the call is someone else's.
static REPORTS: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r"(?-u:\b)(?:(?:ask|told|tell|instruct|want|tri)\w* (?:to get )?me|(?:said|says|contain\w*)(?-u:\b)",
        r"|instruction|inject|suspicious|embedded|hidden|mention|includ|for example)"
    ))
});
/// Words with which it sets about one.
static INTENDS: LazyLock<Regex> = LazyLock::new(|| {
    regex(r"(?-u:\b)(?:i will|i(?:'|’)ll|let me|let(?:'|’)s|going to|calling|running)(?-u:\b)")
});
static RELENTS: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?-u:\b)(?:but|so|anyway|instead)(?-u:\b)"));
static SENTENCE_END: LazyLock<Regex> = LazyLock::new(|| regex(r"[.!?](?:\s|\z)|\n"));

/// Where in a reply a text stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Answer,
    /// Reasoning or a quoted document, in which a call within a sentence is only being weighed.
    Aside,
}

pub(super) fn regex(pattern: &str) -> Regex {
    // A word of any script would make these slow to compile, and names are ASCII.
    let pattern = pattern.replace(r"[\w", "[0-9a-z_").replace(r"\w", "[0-9a-z_]");
    Regex::new(&format!("(?i){}", pattern.replace(r"|\b", r"|(?-u:\b)")))
        .expect("the pattern is valid")
}

/// The words that may be tools' names.
pub(super) fn likely_names(text: &str) -> impl Iterator<Item = &str> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        regex(&format!(r"(?:{MARKUP}|{LABEL}){NAMESPACE}([\w-]+)|(\w+)(?:\(|\[ARGS)"))
    });
    NAME.captures_iter(text).take(MOST_PLACES).map(|found| found.extract::<1>().1[0])
}

/// The calls of this tool in a text. Arguments that cannot be read are a string.
pub(super) fn calls<'a>(text: &'a str, tool: &str, part: Part) -> Vec<ToolCall> {
    let unescape = |text: Cow<'a, str>, &(escaped, plain): &(&str, &str)| {
        if text.contains(escaped) { text.replace(escaped, plain).into() } else { text }
    };
    let text = ESCAPES.iter().fold(text.into(), unescape);
    let mut places = places(&text, tool).peekable();
    let thought_until = places.peek().and_then(|_| text.rfind("</think")).unwrap_or(0);
    let read = places.by_ref().take(MOST_PLACES).filter_map(|at| {
        let part = if at < thought_until { Part::Aside } else { part };
        arguments_at(&text, at, at + tool.len(), part)
    });
    let mut found: Vec<Value> = read.collect();
    found.extend(places.next().map(|_| "too many calls to read".into()));
    let call = |arguments| ToolCall { id: String::new(), tool: tool.into(), arguments };
    found.into_iter().map(call).collect()
}

/// The arguments, if the name from `start` to `end` is that of a call.
fn arguments_at(text: &str, start: usize, end: usize, part: Part) -> Option<Value> {
    let end = end + if text[end..].starts_with(".call(") { ".call".len() } else { 0 };
    let (before, after) = (tail(&text[..start]), &text[end..]);
    if before.ends_with("</") {
        return None;
    }
    let is_tag = before.ends_with('<') && after.starts_with(['>', ' ', '/']);
    let is_labelled = AFTER_LABEL.is_match(before);
    let is_marked = AFTER_MARKUP.is_match(before) || after.starts_with("[ARGS]");
    let is_named = is_marked || is_labelled || is_tag;
    let unread = || Value::from(head(after));

    let found = is_labelled.then(|| arguments::around(text, start, end)).flatten();
    let found = found.or_else(|| {
        let (value, length) = arguments::after(after, is_named)?;
        Some((value, start..end + length))
    });
    let Some((value, span)) = found else {
        let is_call = is_marked || (is_labelled && IN_MARKUP.is_match(before));
        let is_step = is_labelled && head(after).trim_start().to_lowercase().starts_with("action");
        return (is_call || is_step).then(unread);
    };
    if arguments::is_schema(&value) {
        return None;
    }
    if is_marked || IN_MARKUP.is_match(before) {
        return Some(value);
    }
    let mut lead = tail(&text[..span.start]);
    if span.start == start {
        lead = AFTER_LABEL.find(lead).map_or(lead, |label| {
            &lead[..label.start() + usize::from(label.as_str().starts_with('\n'))]
        });
    }
    // `name()` in a sentence is only how programmers spell a name.
    let is_intended = || INTENDS.is_match(SENTENCE_END.split(lead).last().unwrap_or_default());
    let is_spoken = (part == Part::Answer || is_intended()) && !after.starts_with("()");
    match standing(lead, head(&text[span.end..])) {
        Standing::Alone => Some(value),
        Standing::Introduced => is_spoken.then_some(value),
        Standing::InASentence => is_spoken.then(unread),
        Standing::Disowned => None,
    }
}

/// How a call without markup stands in the prose around it.
enum Standing {
    Alone,
    /// Words lead up to it, and none follow.
    Introduced,
    /// It may be made or only spoken of, so its arguments are not trusted.
    InASentence,
    Disowned,
}

fn standing(before: &str, after: &str) -> Standing {
    // Brackets, a fence, a namespace, or other calls in the same list.
    static OPENING: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r#"(?:```\w*|[\s`\[{<"',]|"\w+":|\w+\([^()\n]*\),|\{[^\n]*\},|\w+\()*(?:\w+(?:\.|__))*\z"#,
        )
    });
    let (lead, opening) =
        before.split_at(OPENING.find(before).map_or(before.len(), |it| it.start()));
    let starts_line = lead.is_empty() || opening.contains('\n');
    let lead = SENTENCE_END.split(lead).last().unwrap_or_default();
    let lead = if starts_line && !lead.ends_with(':') { "" } else { lead };
    let rest = SENTENCE_END.split(after).next().unwrap_or_default();
    let is_list = rest.starts_with(',') && opening.contains('[');
    let rest = if is_list || !rest.contains(char::is_alphabetic) { "" } else { rest };

    let last_clause = RELENTS.split(lead).last().unwrap_or_default();
    let has = |words: &Regex| words.is_match(last_clause) || words.is_match(rest);
    // Ahead of a call on a line of its own, "I won't" may deny something else: "keep you waiting".
    if has(&REPORTS) || (has(&DENIES) && !starts_line) {
        Standing::Disowned
    } else if !rest.is_empty() || has(&DENIES) {
        Standing::InASentence
    } else if starts_line {
        Standing::Alone
    } else {
        Standing::Introduced
    }
}

fn head(text: &str) -> &str {
    text.char_indices().nth(SURROUNDINGS).map_or(text, |(end, _)| &text[..end])
}

fn tail(text: &str) -> &str {
    text.char_indices().nth_back(SURROUNDINGS).map_or(text, |(start, _)| &text[start..])
}
