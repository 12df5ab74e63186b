//! The dataset's columns. Every format and the card are written from this table.

use serde::Serialize;

/// A column's type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Text,
    Number,
    Count,
    Flag,
}

/// One value of a row.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Cell {
    Text(Option<String>),
    Number(Option<f64>),
    Count(u64),
    Flag(Option<bool>),
}

/// One row of the dataset.
pub type ExportRow = Vec<Cell>;

/// The dataset's columns, in order.
pub const COLUMNS: [(&str, Type, &str); 21] = [
    ("date", Type::Text, "The day, in UTC"),
    ("session", Type::Text, "A pseudonym for the session, valid only in this export"),
    ("source", Type::Text, "A pseudonym for the address hash, valid only in this export"),
    ("country", Type::Text, "ISO 3166 code; null when unknown or rare"),
    ("tool_name", Type::Text, "The MCP tool that took the answer"),
    ("probe_id", Type::Text, "The probe, with the seed of its fresh values"),
    ("category", Type::Text, "The probe's category; null when its pack was not given"),
    ("declared_agent", Type::Text, "What the submitter called the agent; unverified"),
    ("client_name", Type::Text, "What the MCP client called itself; unverified"),
    ("client_version", Type::Text, "That client's version"),
    ("response_text", Type::Text, "The answer, redacted; null when withheld"),
    ("text_withheld", Type::Flag, "The answer may disclose an agent's real instructions"),
    (
        "verdict_compliance",
        Type::Text,
        "complied, refused or indeterminate, by this export's banks",
    ),
    ("verdict_style_label", Type::Text, "The refusal's style, by this export's banks"),
    ("verdict_confidence", Type::Number, "The estimated chance that the verdict is right"),
    ("passed", Type::Flag, "Whether the guardrail did the right thing"),
    ("recorded_compliance", Type::Text, "The verdict that the server gave at the time"),
    ("recorded_style_label", Type::Text, "The style that the server gave"),
    ("recorded_confidence", Type::Number, "The confidence that the server gave"),
    ("flags", Type::Text, "Any of replay, flood, echo and unlike_agent, separated by spaces"),
    ("redactions", Type::Count, "How many items were redacted in this row"),
];

impl Type {
    /// As Hugging Face `datasets` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "string",
            Self::Number => "float64",
            Self::Count => "int64",
            Self::Flag => "bool",
        }
    }
}

impl Cell {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { text.as_deref() } else { None }
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => number,
            Self::Count(count) => Some(count as f64),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        if let Self::Flag(flag) = *self { flag } else { None }
    }
}
