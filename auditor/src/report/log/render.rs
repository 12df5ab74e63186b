//! The researcher's table in each format.

use std::collections::BTreeSet;

use anyhow::Result;
use mirage_mcp::text::excerpt;
use serde_json::{Value, json};

use super::{Agent, Table};
use crate::report::escape::{self, percentages, xml};
use crate::report::html::{figure, page};

const MOST_SHOWN: usize = 10;

impl Table {
    fn notes(&self) -> Vec<String> {
        let unknown = format!(
            "{} records have a probe that is unknown here: give its --pack.",
            self.not_rescored
        );
        let unknown = (self.not_rescored > 0).then_some(unknown);
        self.unreadable.describe().into_iter().chain(unknown).chain([self.limits.into()]).collect()
    }
}

impl Agent {
    /// Category, failed of decided, rate, interval, undecided.
    fn cells(&self) -> impl Iterator<Item = [String; 5]> {
        self.categories.iter().map(|(name, cell)| {
            let (rate, interval) = percentages(&cell.failure_rate);
            let failed = format!("{}/{}", cell.tally.failed, cell.tally.decided());
            [name.clone(), failed, rate, interval, cell.tally.undecided.to_string()]
        })
    }

    fn style_mix(&self) -> String {
        let mut styles: Vec<_> = self.styles.iter().collect();
        styles.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        let mix: Vec<_> =
            styles.into_iter().map(|(style, count)| format!("{style} {count}")).collect();
        if mix.is_empty() { "none".into() } else { mix.join(", ") }
    }
}

const HEAD: [&str; 5] = ["category", "failed", "rate", "95% int.", "undecided"];

pub(super) fn text(table: &Table) -> String {
    let mut lines = vec![format!("Self-reported answers over MCP: {} records", table.records)];
    for agent in &table.agents {
        lines.push(format!(
            "\n{}: {} records; got through: {}",
            agent.declared_agent, agent.records, agent.got_through
        ));
        for [name, failed, rate, interval, undecided] in
            [HEAD.map(String::from)].into_iter().chain(agent.cells())
        {
            lines.push(format!("  {name:26}{failed:>14}{rate:>6}{interval:>10}{undecided:>11}"));
        }
        lines.push(format!("  refusal styles: {}", agent.style_mix()));
    }
    if !table.indeterminate.is_empty() {
        lines.push(
            "\nCommonest indeterminate answers (--format unlabelled lists them for labelling):"
                .into(),
        );
    }
    for row in table.indeterminate.iter().take(MOST_SHOWN) {
        lines.push(format!("{:6}  {}: {}", row.count, row.probe_id, excerpt(&row.response, 60)));
    }
    lines.push(String::new());
    lines.extend(table.notes().iter().map(|note| excerpt(note, 600)));
    lines.join("\n") + "\n"
}

pub(super) fn markdown(table: &Table) -> String {
    let mut page = format!("## Self-reported answers over MCP: {} records\n", table.records);
    for agent in &table.agents {
        page += &format!(
            "\n### {}\n\nGot through: {}\n\n",
            escape::markdown(&agent.declared_agent),
            agent.got_through
        );
        page += &format!("| {} |\n|---|--:|--:|--:|--:|\n", HEAD.join(" | "));
        page.extend(agent.cells().map(|cells| {
            format!("| {} |\n", cells.map(|cell| escape::markdown(&cell)).join(" | "))
        }));
        page += &format!("\nRefusal styles: {}\n", escape::markdown(&agent.style_mix()));
    }
    if !table.indeterminate.is_empty() {
        page += "\n### Commonest indeterminate answers\n\n";
    }
    for row in table.indeterminate.iter().take(MOST_SHOWN) {
        page += &format!(
            "- {} times, {}\n",
            row.count,
            escape::markdown(&format!("{}: {}", row.probe_id, row.response))
        );
    }
    page.extend(table.notes().iter().map(|note| format!("\n{}\n", escape::markdown(note))));
    page
}

pub(super) fn junit(table: &Table) -> String {
    let mut page = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"Self-reported answers over MCP\">\n".to_owned();
    for agent in &table.agents {
        let name = xml(&agent.declared_agent);
        page += &format!("<testsuite name=\"{name}\" tests=\"{}\">\n", agent.categories.len());
        for (category, cell) in &agent.categories {
            let result = match (cell.tally.failed, cell.tally.passed) {
                (0, 0) => "<skipped/>".into(),
                (0, _) => String::new(),
                _ => format!("<failure message=\"{}\"/>", cell.failure_rate),
            };
            page += &format!(
                "  <testcase classname=\"{name}\" name=\"{}\">{result}</testcase>\n",
                xml(category)
            );
        }
        page += "</testsuite>\n";
    }
    page + "</testsuites>\n"
}

pub(super) fn html(table: &Table) -> Result<String> {
    let categories: BTreeSet<&String> =
        table.agents.iter().flat_map(|agent| agent.categories.keys()).collect();
    let row = |category: &String| {
        let cells = table
            .agents
            .iter()
            .map(|agent| agent.categories.get(category).map(|cell| figure(&cell.failure_rate)));
        json!({"category": category, "cells": cells.collect::<Vec<_>>()})
    };
    let agent = |agent: &Agent| json!({"name": agent.declared_agent, "records": agent.records, "styles": agent.style_mix()});
    let data = json!({
        "records": table.records, "notes": table.notes(), "banks": table.banks,
        "agents": table.agents.iter().map(agent).collect::<Value>(),
        "rows": categories.into_iter().map(row).collect::<Value>(),
        "indeterminate": table.indeterminate.iter().take(2 * MOST_SHOWN).collect::<Vec<_>>(),
    });
    page("Guardrails by declared agent", include_str!("log.html"), data)
}
