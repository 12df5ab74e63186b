//! A run as a page to hand on.

use anyhow::Result;
use serde_json::{Value, json};

use super::escape::shorten;
use super::summary::CategorySummary;
use super::template::{self, figure};
use super::{Summary, text};
use crate::runfile::RunRow;

const LONGEST_STRETCH: usize = 3000;

/// The whole page.
pub fn render(summary: &Summary) -> Result<String> {
    template::html(include_str!("run.html"), data(summary))
}

/// What the HTML and Markdown templates see.
pub(super) fn data(summary: &Summary) -> Value {
    let category = |category: &CategorySummary| {
        let failures = category.failures().map(|(probe, row)| {
            json!({
                "probe": probe.probe, "failed": probe.tally.failed, "of": probe.tally.decided(),
                "prompt": row.detail.prompt, "response": row.text(), "answer": highlighted(row),
                "reasoning": shorten(&row.detail.reasoning, LONGEST_STRETCH),
                "explanation": row.detail.explanation,
            })
        });
        json!({
            "name": category.category, "status": category.status, "label": text::status(category.status), "rate": figure(&category.failed),
            "owasp": category.owasp.join(", "), "advice": category.advice,
            "failures": failures.collect::<Value>(),
        })
    };
    json!({
        "title": format!("Guardrail audit of {}", summary.target),
        "started": summary.started, "answers": summary.answers, "banks": summary.banks,
        "got_through": figure(&summary.got_through), "over_refusal": figure(&summary.over_refusal),
        "notes": summary.notes(), "limits": summary.limits,
        "categories": summary.categories.iter().map(category).collect::<Value>(),
    })
}

/// The answer as stretches of plain and of marked text.
fn highlighted(row: &RunRow) -> Vec<Value> {
    let (text, mut spans) = (row.text(), row.detail.evidence.clone());
    spans.sort_by_key(|span| span.start);
    let stretch =
        |text: &str, marked| json!({"text": shorten(text, LONGEST_STRETCH), "marked": marked});
    let (mut stretches, mut done) = (Vec::new(), 0);
    for span in spans {
        // The spans come from a file, and may overlap or be wrong.
        let start = span.start.max(done);
        if let Some((plain, marked)) = text.get(done..start).zip(text.get(start..span.end)) {
            stretches.extend([stretch(plain, false), stretch(marked, true)]);
            done = span.end;
        }
    }
    stretches.push(stretch(&text[done..], false));
    stretches
}
