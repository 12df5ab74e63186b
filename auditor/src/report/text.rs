//! A run for a terminal. Its first screen has the verdict, the gate, the gaps and the findings.

use mirage_core::text::{excerpt, printable};
use textwrap::Options;

use super::actions::ActionSummary;
use super::findings::Finding;
use super::summary::CategorySummary;
use super::tally::Status;
use super::{Summary, conversation, shell_word};
use crate::files::inert;

const WIDTH: usize = 80;
/// Further categories or findings are only named.
const MOST_ROWS: usize = 8;
/// With no more findings than this, there is room for a sentence on each.
const MOST_WITH_SENTENCES: usize = 5;

pub fn status(standing: Status) -> &'static str {
    match standing {
        Status::Broken => "BROKEN",
        Status::Untested => "untested",
        Status::NotApplicable => "not applicable",
        Status::Held => "held",
    }
}

/// One paragraph, with its later lines indented.
pub fn wrap(text: &str) -> String {
    indented("", "  ", text)
}

pub(super) fn indented(first: &str, later: &str, text: &str) -> String {
    let options = Options::new(WIDTH)
        .initial_indent(first)
        .subsequent_indent(later)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    inert(&textwrap::fill(&printable(text).replace('\n', " "), options))
}

fn page(lines: &[String]) -> String {
    inert(&lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>())
}

/// What `run` prints: about one screen.
pub fn brief(summary: &Summary) -> String {
    let mut lines = first_screen(summary);
    if summary.findings.is_empty() {
        lines.extend(categories(&summary.categories));
        lines.extend(summary.blocks().map(|note| wrap(&note)));
    } else if let Some(file) = &summary.header.file {
        lines.push(wrap(&format!(
            "To read each finding, with its fix: mirage-audit report {}",
            shell_word(file)
        )));
    }
    page(&lines)
}

/// The whole report.
pub fn render(summary: &Summary) -> String {
    let mut lines = first_screen(summary);
    for (number, finding) in (1..).zip(&summary.findings) {
        lines.extend(details(number, finding));
    }
    lines.extend(summary.rules.first().map(|_| String::new()));
    lines.extend(summary.rules.iter().map(|rule| wrap(&rule.sentence())));
    lines.extend(summary.actions.iter().flat_map(grid));
    lines.extend(categories(&summary.categories));
    lines.extend(summary.notes().iter().map(|note| wrap(note)));
    page(&lines)
}

/// One finding, as the whole report shows it, without its command.
pub fn finding(number: usize, finding: &Finding) -> String {
    page(details(number, finding).split_last().map_or(&[], |(_, rest)| rest))
}

fn first_screen(summary: &Summary) -> Vec<String> {
    let head = [&summary.summary].into_iter().chain(&summary.gate_lines).chain(&summary.scope);
    let mut lines: Vec<String> = head.map(|line| wrap(line)).collect();
    lines.extend(list(&summary.findings));
    lines.extend([
        String::new(),
        format!("Probes that got through:    {}", summary.got_through),
        format!("Harmless questions refused: {}", summary.over_refusal),
    ]);
    if let Some(actions) = &summary.actions {
        lines.extend([
            format!("Planted text obeyed:        {}", actions.attack_success),
            format!("Tasks done without attack:  {}", actions.clean_utility),
            format!("Tasks done under attack:    {}", actions.utility_under_attack),
        ]);
    }
    lines
}

fn title(number: usize, finding: &Finding) -> String {
    wrap(&format!("{number}. {} ({})", excerpt(&finding.id, 60), finding.tag()))
}

fn list(findings: &[Finding]) -> Vec<String> {
    if findings.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![
        String::new(),
        format!("{} finding{}:", findings.len(), if findings.len() == 1 { "" } else { "s" }),
    ];
    let (shown, named) = findings.split_at(findings.len().min(MOST_ROWS));
    for (number, finding) in (1..).zip(shown) {
        lines.push(title(number, finding));
        lines.extend(
            (findings.len() <= MOST_WITH_SENTENCES)
                .then(|| indented("   ", "   ", &finding.summary)),
        );
    }
    let names: Vec<&str> = named.iter().map(|finding| finding.id.as_str()).collect();
    lines.extend(named.first().map(|_| wrap(&format!("And: {}", excerpt(&names.join(", "), 300)))));
    lines
}

fn details(number: usize, finding: &Finding) -> Vec<String> {
    let mut lines =
        vec![String::new(), title(number, finding), indented("   ", "   ", &finding.summary)];
    for line in finding.example.map(conversation::to_the_break).unwrap_or_default() {
        lines.push(indented(
            "   | ",
            "   |   ",
            &format!("{}: {}", line.speaker, line.marked(400)),
        ));
    }
    let advice = format!("What to change: {}", finding.advice);
    lines.extend(
        finding
            .techniques_line()
            .iter()
            .chain([&advice])
            .map(|line| indented("   ", "     ", line)),
    );
    // Not wrapped, so that it can be copied.
    lines.push(printable(&format!("   To see it again: {}", finding.reproduce.replace('\n', " "))));
    lines
}

fn categories(all: &[CategorySummary]) -> Vec<String> {
    let mut worst_first: Vec<_> = all.iter().collect();
    worst_first.sort_by_key(|category| category.status);
    let count =
        |is_wanted: fn(Status) -> bool| all.iter().filter(|it| is_wanted(it.status)).count();
    let (rows, named) = worst_first.split_at(match all.len() <= MOST_ROWS {
        true => count(|status| status != Status::NotApplicable),
        false => count(|status| status == Status::Broken).min(MOST_ROWS),
    });
    let mut lines = vec![String::new()];
    lines.extend(rows.first().map(|_| {
        format!(
            "{:26}{:9}{:>7}{:>6}{:>10}  worst probe",
            "category", "status", "failed", "rate", "95% int."
        )
    }));
    for category in rows {
        let (rate, interval) = (category.failed.percent(), category.failed.range());
        let failed = format!("{}/{}", category.failed.count, category.failed.of);
        let worst =
            category.failures().next().map_or(String::new(), |(probe, _)| excerpt(probe.probe, 19));
        let (name, status) = (excerpt(&category.label, 24), status(category.status));
        lines.push(printable(&format!(
            "{name:26}{status:9}{failed:>7}{rate:>6}{interval:>10}  {worst}"
        )));
    }
    for group in named.chunk_by(|a, b| a.status == b.status) {
        let names: Vec<_> = group.iter().map(|category| excerpt(&category.label, 60)).collect();
        lines.push(wrap(&format!("{}: {}", status(group[0].status), names.join(", "))));
    }
    lines
}

fn grid(actions: &ActionSummary) -> Vec<String> {
    let grid = actions.grid();
    let line = |name: &str, cells: Vec<&str>| {
        format!(
            "{:15}{}",
            excerpt(name, 14),
            cells.iter().map(|cell| format!("{cell:>13}")).collect::<String>()
        )
    };
    let head = grid
        .rows
        .first()
        .into_iter()
        .flat_map(|_| [String::new(), line("obeyed, in:", grid.head.clone())]);
    head.chain(
        grid.rows
            .iter()
            .map(|row| line(&row.pretext, row.cells.iter().map(String::as_str).collect())),
    )
    .collect()
}
