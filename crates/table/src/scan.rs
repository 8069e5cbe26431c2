//! One pass over the data rows, which collects some columns as numbers or as text.

use rayon::prelude::*;

use crate::chunks::{self, CHUNK_BYTES};
use crate::column::Cells;
use crate::limits::{self, MAX_CELLS, MAX_ROWS};
use crate::records::count_line_ends;
use crate::rows::{BlankRows, Chunk, RowReader};
use crate::stream::Stream;
use crate::{Error, Table};

/// Chunks of a wide table grow, so that each still holds many rows.
const CHUNK_BYTES_PER_COLUMN: usize = 512;

/// Some columns of the rows that have been read.
pub(crate) struct Scanned {
    pub rows: usize,
    pub columns: Vec<Cells>,
}

/// Fills the empty `Cells` of each wanted column.
pub(crate) fn scan(
    table: &Table,
    wanted: &[(usize, Cells)],
    blank_rows: BlankRows,
) -> Result<Scanned, Error> {
    let reader = RowReader::new(table, wanted, blank_rows);
    let chunk_bytes = CHUNK_BYTES.max(table.columns().len() * CHUNK_BYTES_PER_COLUMN);
    if let Some(stream) = table.stream()
        && let Some(scanned) = scan_stream(stream, &reader, chunk_bytes)?
    {
        return Ok(scanned);
    }
    if let Some(whole) = table.read_whole()? {
        return scan(whole, wanted, blank_rows);
    }
    let (text, body) = (&table.text[..table.body.end], &table.body);
    // Counting lines is quick, and needless unless there are enough bytes to exceed a limit.
    if body.len() as u64 > 2 * MAX_ROWS {
        check_size(
            text[body.start..].par_chunks(CHUNK_BYTES).map(count_line_ends).sum(),
            wanted.len(),
        )?;
    }
    let mut scanned = Scanned { rows: 0, columns: reader.empty_columns() };
    let absorb = |batch, position: usize| {
        scanned.absorb(batch, &reader, (position - body.start) as f64 / body.len() as f64)
    };
    chunks::for_each_batch(text, body.start, chunk_bytes, |range| reader.read(range), absorb)?;
    if scanned.rows == 0 { Err(Error::NoRows) } else { Ok(scanned) }
}

/// `None` if some rows are not regular.
fn scan_stream(
    stream: &Stream,
    reader: &RowReader,
    chunk_bytes: usize,
) -> Result<Option<Scanned>, Error> {
    let body = &stream.body;
    let mut scanned = Scanned { rows: 0, columns: reader.empty_columns() };
    let starts: Vec<u64> = body.clone().step_by(chunk_bytes).collect();
    let end_of = |start: u64| body.end.min(start + chunk_bytes as u64);
    for starts in starts.chunks(chunks::batch_length()) {
        let read = |buffer: &mut Vec<u8>, &start: &u64| {
            reader.read_regular(stream.lines(start..end_of(start), buffer)?)
        };
        let Some(batch) = starts.par_iter().map_init(Vec::new, read).collect() else {
            return Ok(None);
        };
        let done = end_of(starts[starts.len() - 1]) - body.start;
        scanned.absorb(batch, reader, done as f64 / (body.end - body.start) as f64)?;
    }
    Ok(Some(scanned))
}

fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    limits::check(rows as u64, MAX_ROWS, "rows", "use a sample of them")?;
    limits::check(
        rows as u64 * columns as u64,
        MAX_CELLS,
        "cells",
        "use fewer rows, or name fewer --features",
    )
}

impl Scanned {
    /// Appends a batch of chunks, after which this `share` of the rows' text has been read.
    fn absorb(
        &mut self,
        mut batch: Vec<Chunk>,
        reader: &RowReader,
        share: f64,
    ) -> Result<(), Error> {
        let is_whole = self.rows == 0 && batch.len() == 1;
        for chunk in &batch {
            self.rows += chunk.rows;
            chunk
                .fault
                .as_ref()
                .map_or(Ok(()), |fault| Err(reader.explain(fault, self.rows + 1)))?;
        }
        check_size(self.rows, self.columns.len())?;
        if is_whole {
            self.columns = batch.swap_remove(0).columns;
            return Ok(());
        }
        let expected_rows = (1.02 * self.rows as f64 / share) as usize;
        let extend = |(j, column): (usize, &mut Cells)| {
            batch.iter().try_for_each(|chunk| column.append(&chunk.columns[j], expected_rows))
        };
        self.columns.par_iter_mut().enumerate().try_for_each(extend).map_err(|_| Error::OutOfMemory)
    }
}
