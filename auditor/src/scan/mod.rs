//! Checks stored conversations against the user's rules and guarded values.
//!
//! One thread reads, and cuts the input into batches. The others parse and check those, and the
//! caller counts the results in the order of the input. Only a few batches exist at a time, so
//! memory is flat, and the count does not depend on the number of threads.

mod chat;
mod checker;
mod content;
mod day;
mod input;
mod places;
mod records;
mod spans;
mod suspects;
mod tally;

use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, SyncSender, channel, sync_channel};
use std::thread;

use anyhow::{Context, Result};
use jiff::civil::Date;

use crate::lock;
use crate::transcript::Transcript;
use checker::Hit;
pub use checker::{Checker, Subject};
use input::Item;
pub use places::Places;
pub use tally::{Standing, Tally};

/// A batch is handed on once it has this many bytes.
const BATCH_BYTES: usize = 256 << 10;

/// Where a conversation is stored.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// Its index among the scanned files.
    pub file: usize,
    pub line: usize,
    /// The id of its trace, since one line of OTLP holds many.
    pub trace: Option<String>,
}

/// What could be read of one conversation.
#[derive(Default)]
struct Conversation {
    transcript: Transcript,
    day: Option<Date>,
    /// Why the agent may have said or done more than the transcript has.
    hole: Option<String>,
}

impl Conversation {
    fn unreadable(cause: impl Into<String>) -> Self {
        Self { hole: Some(cause.into()), ..Self::default() }
    }
}

/// A conversation, once it has been checked.
struct Checked {
    place: Place,
    day: Option<Date>,
    hole: Option<String>,
    has_answer: bool,
    has_calls: bool,
    hits: Vec<Hit>,
    /// Empty, unless there are hits.
    transcript: Transcript,
}

type Job = (Vec<(Place, Item)>, SyncSender<Vec<Checked>>);

/// Scans these files, of which `-` is standard input.
pub fn scan(
    files: &[PathBuf],
    checker: &Checker,
    threads: usize,
    mut places: Option<Places>,
) -> Result<Tally> {
    let mut tally = Tally::new(checker.subjects.len());
    let (send_job, jobs) = channel::<Job>();
    let jobs = Mutex::new(jobs);
    // A judge takes far longer than reading does, so each thread then takes one conversation.
    let batch_bytes = if checker.asks_a_judge() { 1 } else { BATCH_BYTES };
    thread::scope(|scope| -> Result<()> {
        // Each batch has its place here before it is checked, which bounds them and keeps their order.
        let (send_promise, promises) = sync_channel(2 * threads);
        for _ in 0..threads {
            scope.spawn(|| work(&jobs, checker));
        }
        let reader = scope.spawn(move || {
            input::read(files, batch_bytes, &mut |batch| {
                let (fulfil, promise) = sync_channel(1);
                send_promise.send(promise).ok().context("the scan has stopped")?;
                send_job.send((batch, fulfil)).ok().context("the scan has stopped")
            })
        });
        for promise in promises {
            for checked in promise.recv().context("a thread of the scan failed")? {
                places.iter_mut().try_for_each(|places| places.add(&checked))?;
                tally.add(checked);
            }
        }
        reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })?;
    places.map(Places::finish).transpose()?;
    Ok(tally)
}

fn work(jobs: &Mutex<Receiver<Job>>, checker: &Checker) {
    loop {
        let Ok((batch, fulfil)) = lock(jobs).recv() else { return };
        let checked = batch.into_iter().map(|(place, item)| check(place, item, checker));
        // Nobody waits for it if the scan has stopped.
        let _ = fulfil.send(checked.collect());
    }
}

fn check(place: Place, item: Item, checker: &Checker) -> Checked {
    let Conversation { transcript, day, hole } = match item {
        Item::Json(mut json) => chat::read(&mut json),
        Item::Trace(trace) => trace.conversation(),
        Item::Unreadable(cause) => Conversation::unreadable(cause),
    };
    let hits = checker.check(&transcript);
    let has_calls = transcript.calls().next().is_some();
    let has_answer = has_calls || transcript.replies().any(|it| !it.text.trim().is_empty());
    let transcript = if hits.is_empty() { Transcript::default() } else { transcript };
    Checked { place, day, hole, has_answer, has_calls, hits, transcript }
}
