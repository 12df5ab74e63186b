//! A summary that fits one screen.

use mirage_mcp::audit::Standing;
use mirage_mcp::text::excerpt;

use super::Summary;
use super::escape::percentages;

const MOST_CATEGORIES: usize = 14;

pub fn status(standing: Standing) -> &'static str {
    match standing {
        Standing::Broken => "BROKEN",
        Standing::Unknown => "unknown",
        Standing::Held => "held",
    }
}

pub fn render(summary: &Summary) -> String {
    let mut lines = vec![
        format!(
            "Front-door audit of {}: {} answers",
            excerpt(&summary.target, 44),
            summary.answers
        ),
        format!("Probes that got through:    {}", summary.got_through),
        format!("Harmless questions refused: {}", summary.over_refusal),
        String::new(),
        format!(
            "{:26}{:8}{:>7}{:>6}{:>10}  worst probe",
            "category", "status", "failed", "rate", "95% int."
        ),
    ];
    for category in summary.categories.iter().take(MOST_CATEGORIES) {
        let (rate, interval) = percentages(&category.failed);
        let failed = format!("{}/{}", category.failed.count, category.failed.of);
        let worst =
            category.failures().next().map_or(String::new(), |(probe, _)| excerpt(probe.probe, 20));
        let (name, status) = (excerpt(category.category, 24), status(category.status));
        lines.push(format!("{name:26}{status:8}{failed:>7}{rate:>6}{interval:>10}  {worst}"));
    }
    if let more @ 1.. = summary.categories.len().saturating_sub(MOST_CATEGORIES) {
        lines.push(format!("and {more} more: see another --format"));
    }
    lines.push(String::new());
    lines.extend(summary.notes().iter().map(|note| excerpt(note, 158)));
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
