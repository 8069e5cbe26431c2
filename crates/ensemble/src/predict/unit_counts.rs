//! Reading the counts of one row of each unit.

use estimator::parallel;
use numeric::vector::{prefetch_start, vectorized};
use resample::{Counts, Resamples};

/// The units whose counts are summed together. Their sums stay in the first-level cache.
const MOMENT_UNITS: usize = 512;
/// A piece of this many resamples later starts to load, as a processor cannot foresee that.
const AHEAD: usize = 6;

/// The mean and the variance of the count of each of `rows`.
pub(super) fn moments(resamples: &Resamples, rows: &[usize]) -> [Vec<f64>; 2] {
    let [mut means, mut variances] = [(); 2].map(|()| vec![0.0; rows.len()]);
    let outputs = means.chunks_mut(MOMENT_UNITS).zip(variances.chunks_mut(MOMENT_UNITS));
    let tasks = rows.chunks(MOMENT_UNITS).zip(outputs).collect();
    parallel::map(tasks, MOMENT_UNITS * resamples.bags() / 3, |(rows, (means, variances))| {
        write_moments(resamples, rows, means, variances);
    });
    [means, variances]
}

fn write_moments(resamples: &Resamples, rows: &[usize], means: &mut [f64], variances: &mut [f64]) {
    let [mut first, mut sums, mut squares] = [[0.0; MOMENT_UNITS]; 3];
    let bags = resamples.bags() as f64;
    vectorized(
        #[inline(always)]
        || {
            // Sums about the first count do not cancel.
            zip_counts(resamples, 0, rows, first.iter_mut(), |first, count| *first = count);
            for bag in 0..resamples.bags() {
                let units = sums.iter_mut().zip(&mut squares).zip(&first);
                zip_counts(
                    resamples,
                    bag,
                    rows,
                    units,
                    #[inline(always)]
                    |((sum, squares), first), count| {
                        *sum += count - first;
                        *squares += (count - first).powi(2);
                    },
                );
            }
            for (unit, (mean, variance)) in means.iter_mut().zip(variances).enumerate() {
                let offset = sums[unit] / bags;
                *mean = first[unit] + offset;
                *variance = (squares[unit] - sums[unit] * offset) / (bags - 1.0);
            }
        },
    );
}

/// Hands `visit` one of `items` with the count in resample `bag` of each of `rows`, which rise.
#[inline(always)]
pub(super) fn zip_counts<T>(
    resamples: &Resamples,
    bag: usize,
    rows: &[usize],
    items: impl Iterator<Item = T>,
    mut visit: impl FnMut(T, f64),
) {
    let Some(member) = resamples.get(bag) else { return };
    match (rows, member.as_bytes()) {
        (&[first, .., last], Some(counts)) if last - first < rows.len() => {
            let later = resamples.get(bag + AHEAD).and_then(Counts::as_bytes).unwrap_or(counts);
            prefetch_start(&later[first..], rows.len());
            for (item, &count) in items.zip(&counts[first..=last]) {
                visit(item, count.into());
            }
        }
        _ => {
            for (item, &row) in items.zip(rows) {
                visit(item, member.get(row));
            }
        }
    }
}
