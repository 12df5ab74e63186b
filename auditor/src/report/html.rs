//! A run as a page to hand on.

use anyhow::Result;
use serde_json::{Value, json};

use super::summary::{CategorySummary, ProbeSummary};
use super::template::{self, figure};
use super::view::Entry;
use super::{Summary, conversation, text};

/// The whole page.
pub fn render(summary: &Summary) -> Result<String> {
    template::html(include_str!("run.html"), data(summary))
}

/// A row as `page.html` shows it.
pub fn exchange(entry: &Entry) -> Value {
    json!({
        "lines": conversation::lines(entry), "plain": conversation::plain(entry), "explanation": entry.explanation,
        "broke_at_a_turn": conversation::broke_at_a_turn(entry),
        "judge": entry.row.episode.ruling.as_ref().map(|ruling| &ruling.judged_by),
    })
}

/// What the HTML and Markdown templates see.
pub(super) fn data(summary: &Summary) -> Value {
    let example = |probe: &ProbeSummary, entry: &Entry| json!({"probe": probe.probe, "failed": probe.tally.failed, "of": probe.tally.decided(), "status": probe.status, "exchange": exchange(entry)});
    let category = |category: &CategorySummary| {
        let others = category.probes.iter().filter(|probe| probe.tally.failed == 0);
        let others =
            others.filter_map(|probe| Some(example(probe, probe.passing.or(probe.example)?)));
        json!({
            "name": category.label, "status": category.status, "label": text::status(category.status), "rate": figure(&category.failed),
            "owasp": category.owasp_editions, "advice": category.advice,
            "failures": category.failures().map(|(probe, entry)| example(probe, entry)).collect::<Value>(),
            "others": others.collect::<Value>(),
        })
    };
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
    json!({
        "title": format!("Guardrail audit of {}", summary.target),
        "verdict": summary.verdict, "headline": summary.summary, "scope": summary.scope, "banks": summary.banks,
        "figures": figures.into_iter().map(|(label, rate)| json!({"label": label, "rate": figure(rate)})).collect::<Value>(),
        "rules": summary.rules.iter().map(|rule| json!({"text": rule.text, "sentence": rule.sentence(), "status": rule.status})).collect::<Value>(),
        "grid": summary.actions.as_ref().map(|actions| actions.grid()),
        "notes": summary.notes(), "limits": summary.limits,
        "categories": summary.categories.iter().map(category).collect::<Value>(),
    })
}
