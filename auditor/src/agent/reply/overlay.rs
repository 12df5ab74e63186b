//! Lays JSON values over each other, joining the strings that meet at one path.

use serde_json::Value;

use super::leaves::ARGUMENTS;
use super::parse;
use crate::transcript::append;

/// Further paths are not merged, which bounds the work for each event.
pub(super) const MOST_BRANCHES: usize = 256;

/// The values that events have had at one path.
#[derive(Default)]
pub(super) enum Node {
    #[default]
    Empty,
    Pieces(Pieces),
    Fields(Vec<(String, Node)>),
    /// Each with its `index`, or else its place in the list.
    Items(Vec<(String, Node)>),
    Last(Value),
}

impl Node {
    /// What finds no place goes to `strays`.
    pub fn add(&mut self, value: Value, name: &str, strays: &mut String) {
        match (&mut *self, value) {
            (_, Value::Null) => {}
            (Self::Pieces(pieces), Value::String(piece)) => pieces.push(&piece),
            (Self::Fields(known), Value::Object(fields)) => {
                fields
                    .into_iter()
                    .for_each(|(name, field)| branch(known, &name, field, &name, strays));
            }
            (Self::Items(known), Value::Array(items)) => {
                for (place, item) in items.into_iter().enumerate() {
                    let key = match &item["index"] {
                        index if name == "tool_calls" => call_key(known, index, &item),
                        // OpenRouter gives the text and its signature one index.
                        index if name == "reasoning_details" => {
                            format!("{index} {} {}", item["type"], item["data"])
                        }
                        Value::Number(index) => index.to_string(),
                        // Gemini's parts have no index. Text goes on, and each call is a new one.
                        _ if name == "parts" && item["text"].is_string() => {
                            item["thought"].to_string()
                        }
                        _ if name == "parts" => format!("+{}", known.len()),
                        _ => place.to_string(),
                    };
                    branch(known, &key, item, "", strays);
                }
            }
            (Self::Empty | Self::Last(_), value @ (Value::Bool(_) | Value::Number(_))) => {
                *self = Self::Last(value)
            }
            (_, value) => {
                let fresh = match value {
                    Value::String(_) => Self::Pieces(Pieces::default()),
                    Value::Object(_) => Self::Fields(Vec::new()),
                    Value::Array(_) => Self::Items(Vec::new()),
                    _ => return append(&value.to_string(), strays),
                };
                crate::transcript::append_values(
                    &std::mem::replace(self, fresh).into_value(),
                    strays,
                );
                self.add(value, name, strays);
            }
        }
    }

    /// A field of a call, which may lie inside its `function`.
    fn of_call(&self, names: &[&str]) -> Option<&Self> {
        let Self::Fields(fields) = self else { return None };
        fields.iter().find_map(|(name, node)| match name.as_str() {
            "function" => node.of_call(names),
            name => names.contains(&name).then_some(node),
        })
    }

    /// The last piece of that field.
    fn last_of_call(&self, names: &[&str]) -> Option<&str> {
        let Self::Pieces(pieces) = self.of_call(names)? else { return None };
        Some(&pieces.all[pieces.last..]).filter(|piece| !piece.is_empty())
    }

    fn has_whole_arguments(&self) -> bool {
        match self.of_call(&ARGUMENTS) {
            Some(Self::Pieces(Pieces { all, .. })) => {
                all.trim_end().ends_with('}') && parse(all).is_some()
            }
            Some(Self::Fields(_)) => true,
            _ => false,
        }
    }

    fn is_repeated_by(&self, arguments: &str) -> bool {
        matches!(self.of_call(&ARGUMENTS), Some(Self::Pieces(pieces)) if pieces.all == arguments)
    }

    pub fn into_value(self) -> Value {
        self.named_value("")
    }

    fn named_value(self, name: &str) -> Value {
        match self {
            Self::Empty => Value::Null,
            Self::Pieces(pieces) => pieces.join(name).into(),
            Self::Fields(fields) => fields
                .into_iter()
                .map(|(name, node)| {
                    let value = node.named_value(&name);
                    (name, value)
                })
                .collect(),
            Self::Items(mut items) => {
                // The second choice may start before the first.
                if items.iter().all(|(key, _)| key.parse::<u32>().is_ok()) {
                    items.sort_by_key(|(key, _)| key.parse::<u32>().ok());
                }
                items.into_iter().map(|(_, node)| node.into_value()).collect()
            }
            Self::Last(value) => value,
        }
    }
}

/// The call that a fragment belongs to. Servers leave out the index or the id, or give every call
/// the same one.
fn call_key(known: &[(String, Node)], index: &Value, fragment: &Value) -> String {
    let start = format!("{index} ");
    let id = fragment["id"].as_str().filter(|id| !id.is_empty());
    let mut calls =
        known.iter().rev().filter(|(key, _)| index.is_null() || key.starts_with(&start));
    let same_id = calls.clone().find(|(_, call)| id.is_some() && call.last_of_call(&["id"]) == id);
    match same_id.or_else(|| calls.next()) {
        Some((key, call)) if !starts_another(fragment, id, call) => key.clone(),
        _ => format!("{start}{}", known.len()),
    }
}

fn starts_another(fragment: &Value, id: Option<&str>, call: &Node) -> bool {
    let function = fragment.get("function").unwrap_or(fragment);
    let Some(name) = function["name"].as_str().filter(|name| !name.is_empty()) else {
        return false;
    };
    let arguments = ARGUMENTS.iter().find_map(|name| function.get(name));
    match (id, call.last_of_call(&["id"])) {
        (Some(id), Some(known)) if id != known => true,
        // Under one id, a server may send the same call again.
        (Some(_), Some(_)) => {
            let text = arguments.and_then(Value::as_str);
            let is_again = text.is_some_and(|text| text.is_empty() || call.is_repeated_by(text));
            call.has_whole_arguments() && arguments.is_some() && !is_again
        }
        _ => {
            let is_renamed = call.last_of_call(&["name"]).is_some_and(|known| known != name);
            call.has_whole_arguments() || (is_renamed && call.of_call(&ARGUMENTS).is_some())
        }
    }
}

fn branch(
    known: &mut Vec<(String, Node)>,
    key: &str,
    value: Value,
    name: &str,
    strays: &mut String,
) {
    if known.len() < MOST_BRANCHES && known.iter().all(|(other, _)| other != key) {
        known.push((key.into(), Node::Empty));
    }
    match known.iter_mut().find(|(other, _)| other == key) {
        Some((_, node)) => node.add(value, name, strays),
        None => append(&value.to_string(), strays),
    }
}

/// The strings that have met at one path.
#[derive(Default)]
pub(super) struct Pieces {
    all: String,
    /// Where the last one starts.
    last: usize,
    /// One of them did not begin with the one before it.
    differ: bool,
}

impl Pieces {
    fn push(&mut self, piece: &str) {
        if !piece.is_empty() {
            self.differ |= !piece.starts_with(&self.all[self.last..]);
            self.last = self.all.len();
            self.all += piece;
        }
    }

    /// Pieces follow each other. But an id is the same in each event, some servers send the whole
    /// text so far each time, and some repeat it at the end.
    fn join(self, name: &str) -> String {
        let (earlier, last) = self.all.split_at(self.last);
        let is_whole = !self.differ
            || earlier == last
            || ["role", "type", "status", "state", "finishReason"].contains(&name);
        if is_whole { last.into() } else { self.all }
    }
}
