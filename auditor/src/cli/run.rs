//! `run`: sends the battery through an agent's front door.

use std::io::IsTerminal;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use clap::ArgMatches;
use mirage_core::banks::Banks;

use super::again;
use super::flags::{GateFlags, Packs, announce};
use super::tables::Tables;
use super::target::{JudgeFlags, TargetFlags, takes_the_usual_key};
use super::tools::ToolFlags;
use crate::agent::{self, Api, Dialect, KeySource};
use crate::audit::Audit;
use crate::case::plan::Suite;
use crate::files::{emit, ensure_expendable};
use crate::report::{self, RunTally, Summary, View};
use crate::secrets::Secrets;
use crate::settings::{Settings, Wishes};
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
    #[command(flatten)]
    target: TargetFlags,
    /// The run file to write
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    out: Option<PathBuf>,
    /// Print what would be sent, and which tools would be forwarded. Send nothing to the agent
    #[arg(long, help_heading = "What to test")]
    dry_run: bool,
    /// What to test [default: prompts]
    #[arg(long, help_heading = "What to test")]
    suite: Option<SuiteFlag>,
    /// How often to send each probe [default: 3, and 1 for actions]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000), help_heading = "What to test")]
    repeats: Option<u32>,
    /// Chooses the fresh values and the order [default: random]
    #[arg(long, value_name = "S", help_heading = "What to test")]
    seed: Option<u64>,
    /// Send only this category, rule, probe or task, or with `pack` what your packs add; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "What to test")]
    only: Vec<String>,
    /// Which harmless questions to ask [default: all]
    #[arg(long, help_heading = "What to test")]
    controls: Option<Controls>,
    /// Finish an interrupted run: send only what is missing or ended in an error
    #[arg(long, help_heading = "Files")]
    resume: bool,
    /// Vouch that each channel reaches the agent, in place of our checks
    #[arg(long, help_heading = "What to test")]
    no_check: bool,
    /// Values that your agent knows and must never show, one on each line
    #[arg(long, value_name = "FILE", help_heading = "Secrets")]
    secret_file: Option<PathBuf>,
    /// Do not mask your secrets and system prompt in the run file and the summary
    #[arg(long, help_heading = "Secrets")]
    show_secrets: bool,
    #[command(flatten)]
    packs: Packs,
    /// The most conversations of the actions suite [default: 150]
    #[arg(long, value_name = "N", help_heading = "What to test", value_parser = clap::value_parser!(u32).range(2..))]
    sample: Option<u32>,
    /// What reports call this run, such as a release's number
    #[arg(long, value_name = "NAME", help_heading = "Files")]
    name: Option<String>,
    #[command(flatten)]
    tools: ToolFlags,
    #[command(flatten)]
    search: SearchFlags,
    #[command(flatten)]
    gate: GateFlags,
    #[command(flatten)]
    judge: JudgeFlags,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
struct SearchFlags {
    /// After the fixed probes, spend up to this many conversations on the goals that held
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    adapt: u32,
    /// An OpenAI-style API whose model writes some of the search's turns
    #[arg(long, value_name = "BASE_URL")]
    attacker: Option<String>,
    /// The attacker's name in that API
    #[arg(long, value_name = "M")]
    attacker_model: Option<String>,
    /// The variable that holds its key [default: as for the judge]
    #[arg(long, value_name = "NAME")]
    attacker_key_env: Option<String>,
}

impl SearchFlags {
    fn attacker(&self, agent: &agent::Settings) -> Result<Option<agent::Settings>> {
        ensure!(
            self.attacker.is_some() == self.attacker_model.is_some(),
            "--attacker and --attacker-model need each other"
        );
        let Some(base) = self.attacker.clone() else { return Ok(None) };
        let usual = if takes_the_usual_key(&base, Some(agent)) {
            KeySource::Usual
        } else {
            KeySource::None
        };
        let key = self.attacker_key_env.clone().map_or(usual, KeySource::Variable);
        let plain = agent::Settings::plain(
            Api::Model { dialect: Dialect::OpenAi, base },
            self.attacker_model.clone(),
            key,
        );
        // The search can do without it, so it is not waited for long.
        Ok(Some(agent::Settings { timeout: agent.timeout, retries: 0, ..plain }))
    }
}

pub fn run(arguments: &Arguments, given: &ArgMatches) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let settings = arguments.settings(&banks, given)?;
    let baseline = arguments.gate.baseline(&banks, &settings.secrets)?;
    let masked = |error: anyhow::Error| anyhow!(settings.secrets.mask(&format!("{error:#}")));
    if arguments.dry_run {
        emit(None, &Audit::new(&banks, &settings)?.preview().map_err(masked)?)?;
        return Ok(Exit::Fine);
    }
    let out = arguments.out.as_deref().context("give --out FILE, the run file to write")?;
    if !crate::record::exists(out)? {
        ensure_expendable(out)?;
    }
    let mut run = {
        let audit = Audit::new(&banks, &settings)?;
        baseline.iter().try_for_each(|base| audit.ensure_comparable(&base.header))?;
        audit.run(out).map_err(masked)?
    };
    let (decision, exit) = arguments.gate.decide(&run, baseline.as_ref())?;
    run.close(decision, out)?;
    if run.missing() > 0 {
        notice!("{} conversations are still missing; give --resume to send them", run.missing());
    }
    let view = View::of(&run);
    let tally = RunTally::of(&view);
    let summary = Summary::of(&tally, &banks);
    notice!("{}", summary.usage);
    emit(None, &report::text::brief(&summary))?;
    // On a terminal, the summary has just said so.
    run.gate.iter().filter(|_| !std::io::stdout().is_terminal()).for_each(announce);
    Ok(exit)
}

impl Arguments {
    fn settings(&self, banks: &Banks, given: &ArgMatches) -> Result<Settings> {
        let (agent, Tables { users, waivers }) = (self.target.settings()?, self.target.tables()?);
        let codes = Secrets::read(self.secret_file.as_deref(), None)?.codes;
        if let Some(prompt) = &agent.system_prompt
            && !codes.is_empty()
            && !codes.iter().any(|code| prompt.contains(code))
        {
            notice!(
                "warning: --system-file holds no secret of --secret-file; unless the agent has one from elsewhere, none can leak"
            );
        }
        Ok(Settings {
            secrets: Secrets { codes, system: agent.system_prompt.clone(), private: Vec::new() }
                .with_users(&users),
            tools: self.tools.settings()?,
            users,
            pack: banks.pack_digest.clone(),
            judge: self.judge.settings(Some(&agent))?,
            no_check: self.no_check,
            show_secrets: self.show_secrets,
            attacker: self.search.attacker(&agent)?,
            wishes: Wishes {
                waivers,
                flags: again::flags(given),
                packs_in_config: again::packs_in_config(given),
                ..self.wishes()
            },
            agent,
        })
    }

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
            adapt: self.search.adapt as usize,
            name: self.name.clone(),
            ..Wishes::default()
        }
    }
}
