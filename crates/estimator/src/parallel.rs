//! Parallel loops whose results do not depend on the number of threads.
//!
//! Each takes the rough `cost` of one item, in nanoseconds, and stays on the calling thread when
//! the whole loop is too short to repay waking others.

use std::ops::Range;

use rayon::prelude::*;

use crate::Sample;

/// Starting or waking the pool takes some tens of microseconds.
const WORTH_THREADS: usize = 200_000;
/// Handing a task to the pool takes some tenths of a microsecond.
const WORTH_A_TASK: usize = 10_000;

fn is_worth_threads(items: usize, cost: usize) -> bool {
    items > 1 && items.saturating_mul(cost) >= WORTH_THREADS
}

/// A guess at the cost of fitting an unknown learner to `sample`.
pub fn fit_cost(sample: Sample<'_>) -> usize {
    let cells = sample.rows().saturating_mul(sample.features().columns().len() + 1);
    cells.saturating_mul(20)
}

/// Splits `items` into the fewest runs of at most `most`, all about equally long.
pub fn even_runs(items: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    runs(items.clone(), items.len().div_ceil(items.len().div_ceil(most.max(1)).max(1)))
}

/// Splits `items` into runs of `length`, and a shorter last one.
pub fn runs(items: Range<usize>, length: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let length = length.max(1);
    items
        .clone()
        .step_by(length)
        .map(move |first| first..items.end.min(first.saturating_add(length)))
}

/// Applies `task` to each of `items`, and gives the results in order.
pub fn map<I: Send, T: Send>(items: Vec<I>, cost: usize, task: impl Fn(I) -> T + Sync) -> Vec<T> {
    if is_worth_threads(items.len(), cost) {
        let together = (WORTH_A_TASK / cost.max(1)).max(1);
        items.into_par_iter().with_min_len(together).with_max_len(together).map(&task).collect()
    } else {
        items.into_iter().map(task).collect()
    }
}

/// Runs two different tasks, each of about this `cost`.
pub fn join<A: Send, B: Send>(
    cost: usize,
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    if is_worth_threads(2, cost) { rayon::join(first, second) } else { (first(), second()) }
}

/// The `value` of each index below `length`, where each takes only a few nanoseconds.
///
/// Touching fresh memory takes about as long again, so even a constant is worth sharing out.
pub fn tabulate<T: Send>(length: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    if is_worth_threads(length, 4) {
        (0..length).into_par_iter().with_min_len(1 << 12).map(&value).collect()
    } else {
        (0..length).map(value).collect()
    }
}

/// Applies `task` to each index below `items`, and gives the results in order.
///
/// # Errors
/// The error of the lowest index that failed.
pub fn try_map<T: Send, E: Send>(
    items: usize,
    cost: usize,
    task: impl Fn(usize) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E> {
    map((0..items).collect(), cost, task).into_iter().collect()
}

/// Applies `task` to each index below `items`, and hands the results to `consume` in order.
///
/// Only a few results per thread are held at once, so they may be large.
///
/// # Errors
/// The error of the lowest index that failed.
pub fn try_for_each<T: Send, E: Send>(
    items: usize,
    cost: usize,
    task: impl Fn(usize) -> Result<T, E> + Sync,
    mut consume: impl FnMut(T),
) -> Result<(), E> {
    let mut wave = 1;
    if is_worth_threads(items, cost) {
        // Threads idle at the end of each wave, so cheap items come in longer ones.
        let per_thread = (25 * WORTH_THREADS / cost).clamp(2, 256);
        wave = per_thread * rayon::current_num_threads();
    }
    for first in (0..items).step_by(wave) {
        let results = try_map(wave.min(items - first), cost, |index| task(first + index))?;
        results.into_iter().for_each(&mut consume);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_cover_their_items() {
        assert!(runs(2..9, 3).eq([2..5, 5..8, 8..9]) && even_runs(2..9, 6).eq([2..6, 6..9]));
        assert!(runs(1..3, 0).eq([1..2, 2..3]) && even_runs(4..4, 0).next().is_none());
        assert!(tabulate(100_000, |index| index).into_iter().eq(0..100_000));
    }

    #[test]
    fn results_and_errors_come_in_order() {
        for cost in [0, 1_000, usize::MAX] {
            let mut seen = Vec::new();
            try_for_each(1_500, cost, Ok::<_, ()>, |index| seen.push(index)).unwrap();
            assert!(seen.into_iter().eq(0..1_500));
            let fails_late = |index| if index < 700 { Ok(()) } else { Err(index) };
            assert_eq!(try_map(1_500, cost, fails_late), Err(700));
        }
    }
}
