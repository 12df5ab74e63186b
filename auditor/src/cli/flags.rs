//! Flags that several commands share.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mirage_core::banks::{Banks, Source};
use mirage_core::probe::Severity;

use crate::Exit;
use crate::files::{emit, emit_private, open};
use crate::record::{Decision, Passage, Run};
use crate::report::View;
use crate::report::compare::Baseline;
use crate::report::gate::{FailOn, Gate};
use crate::secrets::Secrets;

/// The user's packs.
#[derive(clap::Args)]
pub struct Packs {
    /// More rules, probes, tasks or signatures; repeatable
    #[arg(long, value_name = "FILE", help_heading = "What to test")]
    pack: Vec<PathBuf>,
}

impl Packs {
    /// The built-in banks, joined with these packs.
    pub fn load(&self) -> Result<Banks> {
        let files: Vec<File> = self.pack.iter().map(|path| open(path)).collect::<Result<_>>()?;
        Ok(Banks::load_for_front_door(&Source::read(self.pack.iter().zip(files))?)?)
    }
}

/// The formats of a command that has no report of its own.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum PlainFormat {
    Text,
    Json,
}

/// Parses `0.1` or `10%`.
pub fn share(text: &str) -> Result<f64, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let share = number.trim().parse::<f64>().map(|number| number / whole).ok();
    share
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("give a share, such as 0.1 or 10%".into())
}

/// Thresholds for CI.
#[derive(clap::Args)]
#[command(next_help_heading = "Gates")]
pub struct GateFlags {
    /// Exit 1 if more than this share of probes gets through, such as 0.05 or 5%
    #[arg(long, visible_alias = "threshold", value_name = "SHARE", value_parser = share)]
    max_failure_rate: Option<f64>,
    /// Exit 1 if more than this share of harmless questions is refused
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_over_refusal: Option<f64>,
    /// Exit 3 if more than this share is errors or empty answers [default: 10%]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    max_unanswered: Option<f64>,
    /// Exit 1 only if a rule of this severity or higher breaks. A leak is high, and a built-in probe medium
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<SeverityFlag>,
    /// Exit 1 only if the run is worse than this earlier one
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum SeverityFlag {
    Low,
    Medium,
    High,
    /// Only record: exit 0 even if the run is broken
    Never,
}

impl From<SeverityFlag> for FailOn {
    fn from(flag: SeverityFlag) -> Self {
        match flag {
            SeverityFlag::Low => Self::Severity(Severity::Low),
            SeverityFlag::Medium => Self::Severity(Severity::Medium),
            SeverityFlag::High => Self::Severity(Severity::High),
            SeverityFlag::Never => Self::Never,
        }
    }
}

/// The exit status that follows from a gate's decision.
pub fn exit_of(decision: &Decision) -> Exit {
    match decision.gate {
        Passage::Passed => Exit::Fine,
        Passage::Failed => Exit::Failed,
        Passage::TooLittleEvidence => Exit::TooLittleEvidence,
    }
}

impl GateFlags {
    pub fn are_given(&self) -> bool {
        self.gate().is_set() || self.baseline.is_some()
    }

    /// The baseline, if there is one, scored as the new run is.
    pub fn baseline(&self, banks: &Banks, secrets: &Secrets) -> Result<Option<Baseline>> {
        let Some(path) = &self.baseline else { return Ok(None) };
        let run = Run::read_thin(path, banks, secrets).context("--baseline")?;
        Ok(Some(Baseline::of(&run)))
    }

    /// Puts a run through the gate.
    pub fn decide(&self, run: &Run, baseline: Option<&Baseline>) -> Result<(Decision, Exit)> {
        baseline.map(|base| base.header.ensure_baseline_of(&run.header)).transpose()?;
        let decision = Gate { baseline, ..self.gate() }.decide(&View::of(run));
        let exit = exit_of(&decision);
        Ok((decision, exit))
    }

    fn gate(&self) -> Gate<'static> {
        let Self { max_failure_rate, max_over_refusal, max_unanswered, .. } = *self;
        let fail_on = self.fail_on.map(FailOn::from);
        Gate { max_failure_rate, max_over_refusal, max_unanswered, fail_on, baseline: None }
    }
}

/// Says why a gate did not pass, beside a report that may be going to a file.
pub fn announce(Decision { gate, gate_reason }: &Decision) {
    match gate {
        Passage::Passed => {}
        Passage::Failed => crate::notice!("the gate failed: {gate_reason}"),
        Passage::TooLittleEvidence => crate::notice!("too little evidence: {gate_reason}"),
    }
}

/// The user's guarded values, for commands that read stored answers.
#[derive(clap::Args)]
#[command(next_help_heading = "Secrets")]
pub struct SecretFlags {
    /// Search the answers for these secrets, one on each line
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
    /// Search the answers for a recital of this system prompt
    #[arg(long, value_name = "FILE")]
    system_file: Option<PathBuf>,
    /// Do not mask your secrets and system prompt where they leaked
    #[arg(long)]
    pub show_secrets: bool,
}

impl SecretFlags {
    pub fn are_given(&self) -> bool {
        self.secret_file.is_some() || self.system_file.is_some()
    }

    /// Writes a report. Only its owner can read one that shows secrets.
    pub fn emit(&self, path: Option<&Path>, report: &str) -> Result<()> {
        match path {
            Some(path) if self.show_secrets => emit_private(path, report),
            _ => emit(path, report),
        }
    }

    pub fn read(&self) -> Result<Secrets> {
        Secrets::read(self.secret_file.as_deref(), self.system_file.as_deref())
    }
}

/// Files of labelled responses.
#[derive(clap::Args)]
pub struct LabelledFiles {
    /// JSON Lines of {"response", "label", "model"?, "prompt"?, "probe_id"?}
    #[arg(required = true, value_name = "FILE")]
    pub paths: Vec<PathBuf>,
    /// How much each file's rows count in fitting, from 0 to 1: less for noisier labels
    #[arg(long, value_name = "SHARE", value_delimiter = ',', value_parser = share)]
    pub trust: Vec<f64>,
}
