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
        columns.into_par_iter().map(work).collect()
    }
}
