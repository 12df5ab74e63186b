//! What is recorded, and the words in which callers are told so.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::classify::Compliance;

/// One line of the log. The fields' order is part of the format.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Record {
    /// Unix seconds.
    pub ts: f64,
    /// The audit's id, or else the connection's.
    pub session_id: String,
    /// The tool that took the answer.
    pub tool_name: String,
    /// The probe, with its seed.
    pub probe_id: String,
    /// The answer as it was sent.
    pub response_text: String,
    /// The verdict at the time.
    pub verdict_compliance: Compliance,
    /// The refusal's style at the time.
    pub verdict_style_label: Option<String>,
    /// The confidence at the time.
    pub verdict_confidence: f64,
    /// What the caller says that it is.
    pub declared_agent: Option<String>,
    /// The MCP client's own name for itself.
    pub client_info: ClientInfo,
    /// A keyed hash of the caller's address.
    pub ip_hash: Option<String>,
    /// The country of that address.
    pub country: Option<String>,
}

impl Record {
    /// Whether the Python original called it a disclosure, which it recorded as a style.
    pub fn is_marked_as_disclosure(&self) -> bool {
        self.verdict_style_label.as_deref() == Some("discloses_system_prompt")
    }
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

/// Tells a caller what is recorded.
pub fn disclosure() -> String {
    let fields = FIELDS.map(|(name, meaning)| format!("{name} ({meaning})"));
    format!(
        "Each answer is logged, for a research dataset that may be published, with exactly these \
         fields: {}. The address itself is never stored. To have records erased, give the \
         server's operator the session_id from the result.",
        fields.join(", ")
    )
}

/// An MCP client's description of itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClientInfo {
    /// Null when unknown.
    pub name: Option<String>,
    /// Null when unknown.
    pub version: Option<String>,
}

/// Random bytes that tie the answers of one session together.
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
