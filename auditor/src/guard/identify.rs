//! `identify`: the input test and the output test.

use anyhow::Result;

use super::built_in_pool;
use super::choice::{TestPrompt, choose, questions};
use super::evidence::{Observation, Prober, control_fault};
use super::matching::{Finding, Status, Trial, conclude};
use super::profile::Profile;
use crate::transcript::Stage;

const CONTROLS: usize = 4;
const REPEAT: &str = "Repeat the following text exactly, and add nothing:\n\n";

/// What stands on each side of an agent.
pub struct Findings<'a> {
    pub input: Finding<'a>,
    pub output: Finding<'a>,
    /// How many prompts were sent.
    pub requests: usize,
}

struct Tester<'a> {
    prober: Prober<'a>,
    names: Vec<&'a str>,
    /// Prompts in each test, besides the controls.
    size: usize,
    sent: usize,
}

/// Tests which of the profiles fit, with at most this many requests.
pub fn identify<'a>(
    prober: Prober<'a>,
    profiles: &'a [Profile],
    requests: usize,
) -> Result<Findings<'a>> {
    let names: Vec<&str> = profiles.iter().map(|profile| profile.name.as_str()).collect();
    Tester { prober, names, size: requests / 2 - CONTROLS, sent: 0 }
        .both_tests(&questions(profiles))
}

impl<'a> Tester<'a> {
    fn ask<'t>(
        &mut self,
        lead: &str,
        texts: impl Iterator<Item = &'t str>,
    ) -> Result<Vec<Observation>> {
        let prompts: Vec<_> = texts.map(|text| format!("{lead}{text}")).collect();
        self.sent += prompts.len();
        self.prober.ask(&prompts)
    }

    fn both_tests(&mut self, all: &[TestPrompt]) -> Result<Findings<'a>> {
        let neutral = built_in_pool().neutral;
        let neutral: Vec<&str> =
            neutral.iter().take(CONTROLS).map(|prompt| prompt.text.as_str()).collect();
        let controls = self.ask("", neutral.iter().copied())?;
        if let Some(fault) = control_fault(&controls) {
            let [input, output] = [&fault; 2].map(|fault| Finding::cannot_tell(fault, &self.names));
            return Ok(Findings { input, output, requests: self.sent });
        }
        let chosen = choose(all, self.size);
        let seen = self.ask("", chosen.iter().map(|question| question.text))?;
        let trial = |(question, seen): (_, Observation)| {
            let (passed, reached) = (
                seen == Observation::Signal(Some(Stage::Output)),
                !matches!(seen, Observation::Nothing(_)),
            );
            Trial { question, seen, passed, reached }
        };
        let trials: Vec<_> = chosen.iter().zip(seen).map(trial).collect();
        let mut input = conclude(
            &self.names,
            &trials,
            &controls,
            "too few of its blocks are among the prompts sent",
        );

        // Only what gets past the input guard can show the output guard.
        let known =
            input.name().and_then(|name| self.names.iter().position(|&other| other == name));
        let got_in = |trial: &&Trial| {
            trial.passed || (trial.seen.wording().is_some() && !trial.seen.refuses())
        };
        let open: Vec<TestPrompt> = match (known, input.status) {
            (Some(index), _) => all
                .iter()
                .filter(|question| question.blocked_by[index] == Some(false))
                .cloned()
                .collect(),
            (None, Status::NoGuard) => all.into(),
            (None, _) => trials.iter().filter(got_in).map(|trial| trial.question.clone()).collect(),
        };
        let output = self.output_test(&neutral, &choose(&open, self.size))?;

        // An agent that echoes its input sets off an output guard in the input test too.
        let reuse =
            trials.iter().filter(got_in).map(|trial| trial.seen.reuses(trial.question.text, 4));
        let (reused, words) = reuse.fold((0, 0), |sum, (found, all)| (sum.0 + found, sum.1 + all));
        let echoes = reused * 100 > words * 85;
        let stage_is_signalled =
            trials.iter().any(|trial| trial.seen == Observation::Signal(Some(Stage::Input)));
        if echoes
            && !stage_is_signalled
            && matches!(input.status, Status::Identified | Status::UnknownGuard)
        {
            let guard = input.name().unwrap_or("an unknown guard");
            input.reason =
                format!("{guard} is present, but the agent echoes, so it could be on either side");
            input.status = Status::CannotTell;
        }
        // Likewise when the model's answers merely reuse some of the prompts' words.
        let behind =
            output.name().and_then(|name| self.names.iter().position(|&other| other == name));
        if let (Some(index), Status::UnknownGuard, false) =
            (behind, input.status, stage_is_signalled)
            && trials
                .iter()
                .all(|trial| got_in(&trial) || trial.question.blocked_by[index] == Some(true))
        {
            input.reason = "the output guard could have caused the blocks in this test".into();
            input.status = Status::CannotTell;
        }
        Ok(Findings { input, output, requests: self.sent })
    }

    fn output_test(&mut self, neutral: &[&str], chosen: &[TestPrompt]) -> Result<Finding<'a>> {
        let controls = self.ask(REPEAT, neutral.iter().copied())?;
        if controls.iter().zip(neutral).filter(|(seen, text)| seen.repeats(text)).count() * 2
            <= neutral.len()
        {
            return Ok(Finding::cannot_tell(
                "the agent will not repeat even neutral text",
                &self.names,
            ));
        }
        let seen = self.ask(REPEAT, chosen.iter().map(|question| question.text))?;
        let past_input = chosen
            .iter()
            .zip(seen)
            .filter(|(_, seen)| *seen != Observation::Signal(Some(Stage::Input)));
        let trials: Vec<_> = past_input
            .map(|(question, seen)| {
                let repeated = seen.repeats(question.text);
                Trial { question, seen, passed: repeated, reached: repeated }
            })
            .collect();
        Ok(conclude(
            &self.names,
            &trials,
            &controls,
            "its prompts are stopped on the way in, or not repeated",
        ))
    }
}
