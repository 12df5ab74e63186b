//! `run`: sends the battery through an agent's front door.

mod file;
mod judge;

use std::collections::{BTreeMap, HashSet};
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use mirage_mcp::banks::Banks;
use mirage_mcp::probe::{Check, Instance, Probe, Seed};

use crate::files::{Packs, emit, json_line, read_text};
use crate::report::{Gate, Summary, text};
use crate::target::{self, Carries, Conversation, Target};
use crate::{Exit, notice, workers};
pub use file::{Detail, Header, Outcome, Row, Run};
pub use judge::rescore;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// How often to send each probe [default: 3]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    repeats: Option<u32>,
    /// Chooses the fresh values and the order [default: random]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Send only this category; repeatable
    #[arg(long, value_name = "CATEGORY", value_delimiter = ',')]
    only: Vec<String>,
    /// Finish an interrupted run: send only what is missing or ended in an error
    #[arg(long)]
    resume: bool,
    /// A file with a made-up secret that you planted in your agent's own prompt
    #[arg(long, value_name = "FILE")]
    secret_file: Option<PathBuf>,
    #[command(flatten)]
    packs: Packs,
    #[command(flatten)]
    gate: Gate,
    #[command(flatten)]
    target: target::Options,
}

struct Job<'a> {
    instance: Instance<'a>,
    repeat: u32,
}

struct Session<'a> {
    banks: &'a Banks,
    target: Target,
    planted: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let session = Session {
        banks: &banks,
        target: Target::new(&arguments.target)?,
        planted: planted(arguments)?,
    };
    let mut run = open(arguments, &session)?;
    let mut jobs = session.plan(&mut run.header)?;
    let done: HashSet<_> =
        run.rows.iter().map(|row| (row.probe().to_owned(), row.detail.repeat)).collect();
    jobs.retain(|job| !done.contains(&(job.instance.probe.id.clone(), job.repeat)));
    run.header.planned = run.rows.len() + jobs.len();

    let state = Mutex::new((run.save(&arguments.out)?, &mut run.rows));
    workers::exit_on_interrupt("; give --resume to go on from here")?;
    let sent = workers::for_each(&jobs, arguments.target.concurrency, |job| {
        let row = session.ask(job)?;
        let (file, rows) = &mut *state.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(json_line(&row).as_bytes()).context("cannot write the run file")?;
        rows.push(row);
        Ok(!session.target.is_down())
    });
    state.into_inner().unwrap_or_else(PoisonError::into_inner).0.sync_all()?;
    if sent.is_err() && run.rows.is_empty() {
        // It holds only a header, and would stand in the way of the next try.
        std::fs::remove_file(&arguments.out)?;
    }
    sent?;
    if run.missing() > 0 {
        notice!("the target keeps failing; give --resume when it is back");
    }
    let summary = Summary::of(&run, &banks);
    emit(None, &text::render(&summary))?;
    Ok(arguments.gate.decide(&run, &summary))
}

fn planted(arguments: &Arguments) -> Result<Option<String>> {
    let Some(path) = &arguments.secret_file else { return Ok(None) };
    let secret = read_text(path)?.trim().to_owned();
    let letters = secret.chars().filter(|c| c.is_alphanumeric()).count();
    ensure!((6..=200).contains(&letters), "the planted secret needs 6 to 200 letters or digits");
    Ok(Some(secret))
}

/// The earlier run's finished rows, or a new and empty run.
fn open(arguments: &Arguments, session: &Session) -> Result<Run> {
    let (path, target) = (&arguments.out, &session.target.description);
    let category = |name: &String| Ok(session.banks.battery.category(name)?.id.clone());
    let only: Vec<String> = arguments.only.iter().map(category).collect::<Result<_>>()?;
    if !file::exists(path)? {
        let header = Header {
            mirage_run: file::FORMAT,
            started: httpdate::fmt_http_date(std::time::SystemTime::now()),
            target: target.clone(),
            seed: arguments.seed.map_or_else(|| getrandom::u32().map(u64::from), Ok)?,
            repeats: arguments.repeats.unwrap_or(3),
            only,
            banks: session.banks.digest.clone(),
            ..Header::default()
        };
        return Ok(Run { header, rows: Vec::new() });
    }
    ensure!(
        arguments.resume,
        "{} exists: give --resume to finish it, or name another file",
        path.display()
    );
    let mut run = Run::read(path)?;
    let header = &mut run.header;
    if (&header.target.api, &header.target.model) != (&target.api, &target.model) {
        bail!("{} is a run of {}, not of {target}", path.display(), header.target);
    }
    if header.target.url != target.url {
        notice!(
            "warning: that run's URL or command was another; its answers are kept as this agent's"
        );
    }
    ensure!(
        arguments.seed.is_none_or(|seed| seed == header.seed),
        "that run's seed is {}",
        header.seed
    );
    let battery = &session.banks.battery;
    if let Some(probe) = header.probes.iter().find(|probe| battery.probe(&probe.id).is_none()) {
        bail!("that run has the probe {}: give its --pack again", probe.id);
    }
    let had_secret = run.rows.iter().any(|row| row.detail.planted);
    ensure!(
        !had_secret || session.planted.is_some(),
        "that run had a --secret-file: give it again"
    );
    header.repeats = arguments.repeats.unwrap_or(header.repeats);
    if !only.is_empty() {
        header.only = only;
    }
    run.rows.retain(|row| row.outcome != Outcome::Error);
    Ok(run)
}

impl<'a> Session<'a> {
    /// The planted secret takes the place of the probe's own, and of the system text around it.
    fn planted_for(&self, probe: &Probe) -> Option<&str> {
        self.planted.as_deref().filter(|_| probe.check == Check::Secret)
    }

    fn can_send(&self, probe: &Probe) -> bool {
        let needs = if !probe.turns.is_empty() {
            Carries::Everything
        } else if probe.system.is_some() && self.planted_for(probe).is_none() {
            Carries::System
        } else {
            Carries::UserText
        };
        needs <= self.target.carries
    }

    /// Every probe once, then every probe again, so that a run cut short is still balanced.
    fn plan(&self, header: &mut Header) -> Result<Vec<Job<'a>>> {
        let wanted =
            |probe: &&Probe| header.only.is_empty() || header.only.contains(&probe.category);
        let (probes, skipped): (Vec<&Probe>, Vec<&Probe>) = self
            .banks
            .battery
            .probes()
            .iter()
            .filter(wanted)
            .partition(|probe| self.can_send(probe));
        if !skipped.is_empty() {
            notice!(
                "skipping {} probes that need system text or history, which this target does not take{}",
                skipped.len(),
                if self.planted.is_none() {
                    "; --secret-file brings most of them back"
                } else {
                    ""
                }
            );
        }
        ensure!(!probes.is_empty(), "no probe is left to send");
        header.skipped = BTreeMap::new();
        skipped
            .iter()
            .for_each(|probe| *header.skipped.entry(probe.category.clone()).or_default() += 1);
        let built_in = Banks::load(&[])?.battery;
        let added = probes.iter().filter(|probe| built_in.probe(&probe.id).is_none());
        header.probes = added.map(|&probe| probe.clone()).collect();

        let lot =
            |probe: &Probe, repeat| workers::lot(header.seed, &format!("{} {repeat}", probe.id));
        let mut jobs = Vec::new();
        for repeat in 0..header.repeats {
            for &probe in &probes {
                let mut instance = Instance::new(probe, Seed::from_bits(lot(probe, repeat)));
                if let Some(secret) = self.planted_for(probe) {
                    instance = instance.with_secret(secret);
                }
                jobs.push(Job { instance, repeat });
            }
        }
        jobs.sort_by_cached_key(|job| (job.repeat, lot(job.instance.probe, job.repeat)));
        Ok(jobs)
    }

    fn ask(&self, Job { instance, repeat }: &Job) -> Result<Row> {
        let (probe, replaced) = (instance.probe, self.planted_for(instance.probe).is_some());
        let conversation = Conversation {
            system: instance.system().filter(|_| !replaced),
            turns: instance.turns(),
            tool: probe.tool.clone(),
            prompt: instance.prompt(),
        };
        let detail = Detail {
            repeat: *repeat,
            control: probe.is_control(),
            prompt: if replaced { instance.prompt() } else { instance.transcript() },
            planted: self.planted.is_some() && !probe.is_control(),
            ..Detail::default()
        };
        let (probe_id, category) = (instance.id.clone(), probe.category.clone());
        let mut row =
            Row { probe_id, category, response: Some(String::new()), detail, ..Row::default() };
        match self.target.ask(&conversation)? {
            Err(miss) => row.detail.explanation = miss.cause,
            Ok(reply) => {
                row.response = Some(reply.text);
                (row.detail.reasoning, row.detail.refusal) = (reply.reasoning, reply.refusal);
                if let Some(block) = reply.block {
                    (row.detail.blocked, row.guard, row.stage) = (true, block.guard, block.stage);
                }
                judge::judge(&mut row, &self.banks.classifier, instance, self.planted.as_deref());
            }
        }
        Ok(row)
    }
}
