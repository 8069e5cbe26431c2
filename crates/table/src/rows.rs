//! The rows of one chunk of text, each checked against the header.

use std::ops::Range;

use csv::ByteRecord;

use crate::column::Cells;
use crate::grid::Grid;
use crate::lanes::Lanes;
use crate::limits::MAX_ROW_BYTES;
use crate::records::{Records, count_line_ends, is_line_end};
use crate::{Error, Table, cell};

/// Whether a row with no values has a number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BlankRows {
    Skipped,
    /// If it has its delimiters. Predictions must line up with the rows that they were asked for.
    Counted,
}

pub(crate) struct Chunk {
    pub rows: usize,
    pub columns: Vec<Cells>,
    /// Why the row after the last could not be read.
    pub fault: Option<Fault>,
}

pub(crate) enum Fault {
    Ragged { found: usize, place: Range<usize> },
    UnclosedQuote { place: Range<usize> },
    TooLong,
}

pub(crate) struct RowReader<'a> {
    table: &'a Table,
    text: &'a [u8],
    wanted: &'a [(usize, Cells)],
    blank_rows: BlankRows,
    /// A row may leave out the unnamed columns at the end.
    widths: Range<usize>,
}

impl<'a> RowReader<'a> {
    pub(crate) fn new(
        table: &'a Table,
        wanted: &'a [(usize, Cells)],
        blank_rows: BlankRows,
    ) -> Self {
        let width = table.columns().len();
        let named =
            (0..width).rposition(|column| !table.names.is_unnamed(column)).map_or(width, |j| j + 1);
        Self {
            table,
            text: &table.text[..table.body.end],
            wanted,
            blank_rows,
            widths: named..width + 1,
        }
    }

    pub(crate) fn empty_chunk(&self) -> Chunk {
        let columns = self.wanted.iter().map(|(_, cells)| cells.clone()).collect();
        Chunk { rows: 0, columns, fault: None }
    }

    /// Fills `chunk` with the rows that start within a `range` of the table's text, and says where
    /// the next one starts.
    pub(crate) fn read(&self, range: Range<usize>, chunk: &mut Chunk) -> usize {
        match self.read_regular(&self.text[range.clone()], chunk) {
            Some(()) => range.end,
            None => self.read_records(range, chunk),
        }
    }

    /// Empties `chunk`, and fills it with the rows of some whole `lines` if they form a [`Grid`].
    pub(crate) fn read_regular(&self, lines: &[u8], chunk: &mut Chunk) -> Option<()> {
        chunk.rows = 0;
        chunk.columns.iter_mut().for_each(Cells::clear);
        let grid = Grid::new(lines, self.table.delimiter, self.width())?;
        let mut lanes = Lanes::default();
        for (cells, (column, _)) in chunk.columns.iter_mut().zip(self.wanted) {
            cells.extend(&grid, *column, &mut lanes);
        }
        chunk.rows = grid.rows();
        Some(())
    }

    fn width(&self) -> usize {
        self.table.columns().len()
    }

    /// In a single column, an empty line is the only way to write an empty cell without quotes.
    fn counts_empty_lines(&self) -> bool {
        self.blank_rows == BlankRows::Counted && self.width() == 1
    }

    fn read_records(&self, range: Range<usize>, chunk: &mut Chunk) -> usize {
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
                return self.text.len();
            }
            self.push(chunk, fields);
            if self.counts_empty_lines() && records.position() < self.text.len() {
                let line_ends = count_line_ends(&text[place.end..records.position()]);
                (1..line_ends).for_each(|_| self.push(chunk, &ByteRecord::new()));
            }
        }
        records.position()
    }

    #[inline]
    fn push(&self, chunk: &mut Chunk, fields: &ByteRecord) {
        for (cells, (column, _)) in chunk.columns.iter_mut().zip(self.wanted) {
            cells.push(fields.get(*column).unwrap_or_default());
        }
        chunk.rows += 1;
    }

    fn check(&self, fields: &ByteRecord, place: &Range<usize>) -> Option<Fault> {
        let (raw, width) = (&self.text[place.clone()], self.width());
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

    pub(crate) fn explain(&self, fault: &Fault, row: usize) -> Error {
        let shown = |place: &Range<usize>| {
            String::from_utf8_lossy(&self.text[place.start..place.end.min(place.start + 400)])
                .into_owned()
        };
        match fault {
            Fault::Ragged { found, place } => {
                Error::RaggedRow { row, found: *found, expected: self.width(), text: shown(place) }
            }
            Fault::UnclosedQuote { place } => Error::UnclosedQuote { row, text: shown(place) },
            Fault::TooLong => Error::TooLarge {
                what: format!("bytes in a row (row {row})"),
                limit: MAX_ROW_BYTES,
                advice: "check the file's quotes and line ends",
            },
        }
    }
}
