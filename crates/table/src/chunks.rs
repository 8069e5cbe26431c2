//! Parses the records of a text on all cores.
//!
//! The text is cut at line ends, and each chunk is parsed as if a record started there. A cut
//! inside a quoted cell shows when the chunk before it runs over, and that chunk is parsed again
//! from the true start. The result is therefore that of one pass.

use std::ops::Range;

use rayon::prelude::*;

use crate::Error;
use crate::parallel::on_pool;
use crate::records::{next_line, skip_line_ends};

/// Small enough for a core's cache.
pub(crate) const CHUNK_BYTES: usize = 1 << 18;

/// Enough chunks to balance the load, while those in flight stay a small part of the table.
pub(crate) fn batch_length() -> usize {
    8 * rayon::current_num_threads()
}

/// Hands batches of parsed chunks to `absorb`, in order, with the position reached.
///
/// `parse` reads the records that start within a range into a chunk, and says where the next one
/// starts. That chunk is `empty`, or one that was absorbed and can lend its memory.
pub(crate) fn for_each_batch<T: Send>(
    text: &[u8],
    start: usize,
    chunk_bytes: usize,
    empty: impl Fn() -> T + Sync,
    parse: impl Fn(Range<usize>, &mut T) -> usize + Sync,
    mut absorb: impl FnMut(&mut [T], usize) -> Result<(), Error> + Send,
) -> Result<(), Error> {
    let mut position = skip_line_ends(text, start);
    if text.len() - position <= 2 * chunk_bytes {
        let mut whole = empty();
        parse(position..text.len(), &mut whole);
        return absorb(&mut [whole], text.len());
    }
    let cut =
        |start: usize| (start < text.len()).then(|| start..next_line(text, start + chunk_bytes));
    let mut batch = Vec::new();
    on_pool(|| {
        while position < text.len() {
            let ranges = std::iter::successors(cut(position), |range| cut(range.end));
            let ranges: Vec<_> = ranges.take(batch_length()).collect();
            batch.resize_with(ranges.len(), &empty);
            let guesses = ranges.par_iter().cloned().zip(&mut batch).with_max_len(1);
            let guesses: Vec<usize> = guesses.map(|(range, chunk)| parse(range, chunk)).collect();
            for ((range, chunk), next) in ranges.into_iter().zip(&mut batch).zip(guesses) {
                if range.start == position {
                    position = next;
                    continue;
                }
                *chunk = empty();
                if position < range.end {
                    position = parse(position..range.end, chunk);
                }
            }
            absorb(&mut batch, position)?;
        }
        Ok(())
    })
}
