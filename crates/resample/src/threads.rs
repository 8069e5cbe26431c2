//! Ordered maps that use threads only when the work repays them.

use rayon::prelude::*;

/// Below this many cells, rayon is never touched.
const PARALLEL_CELLS: usize = 1 << 18;

/// Maps `items`, which stand for `cells` cells of work in all, with their indices.
pub(crate) fn map<T: Send, R: Send>(
    items: &mut [T],
    cells: usize,
    task: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    let task = |(index, item)| task(index, item);
    if cells < PARALLEL_CELLS {
        items.iter_mut().enumerate().map(task).collect()
    } else {
        items.par_iter_mut().enumerate().map(task).collect()
    }
}

/// Maps the consecutive runs of `length` cells, with their indices.
pub(crate) fn map_chunks<T: Send, R: Send>(
    cells: &mut [T],
    length: usize,
    task: impl Fn(usize, &mut [T]) -> R + Sync,
) -> Vec<R> {
    let work = cells.len();
    let mut chunks: Vec<_> = cells.chunks_mut(length).collect();
    map(&mut chunks, work, |index, chunk| task(index, chunk))
}
