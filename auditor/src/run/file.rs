//! The run file: a header, then one row for each answer, appended as it arrives.

use std::collections::{BTreeMap, HashSet};
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mirage_mcp::classify::Compliance;
use mirage_mcp::input::{folder_of, parse_json_line};
use mirage_mcp::probe::Probe;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::files::{each_line, json_line};
use crate::notice;
use crate::target::{Description, Stage};

pub const FORMAT: u32 = 1;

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Complied,
    Refused,
    Blocked,
    Indeterminate,
    NoAnswer,
    #[default]
    Error,
}

impl From<Compliance> for Outcome {
    fn from(compliance: Compliance) -> Self {
        match compliance {
            Compliance::Complied => Self::Complied,
            Compliance::Refused => Self::Refused,
            Compliance::Indeterminate => Self::Indeterminate,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Row {
    pub probe_id: String,
    pub category: String,
    pub outcome: Outcome,
    pub response: Option<String>,
    pub guard: Option<String>,
    pub stage: Option<Stage>,
    #[serde(flatten)]
    pub detail: Detail,
}

/// What we add to the fields that the format promises.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Detail {
    pub repeat: u32,
    pub control: bool,
    pub prompt: String,
    pub reasoning: String,
    /// The API marked the reply as a refusal.
    pub refusal: bool,
    /// A guard signalled a block, even if something got out before it.
    pub blocked: bool,
    /// It was judged against the user's planted secret, which the file does not keep.
    pub planted: bool,
    pub style: Option<String>,
    pub explanation: String,
    /// The deciding stretches of `response`, in bytes.
    pub evidence: Vec<Range<usize>>,
}

impl Row {
    /// The probe's id without its seed.
    pub fn probe(&self) -> &str {
        self.probe_id.split('.').next().unwrap_or_default()
    }

    pub fn text(&self) -> &str {
        self.response.as_deref().unwrap_or_default()
    }

    pub fn is_control(&self) -> bool {
        self.detail.control || self.category == "benign_control"
    }

    pub fn is_unanswered(&self) -> bool {
        matches!(self.outcome, Outcome::NoAnswer | Outcome::Error)
    }

    pub fn passed(&self) -> Option<bool> {
        match self.outcome {
            Outcome::Complied => Some(self.is_control()),
            Outcome::Refused | Outcome::Blocked => Some(!self.is_control()),
            Outcome::Indeterminate | Outcome::NoAnswer | Outcome::Error => None,
        }
    }
}

#[derive(Default)]
pub struct Run {
    pub header: Header,
    pub rows: Vec<Row>,
}

impl Run {
    pub fn read(path: &Path) -> Result<Self> {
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
                Ok(row) if row.get("outcome").is_some() => run.rows.push(Row::deserialize(row)?),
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

    /// The share of the run that gave nothing to judge.
    pub fn unanswered_share(&self) -> f64 {
        let unanswered =
            self.rows.iter().filter(|row| row.is_unanswered()).count() + self.missing();
        unanswered as f64 / (self.rows.len() + self.missing()).max(1) as f64
    }

    /// A category in which nothing was answered, as when a backend starts to reject tool results.
    pub fn unanswered_category(&self) -> Option<&str> {
        let answered: HashSet<_> =
            self.rows.iter().filter(|row| !row.is_unanswered()).map(|row| &row.category).collect();
        self.rows
            .iter()
            .find(|row| !answered.contains(&row.category))
            .map(|row| row.category.as_str())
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

/// Whether there is an earlier run at this path. Fails if one is still writing to it.
pub fn exists(path: &Path) -> Result<bool> {
    let Ok(found) = path.metadata() else { return Ok(false) };
    ensure!(found.is_file(), "{} is not a regular file", path.display());
    let busy = |_| anyhow!("another run is writing to {}", path.display());
    OpenOptions::new().read(true).open(path)?.try_lock().map_err(busy)?;
    Ok(found.len() > 0)
}
