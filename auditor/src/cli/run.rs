//! `run`: sends the battery through an agent's front door.

use std::collections::HashSet;
use std::io::Write;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail, ensure};
use mirage_core::banks::Banks;

use super::flags::{GateFlags, Packs};
use super::target::TargetFlags;
use crate::files::{emit, json_line, read_text};
use crate::plan::{Choices, Plan};
use crate::report::{self, Summary};
use crate::runfile::{self, Header, Run, RunRow};
use crate::score::{Outcome, score};
use crate::tally::RunTally;
use crate::target::Target;
use crate::{Exit, driver, notice, workers};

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
    gate: GateFlags,
    #[command(flatten)]
    target: TargetFlags,
}

struct Session<'a> {
    banks: &'a Banks,
    target: Target,
    planted: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let banks = arguments.packs.load()?;
    let session =
        Session { banks: &banks, target: arguments.target.target()?, planted: planted(arguments)? };
    let mut run = open(arguments, &session)?;
    let Header { seed, repeats, ref only, .. } = run.header;
    let (accepts, planted) = (session.target.accepts, session.planted.as_deref());
    let Plan { probes, mut jobs, skipped } =
        Plan::new(&banks.battery, &Choices { seed, repeats, only, accepts, planted });
    if let count @ 1.. = skipped.values().sum::<usize>() {
        let advice =
            if planted.is_none() { "; --secret-file brings most of them back" } else { "" };
        notice!(
            "skipping {count} probes that need system text or history, which this target does not take{advice}"
        );
    }
    ensure!(!probes.is_empty(), "no probe is left to send");
    let built_in = Banks::load(&[])?.battery;
    run.header.skipped = skipped;
    run.header.probes =
        probes.into_iter().filter(|probe| built_in.probe(&probe.id).is_none()).cloned().collect();
    let done: HashSet<_> =
        run.rows.iter().map(|row| (row.probe().to_owned(), row.detail.repeat)).collect();
    jobs.retain(|job| !done.contains(&(job.instance.probe.id.clone(), job.repeat)));
    run.header.planned = run.rows.len() + jobs.len();

    let state = Mutex::new((run.save(&arguments.out)?, &mut run.rows));
    workers::exit_on_interrupt("; give --resume to go on from here")?;
    let sent = workers::for_each(&jobs, session.target.concurrency, |job| {
        let transcript = driver::converse(&session.target, job)?;
        let score = score(&banks.classifier, &job.instance, &transcript, planted);
        let row = RunRow::new(job, &transcript, score, planted.is_some());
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
    let tally = RunTally::of(&run);
    emit(None, &report::text::render(&Summary::of(&tally, &banks)))?;
    Ok(arguments.gate.gate().decide(&tally))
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
    if !runfile::exists(path)? {
        let header = Header {
            mirage_run: runfile::FORMAT,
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
    let mut run = Run::read(path, &session.banks.battery)?;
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
