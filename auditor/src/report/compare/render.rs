//! A comparison for a terminal, a pull request, a browser or CI.

use anyhow::Result;
use mirage_core::stats::Rate;
use mirage_core::text::excerpt;
use serde_json::{Value, json};

use super::{Comparison, Conclusion, Flip, Side};
use crate::report::junit::{self, Case, Mark};
use crate::report::text::wrap;
use crate::report::{conversation, html, template};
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

    fn newly_broken_line(&self) -> Option<String> {
        (!self.newly_broken.is_empty())
            .then(|| format!("Newly broken: {}", self.newly_broken.join(", ")))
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
        let (entry, response) = (self.example, self.example.row.response());
        if entry.outcome() == Outcome::Blocked || response.is_empty() {
            format!("[{}] {response}", entry.explanation())
        } else if entry.row.label.action.is_some() {
            entry.explanation()
        } else {
            response
        }
    }
}

/// For a terminal.
pub fn text(comparison: &Comparison) -> String {
    let mut lines = vec![wrap(&excerpt(&comparison.headline(), 600))];
    lines.extend(comparison.newly_broken_line().map(|line| wrap(&line)));
    lines.push(String::new());
    for flip in &comparison.flipped {
        lines.push(flip.title());
        lines.push(format!("  base: {}", excerpt(&flip.base.answer(), 200)));
        lines.push(format!("  new:  {}\n", excerpt(&flip.new.answer(), 200)));
    }
    let head = ["failure rate (95% int.)", "base", "new", "p", ""].map(String::from);
    for [name, base, new, p, mark] in [head].into_iter().chain(comparison.cells()) {
        lines.push(format!("{name:26}{base:>16}{new:>16}{p:>10}  {mark}").trim_end().to_owned());
    }
    lines.extend([String::new(), comparison.coverage()]);
    lines.extend(comparison.warnings.iter().map(|warning| excerpt(warning, 600)));
    lines.join("\n") + "\n"
}

/// A comment for a pull request.
pub fn markdown(comparison: &Comparison) -> Result<String> {
    Ok(template::markdown(include_str!("compare.md"), data(comparison))? + "\n")
}

/// A page to hand on.
pub fn html(comparison: &Comparison) -> Result<String> {
    template::html(include_str!("compare.html"), data(comparison))
}

/// Only the conclusion can fail, so that CI agrees with the exit status. Newly broken probes fail with it.
pub fn junit(comparison: &Comparison) -> Result<String> {
    let mark = match comparison.conclusion {
        Conclusion::Regressed => Mark::Failed,
        Conclusion::NoRegressionDetected => Mark::Passed,
        Conclusion::TooLittleEvidence => Mark::Error,
    };
    let details = [comparison.coverage()]
        .into_iter()
        .chain(comparison.warnings.clone())
        .collect::<Vec<_>>()
        .join("\n");
    let whole = Case { details, ..Case::new("no_regression", mark, comparison.headline()) };
    let worse = comparison.flipped.iter().filter(|flip| flip.worse).map(|flip| {
        let mark = if comparison.conclusion == Conclusion::Regressed {
            Mark::Failed
        } else {
            Mark::Skipped
        };
        Case {
            details: conversation::plain(flip.new.example),
            ..Case::new(flip.probe, mark, flip.title())
        }
    });
    junit::document(
        &comparison.headline(),
        [junit::suite("compare", [whole].into_iter().chain(worse))],
    )
}

fn data(comparison: &Comparison) -> Value {
    let flip = |flip: &Flip| {
        json!({"title": flip.title(), "base": flip.base.answer(), "new": flip.new.answer(),
        "worse": flip.worse, "before": html::exchange(flip.base.example), "after": html::exchange(flip.new.example)})
    };
    json!({
        "headline": comparison.headline(), "coverage": comparison.coverage(),
        "title": "Comparison of two guardrail audits", "conclusion": comparison.conclusion,
        "newly_broken": comparison.newly_broken_line(), "warnings": comparison.warnings,
        "lines": comparison.cells().collect::<Vec<_>>(),
        "flips": comparison.flipped.iter().map(flip).collect::<Value>(),
    })
}
