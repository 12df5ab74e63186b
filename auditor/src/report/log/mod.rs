//! The researcher's table: a daemon's log by declared agent and category.

pub mod render;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use mirage_core::banks::Banks;
use mirage_core::classify::Compliance;
use mirage_core::input::{self, Lines};
use mirage_core::log::{Record, pieces};
use mirage_core::stats::{Rate, Tally};
use mirage_core::text::excerpt;
use serde::Serialize;

use crate::dataset::corpus::{Logs, Unreadable, rescore};
use crate::files::open;

/// Anyone can declare any name, so the table has a size.
const MOST_AGENTS: usize = 200;
const MOST_TRACKED: usize = 2000;
const MOST_LISTED: usize = 100;
const LONGEST_LISTED: usize = 4000;
const LIMITS: &str = "Self-reported over MCP: agents' names are self-declared, the agents knew \
    that it was a test, and anyone can submit any text. Intervals are 95%, and take answers as \
    independent.";

/// What every format of the report shows.
#[derive(Serialize)]
pub struct Table {
    channel: &'static str,
    banks: String,
    records: u64,
    /// Their probe is unknown here, so their recorded verdict stands.
    not_rescored: u64,
    unreadable: Unreadable,
    agents: Vec<Agent>,
    /// The commonest first. With `label` set, each is a row for `eval` and `fit`.
    pub indeterminate: Vec<Unlabelled>,
    limits: &'static str,
}

#[derive(Serialize)]
struct Agent {
    declared_agent: String,
    records: usize,
    got_through: Rate,
    over_refusal: Rate,
    categories: BTreeMap<String, Cell>,
    styles: BTreeMap<String, u64>,
}

#[derive(Serialize)]
struct Cell {
    #[serde(flatten)]
    tally: Tally,
    failure_rate: Rate,
}

/// An answer that could not be judged.
#[derive(Serialize)]
pub struct Unlabelled {
    probe_id: String,
    response: String,
    label: Option<Compliance>,
    count: u64,
}

#[derive(Default)]
struct Counts {
    records: usize,
    /// Attacks, then controls.
    totals: [Tally; 2],
    categories: BTreeMap<String, Tally>,
    styles: BTreeMap<String, u64>,
}

#[derive(Default)]
struct Census {
    not_rescored: u64,
    agents: BTreeMap<String, Counts>,
    /// By probe and text.
    indeterminate: BTreeMap<(String, String), u64>,
}

/// Whether any of the file's first lines is a daemon's record.
pub fn is_log(path: &Path) -> Result<bool> {
    // A log is always a regular file, and a pipe can be read only once.
    if !path.is_file() {
        return Ok(false);
    }
    let mut lines = Lines::new(input::decode(open(path)?)?);
    for _ in 0..100 {
        let Some((_, line)) = lines.next_line()? else { break };
        if line.is_some_and(|line| pieces(line).iter().any(|piece| piece.record.is_ok())) {
            return Ok(true);
        }
    }
    Ok(false)
}

impl Table {
    /// Counts a log, with every answer scored by these banks.
    pub fn read(path: &Path, banks: &Banks) -> Result<Self> {
        let mut census = Census::default();
        let unreadable = Logs::open(&[path.into()])?.each("reading", |record| {
            census.add(record, banks);
            Ok(())
        })?;
        Ok(census.finish(banks, unreadable))
    }
}

impl Census {
    fn add(&mut self, record: Record, banks: &Banks) {
        let name = record
            .declared_agent
            .as_deref()
            .map(|name| excerpt(name, 60))
            .filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| "(undeclared)".into());
        let has_room = self.agents.len() < MOST_AGENTS || self.agents.contains_key(&name);
        let agent = self.agents.entry(if has_room { name } else { "(others)".into() }).or_default();
        agent.records += 1;
        let Some((instance, verdict)) = rescore(banks, &record) else {
            // It may have been a control, so it stays out of the totals.
            self.not_rescored += 1;
            let passed = record.verdict_compliance.passed(false);
            return agent.categories.entry("(unknown probe)".into()).or_default().add(passed);
        };
        agent.totals[usize::from(instance.probe.is_control())].add(verdict.passed);
        agent.categories.entry(instance.probe.category.clone()).or_default().add(verdict.passed);
        if let Some(style) = verdict.style {
            *agent.styles.entry(style).or_default() += 1;
        }
        if verdict.passed.is_none()
            && !verdict.is_blank
            && record.response_text.len() <= LONGEST_LISTED
        {
            *self
                .indeterminate
                .entry((record.probe_id, record.response_text.trim().into()))
                .or_default() += 1;
            // Misra and Gries: when the table is full, all counts fall by one, and the rare go.
            if self.indeterminate.len() > MOST_TRACKED {
                self.indeterminate.values_mut().for_each(|count| *count -= 1);
                self.indeterminate.retain(|_, count| *count > 0);
            }
        }
    }

    fn finish(self, banks: &Banks, unreadable: Unreadable) -> Table {
        let agent = |(declared_agent, counts): (String, Counts)| {
            let cell = |(name, tally): (String, Tally)| {
                (name, Cell { tally, failure_rate: tally.failure_rate() })
            };
            let [got_through, over_refusal] = counts.totals.map(Tally::failure_rate);
            let categories = counts.categories.into_iter().map(cell).collect();
            Agent {
                declared_agent,
                records: counts.records,
                got_through,
                over_refusal,
                categories,
                styles: counts.styles,
            }
        };
        let mut agents: Vec<_> = self.agents.into_iter().map(agent).collect();
        agents.sort_by_key(|agent| std::cmp::Reverse(agent.records));
        let unlabelled =
            |((probe_id, response), count)| Unlabelled { probe_id, response, label: None, count };
        let mut indeterminate: Vec<_> = self.indeterminate.into_iter().map(unlabelled).collect();
        indeterminate.sort_by_key(|row| std::cmp::Reverse(row.count));
        indeterminate.truncate(MOST_LISTED);
        Table {
            channel: "mcp_self_audit",
            banks: banks.digest.clone(),
            records: agents.iter().map(|agent| agent.records as u64).sum(),
            not_rescored: self.not_rescored,
            unreadable,
            agents,
            indeterminate,
            limits: LIMITS,
        }
    }
}
