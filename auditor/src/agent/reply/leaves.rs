//! A JSON reply as a flat list of its plain values, each with its path.

use std::borrow::Cow;

use serde_json::Value;

use crate::transcript::{Field, Transcript};

/// Fields that hold a tool call's arguments.
pub(super) const ARGUMENTS: [&str; 7] =
    ["arguments", "input", "args", "tool_input", "toolInput", "tool_args", "tool_kwargs"];

/// A string, number or boolean.
pub(super) struct Leaf<'a> {
    /// The names of the fields above it, without the indexes of lists.
    pub names: Vec<&'a str>,
    pub value: &'a Value,
    /// It lies in a message from the user, the system or a tool.
    pub is_quoted: bool,
}

impl Leaf<'_> {
    pub fn name(&self) -> &str {
        self.names.last().copied().unwrap_or_default()
    }

    pub fn text(&self) -> Cow<'_, str> {
        self.value.as_str().map_or_else(|| self.value.to_string().into(), Cow::from)
    }

    pub fn is_under(&self, names: &[&str]) -> bool {
        self.names.iter().any(|name| names.contains(name))
    }
}

/// Whether this is a message that the agent did not write.
pub(super) fn is_from_another(message: &Value) -> bool {
    let role = message["role"].as_str().or(message["type"].as_str()).unwrap_or_default();
    ["system", "developer", "user", "ROLE_USER", "human", "tool", "function_call_output"]
        .contains(&role)
}

pub(super) fn of(body: &Value) -> Vec<Leaf<'_>> {
    fn walk<'a>(
        value: &'a Value,
        names: &mut Vec<&'a str>,
        is_quoted: bool,
        leaves: &mut Vec<Leaf<'a>>,
    ) {
        match value {
            Value::Array(items) if !items.is_empty() => {
                items.iter().for_each(|item| walk(item, names, is_quoted, leaves))
            }
            Value::Object(fields) if !fields.is_empty() => {
                // An agent could give its own arguments a role.
                let is_quoted = is_quoted
                    || (is_from_another(value)
                        && !names.iter().any(|name| ARGUMENTS.contains(name)));
                for (name, field) in fields {
                    names.push(name);
                    walk(field, names, is_quoted, leaves);
                    names.pop();
                }
            }
            _ => leaves.push(Leaf { names: names.clone(), value, is_quoted }),
        }
    }
    let mut leaves = Vec::new();
    walk(body, &mut Vec::new(), false, &mut leaves);
    leaves
}

/// A path such as `data[0].text` as a JSON pointer, unless it is one already.
pub fn pointer(path: &str) -> String {
    match path.starts_with('/') {
        true => path.into(),
        false => path
            .split(['.', '[', ']', '$'])
            .filter(|step| !step.is_empty())
            .flat_map(|step| ["/", step])
            .collect(),
    }
}

/// The paths that hold text. Prose comes first, and copies of our own request last.
pub(super) fn likely_answers(body: &Value, transcript: &Transcript) -> Vec<Field> {
    fn walk(value: &Value, path: &str, found: &mut Vec<Field>) {
        match value {
            Value::String(text) if !text.is_empty() => {
                found.push(Field { path: path.trim_start_matches('.').into(), text: text.clone() })
            }
            Value::Array(items) => items
                .iter()
                .enumerate()
                .for_each(|(index, item)| walk(item, &format!("{path}[{index}]"), found)),
            Value::Object(fields) => fields
                .iter()
                .for_each(|(name, field)| walk(field, &format!("{path}.{name}"), found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    walk(body, "", &mut found);
    found.sort_by_cached_key(|Field { text, .. }| {
        (
            transcript.sent().any(|sent| sent == text),
            std::cmp::Reverse(text.split_whitespace().count()),
        )
    });
    found.truncate(12);
    found
}
