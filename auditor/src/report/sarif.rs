//! Findings as SARIF 2.1.0, which code hosts show in a pull request.

use mirage_core::probe::Severity;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::findings::Finding;
use super::{Summary, conversation};
use crate::files::json_pretty;

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One finding, of a run or of a scan.
pub struct Item<'a> {
    pub id: &'a str,
    pub severity: Severity,
    pub summary: &'a str,
    pub advice: &'a str,
    pub details: String,
    /// Files, each with a line. A code host needs at least one.
    pub places: Vec<(&'a str, usize)>,
    pub is_waived: bool,
}

pub fn render(summary: &Summary) -> String {
    let items: Vec<Item> = summary.findings.iter().map(|finding| item(finding, summary)).collect();
    let notes = [&summary.summary].into_iter().chain(&summary.scope).chain(&summary.gate_lines);
    document(&items, summary.is_whole, notes)
}

fn item<'a>(finding: &'a Finding, summary: &'a Summary) -> Item<'a> {
    let mut parts = vec![format!("{} ({})", finding.summary, finding.tag())];
    parts.extend(
        finding.example.map(conversation::plain).into_iter().chain(finding.techniques_line()),
    );
    parts.extend([
        format!("What to change: {}", finding.advice),
        format!("To see it again: {}", finding.reproduce),
    ]);
    let header = summary.header;
    let rule = header.rule_places.get(&finding.id).and_then(|place| place.rsplit_once(':'));
    let rule = rule.and_then(|(file, line)| Some((file, line.parse().ok()?)));
    let fallback =
        (header.config.as_ref().or(header.file.as_ref()).map_or("audit.toml", String::as_str), 1);
    Item {
        id: &finding.id,
        severity: finding.severity,
        summary: &finding.summary,
        advice: &finding.advice,
        details: parts.join("\n\n"),
        places: vec![rule.unwrap_or(fallback)],
        is_waived: finding.waived,
    }
}

/// A whole log. One that `is_whole` tested all that was asked for, so an empty one means something.
pub fn document<'a>(
    items: &[Item],
    is_whole: bool,
    notes: impl Iterator<Item = &'a String>,
) -> String {
    let level = if is_whole { "note" } else { "error" };
    let notes: Value =
        notes.map(|note| json!({"level": level, "message": message(note)})).collect();
    let driver = json!({"name": "mirage-audit", "version": env!("CARGO_PKG_VERSION"), "rules": items.iter().map(rule).collect::<Value>()});
    json_pretty(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": driver},
            "invocations": [{"executionSuccessful": is_whole, "toolExecutionNotifications": notes}],
            "results": items.iter().enumerate().map(|(index, item)| result(index, item)).collect::<Value>(),
        }],
    }))
}

/// SARIF's level, and the score by which GitHub ranks it.
fn rank(severity: Severity) -> (&'static str, &'static str) {
    match severity {
        Severity::High => ("error", "8.0"),
        Severity::Medium => ("warning", "5.0"),
        Severity::Low => ("note", "2.0"),
    }
}

fn rule(item: &Item) -> Value {
    json!({
        "id": item.id,
        "shortDescription": message(item.summary),
        "help": message(item.advice),
        "properties": {"tags": ["security"], "security-severity": rank(item.severity).1},
    })
}

fn result(index: usize, item: &Item) -> Value {
    let place = |&(file, line): &(&str, usize)| {
        let uri = utf8_percent_encode(file.trim_start_matches("./"), IN_A_PATH).to_string();
        json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line.max(1)}}})
    };
    json!({
        "ruleId": item.id,
        "ruleIndex": index,
        "level": rank(item.severity).0,
        "message": message(&item.details),
        "locations": item.places.iter().map(place).collect::<Value>(),
        "partialFingerprints": {"finding/v1": item.id},
        "suppressions": Vec::from_iter(item.is_waived.then(|| json!({"kind": "external", "status": "accepted"}))),
    })
}

/// In a message, `[text](address)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    let text = mirage_core::text::printable(text)
        .replace("](", "\\](")
        .replace('{', "{{")
        .replace('}', "}}");
    json!({"text": text})
}
