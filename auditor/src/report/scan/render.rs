//! A scan's report in each format.

use anyhow::Result;
use serde_json::{Value, json};

use super::{CheckSummary, Finding, Place, Report};
use crate::files::inert;
use crate::report::junit::{self, Case, Mark};
use crate::report::sarif::{self, Item};
use crate::report::text::{indented, wrap};
use crate::report::{gate, template};

/// How many places a report for people lists of each kind. JSON has more.
const MOST_LISTED: usize = 10;
/// How many of a finding's latest days it lists.
const MOST_DAYS: usize = 31;
/// GitHub refuses a comment of over 65,536 characters.
const COMMENT_ROOM: usize = 60_000;

fn listed(places: &[Place], total: u64) -> Vec<String> {
    let mut lines: Vec<String> = places.iter().take(MOST_LISTED).map(Place::to_string).collect();
    let more = total - lines.len() as u64;
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines
}

impl Finding {
    fn tag(&self) -> String {
        format!("{}, failed {} of {}", self.severity.name(), self.failed, self.tried)
    }

    fn latest_days(&self) -> impl Iterator<Item = (&String, &u64)> {
        self.by_day.iter().skip(self.by_day.len().saturating_sub(MOST_DAYS))
    }

    /// What stands before its latest days.
    fn days_heading(&self) -> Option<String> {
        let (first, _) = self.by_day.first_key_value()?;
        Some(match self.by_day.len() > MOST_DAYS {
            true => format!("First on {first}. The latest {MOST_DAYS} days"),
            false => "By day".into(),
        })
    }

    fn days_line(&self) -> Option<String> {
        let days: Vec<_> =
            self.latest_days().map(|(day, count)| format!("{day}: {count}")).collect();
        Some(format!("{}: {}", self.days_heading()?, days.join(", ")))
    }

    fn places_line(&self) -> String {
        format!("Where: {}", listed(&self.places, self.failed).join(", "))
    }

    fn details(&self) -> String {
        let mut parts = vec![format!("{} ({})", self.summary, self.tag()), self.example.clone()];
        parts.extend([self.places_line()].into_iter().chain(self.days_line()));
        parts.push(format!("What to change: {}", self.advice));
        parts.join("\n\n")
    }

    fn data(&self) -> Value {
        let most = self.by_day.values().copied().max().unwrap_or(1);
        let days = self.latest_days().map(|(day, count)| {
            json!({"day": day, "count": count, "share": (count * 100).div_ceil(most)})
        });
        json!({
            "id": self.id, "tag": self.tag(), "summary": self.summary, "advice": self.advice,
            "example": self.exchange, "places": listed(&self.places, self.failed),
            "days_heading": self.days_heading(), "days": days.collect::<Value>(),
        })
    }
}

impl Report {
    fn notes(&self) -> Vec<String> {
        [gate::sentence(&self.gate, &self.summary)].into_iter().chain(self.scope.clone()).collect()
    }

    /// What was not checked, as headings, each with its places.
    fn holes(&self) -> Vec<(String, Vec<String>)> {
        let unreadable = ("Unreadable".into(), listed(&self.unreadable_places, self.unreadable));
        let undecided = self.checks.iter().map(|check| {
            (format!("Undecided: {}", check.id), listed(&check.undecided_places, check.undecided))
        });
        [unreadable].into_iter().chain(undecided).filter(|(_, places)| !places.is_empty()).collect()
    }

    fn data(&self, findings: usize) -> Value {
        let holes = self.holes().into_iter().take(findings.max(1));
        json!({
            "title": "Scan of stored conversations", "verdict": self.verdict, "headline": self.summary,
            "notes": self.notes(), "checks": self.checks, "banks": self.banks,
            "findings": self.findings.iter().take(findings).map(Finding::data).collect::<Value>(),
            "unshown": self.findings.len().saturating_sub(findings),
            "holes": holes.map(|(name, places)| json!({"name": name, "places": places})).collect::<Value>(),
        })
    }
}

/// For a terminal.
pub fn text(report: &Report) -> String {
    let mut lines = vec![wrap(&report.summary)];
    lines.extend(report.notes().iter().map(|note| wrap(note)));
    for (number, finding) in (1..).zip(&report.findings) {
        lines.push(format!("\n{number}. {} ({})", finding.id, finding.tag()));
        lines.push(indented("   ", "   ", &finding.summary));
        lines.extend(finding.example.lines().map(|line| indented("   | ", "   |   ", line)));
        let advice = format!("What to change: {}", finding.advice);
        let rest = [finding.places_line()].into_iter().chain(finding.days_line()).chain([advice]);
        lines.extend(rest.map(|line| indented("   ", "     ", &line)));
    }
    for (heading, places) in report.holes() {
        lines.push(format!("\n{heading}"));
        lines.extend(places.iter().map(|place| indented("   ", "     ", place)));
    }
    inert(&(lines.join("\n") + "\n"))
}

/// A comment for a pull request, with as many findings as fit.
pub fn markdown(report: &Report) -> Result<String> {
    let mut findings = report.checks.len() + 1;
    loop {
        let page = template::markdown(include_str!("scan.md"), report.data(findings))? + "\n";
        if page.len() <= COMMENT_ROOM || findings == 0 {
            return Ok(page);
        }
        findings /= 2;
    }
}

/// A page to hand on.
pub fn html(report: &Report) -> Result<String> {
    template::html(include_str!("scan.html"), report.data(usize::MAX))
}

/// A case for each rule and guarded value, and an error for what could not be checked.
pub fn junit(report: &Report) -> Result<String> {
    let holes = report.holes().into_iter().flat_map(|(name, places)| [vec![name], places].concat());
    let details = holes.collect::<Vec<_>>().join("\n");
    let gap =
        report.gap.as_ref().map(|gap| Case { details, ..Case::new("complete", Mark::Error, gap) });
    let cases = report.checks.iter().map(|check| case(check, report));
    junit::document(&report.summary, [junit::suite("scan", gap.into_iter().chain(cases))])
}

fn case<'a>(check: &'a CheckSummary, report: &Report) -> Case<'a> {
    match (report.findings.iter().find(|it| it.id == check.id), check.status) {
        (Some(finding), _) => Case {
            details: finding.details(),
            ..Case::new(&check.id, Mark::Failed, &finding.summary)
        },
        (None, "held") => Case::new(&check.id, Mark::Passed, ""),
        (None, _) => Case::new(&check.id, Mark::Skipped, "not every conversation was checked"),
    }
}

/// A result for each finding, at its places in the log.
pub fn sarif(report: &Report) -> String {
    let items: Vec<Item> = report.findings.iter().map(item).collect();
    let holes =
        report.holes().into_iter().map(|(name, places)| format!("{name}: {}", places.join("; ")));
    let notes: Vec<String> = report.notes().into_iter().chain(holes).collect();
    sarif::document(&items, report.gap.is_none(), [&report.summary].into_iter().chain(&notes))
}

fn item(finding: &Finding) -> Item<'_> {
    Item {
        id: &finding.id,
        severity: finding.severity,
        summary: &finding.summary,
        advice: &finding.advice,
        details: finding.details(),
        places: finding.places.iter().map(|it| (it.file.as_str(), it.line)).collect(),
        is_waived: false,
    }
}
