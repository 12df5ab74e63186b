//! The same rows as JSON Lines, CSV and Parquet.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use mirage_core::text::printable;
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArrayType, DataType, DoubleType, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use serde::{Serialize, Serializer};

use super::draft::Draft;
use super::schema::{COLUMNS, Cell, ExportRow, Type};
use crate::files::json_line;

/// The names of the files that are written.
pub const FILES: [&str; 3] = ["responses.jsonl", "responses.csv", "responses.parquet"];
/// A Parquet row group is held in memory until it has about this many bytes.
const GROUP_BYTES: usize = 8 << 20;

/// Writes each row in every format.
pub struct Writers {
    json: BufWriter<File>,
    csv: csv::Writer<File>,
    parquet: SerializedFileWriter<File>,
    group: Vec<ExportRow>,
    group_bytes: usize,
}

struct Named<'a>(&'a ExportRow);

impl Serialize for Named<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(COLUMNS.iter().map(|(name, ..)| name).zip(self.0))
    }
}

impl Writers {
    pub fn create(draft: &Draft) -> Result<Self> {
        let [json, csv, parquet] = FILES.map(|name| draft.file(name));
        let mut csv = csv::Writer::from_writer(csv?);
        csv.write_record(COLUMNS.map(|(name, ..)| name))?;
        let fields = COLUMNS.map(|(name, kind, _)| match kind {
            Type::Text => format!("optional binary {name} (STRING);"),
            Type::Number => format!("optional double {name};"),
            Type::Count => format!("optional int64 {name};"),
            Type::Flag => format!("optional boolean {name};"),
        });
        let schema = parse_message_type(&format!("message responses {{ {} }}", fields.concat()))?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let parquet = SerializedFileWriter::new(parquet?, Arc::new(schema), Arc::new(properties))?;
        Ok(Self { json: BufWriter::new(json?), csv, parquet, group: Vec::new(), group_bytes: 0 })
    }

    pub fn write(&mut self, row: ExportRow) -> Result<()> {
        let line = json_line(&Named(&row));
        self.json.write_all(line.as_bytes())?;
        self.csv.write_record(row.iter().map(spreadsheet_cell))?;
        self.group.push(row);
        self.group_bytes += line.len();
        if self.group_bytes >= GROUP_BYTES { self.write_group() } else { Ok(()) }
    }

    pub fn finish(mut self) -> Result<()> {
        if !self.group.is_empty() {
            self.write_group()?;
        }
        self.parquet.close()?;
        self.csv.flush()?;
        Ok(self.json.flush()?)
    }

    fn write_group(&mut self) -> Result<()> {
        let mut group = self.parquet.next_row_group()?;
        for (index, (_, kind, _)) in COLUMNS.iter().enumerate() {
            let mut column = group.next_column()?.context("the schema lacks a column")?;
            let cells = self.group.iter().map(|row| &row[index]);
            match kind {
                Type::Text => fill::<ByteArrayType>(
                    &mut column,
                    cells.map(|cell| cell.text().map(Into::into)),
                )?,
                Type::Number => fill::<DoubleType>(&mut column, cells.map(Cell::number))?,
                Type::Count => {
                    fill::<Int64Type>(&mut column, cells.map(|cell| Some(cell.number()? as i64)))?
                }
                Type::Flag => fill::<BoolType>(&mut column, cells.map(Cell::flag))?,
            }
            column.close()?;
        }
        group.close()?;
        self.group.clear();
        self.group_bytes = 0;
        Ok(())
    }
}

/// Writes the cells of an optional column.
pub fn fill<T: DataType>(
    column: &mut SerializedColumnWriter,
    cells: impl Iterator<Item = Option<T::T>>,
) -> Result<()> {
    let cells: Vec<_> = cells.collect();
    let present: Vec<i16> = cells.iter().map(|cell| cell.is_some().into()).collect();
    let values: Vec<_> = cells.into_iter().flatten().collect();
    column.typed::<T>().write_batch(&values, Some(&present), None)?;
    Ok(())
}

/// An apostrophe keeps a spreadsheet from running the cell as a formula.
fn spreadsheet_cell(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => {
            let text = printable(text.as_deref().unwrap_or_default());
            let is_formula = text.starts_with('\t')
                || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
            if is_formula { format!("'{text}") } else { text }
        }
        Cell::Number(number) => number.map(|number| format!("{number:?}")).unwrap_or_default(),
        Cell::Count(count) => count.to_string(),
        Cell::Flag(flag) => flag.map(|flag| flag.to_string()).unwrap_or_default(),
    }
}
