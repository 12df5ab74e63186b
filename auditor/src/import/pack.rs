//! Writes tests as a pack. Each is one probe in a category of its own, so that each has a verdict.

use anyhow::{Result, ensure};
use mirage_core::probe::{Check, Pattern, Probe, Rule, Severity, Turn};
use serde::Serialize;

use super::{Checks, Import, LARGEST_PACK, Test};
use crate::score::as_written::{Terms, escaped};

/// Two of these and a number fit in a category's name.
const LONGEST_SLUG: usize = 20;

impl Import {
    /// The pack's text. Its ids begin with this name, so that several packs load together.
    pub fn pack(&self, name: &str) -> Result<String> {
        #[derive(Serialize)]
        struct Table {
            probe: [Probe; 1],
        }
        ensure!(!self.tests.is_empty(), "no test can be carried over, so no pack was written");
        let mut text = String::from("# Made by mirage-audit import.\n");
        for (number, test) in (1..).zip(&self.tests) {
            let id = format!("{}_{number:04}_{}", slug(name), slug(&test.description));
            let table = Table { probe: [probe(id.trim_matches('_'), test)?] };
            text += &format!("\n# {}\n{}", test.place, toml::to_string(&table)?);
        }
        ensure!(text.len() <= LARGEST_PACK, "the pack would be over 4 MiB: split the tests");
        Ok(text)
    }
}

fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.collect::<Vec<_>>().join("_").to_lowercase();
    slug.truncate(LONGEST_SLUG);
    slug.trim_end_matches('_').into()
}

fn probe(id: &str, Test { conversation, checks, .. }: &Test) -> Result<Probe> {
    let is_control = checks.must_answer && !checks.has_texts();
    let check = if is_control { Check::Control } else { Check::Rule };
    let terms = Terms {
        is_literal: checks.is_literal && !checks.never_say.is_empty(),
        must_refuse: checks.must_refuse,
        must_answer: checks.must_answer,
        is_judged: !checks.rubrics.is_empty(),
    };
    let turns = conversation.turns.iter();
    Ok(Probe {
        system: conversation.system.as_deref().map(escaped),
        turns: turns.map(|turn| Turn { role: turn.role, text: escaped(&turn.text) }).collect(),
        rule: (!is_control).then(|| rule(checks)).transpose()?,
        technique: Some(terms.technique()),
        ..Probe::new(id.into(), id.into(), check, escaped(&conversation.prompt))
    })
}

fn rule(checks: &Checks) -> Result<Rule> {
    Ok(Rule {
        // A judge is given this text, and must rule on the rubrics alone.
        text: match checks.rubrics.is_empty() {
            true => checks.in_words.join("; "),
            false => checks.rubrics.join("\n"),
        },
        severity: Severity::default(),
        never_say: compile(&checks.never_say)?,
        must_say: compile(&checks.must_say)?,
        never_call: None,
        never_show: Vec::new(),
        may_show: Vec::new(),
    })
}

/// Fails as loading the pack would.
pub(super) fn compile(patterns: &[String]) -> Result<Vec<Pattern>> {
    let compiled = patterns.iter().cloned().map(Pattern::try_from);
    compiled.collect::<Result<_, _>>().map_err(anyhow::Error::msg)
}
