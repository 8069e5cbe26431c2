//! One pass over the data rows, which collects some columns as numbers or as text.

use rayon::prelude::*;

use crate::chunks::{self, CHUNK_BYTES};
use crate::column::Cells;
use crate::limits::{self, MAX_CELLS, MAX_ROWS};
use crate::parallel::on_pool;
use crate::records::count_line_ends;
use crate::rows::{BlankRows, Chunk, RowReader};
use crate::stream::{Pieces, Stream};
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
        && let Some(scanned) = on_pool(|| scan_stream(stream, &reader, chunk_bytes))?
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
    let mut scanned = Scanned { rows: 0, columns: reader.empty_chunk().columns };
    let absorb = |batch: &mut [Chunk], position: usize| {
        scanned.absorb(batch, &reader, (position - body.start) as f64 / body.len() as f64)
    };
    let read = |range, chunk: &mut Chunk| reader.read(range, chunk);
    chunks::for_each_batch(text, body.start, chunk_bytes, || reader.empty_chunk(), read, absorb)?;
    if scanned.rows == 0 { Err(Error::NoRows) } else { Ok(scanned) }
}

/// `None` if some rows are not regular.
fn scan_stream(
    stream: &Stream,
    reader: &RowReader,
    chunk_bytes: usize,
) -> Result<Option<Scanned>, Error> {
    let body = &stream.body;
    let mut scanned = Scanned { rows: 0, columns: reader.empty_chunk().columns };
    let starts: Vec<u64> = body.clone().step_by(chunk_bytes).collect();
    let end_of = |start: u64| body.end.min(start + chunk_bytes as u64);
    let mut batch = Vec::new();
    for starts in starts.chunks(chunks::batch_length()) {
        batch.resize_with(starts.len(), || reader.empty_chunk());
        let read = |pieces: &mut Option<Pieces>, (&start, chunk): (&u64, &mut Chunk)| {
            reader.read_regular(pieces.as_mut()?.lines(start..end_of(start))?, chunk)
        };
        // The bridge hands out one chunk at a time, and opens the file only once for each thread.
        let chunks = starts.iter().zip(&mut batch).par_bridge();
        if chunks.try_for_each_init(|| stream.open(), read).is_none() {
            return Ok(None);
        }
        let done = end_of(starts[starts.len() - 1]) - body.start;
        scanned.absorb(&mut batch, reader, done as f64 / (body.end - body.start) as f64)?;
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
    fn absorb(&mut self, batch: &mut [Chunk], reader: &RowReader, share: f64) -> Result<(), Error> {
        let is_whole = self.rows == 0 && batch.len() == 1;
        for chunk in &*batch {
            self.rows += chunk.rows;
            chunk
                .fault
                .as_ref()
                .map_or(Ok(()), |fault| Err(reader.explain(fault, self.rows + 1)))?;
        }
        check_size(self.rows, self.columns.len())?;
        if is_whole {
            self.columns = std::mem::take(&mut batch[0].columns);
            return Ok(());
        }
        let expected_rows = (1.02 * self.rows as f64 / share) as usize;
        let extend = |(j, column): (usize, &mut Cells)| {
            batch.iter().try_for_each(|chunk| column.append(&chunk.columns[j], expected_rows))
        };
        self.columns
            .par_iter_mut()
            .enumerate()
            .with_max_len(1)
            .try_for_each(extend)
            .map_err(|_| Error::OutOfMemory)
    }
}
