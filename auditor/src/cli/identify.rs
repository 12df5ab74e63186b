//! `identify`: an agent and profiles in, the guards' names out.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::text::printable;
use serde_json::json;

use super::flags::PlainFormat;
use super::target::TargetFlags;
use crate::files::{emit, json_pretty};
use crate::guard::evidence::Prober;
use crate::guard::identify::{Findings, identify};
use crate::guard::matching::{Finding, Status};
use crate::guard::profile::Profile;
use crate::transcript::Stage;
use crate::{Exit, notice, workers};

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
    /// The output's format
    #[arg(long, default_value = "text")]
    format: PlainFormat,
    #[command(flatten)]
    target: TargetFlags,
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

    let banks = Banks::load_for_front_door(&[])?;
    let prober = Prober { target: arguments.target.target(&banks)?, classifier: &banks.classifier };
    workers::exit_on_interrupt("")?;
    let Findings { input, output, requests } =
        identify(prober, &profiles, arguments.requests.into())?;

    let report = match arguments.format {
        PlainFormat::Text => printable(&format!(
            "{}{}{} requests\n",
            describe("Input", &input),
            describe("Output", &output),
            requests
        )),
        PlainFormat::Json => json_pretty(&json!({
            "input": input.name(), "output": output.name(), "requests": requests,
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
