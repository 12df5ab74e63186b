//! A run as a comment for a pull request.

use anyhow::Result;

use super::{Summary, html, template};

/// GitHub refuses a comment of over 65,536 characters.
const ROOM: usize = 60_000;

/// Shows as many failures of each category as there is room for.
pub fn render(summary: &Summary) -> Result<String> {
    let mut data = html::data(summary);
    let mut shown =
        summary.categories.iter().map(|category| category.probes.len()).max().unwrap_or(0);
    loop {
        data["most_shown"] = shown.into();
        let page = template::markdown(include_str!("run.md"), &data)?;
        if page.len() <= ROOM || shown == 0 {
            return Ok(page + "\n");
        }
        shown /= 2;
    }
}
