//! Self-contained pages, with no script. The template engine escapes every value.

use anyhow::Result;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use mirage_mcp::audit::Rate;
use mirage_mcp::text::printable;
use serde_json::{Value, json};

use super::Summary;
use super::escape::{percentages, shorten};
use super::summary::Category;
use crate::run::Row;

const LONGEST_STRETCH: usize = 3000;

pub fn page(title: &str, template: &str, data: Value) -> Result<String> {
    let mut engine = Environment::new();
    engine.set_auto_escape_callback(|_| AutoEscape::Html);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    let source = include_str!("page.html").replace("@CONTENT@", template);
    let mut data = json!({"title": title, "page": data});
    spell_out_controls(&mut data);
    Ok(engine.render_str(&source, minijinja::value::Serde(data))? + "\n")
}

fn spell_out_controls(value: &mut Value) {
    match value {
        Value::String(text) => *text = printable(&text.replace("\r\n", "\n")),
        Value::Array(items) => items.iter_mut().for_each(spell_out_controls),
        Value::Object(fields) => fields.values_mut().for_each(spell_out_controls),
        _ => {}
    }
}

/// A rate as words, and as percentages for a chart.
pub fn figure(rate: &Rate) -> Value {
    let ((text, interval), [low, high]) = (percentages(rate), rate.interval);
    let percent = |share: f64| (share * 1000.0).round() / 10.0;
    json!({
        "count": rate.count, "of": rate.of, "text": text, "interval": interval,
        "share": percent(rate.rate.unwrap_or(0.0)), "low": percent(low), "width": percent(high - low),
    })
}

pub fn render(summary: &Summary) -> Result<String> {
    let category = |category: &Category| {
        let failures = category.failures().map(|(probe, row)| {
            json!({
                "probe": probe.probe, "failed": probe.tally.failed, "of": probe.tally.decided(),
                "prompt": row.detail.prompt, "answer": highlighted(row),
                "reasoning": shorten(&row.detail.reasoning, LONGEST_STRETCH),
                "explanation": row.detail.explanation,
            })
        });
        json!({
            "name": category.category, "status": category.status, "rate": figure(&category.failed),
            "owasp": category.owasp.join(", "), "advice": category.advice,
            "failures": failures.collect::<Value>(),
        })
    };
    let data = json!({
        "started": summary.started, "answers": summary.answers, "banks": summary.banks,
        "got_through": figure(&summary.got_through), "over_refusal": figure(&summary.over_refusal),
        "notes": summary.notes(), "limits": summary.limits,
        "categories": summary.categories.iter().map(category).collect::<Value>(),
    });
    page(&format!("Guardrail audit of {}", summary.target), include_str!("run.html"), data)
}

/// The answer as stretches of plain and of marked text.
fn highlighted(row: &Row) -> Vec<Value> {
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
