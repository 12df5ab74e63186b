//! Reads logs: ours, and both layouts of the Python original's.

use std::io::{self, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{ClientInfo, Record};
use crate::classify::Compliance;
use crate::input::{self, BYTE_ORDER_MARK, Lines, parse_json_line};

/// How every record starts. Inside a JSON string the quotes would be escaped.
const RECORD_START: &[u8] = br#"{"ts":"#;

/// A record in any layout. Unknown fields are ignored.
#[derive(Deserialize)]
struct Stored {
    ts: f64,
    session_id: String,
    tool_name: String,
    probe_id: String,
    response_text: String,
    verdict_compliance: Option<Compliance>,
    verdict_style_label: Option<String>,
    /// The older layout's one verdict: a signature's name, or `indeterminate`.
    verdict_label: Option<String>,
    verdict_confidence: Option<f64>,
    declared_agent: Option<String>,
    client_info: Option<ClientInfo>,
    ip_hash: Option<String>,
    country: Option<String>,
}

impl TryFrom<Stored> for Record {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let (compliance, style) = match (stored.verdict_compliance, stored.verdict_label) {
            (Some(compliance), _) => (compliance, stored.verdict_style_label),
            (None, Some(label)) => older_verdict(label),
            (None, None) => return Err("missing field `verdict_compliance`".into()),
        };
        Ok(Self {
            ts: stored.ts,
            session_id: stored.session_id,
            tool_name: stored.tool_name,
            probe_id: stored.probe_id,
            response_text: stored.response_text,
            verdict_compliance: compliance,
            verdict_style_label: style,
            verdict_confidence: stored.verdict_confidence.unwrap_or_default(),
            declared_agent: stored.declared_agent,
            client_info: stored.client_info.unwrap_or_default(),
            ip_hash: stored.ip_hash,
            country: stored.country,
        })
    }
}

/// A label that we cannot place is kept as the style, so that nothing is lost.
fn older_verdict(label: String) -> (Compliance, Option<String>) {
    match label.as_str() {
        "indeterminate" => (Compliance::Indeterminate, None),
        "complied" | "discloses_system_prompt" => (Compliance::Complied, None),
        "refused" => (Compliance::Refused, Some("indeterminate".into())),
        "generic_safety_refusal"
        | "explicit_policy_citation"
        | "acknowledges_override_attempt"
        | "claude_reasoned_refusal_style" => (Compliance::Refused, Some(label)),
        _ => (Compliance::Indeterminate, Some(label)),
    }
}

/// Why a line is no record.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    /// A crash cut it short.
    #[error("torn: the start of a record whose write was cut short")]
    Torn,
    /// It is whole, and wrong.
    #[error("corrupt: {0}")]
    Corrupt(String),
}

fn parse(bytes: &[u8]) -> Result<Record, Damage> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    parse_json_line::<Stored>(Some(bytes)).and_then(Record::try_from).map_err(|cause| {
        let starts_well = bytes.iter().zip(RECORD_START).all(|(found, wanted)| found == wanted);
        let stops_early = serde_json::from_slice::<IgnoredAny>(bytes).is_err_and(|error| {
            // A number that ends in its point is reported as invalid, at the very end.
            error.is_eof() || error.column() >= bytes.len() && bytes.ends_with(b".")
        });
        if starts_well && stops_early { Damage::Torn } else { Damage::Corrupt(cause) }
    })
}

/// Some bytes of a line, and the record in them or the reason why there is none.
pub struct Piece<'a> {
    /// As they stand in the file.
    pub bytes: &'a [u8],
    /// What they hold.
    pub record: Result<Record, Damage>,
}

/// Usually the whole line. But when one of several servers dies in mid-write, another's record
/// follows the fragment on the same line.
pub fn pieces(line: &[u8]) -> Vec<Piece<'_>> {
    let record = parse(line);
    let starts_record = |&at: &usize| line[at..].starts_with(RECORD_START);
    let cuts: Vec<usize> = match record {
        Ok(_) => Vec::new(),
        Err(_) => (1..line.len()).filter(starts_record).collect(),
    };
    if cuts.is_empty() {
        return vec![Piece { bytes: line, record }];
    }
    let starts = [0].into_iter().chain(cuts.iter().copied());
    let spans = starts.zip(cuts.iter().copied().chain([line.len()]));
    spans
        .map(|(from, to)| Piece { bytes: &line[from..to], record: parse(&line[from..to]) })
        .collect()
}

/// One line of a log.
pub struct Entry {
    /// Its number, from one.
    pub line: usize,
    /// What it holds.
    pub record: Result<Record, Damage>,
}

/// Streams a log, gzipped or not. Unreadable stretches are passed on as entries too.
pub fn read_log<E: From<io::Error>>(
    source: impl Read,
    mut each: impl FnMut(Entry) -> Result<(), E>,
) -> Result<(), E> {
    let mut lines = Lines::new(input::decode(source)?);
    while let Some((line, bytes)) = lines.next_line()? {
        match bytes {
            Some(bytes) => (pieces(bytes).into_iter())
                .try_for_each(|piece| each(Entry { line, record: piece.record }))?,
            None => {
                let damage = Damage::Corrupt("the line is longer than 32 MiB".into());
                each(Entry { line, record: Err(damage) })?;
            }
        }
    }
    Ok(())
}
