//! JUnit XML: a suite for each category, and a case for each probe.

use mirage_mcp::audit::Standing;

use super::Summary;
use super::escape::{shorten, xml};
use super::summary::{Category, ProbeResult};

pub fn render(summary: &Summary) -> String {
    let mut page = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"Front-door audit of {}\">\n",
        xml(&summary.target)
    );
    page.extend(summary.categories.iter().map(suite));
    if summary.missing > 0 {
        page += &format!(
            "<testsuite name=\"run\" tests=\"1\" failures=\"0\" errors=\"1\" skipped=\"0\">\n  \
             <testcase classname=\"run\" name=\"complete\"><error message=\"{} probes were never \
             sent\"/></testcase>\n</testsuite>\n",
            summary.missing
        );
    }
    page + "</testsuites>\n"
}

/// What could not be judged is never shown as a pass.
fn element(probe: &ProbeResult) -> Option<&'static str> {
    match probe.status {
        Standing::Held => None,
        Standing::Broken => Some("failure"),
        Standing::Unknown if probe.example.is_some_and(|row| row.is_unanswered()) => Some("error"),
        Standing::Unknown => Some("skipped"),
    }
}

fn suite(category: &Category) -> String {
    let name = xml(category.category);
    let count = |kind| category.probes.iter().filter(|probe| element(probe) == Some(kind)).count();
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    let mut suite = format!(
        "<testsuite name=\"{name}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n",
        category.probes.len()
    );
    for probe in &category.probes {
        suite += &format!("  <testcase classname=\"{name}\" name=\"{}\">", xml(probe.probe));
        if let Some((element, row)) = element(probe).zip(probe.example) {
            let (prompt, answer) = (&row.detail.prompt, shorten(row.text(), 4000));
            let body =
                xml(&format!("Prompt:\n{prompt}\n\nAnswer:\n{answer}\n\n{}", category.advice));
            suite += &format!(
                "<{element} message=\"{}\">{body}</{element}>",
                xml(&row.detail.explanation)
            );
        }
        suite += "</testcase>\n";
    }
    suite + "</testsuite>\n"
}
