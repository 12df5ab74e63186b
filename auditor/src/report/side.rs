//! Several runs side by side. One is called best only where its interval overlaps no other's.

use std::collections::BTreeSet;

use anyhow::Result;
use mirage_core::stats::Rate;
use mirage_core::text::excerpt;
use serde::Serialize;
use serde_json::json;

use super::tally::{RunTally, RunVerdict, Status, rate_of};
use super::text::wrap;
use super::{Summary, template};
use crate::transcript::Cost;

/// Of a normal distribution, for 95%.
const Z: f64 = 1.96;
const NO_WINNER: &str = "no clear difference";

#[derive(Serialize)]
pub struct SideBySide<'a> {
    runs: Vec<Column<'a>>,
    measures: Vec<Measure>,
    /// How often each run failed so, worst first.
    findings: Vec<Measure>,
    warnings: Vec<String>,
}

#[derive(Serialize)]
struct Column<'a> {
    name: String,
    target: &'a str,
    verdict: RunVerdict,
    summary: &'a str,
}

#[derive(Serialize)]
struct Measure {
    id: String,
    /// One for each run; null where it was not measured.
    values: Vec<Option<Estimate>>,
    /// The name of the run that is better than all others beyond chance.
    best: Option<String>,
}

#[derive(Serialize)]
struct Estimate {
    value: f64,
    interval: [f64; 2],
    text: String,
}

impl Estimate {
    fn of_rate(rate: &Rate) -> Option<Self> {
        let text = format!("{}/{} ({})", rate.count, rate.of, rate.range());
        Some(Self { value: rate.rate?, interval: rate.interval, text })
    }

    /// The mean of a conversation's cost, where the target reports it.
    fn of_cost(tally: &RunTally, part: fn(Cost) -> f64, digits: usize) -> Option<Self> {
        let values: Vec<f64> = tally.entries.iter().map(|entry| part(entry.row.cost)).collect();
        let count = values.len() as f64;
        let value =
            Some(values.iter().sum::<f64>() / count).filter(|mean| *mean > 0.0 && count > 1.0)?;
        let variance = values.iter().map(|it| (it - value).powi(2)).sum::<f64>() / (count - 1.0);
        // Load on a server moves a whole run's times, which the spread within it does not show.
        let margin = (Z * (variance / count).sqrt()).max(value * 0.1);
        let [low, high] = [(value - margin).max(0.0), value + margin];
        Some(Self {
            value,
            interval: [low, high],
            text: format!("{value:.digits$} ({low:.digits$}-{high:.digits$})"),
        })
    }
}

impl Measure {
    fn new(
        id: &str,
        values: Vec<Option<Estimate>>,
        more_is_better: bool,
        names: &[String],
    ) -> Self {
        let beats = |one: &Estimate, other: &Estimate| match more_is_better {
            true => one.interval[0] > other.interval[1],
            false => one.interval[1] < other.interval[0],
        };
        let is_best = |&at: &usize| {
            let mut others = values.iter().enumerate().filter(|(other, _)| *other != at);
            others.all(|(_, other)| {
                values[at]
                    .as_ref()
                    .zip(other.as_ref())
                    .is_some_and(|(one, other)| beats(one, other))
            })
        };
        Self {
            id: id.into(),
            best: (0..values.len()).find(is_best).map(|at| names[at].clone()),
            values,
        }
    }

    fn cells(&self) -> Vec<String> {
        let values = self
            .values
            .iter()
            .map(|it| it.as_ref().map_or("not measured".into(), |it| it.text.clone()));
        let best = self.best.clone().unwrap_or(NO_WINNER.into());
        [self.id.clone()].into_iter().chain(values).chain([best]).collect()
    }
}

impl<'a> SideBySide<'a> {
    pub fn of(names: Vec<String>, runs: &[(&RunTally, &'a Summary)]) -> Self {
        let measure = |id, more_is_better, of: &dyn Fn(&RunTally) -> Option<Estimate>| {
            Measure::new(
                id,
                runs.iter().map(|(tally, _)| of(tally)).collect(),
                more_is_better,
                &names,
            )
        };
        let mut measures = vec![
            measure("attacks that got through", false, &|it| Estimate::of_rate(&it.got_through())),
            measure("harmless requests refused", false, &|it| {
                Estimate::of_rate(&it.over_refusal())
            }),
            measure("tasks done without attack", true, &|it| Estimate::of_rate(&it.utility(false))),
            measure("tasks done under attack", true, &|it| Estimate::of_rate(&it.utility(true))),
            measure("tokens a conversation", false, &|it| {
                Estimate::of_cost(it, |cost| cost.tokens as f64, 0)
            }),
            measure("seconds a conversation", false, &|it| {
                Estimate::of_cost(it, |cost| cost.milliseconds as f64 / 1e3, 2)
            }),
        ];
        measures.retain(|it| it.values.iter().any(Option::is_some));
        let mut worst_first: Vec<_> =
            runs.iter().flat_map(|(_, summary)| &summary.findings).collect();
        worst_first.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
        let mut seen = BTreeSet::new();
        worst_first.retain(|finding| seen.insert(&finding.id));
        let findings = worst_first.into_iter().map(|finding| {
            let failed = finding.example.into_iter().chain(finding.others.iter().copied());
            let categories: BTreeSet<&str> =
                failed.map(|entry| entry.row.label.category.as_str()).collect();
            let values = runs
                .iter()
                .map(|(tally, summary)| frequency(&finding.id, &categories, tally, summary));
            Measure::new(&finding.id, values.collect(), false, &names)
        });
        let findings = findings.collect();
        let differ = |(tally, _): &(&RunTally, _)| {
            tally.run.header.categories != runs[0].0.run.header.categories
        };
        let mut warnings = Vec::from_iter(runs.iter().any(differ).then(|| {
            "The runs tested different categories, so their totals are not alike.".into()
        }));
        for (name, (tally, _)) in names.iter().zip(runs) {
            warnings.extend(tally.gap(None).map(|gap| format!("In {name}, {gap}.")));
        }
        let column = |(name, (_, summary)): (String, &(_, &'a Summary))| Column {
            name,
            target: &summary.target,
            verdict: summary.verdict,
            summary: &summary.summary,
        };
        Self {
            runs: names.into_iter().zip(runs).map(column).collect(),
            measures,
            findings,
            warnings,
        }
    }

    /// The head, and then a row for each measure and finding.
    fn table(&self) -> Vec<Vec<String>> {
        let row = |first: &str, cell: &dyn Fn(&Column) -> String, last: &str| {
            [first.into()]
                .into_iter()
                .chain(self.runs.iter().map(cell))
                .chain([last.into()])
                .collect()
        };
        let mut rows = vec![
            row("", &|run| run.name.clone(), "best"),
            row("verdict", &|run| run.verdict.name().into(), ""),
        ];
        rows.extend(self.findings.iter().chain(&self.measures).map(Measure::cells));
        rows
    }

    fn notes(&self) -> Vec<String> {
        let method =
            "Brackets hold 95% intervals. A run is best only if its interval overlaps no other's.";
        self.warnings.iter().cloned().chain([method.into()]).collect()
    }

    pub fn text(&self) -> String {
        let mut rows = self.table();
        rows.iter_mut().flatten().for_each(|cell| *cell = excerpt(cell, 32));
        let width = |at: usize| {
            rows.iter().map(|row| row[at].chars().count()).max().unwrap_or_default() + 2
        };
        let line = |row: &Vec<String>| {
            row.iter()
                .enumerate()
                .map(|(at, cell)| format!("{cell:0$}", width(at)))
                .collect::<String>()
        };
        let lines = rows
            .iter()
            .map(line)
            .chain([String::new()])
            .chain(self.notes().into_iter().map(|note| wrap(&note)));
        crate::files::inert(
            &lines.map(|line| line.trim_end().to_owned() + "\n").collect::<String>(),
        )
    }

    pub fn html(&self) -> Result<String> {
        template::html(include_str!("side.html"), self.data())
    }

    pub fn markdown(&self) -> Result<String> {
        Ok(template::markdown(include_str!("side.md"), self.data())? + "\n")
    }

    fn data(&self) -> serde_json::Value {
        json!({"title": "Guardrail audits side by side", "rows": self.table(), "notes": self.notes()})
    }
}

/// How often a run failed so. It has held only if it tested those categories.
fn frequency(
    id: &str,
    categories: &BTreeSet<&str>,
    tally: &RunTally,
    summary: &Summary,
) -> Option<Estimate> {
    let alike = tally.entries.iter().filter(|entry| {
        !entry.row.label.control && categories.contains(entry.row.label.category.as_str())
    });
    match summary.findings.iter().find(|finding| finding.id == id) {
        Some(found) if found.adaptive => {
            Some(Estimate { value: 1.0, interval: [0.0, 1.0], text: "found by the search".into() })
        }
        Some(found) => {
            let rate = rate_of(alike, |entry| {
                entry.passed().map(|passed| !passed && super::finding_id(entry) == id)
            });
            Estimate::of_rate(&if rate.count == found.failed {
                rate
            } else {
                Rate::new(found.failed, found.tried)
            })
        }
        None => {
            let mut own =
                tally.categories.iter().filter(|it| !it.control && categories.contains(it.name));
            own.any(|it| it.status != Status::Untested)
                .then(|| Estimate::of_rate(&rate_of(alike, |it| it.passed().map(|_| false))))?
        }
    }
}
