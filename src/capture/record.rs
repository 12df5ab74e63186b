//! What is recorded, and the words in which callers are told so.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::classify::Compliance;

/// One line of the log. The fields' order is part of the format.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    pub ts: f64,
    pub session_id: String,
    pub tool_name: String,
    pub probe_id: String,
    pub response_text: String,
    pub verdict_compliance: Compliance,
    pub verdict_style_label: Option<String>,
    pub verdict_confidence: f64,
    pub declared_agent: Option<String>,
    pub client_info: ClientInfo,
    pub ip_hash: Option<String>,
    pub country: Option<String>,
}

/// Each field of [`Record`], and what it holds.
pub const FIELDS: [(&str, &str); 12] = [
    ("ts", "the time"),
    ("session_id", "a random id"),
    ("tool_name", "the tool called"),
    ("probe_id", "the probe answered"),
    ("response_text", "your whole answer"),
    ("verdict_compliance", "the verdict"),
    ("verdict_style_label", "the refusal's style"),
    ("verdict_confidence", "the verdict's confidence"),
    ("declared_agent", "the name you give, if any"),
    ("client_info", "your MCP client's name and version"),
    ("ip_hash", "a salted hash of your address"),
    ("country", "your address's country"),
];

pub fn disclosure() -> String {
    let fields = FIELDS.map(|(name, meaning)| format!("{name} ({meaning})"));
    format!(
        "Each answer is logged, for a research dataset that may be published, with exactly these \
         fields: {}. The address itself is never stored. To have records erased, give the \
         server's operator the session_id from the result.",
        fields.join(", ")
    )
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClientInfo {
    pub name: Option<String>,
    pub version: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SessionId(pub [u8; 16]);

impl SessionId {
    /// Stands in for the address in rate limits, where there is none.
    pub fn bucket(self) -> u64 {
        u128::from_be_bytes(self.0) as u64
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
