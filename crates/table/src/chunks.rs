//! Parses the records of a text on all cores.
//!
//! The text is cut at line ends, and each chunk is parsed as if a record started there. A cut
//! inside a quoted cell shows when the chunk before it runs over, and that chunk is parsed again
//! from the true start. The result is therefore that of one pass.

use std::ops::Range;

use rayon::prelude::*;

use crate::Error;
use crate::records::{next_line, skip_line_ends};

/// Small enough for a core's cache.
pub(crate) const CHUNK_BYTES: usize = 1 << 17;

/// Enough chunks to balance the load, while those in flight stay a small part of the table.
pub(crate) fn batch_length() -> usize {
    16 * rayon::current_num_threads()
}

/// Hands batches of parsed chunks to `absorb`, in order, with the position reached.
///
/// `parse` reads the records that start within a range, and says where the next one starts.
pub(crate) fn for_each_batch<T: Send>(
    text: &[u8],
    start: usize,
    chunk_bytes: usize,
    parse: impl Fn(Range<usize>) -> (T, usize) + Sync,
    mut absorb: impl FnMut(Vec<T>, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut position = skip_line_ends(text, start);
    if text.len() - position <= 2 * chunk_bytes {
        return absorb(vec![parse(position..text.len()).0], text.len());
    }
    while position < text.len() {
        let cut = |start: usize| {
            (start < text.len()).then(|| start..next_line(text, start + chunk_bytes))
        };
        let ranges = std::iter::successors(cut(position), |range| cut(range.end));
        let ranges: Vec<_> = ranges.take(batch_length()).collect();
        let guesses: Vec<_> = ranges.par_iter().cloned().map(&parse).collect();
        let mut batch = Vec::with_capacity(ranges.len());
        for (range, guess) in ranges.into_iter().zip(guesses) {
            if position < range.end {
                let (chunk, next) =
                    if range.start == position { guess } else { parse(position..range.end) };
                batch.push(chunk);
                position = next;
            }
        }
        absorb(batch, position)?;
    }
    Ok(())
}
