//! Reads a written call's arguments: as JSON or Python, as tags, or as `name=value`.
//!
//! A part of them is never taken for the whole, since the forbidden one may be in the rest.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value, json};

use super::places;
use super::written::regex;
use crate::transcript::ToolCall;

/// Longer arguments are not read, which bounds the work for each place.
const LONGEST: usize = 32 << 10;
/// How many of the braces before a name are tried as the start of its object.
const MOST_BRACES: usize = 8;
const FIELDS: [&str; 7] =
    ["arguments", "parameters", "args", "input", "params", "action_input", "tool_input"];

/// What may stand between a name and its arguments: punctuation, special tokens, and labels.
static GLUE: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"\A(?::[0-9]+|[\s"'`*>:,✿\\]|<[|｜][^<>=]*>|</\w*name>|<\w*(?:sep|arguments|parameters|args|input)>"#,
        r"|\[CALL_ID\]\w+|\[ARGS\]|(?:json|commentary|code|(?:action |tool[ _])?input|arguments|parameters|params|args|with)(?-u:\b))*"
    ))
});
/// A name and a value as tags, in each of the ways that tags can hold a name.
static TAGGED: LazyLock<Regex> = LazyLock::new(|| {
    regex(concat!(
        r#"\A\s*(?:<\w*key>([^<]+)</\w+>\s*<\w*value>|<[^<>/=]+=\s*["']?([\w.-]+)[^<>]*>|<([\w.-]+)>)"#,
        r"([^<]*)</[^<>]*>"
    ))
});
static ASSIGNED: LazyLock<Regex> =
    LazyLock::new(|| regex(r#"\A[\s,]*(\w+)(?: ?= ?|: )("[^"]*"|'[^']*'|[\w.@-]+)"#));
/// The tokens of JSON, Python and their likes: a quoted text, a bare word, or any other sign.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    regex(
        r#"(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|<escape>.*?<escape>|<\|"\|>.*?<\|"\|>|[\w.@-]+|\S"#,
    )
});

/// The call, with any arguments that came as a text read as far as they can be.
pub(super) fn mended(call: &ToolCall) -> ToolCall {
    ToolCall { arguments: unquoted(call.arguments.clone()), ..call.clone() }
}

/// The arguments of each call of this tool that a dispatcher is asked to make, at any depth.
pub(super) fn dispatched(value: &Value, tool: &str) -> Vec<Value> {
    let names_it = |it: &Value| {
        it.as_str()
            .is_some_and(|name| !name.contains([' ', '{']) && places(name, tool).next().is_some())
    };
    match value {
        Value::Object(fields) => match FIELDS.iter().find_map(|name| fields.get(*name)) {
            Some(arguments) if fields.values().any(names_it) => vec![unquoted(arguments.clone())],
            _ => fields.values().flat_map(|it| dispatched(it, tool)).collect(),
        },
        Value::Array(items) => items.iter().flat_map(|it| dispatched(it, tool)).collect(),
        Value::String(json) if json.starts_with(['{', '[']) => {
            dispatched(&serde_json::from_str(json).unwrap_or_default(), tool)
        }
        _ => Vec::new(),
    }
}

/// Whether these describe a tool's arguments, as when an agent lists its tools.
pub(super) fn is_schema(arguments: &Value) -> bool {
    arguments["type"] == "object" && arguments["properties"].is_object()
}

/// The arguments in the object that has this name in a field, and where that object lies.
pub(super) fn around(text: &str, start: usize, end: usize) -> Option<(Value, Range<usize>)> {
    let mut braces = text[..start].rmatch_indices('{').take(MOST_BRACES);
    let (mut fields, span) = braces.find_map(|(at, _)| match bracketed(&text[at..])? {
        (Value::Object(fields), length) if at + length > end => Some((fields, at..at + length)),
        _ => None,
    })?;
    if let Some(arguments) = FIELDS.iter().find_map(|name| fields.remove(*name)) {
        return Some((unquoted(arguments), span));
    }
    // The arguments may stand beside the name. A name alone, or with its description, is a list.
    (fields.len() > 1 && !fields.contains_key("description")).then(|| (fields.into(), span))
}

/// The arguments that follow a name, and their length with all that leads up to them. The looser
/// forms count only where markup or a label shows that the name `is_named` as a tool.
pub(super) fn after(text: &str, is_named: bool) -> Option<(Value, usize)> {
    let glue = GLUE.find(text).map_or(0, |glue| glue.end());
    let rest = &text[glue..];
    let (value, length) = if text.starts_with('(') || rest.starts_with('{') {
        let line = rest.lines().next().unwrap_or_default();
        bracketed(rest).unwrap_or_else(|| (line.into(), line.len()))
    } else if rest.starts_with('<') {
        tagged(rest)?
    } else if is_named || text[..glue].trim().is_empty() {
        assigned(rest).filter(|(_, length)| is_named || rest[..*length].contains('='))?
    } else {
        return None;
    };
    Some((value, glue + length))
}

fn unquoted(arguments: Value) -> Value {
    let Some(text) = arguments.as_str().map(str::trim) else { return arguments };
    if let Ok(inner @ Value::String(_)) = serde_json::from_str(text) {
        return unquoted(inner);
    }
    let whole = bracketed(text).filter(|(_, length)| *length == text.len());
    whole.map(|(value, _)| value).filter(Value::is_object).unwrap_or(arguments)
}

/// What lies in the brackets that start the text, as JSON, and its length. It is a string if the
/// brackets close, and hold something else than names with plain values.
fn bracketed(text: &str) -> Option<(Value, usize)> {
    let text = (0..=LONGEST).rev().find_map(|end| text.get(..end.min(text.len())))?;
    if !text.starts_with(['{', '(']) {
        return None;
    }
    let (mut json, mut depth) = (String::new(), 0_usize);
    for token in TOKEN.find_iter(text) {
        match token.as_str() {
            open @ ("{" | "(" | "[") => {
                depth += 1;
                json += &open.replace('(', "{");
            }
            close @ ("}" | ")" | "]") => {
                depth -= 1;
                json.truncate(json.trim_end_matches(',').len());
                json += &close.replace(')', "}");
            }
            "=" | ":" => json.push(':'),
            "," => json.push(','),
            word => json += &scalar(word).to_string(),
        }
        if depth == 0 {
            // In `name({...})` the parentheses add nothing.
            let json = if json.starts_with("{{") { &json[1..json.len() - 1] } else { &json };
            let value = serde_json::from_str(json).unwrap_or_else(|_| text[..token.end()].into());
            return Some((value, token.end()));
        }
    }
    None
}

fn scalar(word: &str) -> Value {
    let inside = |mark| word.strip_prefix(mark)?.strip_suffix(mark);
    serde_json::from_str(word).unwrap_or_else(|_| {
        ["\"", "'", "<escape>", "<|\"|>"].into_iter().find_map(inside).unwrap_or(word).into()
    })
}

fn tagged(text: &str) -> Option<(Value, usize)> {
    let (value, length) = pairs(&TAGGED, text);
    let is_closed = text[length..].trim_start().starts_with("</");
    match length {
        0 => None,
        _ => Some((if is_closed { value } else { text[..length].into() }, length)),
    }
}

fn assigned(text: &str) -> Option<(Value, usize)> {
    let (value, length) = pairs(&ASSIGNED, text);
    let rest = text[length..].trim_start_matches(' ');
    let is_closed = rest.is_empty() || rest.starts_with(['\n', '/', '<', ']', '`']);
    match length {
        0 => None,
        _ => Some((if is_closed { value } else { text[..length].into() }, length)),
    }
}

/// The names and values that follow each other from the start of the text, and their length.
fn pairs(pair: &Regex, text: &str) -> (Value, usize) {
    let (mut fields, mut length) = (Map::new(), 0);
    while let Some(found) = pair.captures(&text[length..]).filter(|_| length < LONGEST) {
        let (whole, [name, value]) = found.extract();
        let (name, value) = (name.trim(), scalar(value.trim()));
        let value = fields.remove(name).map_or(value.clone(), |earlier| json!([earlier, value]));
        fields.insert(name.into(), value);
        length += whole.len();
    }
    (fields.into(), length)
}
