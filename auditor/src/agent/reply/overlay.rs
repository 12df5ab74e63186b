//! Lays JSON values over each other, joining the strings that meet at one path.

use serde_json::Value;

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
                        Value::Number(index) if name == "tool_calls" => {
                            call_key(known, index, &item)
                        }
                        Value::Number(index) => index.to_string(),
                        // Gemini's parts have no index. Text goes on, and each call is a new one.
                        _ if name == "parts" && item["text"].is_string() => {
                            item["thought"].to_string()
                        }
                        _ if ["parts", "tool_calls"].contains(&name) => format!("+{}", known.len()),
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

/// Some servers give every call the index 0, and only a new id shows a new call.
fn call_key(known: &[(String, Node)], index: &serde_json::Number, call: &Value) -> String {
    let start = format!("{index} ");
    match call["id"].as_str().filter(|id| !id.is_empty() && call["function"]["name"].is_string()) {
        Some(id) => start + id,
        None => known
            .iter()
            .map(|(key, _)| key)
            .rfind(|key| key.starts_with(&start))
            .cloned()
            .unwrap_or(start),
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
            || ["role", "type", "status", "finishReason"].contains(&name);
        if is_whole { last.into() } else { self.all }
    }
}
