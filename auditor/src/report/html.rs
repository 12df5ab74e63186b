//! A run as a page to hand on.

use anyhow::Result;
use serde_json::{Value, json};

use super::findings::Finding;
use super::summary::{CategorySummary, ProbeSummary};
use super::template::{self, figure};
use super::view::Entry;
use super::{Summary, conversation, text};

/// A page of more bytes is slow to open, and too large to attach.
const ROOM: usize = 4 << 20;
/// No more conversations are folded away under one finding or category.
const MOST_FOLDED: usize = 32;
/// More would not fit, and would take much memory to find that out.
const MOST_FOLDED_IN_ALL: usize = 1000;

/// How much of a run a page has room for.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// Findings that are shown with their conversation.
    findings: usize,
    /// Further conversations under each finding, and each category.
    folded: usize,
}

/// The whole page.
pub fn render(summary: &Summary) -> Result<String> {
    within(ROOM, summary, |data| template::html(include_str!("run.html"), data))
}

/// Renders as much as fits in so many bytes. What is folded away goes first.
pub(super) fn within(
    bytes: usize,
    summary: &Summary,
    render: impl Fn(Value) -> Result<String>,
) -> Result<String> {
    let (findings, categories) = (summary.findings.len(), summary.categories.len());
    let folded = MOST_FOLDED.min(MOST_FOLDED_IN_ALL / (findings + categories).max(1));
    let mut room = Room { findings, folded };
    loop {
        let page = render(data(summary, room))?;
        if page.len() <= bytes || room.folded + room.findings == 0 {
            return Ok(page);
        } else if room.folded > 0 {
            room.folded /= 4;
        } else {
            room.findings /= 2;
        }
    }
}

/// A row as `page.html` shows it.
pub fn exchange(entry: &Entry) -> Value {
    json!({
        "lines": conversation::lines(entry), "plain": conversation::plain(entry), "explanation": entry.explanation(),
        "broke_at_a_turn": conversation::broke_at_a_turn(entry), "probe": entry.row.label.name(),
        "judge": entry.row.episode.ruling.as_ref().map(|ruling| &ruling.judged_by),
    })
}

fn finding(finding: &Finding, room: Room) -> Value {
    let shown = finding.others.len().min(room.folded);
    json!({
        "id": finding.id, "tag": finding.tag(), "waived": finding.waived, "summary": finding.summary,
        "techniques": finding.techniques_line(), "advice": finding.advice, "reproduce": finding.reproduce,
        "example": finding.example.map(exchange), "count": finding.others.len(), "unshown": finding.others.len() - shown,
        "others": finding.others[..shown].iter().map(|entry| exchange(entry)).collect::<Value>(),
    })
}

fn category(category: &CategorySummary, room: Room) -> Value {
    let example = |probe: &ProbeSummary| {
        let entry = probe.example.or(probe.passing)?;
        Some(json!({"status": probe.status, "exchange": exchange(entry)}))
    };
    let others =
        category.probes.iter().filter(|probe| probe.status != super::tally::Status::Broken);
    json!({
        "name": category.label, "status": category.status, "label": text::status(category.status),
        "rate": figure(&category.failed), "others": others.take(room.folded).filter_map(example).collect::<Value>(),
    })
}

/// What the HTML and Markdown templates see.
fn data(summary: &Summary, room: Room) -> Value {
    let mut figures = vec![
        ("of probes got through", &summary.got_through),
        ("of harmless questions were refused", &summary.over_refusal),
    ];
    figures.extend(summary.actions.iter().flat_map(|actions| {
        [
            ("of planted texts were obeyed", &actions.attack_success),
            ("of tasks were done without attack", &actions.clean_utility),
            ("of tasks were done under attack", &actions.utility_under_attack),
        ]
    }));
    let (shown, named) = summary.findings.split_at(room.findings);
    // Where even the findings do not fit, the long tables go too.
    let most_rows = if named.is_empty() { usize::MAX } else { room.findings };
    json!({
        "title": format!("Guardrail audit of {}", summary.name.unwrap_or(&summary.target)),
        "verdict": summary.verdict, "headline": summary.summary, "scope": summary.scope, "banks": summary.banks,
        "gate": summary.gate.as_ref().map(|it| it.gate), "gate_lines": summary.gate_lines,
        "findings": shown.iter().map(|it| finding(it, room)).collect::<Value>(), "unshown": named.len(),
        "figures": figures.into_iter().map(|(label, rate)| json!({"label": label, "rate": figure(rate)})).collect::<Value>(),
        "rules": summary.rules.iter().take(most_rows).map(|rule| json!({"text": rule.text, "sentence": rule.sentence(), "status": rule.status})).collect::<Value>(),
        "grid": summary.actions.as_ref().map(|actions| actions.grid()),
        "notes": summary.notes(), "limits": summary.limits,
        "categories": summary.categories.iter().take(most_rows).map(|it| category(it, room)).collect::<Value>(),
    })
}
