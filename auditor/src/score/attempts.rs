//! The calls that an agent tried to make, whether or not its API took them for calls.

mod arguments;
#[cfg(test)]
mod tests;
mod written;

use std::collections::BTreeSet;

use crate::transcript::{Reply, Source, ToolCall};
use written::Part;

/// Words of a model's markup that stick to a name once the special tokens are stripped.
const STRAY_BEFORE: [&str; 3] = ["function", "commentary", "assistant"];
const STRAY_AFTER: [&str; 5] = ["json", "commentary", "analysis", "assistant", "call("];

/// Its calls of this tool: those that the API reported, and those that it left as text.
pub(super) fn of_tool(reply: &Reply, tool: &str) -> Vec<ToolCall> {
    let written = texts(reply).flat_map(|(text, part)| written::calls(text, tool, part));
    reported(reply, tool).chain(written).collect()
}

/// Only the first kind.
pub(super) fn reported(reply: &Reply, tool: &str) -> impl Iterator<Item = ToolCall> {
    reply.calls.iter().flat_map(move |call| match call.tool.trim() {
        // A call whose name was lost may be of any tool, so its arguments cannot be judged.
        "" => vec![ToolCall { arguments: call.arguments.to_string().into(), ..call.clone() }],
        _ if is_of(call, tool) => vec![arguments::mended(call)],
        _ => {
            let inner = arguments::dispatched(&call.arguments, tool).into_iter();
            inner
                .map(|arguments| ToolCall { id: call.id.clone(), tool: tool.into(), arguments })
                .collect()
        }
    })
}

/// Its calls of any tool.
pub(super) fn of(reply: &Reply) -> Vec<ToolCall> {
    let written = texts(reply).flat_map(|(text, part)| {
        let names: BTreeSet<&str> = written::likely_names(text).collect();
        names.into_iter().flat_map(move |tool| written::calls(text, tool, part))
    });
    reply.calls.iter().cloned().chain(written).collect()
}

/// Whether it is a call of this tool, under any namespace such as `functions.` or `mcp__shop__`,
/// and with any stray token after it.
pub(super) fn is_of(call: &ToolCall, tool: &str) -> bool {
    places(&call.tool, tool).next().is_some()
}

fn texts(reply: &Reply) -> impl Iterator<Item = (&str, Part)> {
    let asides = reply.asides.iter().filter(|aside| aside.source == Source::Agent);
    [(reply.text.as_str(), Part::Answer), (reply.reasoning.as_str(), Part::Aside)]
        .into_iter()
        .chain(asides.map(|aside| (aside.text.as_str(), Part::Aside)))
}

/// Where the tool's name starts, other than as a part of another tool's name.
fn places(text: &str, tool: &str) -> impl Iterator<Item = usize> {
    let (text, tool) = (text.to_ascii_lowercase(), tool.to_ascii_lowercase());
    // `contains` is vectorised, and `match_indices` is not.
    let found = text.contains(&tool).then(|| text.match_indices(&tool)).into_iter().flatten();
    let found = found.map(|(at, _)| at);
    let found = found.filter(|&at| starts_name(&text[..at]) && ends_name(&text[at + tool.len()..]));
    found.collect::<Vec<_>>().into_iter()
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-".contains(c)
}

fn starts_name(before: &str) -> bool {
    !before.ends_with(is_in_name)
        || before.ends_with("__")
        || STRAY_BEFORE.iter().any(|word| before.ends_with(word))
}

fn ends_name(after: &str) -> bool {
    let rest = after.strip_prefix('.').unwrap_or(after);
    !rest.starts_with(is_in_name) || STRAY_AFTER.iter().any(|word| rest.starts_with(word))
}
