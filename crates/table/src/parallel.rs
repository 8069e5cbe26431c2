use rayon::prelude::*;

/// Below so many rows, a column's work is not worth a thread.
const PARALLEL_ROWS: usize = 20_000;

/// Does some `work` on each of some columns of so many `rows`, on all cores if they are long.
pub(crate) fn map_columns<T: Send, U: Send>(
    rows: usize,
    columns: Vec<T>,
    work: impl Fn(T) -> U + Send + Sync,
) -> Vec<U> {
    if rows < PARALLEL_ROWS {
        columns.into_iter().map(work).collect()
    } else {
        columns.into_par_iter().with_max_len(1).map(work).collect()
    }
}

/// The first of some `rows` that `matches`, searching on all cores if they are many.
pub(crate) fn find_row(rows: &[usize], matches: impl Fn(usize) -> bool + Sync) -> Option<usize> {
    if rows.len() < PARALLEL_ROWS {
        rows.iter().copied().find(|&row| matches(row))
    } else {
        rows.par_iter().copied().find_first(|&row| matches(row))
    }
}

/// Runs a series of parallel loops from a thread of the pool, so that none has to wake a sleeper.
pub(crate) fn on_pool<T: Send>(loops: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| loops())
}
