//! Formatting on all cores.

use std::io::{self, Write};
use std::ops::Range;

use estimator::parallel;

/// Has `format` turn runs of the `items`, each of about `cells` values, into text, and writes it.
pub(crate) fn write_in_order(
    out: &mut impl Write,
    items: usize,
    cells: usize,
    format: impl Fn(Range<usize>, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> io::Result<()> {
    const CELLS_PER_RUN: usize = 20_000;
    const RUNS_PER_WRITE: usize = 32;
    let length = (CELLS_PER_RUN / cells.max(1)).max(1);
    // Writing between batches lets a closed pipe end the work at once.
    for first in (0..items).step_by(length * RUNS_PER_WRITE) {
        let runs = (items - first).div_ceil(length).min(RUNS_PER_WRITE);
        let texts = parallel::try_map(runs, 30 * CELLS_PER_RUN, |run| {
            let (start, mut text) = (first + run * length, Vec::new());
            format(start..items.min(start + length), &mut text).map(|()| text)
        })?;
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}
