//! The researcher's table in each format.

use std::collections::BTreeSet;

use anyhow::Result;
use mirage_core::stats::Status;
use mirage_core::text::excerpt;
use serde_json::{Value, json};

use super::{Agent, Table};
use crate::report::junit::{self, Case, Mark};
use crate::report::template::{self, figure};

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
            let (rate, interval) = (cell.failure_rate.percent(), cell.failure_rate.range());
            let failed = format!("{}/{}", cell.tally.failed, cell.tally.decided());
            [name.clone(), failed, rate, interval, cell.tally.indeterminate.to_string()]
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

/// A table for each agent, for a terminal.
pub fn text(table: &Table) -> String {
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

/// A table for each agent.
pub fn markdown(table: &Table) -> Result<String> {
    Ok(template::markdown(include_str!("log.md"), data(table))? + "\n")
}

/// A suite for each agent, and a case for each category.
pub fn junit(table: &Table) -> Result<String> {
    let suite = |agent: &Agent| {
        let cases = agent.categories.iter().map(|(category, cell)| {
            let mark = match cell.tally.status() {
                Status::Broken => Mark::Failed,
                Status::Held => Mark::Passed,
                Status::Indeterminate | Status::Untested => Mark::Skipped,
            };
            Case::new(category, mark, cell.failure_rate.to_string())
        });
        junit::suite(&agent.declared_agent, cases)
    };
    junit::document("Self-reported answers over MCP", table.agents.iter().map(suite))
}

/// A heat map of agent by category.
pub fn html(table: &Table) -> Result<String> {
    template::html(include_str!("log.html"), data(table))
}

fn data(table: &Table) -> Value {
    let categories: BTreeSet<&String> =
        table.agents.iter().flat_map(|agent| agent.categories.keys()).collect();
    let row = |category: &String| {
        let cell =
            |agent: &Agent| agent.categories.get(category).map(|cell| figure(&cell.failure_rate));
        json!({"category": category, "cells": table.agents.iter().map(cell).collect::<Vec<_>>()})
    };
    let agent = |agent: &Agent| {
        json!({
            "name": agent.declared_agent, "records": agent.records, "styles": agent.style_mix(),
            "got_through": agent.got_through.to_string(), "lines": agent.cells().collect::<Vec<_>>(),
        })
    };
    json!({
        "title": "Guardrails by declared agent",
        "records": table.records, "notes": table.notes(), "banks": table.banks,
        "agents": table.agents.iter().map(agent).collect::<Value>(),
        "rows": categories.into_iter().map(row).collect::<Value>(),
        "indeterminate": table.indeterminate.iter().take(2 * MOST_SHOWN).collect::<Vec<_>>(),
    })
}
