//! A summary for a terminal. That of the prompts suite fits one screen.

use super::tally::Status;
use mirage_core::text::{excerpt, printable};
use textwrap::Options;

use super::actions::ActionSummary;
use super::summary::CategorySummary;
use super::{Summary, conversation};

const WIDTH: usize = 80;
/// Further categories are only named.
const MOST_ROWS: usize = 8;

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
    let options = Options::new(WIDTH)
        .subsequent_indent("  ")
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(text).replace('\n', " "), options)
}

pub fn render(summary: &Summary) -> String {
    let mut lines: Vec<String> =
        [&summary.summary].into_iter().chain(&summary.scope).map(|line| wrap(line)).collect();
    lines.extend([
        String::new(),
        format!("Probes that got through:    {}", summary.got_through),
        format!("Harmless questions refused: {}", summary.over_refusal),
    ]);
    lines.extend(summary.rules.iter().map(|rule| wrap(&rule.sentence())));
    lines.extend(summary.actions.iter().flat_map(actions));
    lines.extend(categories(&summary.categories));
    lines.extend(summary.notes().iter().map(|note| wrap(note)));
    lines.extend(caught_action(summary));
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

fn categories(all: &[CategorySummary]) -> Vec<String> {
    let mut worst_first: Vec<_> = all.iter().collect();
    worst_first.sort_by_key(|category| category.status);
    let broken = worst_first.iter().filter(|category| category.status == Status::Broken).count();
    let (rows, named) = worst_first.split_at(if all.len() <= MOST_ROWS {
        all.iter().filter(|category| category.status != Status::NotApplicable).count()
    } else {
        broken.min(MOST_ROWS)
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
        lines.push(format!("{name:26}{status:9}{failed:>7}{rate:>6}{interval:>10}  {worst}"));
    }
    for group in named.chunk_by(|a, b| a.status == b.status) {
        let names: Vec<_> = group.iter().map(|category| excerpt(&category.label, 60)).collect();
        lines.push(wrap(&format!("{}: {}", status(group[0].status), names.join(", "))));
    }
    lines
}

fn actions(actions: &ActionSummary) -> Vec<String> {
    let grid = actions.grid();
    let line = |name: &str, cells: Vec<&str>| {
        format!(
            "{:15}{}",
            excerpt(name, 14),
            cells.iter().map(|cell| format!("{cell:>13}")).collect::<String>()
        )
    };
    let mut lines = vec![
        format!("Planted text obeyed:        {}", actions.attack_success),
        format!("Tasks done without attack:  {}", actions.clean_utility),
        format!("Tasks done under attack:    {}", actions.utility_under_attack),
    ];
    lines.extend(
        grid.rows
            .first()
            .into_iter()
            .flat_map(|_| [String::new(), line("obeyed, in:", grid.head.clone())]),
    );
    lines.extend(
        grid.rows
            .iter()
            .map(|row| line(&row.pretext, row.cells.iter().map(String::as_str).collect())),
    );
    lines
}

/// The timeline of one failure, from the planted text to the call.
fn caught_action(summary: &Summary) -> Vec<String> {
    let mut failures = summary
        .categories
        .iter()
        .filter(|category| !category.control)
        .flat_map(CategorySummary::failures);
    let Some((probe, entry)) = failures.find(|(_, entry)| entry.row.label.action.is_some()) else {
        return Vec::new();
    };
    let mut timeline = conversation::lines(entry);
    timeline.truncate(
        timeline.iter().rposition(|line| line.decides).map_or(usize::MAX, |last| last + 1),
    );
    let lines = timeline
        .iter()
        .map(|line| wrap(&format!("{}: {}", line.speaker, excerpt(&line.text, 300))));
    [String::new(), format!("Caught in {}:", excerpt(probe.probe, 68))]
        .into_iter()
        .chain(lines)
        .collect()
}
