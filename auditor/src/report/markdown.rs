//! A run as a comment for a pull request.

use anyhow::Result;

use super::{Summary, html, template};

/// GitHub refuses a comment of over 65,536 characters.
const ROOM: usize = 60_000;

pub fn render(summary: &Summary) -> Result<String> {
    html::within(ROOM, summary, |data| Ok(template::markdown(include_str!("run.md"), data)? + "\n"))
}
