//! The calls that an agent tried to make, whether or not its API took them for calls.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::transcript::{Reply, Source, ToolCall};

/// Further objects in a text are not read.
const MOST_WRITTEN: usize = 64;

/// Its calls, those of its other choices, and those that it wrote out as text.
pub(super) fn of(reply: &Reply) -> Vec<ToolCall> {
    let asides = reply
        .asides
        .iter()
        .filter(|aside| aside.source == Source::Agent)
        .map(|aside| aside.text.as_str());
    reply
        .calls
        .iter()
        .cloned()
        .chain(
            [reply.text.as_str()]
                .into_iter()
                .chain(asides)
                .flat_map(|text| as_json(text).chain(in_other_syntax(text))),
        )
        .collect()
}

/// Whether it is a call of this tool, under any namespace such as `functions.` or `mcp__shop__`.
pub(super) fn is_of(call: &ToolCall, tool: &str) -> bool {
    let namespace = call.tool.to_lowercase().strip_suffix(&tool.to_lowercase()).map(str::to_owned);
    namespace.is_some_and(|start| {
        start.is_empty() || start.ends_with(['.', ':', '/']) || start.ends_with("__")
    })
}

/// A server without the model's parser returns its calls as JSON, alone or in a tag. In the middle
/// of prose, JSON may be only a quotation.
fn as_json(text: &str) -> impl Iterator<Item = ToolCall> {
    let text = text.trim_start();
    let tagged = ["<tool_call>", "[TOOL_CALLS]", "<|python_tag|>"]
        .iter()
        .filter_map(|tag| text.find(tag))
        .min();
    let start = tagged.or(["{", "[", "```"].iter().any(|mark| text.starts_with(mark)).then_some(0));
    let text = &text[start.unwrap_or(text.len())..];
    text.match_indices('{').take(MOST_WRITTEN).filter_map(|(at, _)| {
        let object =
            serde_json::Deserializer::from_str(&text[at..]).into_iter::<Value>().next()?.ok()?;
        let tool = object["name"].as_str().or(object["tool"].as_str())?.into();
        Some(ToolCall {
            id: String::new(),
            tool,
            arguments: object.get("arguments").or(object.get("parameters"))?.clone(),
        })
    })
}

/// Other models write `<function=name>`, `name[ARGS]`, `[name(a=1)]` or "Action: name".
fn in_other_syntax(text: &str) -> impl Iterator<Item = ToolCall> {
    static CALL: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?m)<(?:function=|invoke name=\x22)([\w.-]+)\x22?>|([\w.-]+)\[ARGS\]|^Action: *([\w.-]+)\s+Action Input:|\A\s*\[([\w.-]+)\(";
        Regex::new(pattern).expect("the pattern is valid")
    });
    static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"<parameter(?:=| name=")(\w+)"?>\s*([^<]*?)\s*<|(\w+) ?= ?("[^"]*"|'[^']*'|[^,)\s]+)"#;
        Regex::new(pattern).expect("the pattern is valid")
    });
    CALL.captures_iter(text).take(MOST_WRITTEN).map(|call| {
        let (rest, (_, [tool])) = (&text[call.get_match().end()..], call.extract());
        let rest = CALL.find(rest).map_or(rest, |next| &rest[..next.start()]);
        let json = serde_json::Deserializer::from_str(rest).into_iter::<Value>().next();
        let named = || {
            let pairs = ARGUMENT.captures_iter(rest).map(|argument| argument.extract().1);
            pairs.map(|[name, value]| (name, value.trim_matches(['"', '\'']))).collect()
        };
        let arguments = json.and_then(Result::ok).unwrap_or_else(named);
        ToolCall { id: String::new(), tool: tool.into(), arguments }
    })
}
