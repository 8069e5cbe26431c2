//! Reading the counts of one row of each unit.

use estimator::parallel;
use numeric::vector::vectorized;
use resample::{Counts, Resamples};

/// The units whose counts are summed together: enough of each resample to be read as a stream.
const MOMENT_UNITS: usize = 1024;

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
    let [mut counts, mut first, mut sums, mut squares] = [[0.0; MOMENT_UNITS]; 4];
    let (bags, units) = (resamples.bags() as f64, 0..rows.len().min(MOMENT_UNITS));
    vectorized(
        #[inline(always)]
        || {
            // Sums about the first count do not cancel.
            resamples.iter().take(1).for_each(|member| gather(member, rows, &mut first));
            for member in resamples.iter() {
                gather(member, rows, &mut counts);
                for unit in units.clone() {
                    sums[unit] += counts[unit] - first[unit];
                    squares[unit] += (counts[unit] - first[unit]).powi(2);
                }
            }
            for (unit, (mean, variance)) in units.zip(means.iter_mut().zip(variances)) {
                let offset = sums[unit] / bags;
                *mean = first[unit] + offset;
                *variance = (squares[unit] - sums[unit] * offset) / (bags - 1.0);
            }
        },
    );
}

/// Writes the counts of `rows`, which rise, at the start of `out`.
#[inline(always)]
pub(super) fn gather(member: Counts<'_>, rows: &[usize], out: &mut [f64]) {
    match *rows {
        [first, .., last] if last - first < rows.len() => {
            member.copy_block_to(first, &mut out[..rows.len()]);
        }
        _ => out.iter_mut().zip(rows).for_each(|(count, &row)| *count = member.get(row)),
    }
}
