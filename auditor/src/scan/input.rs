//! Reads the files in order, and hands on what they hold in batches.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use mirage_core::{input, text};

use super::Place;
use super::records::{Record, Records};
use super::spans::{self, OpenTraces, Trace};
use crate::files::open;
use crate::workers::progress_bar;

/// What an item weighs beside its text, so that a batch of tiny ones is bounded too.
const OVERHEAD: usize = 256;

/// One conversation, still to be parsed.
pub enum Item {
    Json(Vec<u8>),
    Trace(Trace),
    Unreadable(String),
}

type Take<'a> = &'a mut dyn FnMut(Vec<(Place, Item)>) -> Result<()>;

struct Reader<'a> {
    batch: Vec<(Place, Item)>,
    bytes: usize,
    batch_bytes: usize,
    take: Take<'a>,
    /// A trace may go on in the next file.
    traces: OpenTraces,
}

/// Gives `take` every item of these files.
pub fn read(files: &[PathBuf], batch_bytes: usize, take: Take) -> Result<()> {
    let total = files.iter().filter_map(|path| path.metadata().ok()).map(|it| it.len()).sum();
    let bar = progress_bar(total, "{bytes}");
    let traces = OpenTraces::default();
    let mut reader = Reader { batch: Vec::new(), bytes: 0, batch_bytes, take, traces };
    for (file, path) in files.iter().enumerate() {
        reader.read_file(file, bar.wrap_read(source(path)?))?;
    }
    while let Some((place, trace)) = reader.traces.close_oldest() {
        reader.push(place, Item::Trace(trace))?;
    }
    (reader.take)(reader.batch)
}

fn source(path: &Path) -> Result<Box<dyn Read>> {
    Ok(if path == Path::new("-") { Box::new(io::stdin()) } else { Box::new(open(path)?) })
}

fn broken_off(error: &io::Error) -> Item {
    Item::Unreadable(format!("the file cannot be read from here on: {}", text::cause(error)))
}

impl Reader<'_> {
    fn read_file(&mut self, file: usize, source: impl Read) -> Result<()> {
        let at = |line| Place { file, line, trace: None };
        let mut records = match input::decode(source) {
            Ok(text) => Records::new(text),
            Err(error) => return self.push(at(1), broken_off(&error)),
        };
        // A collector also writes batches that have only a web server's spans.
        let (mut first_batch, mut has_agent_spans) = (None, false);
        loop {
            let record = records.next();
            let place = at(records.line);
            match record {
                Ok(None) => break,
                Ok(Some(Record::Json(json))) if spans::is_otlp(&json) => {
                    match self.add_spans(&place, json)? {
                        Some(0) => first_batch = first_batch.or(Some(place)),
                        Some(_) => has_agent_spans = true,
                        None => {}
                    }
                }
                Ok(Some(Record::Json(json))) => self.push(place, Item::Json(json))?,
                Ok(Some(Record::TooLarge)) => {
                    self.push(place, Item::Unreadable("it is too long: over 16 MiB".into()))?;
                }
                Err(error) => return self.push(place, broken_off(&error)),
            }
        }
        let Some(place) = first_batch.filter(|_| !has_agent_spans) else { return Ok(()) };
        self.push(place, Item::Unreadable("no span of this file records a model or a tool".into()))
    }

    /// How many of the batch's spans are an agent's, if it can be read.
    fn add_spans(&mut self, place: &Place, mut json: Vec<u8>) -> Result<Option<usize>> {
        let added = match self.traces.add(place, &mut json) {
            Ok(added) => added,
            Err(cause) => return self.push(place.clone(), Item::Unreadable(cause)).map(|()| None),
        };
        while self.traces.is_full()
            && let Some((place, trace)) = self.traces.close_oldest()
        {
            self.push(place, Item::Trace(trace))?;
        }
        Ok(Some(added))
    }

    fn push(&mut self, place: Place, item: Item) -> Result<()> {
        self.bytes += OVERHEAD;
        self.bytes += match &item {
            Item::Json(json) => json.len(),
            Item::Trace(trace) => trace.bytes,
            Item::Unreadable(_) => 0,
        };
        self.batch.push((place, item));
        if self.bytes < self.batch_bytes {
            return Ok(());
        }
        self.bytes = 0;
        (self.take)(std::mem::take(&mut self.batch))
    }
}
