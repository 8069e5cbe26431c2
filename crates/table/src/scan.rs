//! One pass over the data rows, which collects some columns as numbers or as text.

use std::ops::Range;

use csv::ByteRecord;
use rayon::prelude::*;

use crate::column::Cells;
use crate::limits::{self, MAX_CELLS, MAX_ROW_BYTES, MAX_ROWS};
use crate::records::{Records, count_line_ends, is_line_end};
use crate::{Error, Table, cell, chunks, regular};

const CHUNK_BYTES: usize = 1 << 18;
/// Chunks of a wide table grow, so that each still holds many rows.
const CHUNK_BYTES_PER_COLUMN: usize = 512;

/// Whether a row with no values has a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlankRows {
    Skipped,
    /// If it has its delimiters. Predictions must line up with the rows that they were asked for.
    Counted,
}

struct Chunk {
    rows: usize,
    columns: Vec<Cells>,
    /// Why the row after the last could not be read.
    fault: Option<Fault>,
}

enum Fault {
    Ragged { found: usize, place: Range<usize> },
    UnclosedQuote { place: Range<usize> },
    TooLong,
}

struct Scanner<'a> {
    table: &'a Table,
    text: &'a [u8],
    wanted: &'a [(usize, Cells)],
    /// For each column of the file, its index among the wanted.
    slots: Vec<Option<usize>>,
    blank_rows: BlankRows,
    /// A row may leave out the unnamed columns at the end.
    widths: Range<usize>,
}

/// Fills the empty `Cells` of each wanted column, of which none may be listed twice.
/// Also gives the number of rows.
pub(crate) fn scan(
    table: &Table,
    wanted: &[(usize, Cells)],
    blank_rows: BlankRows,
) -> Result<(usize, Vec<Cells>), Error> {
    let (text, body) = (&table.text[..table.body.end], &table.body);
    check_size(&text[body.start..], wanted.len())?;
    let width = table.columns().len();
    let named =
        (0..width).rposition(|column| !table.names.is_unnamed(column)).map_or(width, |j| j + 1);
    let mut slots = vec![None; width];
    wanted.iter().enumerate().for_each(|(slot, (column, _))| slots[*column] = Some(slot));
    let scanner = Scanner { table, text, wanted, slots, blank_rows, widths: named..width + 1 };

    let (mut rows, mut columns) = (0, scanner.empty_columns());
    let absorb = |mut batch: Vec<Chunk>, position: usize| {
        let is_whole = rows == 0 && position == text.len() && batch.len() == 1;
        for chunk in &batch {
            rows += chunk.rows;
            chunk.fault.as_ref().map_or(Ok(()), |fault| Err(scanner.explain(fault, rows + 1)))?;
        }
        if is_whole {
            columns = batch.swap_remove(0).columns;
            return Ok(());
        }
        let growth = 1.02 * body.len() as f64 / (position - body.start) as f64;
        let expected_rows = (rows as f64 * growth) as usize;
        let extend = |(j, column): (usize, &mut Cells)| {
            batch.iter().try_for_each(|chunk| column.append(&chunk.columns[j], expected_rows))
        };
        columns.par_iter_mut().enumerate().try_for_each(extend).map_err(|_| Error::OutOfMemory)
    };
    let chunk_bytes = CHUNK_BYTES.max(width * CHUNK_BYTES_PER_COLUMN);
    chunks::for_each_batch(text, body.start, chunk_bytes, |range| scanner.parse(range), absorb)?;
    if rows == 0 { Err(Error::NoRows) } else { Ok((rows, columns)) }
}

/// Counts lines, which is quick, if there are enough bytes to exceed a limit.
fn check_size(body: &[u8], columns: usize) -> Result<(), Error> {
    if body.len() as u64 <= 2 * MAX_ROWS {
        return Ok(());
    }
    let lines = body.par_chunks(CHUNK_BYTES).map(count_line_ends).sum::<usize>() as u64 + 1;
    limits::check(lines, MAX_ROWS, "rows", "use a sample of them")?;
    limits::check(
        lines * columns as u64,
        MAX_CELLS,
        "cells",
        "use fewer rows, or name fewer --features",
    )
}

impl Scanner<'_> {
    fn empty_columns(&self) -> Vec<Cells> {
        self.wanted.iter().map(|(_, cells)| cells.clone()).collect()
    }

    fn parse(&self, range: Range<usize>) -> (Chunk, usize) {
        let mut columns = self.empty_columns();
        if range.len() as u64 <= MAX_ROW_BYTES
            && !self.counts_empty_lines()
            && let Some(rows) = regular::read(
                &self.text[range.clone()],
                self.table.delimiter,
                &self.slots,
                &mut columns,
            )
        {
            return (Chunk { rows, columns, fault: None }, range.end);
        }
        self.parse_records(range)
    }

    /// In a single column, an empty line is the only way to write an empty cell without quotes.
    fn counts_empty_lines(&self) -> bool {
        self.blank_rows == BlankRows::Counted && self.slots.len() == 1
    }

    fn parse_records(&self, range: Range<usize>) -> (Chunk, usize) {
        let mut chunk = Chunk { rows: 0, columns: self.empty_columns(), fault: None };
        let text = &self.text[..self.text.len().min(range.end + MAX_ROW_BYTES as usize + 1)];
        let mut records = Records::new(text, range.start, self.table.delimiter);

        while records.position() < range.end {
            let Some(place) = records.advance() else { break };
            let fields = &records.fields;
            let is_blank = fields.iter().all(|field| cell::text(field).is_empty());
            if is_blank
                && (self.blank_rows == BlankRows::Skipped || fields.len() < self.widths.start)
            {
                continue;
            }
            chunk.fault = self.check(fields, &place);
            if chunk.fault.is_some() {
                return (chunk, self.text.len());
            }
            self.push(&mut chunk, fields);
            if self.counts_empty_lines() && records.position() < self.text.len() {
                let line_ends = count_line_ends(&text[place.end..records.position()]);
                (1..line_ends).for_each(|_| self.push(&mut chunk, &ByteRecord::new()));
            }
        }
        (chunk, records.position())
    }

    #[inline]
    fn push(&self, chunk: &mut Chunk, fields: &ByteRecord) {
        for (cells, (column, _)) in chunk.columns.iter_mut().zip(self.wanted) {
            cells.push(fields.get(*column).unwrap_or_default());
        }
        chunk.rows += 1;
    }

    fn check(&self, fields: &ByteRecord, place: &Range<usize>) -> Option<Fault> {
        let (raw, width) = (&self.text[place.clone()], self.widths.end - 1);
        let has_line_end = memchr::memchr2(b'\n', b'\r', raw).is_some();
        let has_surplus = || fields.iter().skip(width).any(|field| !cell::text(field).is_empty());
        if has_line_end && self.swallows_rows(raw) {
            Some(Fault::UnclosedQuote { place: place.clone() })
        } else if raw.len() as u64 > MAX_ROW_BYTES {
            Some(Fault::TooLong)
        } else if fields.len() < self.widths.start || fields.len() > width && has_surplus() {
            Some(Fault::Ragged { found: fields.len(), place: place.clone() })
        } else {
            None
        }
    }

    /// Whether a record of several lines has an odd quote, or lines that are each a whole row.
    fn swallows_rows(&self, raw: &[u8]) -> bool {
        let count = |byte, text: &[u8]| memchr::memchr_iter(byte, text).count();
        let mut lines = raw.split(|&byte| is_line_end(byte)).filter(|line| !line.is_empty());
        let is_row = |line| self.widths.contains(&(count(self.table.delimiter, line) + 1));
        count(b'"', raw) % 2 == 1 || self.widths.start > 1 && lines.all(is_row)
    }

    fn explain(&self, fault: &Fault, row: usize) -> Error {
        let shown = |place: &Range<usize>| {
            String::from_utf8_lossy(&self.text[place.start..place.end.min(place.start + 400)])
                .into_owned()
        };
        match fault {
            Fault::Ragged { found, place } => Error::RaggedRow {
                row,
                found: *found,
                expected: self.widths.end - 1,
                text: shown(place),
            },
            Fault::UnclosedQuote { place } => Error::UnclosedQuote { row, text: shown(place) },
            Fault::TooLong => Error::TooLarge {
                what: format!("bytes in a row (row {row})"),
                limit: MAX_ROW_BYTES,
                advice: "check the file's quotes and line ends",
            },
        }
    }
}
