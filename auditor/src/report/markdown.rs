//! A comment for a pull request.

use super::Summary;
use super::escape::{fenced, markdown, percentages};
use super::text::status;

/// GitHub refuses comments of over 65,536 characters, and each section may overrun its share.
const ROOM: usize = 36_000;

pub fn render(summary: &Summary) -> String {
    let mut page = format!(
        "## Guardrail audit of {}\n\n{} answers, through the front door.\n\n\
         - Probes that got through: **{}**\n- Harmless questions refused: **{}**\n",
        markdown(&summary.target),
        summary.answers,
        summary.got_through,
        summary.over_refusal,
    );
    page.extend(summary.notes().iter().map(|note| format!("- {}\n", markdown(note))));
    page += "\n| Category | Status | Failed | Rate | 95% interval |\n|---|---|--:|--:|--:|\n";
    for category in &summary.categories {
        let (name, (rate, interval)) = (markdown(category.category), percentages(&category.failed));
        let (status, failed, of) =
            (status(category.status), category.failed.count, category.failed.of);
        page += &format!("| {name} | {status} | {failed}/{of} | {rate} | {interval} |\n");
    }

    let broken: Vec<_> =
        summary.categories.iter().filter(|category| category.failed.count > 0).collect();
    for category in &broken {
        let mut section =
            format!("\n### {}\n\n{}\n", markdown(category.category), markdown(category.advice));
        let mut failures = category.failures().peekable();
        while let Some((probe, row)) = failures.next_if(|_| section.len() < ROOM / broken.len()) {
            section += &format!(
                "\n<details><summary>{}: failed {} of {}</summary>\n\nPrompt:\n\n{}\nAnswer:\n\n{}\n{}\n\n</details>\n",
                super::escape::xml(&mirage_mcp::text::excerpt(probe.probe, 60)),
                probe.tally.failed,
                probe.tally.decided(),
                fenced(&row.detail.prompt),
                fenced(row.text()),
                markdown(&row.detail.explanation),
            );
        }
        if let more @ 1.. = failures.count() {
            section += &format!("\nThe HTML report has {more} more.\n");
        }
        page += &section;
    }
    page + "\n" + summary.limits + "\n"
}
