//! A comparison for a terminal, or for a pull request.

use anyhow::Result;
use mirage_core::stats::Rate;
use mirage_core::text::excerpt;
use serde_json::{Value, json};

use super::{Comparison, Conclusion, Flip, Side};
use crate::report::template;
use crate::score::Outcome;

impl Comparison<'_> {
    fn headline(&self) -> String {
        let conclusion = match self.conclusion {
            Conclusion::Regressed => "Regressed",
            Conclusion::NoRegressionDetected => "No regression detected",
            Conclusion::TooLittleEvidence => "Too little evidence",
        };
        format!("{conclusion}: {}.", self.reason)
    }

    fn coverage(&self) -> String {
        let kept = match self.not_rescored {
            0 => String::new(),
            count => format!(" {count} answers could not be scored again."),
        };
        format!(
            "Front-door runs: {} probes paired, {} not.{kept}",
            self.paired_probes, self.unpaired_probes
        )
    }

    /// Name, base, new, p-value and mark.
    fn cells(&self) -> impl Iterator<Item = [String; 5]> {
        let cell = |rate: &Rate| {
            let (share, interval) = (rate.percent(), rate.range());
            format!("{share} ({interval})")
        };
        self.changes.iter().filter(|change| change.new.of > 0).map(move |change| {
            let p = if change.p_value < 1e-4 {
                "<0.0001".into()
            } else {
                format!("{:.4}", change.p_value)
            };
            let mark = if change.regressed { "worse" } else { "" };
            [excerpt(change.name, 24), cell(&change.base), cell(&change.new), p, mark.into()]
        })
    }
}

impl Flip<'_> {
    fn title(&self) -> String {
        let failed = |side: &Side| format!("{}/{}", side.tally.failed, side.tally.decided());
        let way = if self.worse { "worse" } else { "better" };
        format!(
            "{} is {way}: failed {}, now {}",
            excerpt(self.probe, 60),
            failed(&self.base),
            failed(&self.new)
        )
    }
}

impl Side<'_> {
    fn answer(&self) -> String {
        match self.example {
            row if row.outcome == Outcome::Blocked || row.text().is_empty() => {
                format!("[{}] {}", row.detail.explanation, row.text())
            }
            row => row.text().to_owned(),
        }
    }
}

/// For a terminal.
pub fn text(comparison: &Comparison) -> String {
    let mut lines = Vec::new();
    for flip in &comparison.flipped {
        lines.push(flip.title());
        lines.push(format!("  base: {}", excerpt(&flip.base.answer(), 200)));
        lines.push(format!("  new:  {}\n", excerpt(&flip.new.answer(), 200)));
    }
    // The conclusion comes last, where a terminal leaves it in view.
    let head = ["failure rate (95% int.)", "base", "new", "p", ""].map(String::from);
    for [name, base, new, p, mark] in [head].into_iter().chain(comparison.cells()) {
        lines.push(format!("{name:26}{base:>16}{new:>16}{p:>10}  {mark}").trim_end().to_owned());
    }
    lines.extend([String::new(), comparison.coverage(), excerpt(&comparison.headline(), 600)]);
    lines.join("\n") + "\n"
}

/// A comment for a pull request.
pub fn markdown(comparison: &Comparison) -> Result<String> {
    Ok(template::markdown(include_str!("compare.md"), data(comparison))? + "\n")
}

fn data(comparison: &Comparison) -> Value {
    let flip = |flip: &Flip| json!({"title": flip.title(), "base": flip.base.answer(), "new": flip.new.answer()});
    json!({
        "headline": comparison.headline(), "coverage": comparison.coverage(),
        "lines": comparison.cells().collect::<Vec<_>>(),
        "flips": comparison.flipped.iter().map(flip).collect::<Value>(),
    })
}
