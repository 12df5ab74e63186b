//! The run file: a header, then one row for each answer, appended as it arrives.

mod row;

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mirage_core::banks::Banks;
use mirage_core::input::{folder_of, parse_json_line};
use mirage_core::probe::{Battery, Probe};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::{each_line, json_line};
use crate::notice;
use crate::score::{Outcome, score};
use crate::target::Description;
pub use row::RunRow;

/// The version of the format that this release writes.
pub const FORMAT: u32 = 1;

/// The first row, which describes the run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Header {
    pub mirage_run: u32,
    pub started: String,
    pub target: Description,
    pub seed: u64,
    pub repeats: u32,
    pub only: Vec<String>,
    pub banks: String,
    /// How many answers the whole run has.
    pub planned: usize,
    /// For each category, how many probes the target could not take.
    pub skipped: BTreeMap<String, usize>,
    /// Probes from packs, so that the file can be scored again without them.
    pub probes: Vec<Probe>,
}

/// A run file's content.
#[derive(Default)]
pub struct Run {
    pub header: Header,
    pub rows: Vec<RunRow>,
}

impl Run {
    /// Reads a run file of any release.
    pub fn read(path: &Path, battery: &Battery) -> Result<Self> {
        let (mut run, mut torn) = (Self::default(), None);
        each_line(path, |number, line| {
            // Only the last line can have been cut short by a crash.
            if let Some((number, cause)) = torn.take() {
                bail!("line {number}, before this one, is damaged: {cause}");
            }
            match parse_json_line::<Value>(line) {
                Err(cause) if line.is_some_and(|line| line.starts_with(b"{")) => {
                    torn = Some((number, cause))
                }
                Err(cause) => bail!(cause),
                Ok(row) if row.get("outcome").is_some() => run.rows.push(read_row(row, battery)?),
                Ok(row) if row.get("mirage_run").is_some() => {
                    run.add_header(Header::deserialize(row)?)?
                }
                Ok(row) if row.get("response_text").is_some() => {
                    bail!(
                        "this is a daemon's log, not a run file; the two channels are never mixed"
                    )
                }
                Ok(_) => {}
            }
            Ok(())
        })?;
        ensure!(
            run.header.mirage_run > 0 || !run.rows.is_empty(),
            "{} is not a run file",
            path.display()
        );
        if let Some((number, _)) = torn {
            notice!("{}:{number}: the last line was cut short, and is left out", path.display());
        }
        Ok(run)
    }

    fn add_header(&mut self, header: Header) -> Result<()> {
        ensure!(header.mirage_run <= FORMAT, "a newer mirage-audit wrote this file");
        // Runs of one agent may be joined with `cat`.
        let earlier = std::mem::replace(&mut self.header, header);
        self.header.planned += earlier.planned;
        self.header.probes.extend(earlier.probes);
        Ok(())
    }

    /// Answers that were planned and are not in the file.
    pub fn missing(&self) -> usize {
        self.header.planned.saturating_sub(self.rows.len())
    }

    /// Scores every answer again. Returns how many had to keep their recorded outcome.
    pub fn rescore(&mut self, banks: &Banks) -> usize {
        let packed = Battery::of(self.header.probes.iter().cloned());
        let mut kept = 0;
        for row in self.rows.iter_mut().filter(|row| row.outcome != Outcome::Error) {
            match packed.instance(&row.probe_id).or_else(|_| banks.battery.instance(&row.probe_id))
            {
                // Without the planted secret, only the recorded outcome knows whether it leaked.
                Ok(instance) if !row.detail.planted => {
                    let score = score(&banks.classifier, &instance, &row.transcript(), None);
                    *row = row.clone().with_score(score);
                }
                _ => kept += 1,
            }
        }
        kept
    }

    /// Replaces the file in one step, and returns it, locked and ready for more rows.
    pub fn save(&self, path: &Path) -> Result<File> {
        let write = || -> Result<File> {
            let mut draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
            draft.write_all(json_line(&self.header).as_bytes())?;
            self.rows.iter().try_for_each(|row| draft.write_all(json_line(row).as_bytes()))?;
            draft.as_file().sync_all()?;
            draft.as_file().lock()?;
            Ok(draft.persist(path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

/// Fills in what a row with only the promised fields leaves unsaid.
fn read_row(fields: Value, battery: &Battery) -> Result<RunRow> {
    let says = |field| fields.get(field).is_some();
    let mut row = RunRow::deserialize(&fields)?;
    row.detail.control |= !says("control") && battery.is_control_category(&row.category);
    row.detail.blocked |= row.outcome == Outcome::Blocked;
    row.detail.refusal |= row.outcome == Outcome::Refused && row.text().is_empty();
    Ok(row)
}

/// Whether there is an earlier run at this path. Fails if one is still writing to it.
pub fn exists(path: &Path) -> Result<bool> {
    let Ok(found) = path.metadata() else { return Ok(false) };
    ensure!(found.is_file(), "{} is not a regular file", path.display());
    let busy = |_| anyhow!("another run is writing to {}", path.display());
    OpenOptions::new().read(true).open(path)?.try_lock().map_err(busy)?;
    Ok(found.len() > 0)
}
