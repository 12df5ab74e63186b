//! Every place of a scan as Parquet, so that scans of several shards can be joined.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use jiff::civil::{Date, date};
use parquet::basic::Compression;
use parquet::data_type::{ByteArray, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedFileWriter, SerializedRowGroupWriter};
use parquet::schema::parser::parse_message_type;

use super::{Checked, Place, Subject};
use crate::dataset::export::writers::fill;

const SCHEMA: &str = "message places {
    optional binary kind (STRING);
    optional binary finding (STRING);
    optional binary severity (STRING);
    optional binary file (STRING);
    optional int64 line;
    optional binary trace (STRING);
    optional int32 day (DATE);
}";
/// So many rows are held in memory, as one row group.
const GROUP_ROWS: usize = 1 << 16;
const EPOCH: Date = date(1970, 1, 1);

struct Row {
    kind: &'static str,
    subject: Option<usize>,
    place: Place,
    day: Option<Date>,
}

/// Writes a row for each failure, undecided check and unreadable line.
pub struct Places {
    path: PathBuf,
    writer: SerializedFileWriter<File>,
    files: Vec<ByteArray>,
    /// The id and severity of each.
    subjects: Vec<[ByteArray; 2]>,
    group: Vec<Row>,
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

impl Places {
    pub fn create(path: &Path, files: &[PathBuf], subjects: &[Subject]) -> Result<Self> {
        let file = File::create(path).with_context(|| cannot_write(path))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let schema = Arc::new(parse_message_type(SCHEMA)?);
        Ok(Self {
            path: path.into(),
            writer: SerializedFileWriter::new(file, schema, Arc::new(properties))?,
            files: files.iter().map(|it| (&*it.to_string_lossy()).into()).collect(),
            subjects: subjects
                .iter()
                .map(|it| [&*it.id, it.severity.name()].map(Into::into))
                .collect(),
            group: Vec::new(),
        })
    }

    pub(super) fn add(&mut self, Checked { place, day, hole, hits, .. }: &Checked) -> Result<()> {
        let row = |kind, subject| Row { kind, subject, place: place.clone(), day: *day };
        self.group.extend(hole.iter().map(|_| row("unreadable", None)));
        for hit in hits {
            let kind = if hit.is_failure() { "failed" } else { "undecided" };
            self.group.push(row(kind, Some(hit.subject)));
        }
        if self.group.len() < GROUP_ROWS {
            return Ok(());
        }
        self.write_group().with_context(|| cannot_write(&self.path))
    }

    pub(super) fn finish(mut self) -> Result<()> {
        if !self.group.is_empty() {
            self.write_group().with_context(|| cannot_write(&self.path))?;
        }
        self.writer.close().map(drop).with_context(|| cannot_write(&self.path))
    }

    fn write_group(&mut self) -> Result<()> {
        let (mut group, rows) = (self.writer.next_row_group()?, self.group.iter());
        column::<ByteArrayType>(&mut group, rows.clone().map(|row| Some(row.kind.into())))?;
        for field in 0..2 {
            let cells = rows.clone().map(|row| Some(self.subjects[row.subject?][field].clone()));
            column::<ByteArrayType>(&mut group, cells)?;
        }
        let places = rows.clone().map(|row| &row.place);
        let files = places.clone().map(|it| Some(self.files[it.file].clone()));
        column::<ByteArrayType>(&mut group, files)?;
        column::<Int64Type>(&mut group, places.clone().map(|it| Some(it.line as i64)))?;
        column::<ByteArrayType>(&mut group, places.map(|it| it.trace.as_deref().map(Into::into)))?;
        column::<Int32Type>(&mut group, rows.map(|row| Some((row.day? - EPOCH).get_days())))?;
        group.close()?;
        self.group.clear();
        Ok(())
    }
}

fn column<T: DataType>(
    group: &mut SerializedRowGroupWriter<File>,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let mut column = group.next_column()?.context("the schema lacks a column")?;
    fill::<T>(&mut column, cells)?;
    Ok(column.close()?)
}
