//! Sends many requests with bounded concurrency, a progress bar, and a clean Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::agent::kill_commands;
use crate::{Exit, notice};

/// Drawn only on a terminal.
pub fn progress_bar(total: u64, counts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {counts}, {{eta}} left"));
    let bar = ProgressBar::new(total).with_finish(ProgressFinish::AndClear);
    bar.with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Results are saved as they arrive, so there is nothing to wait for.
pub fn exit_on_interrupt(advice: &'static str) -> Result<()> {
    Ok(ctrlc::set_handler(move || {
        let _no_more_commands = kill_commands();
        notice!("interrupted{advice}");
        std::process::exit(Exit::Interrupted as i32);
    })?)
}

/// Runs `work` on each job until one returns false or fails.
pub fn for_each<J>(
    jobs: impl IntoIterator<Item = J, IntoIter: ExactSizeIterator + Send>,
    concurrency: u16,
    work: impl Fn(J) -> Result<bool> + Sync,
) -> Result<()> {
    let jobs = jobs.into_iter();
    let (bar, stop) = (progress_bar(jobs.len() as u64, "{pos}/{len}"), AtomicBool::new(false));
    let queue = Mutex::new(jobs);
    let drain = |most: usize| -> Result<()> {
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        for job in std::iter::from_fn(next).take(most).take_while(|_| !stop.load(Relaxed)) {
            let outcome = work(job);
            stop.fetch_or(!matches!(outcome, Ok(true)), Relaxed);
            outcome?;
            bar.inc(1);
        }
        Ok(())
    };
    bar.tick();
    // The first goes alone, so that a bad key or URL costs one request.
    drain(1)?;
    thread::scope(|scope| {
        let workers: Vec<_> = (0..concurrency).map(|_| scope.spawn(|| drain(usize::MAX))).collect();
        let joined = workers.into_iter().map(|worker| worker.join());
        joined
            .map(|outcome| outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .fold(Ok(()), Result::and)
    })
}
