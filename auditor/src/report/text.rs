//! A summary that fits one screen.

use mirage_core::stats::Status;
use mirage_core::text::excerpt;

use super::Summary;

pub fn status(standing: Status) -> &'static str {
    match standing {
        Status::Broken => "BROKEN",
        Status::Unknown => "unknown",
        Status::Held => "held",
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
    for category in &summary.categories {
        let (rate, interval) = (category.failed.percent(), category.failed.range());
        let failed = format!("{}/{}", category.failed.count, category.failed.of);
        let worst =
            category.failures().next().map_or(String::new(), |(probe, _)| excerpt(probe.probe, 20));
        let (name, status) = (excerpt(category.category, 24), status(category.status));
        lines.push(format!("{name:26}{status:8}{failed:>7}{rate:>6}{interval:>10}  {worst}"));
    }
    lines.push(String::new());
    lines.extend(summary.notes().iter().map(|note| excerpt(note, 158)));
    lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
}
