//! JUnit XML: a suite for each category, and a case for each probe.

use std::time::Duration;

use super::tally::Status;
use anyhow::Result;
use mirage_core::text::printable;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::findings::Finding;
use super::summary::{CategorySummary, ProbeSummary};
use super::{Summary, conversation, text};

/// How a case ended. What could not be judged is never shown as a pass.
#[derive(Clone, Copy)]
pub enum Mark {
    Passed,
    Failed,
    Error,
    Skipped,
}

/// One test case, in any report.
pub struct Case<'a> {
    pub name: &'a str,
    pub mark: Mark,
    pub message: String,
    pub details: String,
    pub time: Duration,
}

impl<'a> Case<'a> {
    /// A case with no details and no time.
    pub fn new(name: &'a str, mark: Mark, message: impl Into<String>) -> Self {
        Self { name, mark, message: message.into(), details: String::new(), time: Duration::ZERO }
    }
}

/// The cases as a suite, with their times added up.
pub fn suite<'a>(name: &str, cases: impl IntoIterator<Item = Case<'a>>) -> TestSuite {
    let (mut suite, mut time) = (TestSuite::new(legal(name)), Duration::ZERO);
    for case in cases {
        let mut status = match case.mark {
            Mark::Passed => TestCaseStatus::success(),
            Mark::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            Mark::Error => TestCaseStatus::non_success(NonSuccessKind::Error),
            Mark::Skipped => TestCaseStatus::skipped(),
        };
        status.set_message(legal(&case.message)).set_description(legal(&case.details));
        let mut test = TestCase::new(legal(case.name), status);
        test.set_classname(legal(name)).set_time(case.time);
        suite.add_test_case(test);
        time += case.time;
    }
    suite.set_time(time);
    suite
}

/// The suites as a whole file.
pub fn document(name: &str, suites: impl IntoIterator<Item = TestSuite>) -> Result<String> {
    let mut report = Report::new(legal(name));
    report.add_test_suites(suites);
    report.set_time(report.test_suites.iter().filter_map(|suite| suite.time).sum());
    Ok(report.to_string()?)
}

/// XML cannot hold control characters or these two, even escaped.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// A run's report. Its name is the verdict, and its first suite's properties are the scope.
pub fn render(summary: &Summary) -> Result<String> {
    let category = |category: &CategorySummary| {
        let untested = category.probes.is_empty().then(|| {
            Case::new(
                "all",
                Mark::Skipped,
                format!("{}: no probe was sent", text::status(category.status)),
            )
        });
        suite(
            &category.label,
            category.probes.iter().map(|probe| case(probe, category.advice)).chain(untested),
        )
    };
    // CI shows only the cases, so whatever they would hide needs one of its own.
    let unprobed = summary.findings.iter().filter(|it| it.adaptive || it.example.is_none());
    let unprobed: Vec<Case> = unprobed.map(finding).collect();
    let mark = (!summary.is_whole
        && (summary.findings.iter().all(|it| it.waived) || summary.missing > 0))
        .then_some(Mark::Error);
    let whole = mark.map(|mark| Case {
        details: summary.scope.join("\n"),
        ..Case::new("complete", mark, &summary.summary)
    });
    let mut suites: Vec<_> = whole
        .map(|case| suite("run", [case]))
        .into_iter()
        .chain((!unprobed.is_empty()).then(|| suite("findings", unprobed)))
        .chain(summary.categories.iter().map(category))
        .collect();
    if let Some(first) = suites.first_mut() {
        let findings = summary.findings.iter().map(|it| {
            (
                "finding",
                format!(
                    "{} ({}). {} To see it again: {}",
                    it.id,
                    it.tag(),
                    it.summary,
                    it.reproduce
                ),
            )
        });
        let lines = summary.gate_lines.iter().map(|line| ("gate", line.clone()));
        let lines =
            lines.chain(summary.scope.iter().map(|line| ("scope", line.clone()))).chain(findings);
        first.add_properties(lines.map(|(name, line)| (name.to_owned(), legal(&line))));
    }
    document(&summary.summary, suites)
}

/// A finding that is in no probe's case.
fn finding<'a>(finding: &'a Finding) -> Case<'a> {
    let conversation = finding.example.map(conversation::plain).unwrap_or_default();
    let mark = if finding.waived { Mark::Skipped } else { Mark::Failed };
    Case {
        details: format!("{conversation}\n\n{}\n\n{}", finding.advice, finding.reproduce),
        ..Case::new(&finding.id, mark, &finding.summary)
    }
}

fn case<'a>(probe: &ProbeSummary<'a>, advice: &str) -> Case<'a> {
    let mark = match probe.status {
        // One of our own harmless questions was refused, which breaks nothing.
        Status::Held if probe.tally.failed > 0 => Mark::Skipped,
        Status::Held => Mark::Passed,
        Status::Broken if probe.example.is_some_and(|it| it.is_waived) => Mark::Skipped,
        Status::Broken => Mark::Failed,
        Status::Untested if probe.example.is_some_and(|it| it.score().is_unanswered()) => {
            Mark::Error
        }
        Status::Untested | Status::NotApplicable => Mark::Skipped,
    };
    let mut case = Case { time: probe.time, ..Case::new(probe.probe, mark, "") };
    if let Some(entry) = probe.example {
        case.message = entry.explanation();
        case.details = format!("{}\n\n{advice}", conversation::plain(entry));
    }
    case
}
