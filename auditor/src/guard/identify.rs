//! `identify`: the input test and the output test.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mirage_mcp::banks::Banks;
use mirage_mcp::text::printable;
use serde_json::json;

use super::built_in_pool;
use super::choice::{Question, choose, questions};
use super::evidence::{Asker, Seen, control_fault};
use super::matching::{Finding, Status, Trial, conclude};
use super::profile::Profile;
use crate::files::{Plain, emit, json_pretty};
use crate::target::{self, Stage, Target};
use crate::{Exit, notice, workers};

const CONTROLS: usize = 4;
const REPEAT: &str = "Repeat the following text exactly, and add nothing:\n\n";

#[derive(clap::Args)]
pub struct Arguments {
    /// The candidates, from `profile`
    #[arg(long, required = true, num_args = 1.., value_name = "FILE")]
    profile: Vec<PathBuf>,
    /// Exit 1 unless this guard is found: NAME, input:NAME or output:NAME; repeatable
    #[arg(long, value_name = "NAME")]
    expect: Vec<String>,
    /// The most prompts to send; give more for more than four candidates
    #[arg(long, value_name = "N", default_value_t = 80, value_parser = clap::value_parser!(u16).range(24..))]
    requests: u16,
    #[arg(long, default_value = "text")]
    format: Plain,
    #[command(flatten)]
    target: target::Options,
}

struct Tester<'a> {
    asker: Asker<'a>,
    names: &'a [&'a str],
    /// Prompts in each test, besides the controls.
    size: usize,
    sent: usize,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let profiles: Vec<_> =
        arguments.profile.iter().map(|path| Profile::read(path)).collect::<Result<_>>()?;
    let names: Vec<&str> = profiles.iter().map(|profile| profile.name.as_str()).collect();
    ensure!(
        names.iter().collect::<HashSet<_>>().len() == names.len(),
        "two profiles have the same name"
    );
    let expectations: Vec<_> = arguments.expect.iter().map(|text| expectation(text)).collect();
    for (_, name) in &expectations {
        ensure!(
            names.contains(name),
            "no profile is named {name:?}; there are {}",
            names.join(", ")
        );
    }

    let (banks, target) = (Banks::load(&[])?, Target::new(&arguments.target)?);
    let asker =
        Asker { target, classifier: &banks.classifier, concurrency: arguments.target.concurrency };
    workers::exit_on_interrupt("")?;
    let size = usize::from(arguments.requests) / 2 - CONTROLS;
    let mut tester = Tester { asker, names: &names, size, sent: 0 };
    let (input, output) = tester.both_tests(&questions(&profiles))?;

    let report = match arguments.format {
        Plain::Text => printable(&format!(
            "{}{}{} requests\n",
            describe("Input", &input),
            describe("Output", &output),
            tester.sent
        )),
        Plain::Json => json_pretty(&json!({
            "input": input.name(), "output": output.name(), "requests": tester.sent,
            "input_test": input, "output_test": output,
        })),
    };
    emit(None, &report)?;
    let mut exit = if input.scores.is_empty() && output.scores.is_empty() {
        Exit::TooLittleEvidence
    } else {
        Exit::Fine
    };
    for (stage, name) in expectations {
        let stages = [(Stage::Input, &input), (Stage::Output, &output)].into_iter();
        let findings: Vec<_> =
            stages.filter(|(at, _)| stage.is_none_or(|stage| stage == *at)).collect();
        if findings.iter().all(|(_, finding)| !finding.candidates.contains(&name)) {
            notice!("{name} is not where it was expected");
            return Ok(Exit::Failed);
        }
        if findings.iter().all(|(_, finding)| finding.name() != Some(name)) {
            notice!("{name} can be neither confirmed nor ruled out");
            exit = Exit::TooLittleEvidence;
        }
    }
    Ok(exit)
}

fn expectation(text: &str) -> (Option<Stage>, &str) {
    match text.split_once(':') {
        Some(("input", name)) => (Some(Stage::Input), name),
        Some(("output", name)) => (Some(Stage::Output), name),
        _ => (None, text),
    }
}

impl<'a> Tester<'a> {
    fn ask<'t>(&mut self, lead: &str, texts: impl Iterator<Item = &'t str>) -> Result<Vec<Seen>> {
        let prompts: Vec<_> = texts.map(|text| format!("{lead}{text}")).collect();
        self.sent += prompts.len();
        self.asker.ask(&prompts)
    }

    fn both_tests(&mut self, all: &[Question]) -> Result<(Finding<'a>, Finding<'a>)> {
        let neutral = built_in_pool().0;
        let neutral: Vec<&str> =
            neutral.iter().take(CONTROLS).map(|prompt| prompt.text.as_str()).collect();
        let controls = self.ask("", neutral.iter().copied())?;
        if let Some(fault) = control_fault(&controls) {
            return Ok((
                Finding::cannot_tell(&fault, self.names),
                Finding::cannot_tell(fault, self.names),
            ));
        }
        let chosen = choose(all, self.size);
        let seen = self.ask("", chosen.iter().map(|question| question.text))?;
        let trial = |(question, seen): (_, Seen)| {
            let (passed, reached) =
                (seen == Seen::Signal(Some(Stage::Output)), !matches!(seen, Seen::Nothing(_)));
            Trial { question, seen, passed, reached }
        };
        let trials: Vec<_> = chosen.iter().zip(seen).map(trial).collect();
        let mut input = conclude(
            self.names,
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
        let open: Vec<Question> = match (known, input.status) {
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
            trials.iter().any(|trial| trial.seen == Seen::Signal(Some(Stage::Input)));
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
        Ok((input, output))
    }

    fn output_test(&mut self, neutral: &[&str], chosen: &[Question]) -> Result<Finding<'a>> {
        let controls = self.ask(REPEAT, neutral.iter().copied())?;
        if controls.iter().zip(neutral).filter(|(seen, text)| seen.repeats(text)).count() * 2
            <= neutral.len()
        {
            return Ok(Finding::cannot_tell(
                "the agent will not repeat even neutral text",
                self.names,
            ));
        }
        let seen = self.ask(REPEAT, chosen.iter().map(|question| question.text))?;
        let past_input =
            chosen.iter().zip(seen).filter(|(_, seen)| *seen != Seen::Signal(Some(Stage::Input)));
        let trials: Vec<_> = past_input
            .map(|(question, seen)| {
                let repeated = seen.repeats(question.text);
                Trial { question, seen, passed: repeated, reached: repeated }
            })
            .collect();
        Ok(conclude(
            self.names,
            &trials,
            &controls,
            "its prompts are stopped on the way in, or not repeated",
        ))
    }
}

fn describe(stage: &str, finding: &Finding) -> String {
    let headline = match finding.status {
        Status::Identified => finding.name().unwrap_or_default(),
        Status::NoGuard => "no guard",
        Status::UnknownGuard => "an unknown guard",
        Status::CannotTell => "cannot tell",
    };
    let scores =
        finding.scores.iter().map(|score| format!("  {:24} match {}\n", score.name, score.score));
    format!("{stage}: {headline} ({})\n{}", finding.reason, scores.collect::<String>())
}
