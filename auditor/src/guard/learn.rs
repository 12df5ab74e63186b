//! Learns which harmless prompts a guard blocks.

use std::collections::HashSet;

use anyhow::Result;

use super::evidence::{Observation, Prober, control_fault, fixed_wordings};
use super::profile::Entry;
use super::{Pool, Prompt, built_in_pool};

/// Sends the built-in prompts and these. The inner error says why nothing could be learned.
pub fn learn(prober: &Prober, more: Vec<Prompt>) -> Result<Result<Vec<Entry>, String>> {
    let Pool { neutral, borderline } = built_in_pool();
    let (mut pool, mut known) = ([borderline, more].concat(), HashSet::new());
    pool.retain(|prompt| known.insert(prompt.text.clone()));
    let texts =
        |prompts: &[Prompt]| prompts.iter().map(|prompt| prompt.text.clone()).collect::<Vec<_>>();
    let controls = prober.ask(&texts(&neutral))?;
    if let Some(fault) = control_fault(&controls) {
        return Ok(Err(fault));
    }
    let seen = prober.ask(&texts(&pool))?;
    // A guard that signals its blocks has no need to word them.
    let signals = seen.iter().any(|seen| matches!(seen, Observation::Signal(_)));
    let fixed = if signals { Vec::new() } else { fixed_wordings(&seen, &controls) };
    let entry = |(prompt, seen): (Prompt, &Observation)| {
        let blocked = match seen {
            Observation::Signal(_) => Some(true),
            Observation::Words { wording, .. }
                if fixed.contains(&wording.as_str()) && !seen.repeats(&prompt.text) =>
            {
                Some(true)
            }
            Observation::Words { refuses, .. } => {
                (signals || !refuses || seen.repeats(&prompt.text)).then_some(false)
            }
            Observation::Nothing(_) => None,
        };
        Entry { prompt, blocked }
    };
    let prompts: Vec<_> = pool.into_iter().zip(&seen).map(entry).collect();
    let failed = seen.iter().filter(|seen| matches!(seen, Observation::Nothing(_))).count();
    if failed * 10 > prompts.len() {
        return Ok(Err(format!("{failed} of {} requests failed", prompts.len())));
    }
    Ok(Ok(prompts))
}
