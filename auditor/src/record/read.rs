//! Reads a run file. A line that cannot be read stops it, since that may be the one that failed.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mirage_core::banks::Banks;
use mirage_core::text::excerpt;
use serde::Deserialize;
use serde_json::Value;

use super::thin::Repeats;
use super::version1::Migration;
use super::{CheckRow, Decision, EarlierError, FORMAT, Header, Note, OwnerRow, Row, Run, Shared};
use crate::files::each_line;
use crate::notice;
use crate::score::{Outcome, Score, Scorer};
use crate::secrets::Secrets;

/// An agent's JSON may nest as deep as a parser allows, and a row puts it a few levels deeper.
const DEEPEST: usize = 160;

struct Reader<'a, 'b> {
    run: Run,
    migration: Migration<'a>,
    shared: &'a mut Shared<'b>,
    /// Called on each row of a rule as it is read.
    prepare: &'a mut dyn FnMut(&mut Row),
    has_header: bool,
    /// A line that is not whole, and why. Only the last can have been cut short by a crash.
    torn: Option<(usize, String)>,
}

impl Run {
    /// Reads a run file of any release.
    pub fn read(path: &Path, banks: &Banks) -> Result<Self> {
        Self::read_beside(&mut Shared::new(banks), path)
    }

    /// Reads a run, scores it again and thins it out, without ever holding the whole of it.
    pub fn read_thin(path: &Path, banks: &Banks, secrets: &Secrets) -> Result<Self> {
        let (scorer, mut repeats) =
            (Scorer { classifier: &banks.classifier, secrets }, Repeats::default());
        let mut run = Self::read_with(&mut Shared::new(banks), path, &mut |row| {
            if row.rescore(&scorer) && repeats.has(row) {
                row.thin_out();
            }
        })?;
        run.rescore(banks, secrets);
        Ok(run)
    }

    /// Reads one of several runs that are held at once.
    pub fn read_beside(shared: &mut Shared, path: &Path) -> Result<Self> {
        Self::read_with(shared, path, &mut |_| {})
    }

    fn read_with(
        shared: &mut Shared,
        path: &Path,
        prepare: &mut dyn FnMut(&mut Row),
    ) -> Result<Self> {
        let migration = Migration::new(shared.banks);
        let mut reader = Reader {
            run: Self::default(),
            migration,
            shared,
            prepare,
            has_header: false,
            torn: None,
        };
        each_line(path, |number, line| reader.line(number, line))?;
        ensure!(reader.has_begun(), "{} is not a run file", path.display());
        if let Some((number, _)) = reader.torn {
            notice!("{}:{number}: the last line was cut short, and is left out", path.display());
        }
        Ok(reader.migration.finish(reader.run))
    }
}

impl Reader<'_, '_> {
    fn has_begun(&self) -> bool {
        self.has_header || !self.run.rows.is_empty() || !self.run.checks.is_empty()
    }

    fn line(&mut self, number: usize, line: Option<&[u8]>) -> Result<()> {
        if let Some((number, cause)) = self.torn.take() {
            bail!("line {number}, before this one, is damaged: {cause}");
        }
        let line = line.context("the line is longer than 32 MiB")?;
        ensure!(line.starts_with(b"{"), "expected one JSON object on each line");
        match parse(line) {
            Ok(fields) => self.add(fields),
            Err(cause) => {
                self.torn = Some((number, cause));
                Ok(())
            }
        }
    }

    fn add(&mut self, fields: Value) -> Result<()> {
        let has = |name| fields.get(name).is_some();
        if has("outcome") {
            Outcome::deserialize(&fields["outcome"]).context("`outcome`")?;
            let mut row =
                if has("checks") { self.row(fields)? } else { self.migration.row(&fields)? };
            row.shrink();
            self.run.rows.push(row);
        } else if has("mirage_run") {
            ensure!(
                !self.has_begun(),
                "a second run begins here; keep each run in a file of its own, and use `compare` to set two side by side"
            );
            let version = fields["mirage_run"].as_u64().context("`mirage_run` is no number")?;
            ensure!(version <= FORMAT.into(), "a newer mirage-audit wrote this file");
            self.run.header = Header::deserialize(&fields)?;
            self.migration.header(&fields)?;
            self.has_header = true;
        } else if has("response_text") {
            bail!("this is a daemon's log, not a run file; the two channels are never mixed");
        } else if has("check") && has("attempts") {
            self.run.checks.push(CheckRow::deserialize(fields)?);
        } else if has("own_request") {
            self.run.add_owner(OwnerRow::deserialize(fields)?);
        } else if has("gate_reason") {
            self.run.gate = Some(Decision::deserialize(fields)?);
        } else if has("note") && !has("probe_id") && self.has_header {
            self.run.notes.push(Note::deserialize(fields)?.note);
        } else if has("earlier_error") {
            self.run.earlier_errors.push(EarlierError::deserialize(fields)?);
        } else if has("probe_id") && has("response") {
            bail!("this answer has no `outcome`: is the field misspelt?");
        } else {
            ensure!(self.has_begun(), "this is not a run file");
        }
        Ok(())
    }

    /// The row with its own score. What the rest of the run showed is worked out again.
    fn row(&mut self, mut fields: Value) -> Result<Row> {
        let own = Option::<Score>::deserialize(fields["own_score"].take())?;
        let checks = std::mem::replace(&mut fields["checks"], Value::Array(Vec::new()));
        let mut row = Row::deserialize(fields)?;
        row.score = own.unwrap_or(row.score);
        if row.label.severity.is_some() {
            row.episode.checks = self.shared.checks_of_rule(checks)?;
            (self.prepare)(&mut row);
        } else {
            row.episode.checks = Vec::deserialize(checks)?;
        }
        Ok(row)
    }
}

fn parse(line: &[u8]) -> Result<Value, String> {
    if depth(line) > DEEPEST {
        return Err(format!("it is nested more than {DEEPEST} deep"));
    }
    let mut parser = serde_json::Deserializer::from_slice(line);
    parser.disable_recursion_limit();
    let fields = Value::deserialize(&mut parser).and_then(|fields| parser.end().map(|()| fields));
    fields.map_err(|error| excerpt(&error.to_string().replace(" line 1 ", " "), 200))
}

/// How deep the brackets outside strings go. serde_json's own limit cannot be raised, only removed.
fn depth(json: &[u8]) -> usize {
    let (mut depth, mut deepest, mut in_string) = (0usize, 0, false);
    let mut bytes = json.iter();
    while let Some(byte) = bytes.next() {
        match (byte, in_string) {
            (b'\\', true) => _ = bytes.next(),
            (b'"', _) => in_string = !in_string,
            (b'[' | b'{', false) => depth += 1,
            (b']' | b'}', false) => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
