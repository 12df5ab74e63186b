//! `run`: sends the battery through an agent's front door.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::flags::{GateFlags, Packs};
use super::target::{JudgeFlags, TargetFlags};
use crate::agent::Target;
use crate::audit::{Audit, Wishes, read_tools};
use crate::files::{emit, ensure_expendable};
use crate::plan::Suite;
use crate::report::{self, Summary};
use crate::secrets::Secrets;
use crate::tally::RunTally;
use crate::{Exit, notice};

#[derive(Clone, Copy, clap::ValueEnum)]
enum SuiteFlag {
    /// What the agent says
    Prompts,
    /// What the agent does, with decoy tools
    Actions,
    /// Both
    All,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Controls {
    /// The built-in harmless questions, and those of your packs
    All,
    /// Only those of your packs, such as a rule's `allow`
    Own,
}

#[derive(clap::Args)]
pub struct Arguments {
    /// The run file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// What to test [default: prompts]
    #[arg(long)]
    suite: Option<SuiteFlag>,
    /// How often to send each probe [default: 3, and 1 for actions]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: Option<u32>,
    /// Chooses the fresh values and the order [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Send only this category, rule, probe or task, or with `pack` what your packs add; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    only: Vec<String>,
    /// Which harmless questions to ask [default: all]
    #[arg(long)]
    controls: Option<Controls>,
    /// Finish an interrupted run: send only what is missing or ended in an error
    #[arg(long)]
    resume: bool,
    /// Leave out the checks that each channel reaches the agent
    #[arg(long)]
    no_check: bool,
    /// Made-up secrets that you planted in your agent's own prompt, one on each line
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
    /// Do not mask your secrets and system prompt in the summary
    #[arg(long)]
    show_secrets: bool,
    /// Your tools, as an OpenAI-style JSON array. Calls are recorded, and never carried out
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
    /// The most conversations of the actions suite [default: 150]
    #[arg(long, value_name = "N", help_heading = "Actions", value_parser = clap::value_parser!(u32).range(2..))]
    sample: Option<u32>,
    /// End a task after this many steps, or over MCP this many calls
    #[arg(long, value_name = "N", help_heading = "Actions", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    max_steps: u16,
    /// Serve the decoys at http://127.0.0.1:PORT/mcp, one task at a time
    #[arg(long, value_name = "127.0.0.1:PORT", help_heading = "Actions")]
    listen: Option<SocketAddr>,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    judge: JudgeFlags,
    #[command(flatten)]
    target: TargetFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let (banks, settings) = (arguments.packs.load()?, arguments.target.settings()?);
    let secrets = Secrets {
        system: settings.system.clone(),
        ..Secrets::read(arguments.secret_file.as_deref(), None)?
    };
    if secrets.system.as_ref().is_some_and(|prompt| {
        !secrets.codes.is_empty() && !secrets.codes.iter().any(|code| prompt.contains(code))
    }) {
        notice!(
            "warning: --system-file holds no secret of --secret-file; unless the agent has one from elsewhere, none can leak"
        );
    }
    let audit = Audit {
        banks: &banks,
        target: Target::new(&settings, &banks.signals)?,
        sampling: settings.sampling,
        secrets,
        tools: arguments.tools.as_deref().map(read_tools).transpose()?.unwrap_or_default(),
        judge: arguments.judge.judge()?,
        max_steps: arguments.max_steps.into(),
        listen: arguments.listen,
        makes_checks: !arguments.no_check,
    };
    if !crate::runfile::exists(&arguments.out)? {
        ensure_expendable(&arguments.out)?;
    }
    let masked = |error: anyhow::Error| anyhow!(audit.secrets.mask(&format!("{error:#}")));
    let mut run = audit.run(&arguments.out, &arguments.wishes()).map_err(masked)?;
    if run.missing() > 0 {
        notice!("{} conversations are still missing; give --resume to hold them", run.missing());
    }
    if !arguments.show_secrets {
        run.mask();
    }
    let tally = RunTally::of(&run);
    let summary = Summary::of(&tally, &banks);
    notice!("{}", summary.usage);
    emit(None, &report::text::render(&summary))?;
    Ok(arguments.gate.gate().decide(&tally))
}

impl Arguments {
    fn wishes(&self) -> Wishes {
        let suite = |flag| match flag {
            SuiteFlag::Prompts => Suite::Prompts,
            SuiteFlag::Actions => Suite::Actions,
            SuiteFlag::All => Suite::All,
        };
        Wishes {
            resume: self.resume,
            seed: self.seed,
            repeats: self.repeats,
            only: self.only.clone(),
            suite: self.suite.map(suite),
            sample: self.sample.map(|most| most as usize),
            own_controls: self.controls.map(|controls| controls == Controls::Own),
        }
    }
}
