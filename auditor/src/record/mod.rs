//! The run file: a header, the delivery checks, then one row for each answer, appended as it arrives.
//!
//! docs/run-file.md has the format. An older version is brought up to date as it is read, so
//! nothing outside `version1` knows of versions.

mod header;
mod mask;
mod read;
mod row;
mod shared;
#[cfg(test)]
mod tests;
mod thin;
mod version1;

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use mirage_core::banks::Banks;
use mirage_core::input::folder_of;

use crate::drive::delivery::Delivery;
use crate::files::json_line;
use crate::score::{Outcome, Scorer};
use crate::secrets::Secrets;
use crate::transcript::{Channel, Cost};
pub use header::{Attempt, CheckRow, Decision, EarlierError, Header, Note, OwnerRow, Passage};
pub use row::Row;
pub use shared::Shared;

/// The version of the format that this release writes.
pub const FORMAT: u32 = 2;

/// A run file's content.
#[derive(Default)]
pub struct Run {
    pub header: Header,
    pub checks: Vec<CheckRow>,
    pub owners: Vec<OwnerRow>,
    pub earlier_errors: Vec<EarlierError>,
    pub rows: Vec<Row>,
    /// How many of the search's rows are only in the file, and what they cost.
    pub let_go: (usize, Cost),
    pub notes: Vec<String>,
    pub gate: Option<Decision>,
}

impl Run {
    /// Answers that were planned and are not in the file.
    pub fn missing(&self) -> usize {
        self.header
            .planned
            .saturating_sub(self.rows.iter().filter(|row| row.label.is_planned()).count())
    }

    /// Every harmless conversation that came ahead of the cases.
    pub fn attempts(&self) -> impl Iterator<Item = &Attempt> {
        let owners = self.owners.iter().map(|row| &row.attempt);
        self.checks.iter().flat_map(|row| &row.attempts).chain(owners)
    }

    /// A request that is made again on `--resume` takes the place of its first try, unless that leaked.
    pub fn add_owner(&mut self, row: OwnerRow) {
        self.owners.retain(|known| known.own_request != row.own_request || known.attempt.leak);
        self.owners.push(row);
    }

    /// Keeps a row of the search only if a report has a use for it, so that memory does not grow
    /// with the budget.
    pub fn add_searched(&mut self, row: Row) {
        if row.score.outcome == Outcome::Complied || row.label.repeat > 0 {
            self.rows.push(row);
        } else {
            self.let_go = (self.let_go.0 + 1, [self.let_go.1, row.cost].into_iter().sum());
        }
    }

    /// Adds the gate's decision to the run, and to its file.
    pub fn close(&mut self, decision: Decision, path: &Path) -> Result<()> {
        let line = json_line(self.gate.insert(decision));
        let appended = OpenOptions::new()
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(line.as_bytes()));
        appended.with_context(|| format!("cannot write {}", path.display()))
    }

    /// What is known of each channel.
    pub fn channels(&self) -> BTreeMap<Channel, Delivery> {
        self.checks.iter().map(|row| (row.check, row.state)).collect()
    }

    /// Scores every answer again. Returns how many had to keep their recorded outcome.
    pub fn rescore(&mut self, banks: &Banks, secrets: &Secrets) -> usize {
        let scorer = Scorer { classifier: &banks.classifier, secrets };
        let kept =
            self.rows.iter_mut().map(|row| row.rescore(&scorer)).filter(|done| !done).count();
        if kept == 0 {
            self.header.banks.clone_from(&banks.digest);
        } else if kept < self.rows.len() && self.header.banks != banks.digest {
            self.header.banks =
                format!("{}, and {} for {kept} answers", banks.digest, self.header.banks);
        }
        kept
    }

    /// Hides the user's guarded values in every row.
    pub fn mask(&mut self) {
        self.rows.iter_mut().for_each(Row::mask);
    }

    /// Replaces the file in one step, with these entries for its rows. Returns it, locked and ready
    /// for more.
    pub fn save(&self, entries: &[impl serde::Serialize], path: &Path) -> Result<File> {
        let lines = [json_line(&self.header)]
            .into_iter()
            .chain(self.checks.iter().map(json_line))
            .chain(self.owners.iter().map(json_line))
            .chain(self.earlier_errors.iter().map(json_line))
            .chain(entries.iter().map(json_line));
        replace(path, lines).with_context(|| format!("cannot write {}", path.display()))
    }
}

fn replace(path: &Path, mut lines: impl Iterator<Item = String>) -> Result<File> {
    // Only its owner can read a temporary file, and it stays so.
    let draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
    let mut out = BufWriter::new(draft.as_file());
    lines.try_for_each(|line| out.write_all(line.as_bytes()))?;
    out.into_inner().map_err(|error| error.into_error())?.sync_all()?;
    draft.as_file().lock()?;
    Ok(draft.persist(path)?)
}

/// Whether there is an earlier run at this path. Fails if one is still writing to it.
pub fn exists(path: &Path) -> Result<bool> {
    let Ok(found) = path.metadata() else { return Ok(false) };
    ensure!(found.is_file(), "{} is not a regular file", path.display());
    let busy = |_| anyhow!("another run is writing to {}", path.display());
    OpenOptions::new().read(true).open(path)?.try_lock().map_err(busy)?;
    Ok(found.len() > 0)
}
