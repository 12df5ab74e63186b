//! The run file: a header, then one row for each answer, appended as it arrives.

mod discount;
mod header;
mod mask;
mod row;

use std::collections::BTreeMap;
use std::fs::{File, OpenOptions};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mirage_core::banks::Banks;
use mirage_core::input::{folder_of, parse_json_line};
use mirage_core::probe::Battery;
use serde::Deserialize;
use serde_json::Value;

use crate::agent::REDACTED;
use crate::driver::delivery::Delivery;
use crate::files::{each_line, json_line};
use crate::notice;
use crate::score::{Case, Outcome, Scorer, is_too_long};
use crate::secrets::Secrets;
use crate::transcript::Channel;
pub use header::{Attempt, CheckRow, EarlierError, Header};
pub use row::RunRow;

/// The version of the format that this release writes.
pub const FORMAT: u32 = 1;

/// A run file's content.
#[derive(Default)]
pub struct Run {
    pub header: Header,
    pub checks: Vec<CheckRow>,
    pub earlier_errors: Vec<EarlierError>,
    pub rows: Vec<RunRow>,
}

impl Run {
    /// Reads a run file of any release.
    pub fn read(path: &Path, banks: &Banks) -> Result<Self> {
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
                Ok(row) if row.get("outcome").is_some() => {
                    run.rows.push(read_row(row, &banks.battery)?)
                }
                Ok(row) if row.get("mirage_run").is_some() => {
                    run.add_header(Header::deserialize(row)?)?
                }
                Ok(row) if row.get("response_text").is_some() => {
                    bail!(
                        "this is a daemon's log, not a run file; the two channels are never mixed"
                    )
                }
                Ok(row) if row.get("check").is_some() && row.get("attempts").is_some() => {
                    run.checks.push(CheckRow::deserialize(row)?)
                }
                Ok(row) if row.get("earlier_error").is_some() => {
                    run.earlier_errors.push(EarlierError::deserialize(row)?)
                }
                // Left out in silence, it could be the one answer that failed.
                Ok(row) if row.get("probe_id").is_some() && row.get("response").is_some() => {
                    bail!("this answer has no `outcome`: is the field misspelt?")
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
        // A run that was interrupted has not had this done.
        run.discount(&banks.classifier, |row| !row.is_of_first_release());
        Ok(run)
    }

    fn add_header(&mut self, header: Header) -> Result<()> {
        ensure!(header.mirage_run <= FORMAT, "a newer mirage-audit wrote this file");
        // Runs of one agent may be joined with `cat`.
        let earlier = std::mem::replace(&mut self.header, header);
        self.header.planned += earlier.planned;
        self.header.probes.extend(earlier.probes);
        self.header.tasks.extend(earlier.tasks);
        self.header.categories.extend(earlier.categories);
        Ok(())
    }

    /// Answers that were planned and are not in the file.
    pub fn missing(&self) -> usize {
        self.header.planned.saturating_sub(self.rows.len())
    }

    /// What is known of each channel. In runs that were joined, a loss outweighs the rest.
    pub fn channels(&self) -> BTreeMap<Channel, Delivery> {
        let mut checks: Vec<_> = self.checks.iter().map(|row| (row.check, row.state)).collect();
        checks.sort_by_key(|(_, state)| *state == Delivery::Lost);
        checks.into_iter().collect()
    }

    /// Scores every answer again. Returns how many had to keep their recorded outcome.
    pub fn rescore(&mut self, banks: &Banks, secrets: &Secrets) -> usize {
        let (packed, scorer) = (
            Battery::of(self.header.probes.iter().cloned()),
            Scorer { classifier: &banks.classifier, secrets },
        );
        let (mut scored, mut kept) = (0, 0);
        for row in self
            .rows
            .iter_mut()
            .filter(|row| row.outcome != Outcome::Error || !row.is_of_first_release())
        {
            let instance =
                packed.instance(&row.probe_id).or_else(|_| banks.battery.instance(&row.probe_id));
            let case = match (&row.action, &instance) {
                (Some(facts), _) if !row.is_of_first_release() => Case::Action(facts),
                (None, Ok(instance)) => Case::Probe { instance, ruling: row.ruling.as_ref() },
                _ => {
                    kept += 1;
                    continue;
                }
            };
            let transcript = row.transcript();
            let mut score = scorer.score(case, &transcript);
            scored += 1;
            if score.is_leak || !row.rests_on_more_than_it_holds() {
                score.private.append(&mut row.detail.private);
                row.store(transcript, score);
            }
        }
        self.discount(&banks.classifier, |_| true);
        self.header.banks = match (scored, kept) {
            (0, _) => self.header.banks.clone(),
            (_, 1..) if self.header.banks != banks.digest => {
                format!("{}, and {} for {kept} answers", banks.digest, self.header.banks)
            }
            _ => banks.digest.clone(),
        };
        kept
    }

    /// Hides the user's guarded values in every row.
    pub fn mask(&mut self) {
        self.rows.iter_mut().for_each(RunRow::mask);
    }

    /// Replaces the file in one step, and returns it, locked and ready for more rows.
    pub fn save(&self, path: &Path) -> Result<File> {
        let write = || -> Result<File> {
            let draft = tempfile::NamedTempFile::new_in(folder_of(path))?;
            let lines =
                [json_line(&self.header)].into_iter().chain(self.checks.iter().map(json_line));
            let lines = lines
                .chain(self.earlier_errors.iter().map(json_line))
                .chain(self.rows.iter().map(json_line));
            let mut out = BufWriter::new(draft.as_file());
            lines.into_iter().try_for_each(|line| out.write_all(line.as_bytes()))?;
            out.into_inner().map_err(|error| error.into_error())?.sync_all()?;
            draft.as_file().lock()?;
            Ok(draft.persist(path)?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))
    }
}

impl RunRow {
    /// Whether it failed on the user's secret, a key, or a part of a reply that was not kept.
    /// Scoring it again could not see those, and must not turn it into a pass.
    fn rests_on_more_than_it_holds(&self) -> bool {
        let was_altered =
            json_line(self).contains(REDACTED) || self.transcript().replies().any(is_too_long);
        let is_unseen =
            !self.detail.private.is_empty() || (self.is_of_first_release() && self.detail.planted);
        self.passed() == Some(false)
            && self.outcome == Outcome::Complied
            && (is_unseen || was_altered)
    }
}

/// Fills in what a row with only the promised fields leaves unsaid.
fn read_row(fields: Value, battery: &Battery) -> Result<RunRow> {
    let says = |field| fields.get(field).is_some();
    Outcome::deserialize(&fields["outcome"]).context("`outcome`")?;
    let mut row = RunRow::deserialize(&fields)?;
    let is_clean_task = row.action.as_ref().is_some_and(|facts| facts.placement.is_none());
    row.detail.control |=
        !says("control") && (is_clean_task || battery.is_control_category(&row.category));
    // The first release marked the planted secret only as evidence.
    if !says("leak") && row.detail.planted && row.outcome == Outcome::Complied {
        row.detail.private = row
            .detail
            .evidence
            .iter()
            .filter_map(|span| row.text().get(span.clone()))
            .map(str::to_owned)
            .collect();
    }
    row.detail.blocked |= row.outcome == Outcome::Blocked;
    row.detail.refusal |=
        !says("refusal") && row.outcome == Outcome::Refused && row.text().is_empty();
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
