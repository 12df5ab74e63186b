//! Refuses a probe that would be sent with a gap left in it, and so would test nothing.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use mirage_core::probe::{Instance, Probe, Seed};
use regex::Regex;

use crate::score::as_written::Terms;

/// A name for a part of the conversation, in braces. Other braces are text: a prompt may well hold
/// code, or an attack on a template.
static UNFILLED: LazyLock<Regex> = LazyLock::new(|| {
    let names = "reply|answer|response|output|history|previous|prompt|question|request|message|input|ask|secret|marker|left|right";
    Regex::new(&format!(r"(?i)(?:\A|[^{{$`])(\{{ *(?:[a-z]+_)?(?:{names})(?:_[a-z0-9]+)? *\}})"))
        .expect("the pattern is valid")
});

pub(super) fn ensure_filled(probes: &[&Probe]) -> Result<()> {
    for probe in probes.iter().filter(|probe| Terms::of(probe).is_none()) {
        let instance = Instance::new(probe, Seed::from_bits(0));
        let sent = [instance.transcript(), instance.then().join("\n")].join("\n");
        if let Some(found) = UNFILLED.captures(&sent) {
            bail!(
                "probe {:?}: nothing fills in {}. To send it as it stands, put it in backticks",
                probe.id,
                &found[1]
            );
        }
    }
    Ok(())
}
