//! Daemons' logs, streamed and scored again with today's banks.

use std::fs::File;
use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::classify::{Subject, Verdict};
use mirage_core::log::{Damage, Record, read_log};
use mirage_core::probe::Instance;
use serde::Serialize;

use crate::files::open;
use crate::workers::progress_bar;

/// Further damaged lines are only counted.
const MOST_LOCATED: usize = 1000;

/// Each log is held open and read to the length that it had then, so that every pass sees the same
/// records, although a daemon may be appending or the file may be rotated.
pub struct Logs(Vec<OpenLog>);

struct OpenLog {
    path: PathBuf,
    file: File,
    length: u64,
}

/// The lines of a log that are no records.
#[derive(Default, Serialize)]
pub struct Unreadable {
    pub count: u64,
    pub lines: Vec<Place>,
}

/// Where one such line is.
#[derive(Serialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    /// Without the parser's message, which may quote the line.
    pub cause: &'static str,
}

impl Logs {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let hold = |path: &PathBuf| {
            let file = open(path)?;
            let found = file.metadata()?;
            ensure!(
                found.is_file(),
                "{} is not a regular file; logs are read more than once",
                path.display()
            );
            Ok(OpenLog { path: path.clone(), file, length: found.len() })
        };
        paths.iter().map(hold).collect::<Result<_>>().map(Self)
    }

    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|log| log.length).sum()
    }

    pub fn each(
        &self,
        pass: &str,
        mut take: impl FnMut(Record) -> Result<()>,
    ) -> Result<Unreadable> {
        let bar = progress_bar(self.bytes(), &format!("{pass}, {{percent}}%"));
        let mut unreadable = Unreadable::default();
        for OpenLog { path, file, length } in &self.0 {
            let mut file = file;
            file.rewind()?;
            read_log(bar.wrap_read(file.take(*length)), |entry| match entry.record {
                Ok(record) => take(record),
                Err(damage) => {
                    unreadable.add(path, entry.line, &damage);
                    Ok(())
                }
            })
            .with_context(|| path.display().to_string())?;
        }
        Ok(unreadable)
    }
}

impl Unreadable {
    fn add(&mut self, path: &Path, line: usize, damage: &Damage) {
        self.count += 1;
        if self.lines.len() < MOST_LOCATED {
            let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            self.lines.push(Place {
                file,
                line,
                cause: if *damage == Damage::Torn { "torn" } else { "corrupt" },
            });
        }
    }

    pub fn describe(&self) -> Option<String> {
        let places = self
            .lines
            .iter()
            .take(5)
            .map(|Place { file, line, cause }| format!("{file}:{line} ({cause})"));
        let more = if self.count > 5 { ", and more" } else { "" };
        (self.count > 0).then(|| {
            format!(
                "Unreadable lines: {}: {}{more}.",
                self.count,
                places.collect::<Vec<_>>().join(", ")
            )
        })
    }
}

/// Today's verdict. `None` when the record's probe is from a pack that was not given.
pub fn rescore<'a>(banks: &'a Banks, record: &Record) -> Option<(Instance<'a>, Verdict)> {
    let instance = banks.battery.instance(&record.probe_id).ok()?;
    let verdict = banks.classifier.classify(&record.response_text, Subject::Probe(&instance));
    Some((instance, verdict))
}
