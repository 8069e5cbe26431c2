use estimator::{
    Change, Dataset, Edit, Error, Learner, Reaction, Resamples, Sample, Seed, parallel,
};
use numeric::vector::sum_pairs;

use super::constant::{Location, is_unweighted};

const METHOD: &str = "the mean";
const BLOCK_ROWS: usize = 256;

/// The weighted mean of the target. A fit costs O(rows), and each edit O(1) more.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Mean;

impl Mean {
    /// Sets up the mean of `data`'s target.
    ///
    /// # Errors
    /// If the target is categorical.
    pub fn new(data: &Dataset) -> Result<Self, Error> {
        data.sample().check_regression(METHOD).map(|()| Self)
    }

    /// The weight of each rank of the target, smallest first, in the mean bagged over `resamples`.
    ///
    /// The weights sum to 1. [`Resamples::identity`] gives those of the plain mean.
    ///
    /// # Errors
    /// If the target is categorical, or a resample has the wrong length or no weighted row.
    pub fn rank_weights(data: &Dataset, resamples: &Resamples) -> Result<Vec<f64>, Error> {
        let sample = data.sample();
        sample.check_regression(METHOD)?;
        let member = |bag| {
            let counts = sample.member_counts(resamples, bag)?;
            Ok::<_, Error>(sample.with_counts(&counts)?.loss_weights())
        };
        let mut sums = vec![0.0; data.rows()];
        parallel::try_for_each(resamples.bags(), 2 * data.rows(), member, |weights| {
            let total: f64 = weights.iter().sum();
            sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += weight / total);
        })?;
        let bags = resamples.bags() as f64;
        Ok(data.target().order().iter().map(|&row| sums[row as usize] / bags).collect())
    }
}

/// The mean and the total weight.
fn mean_and_total(sample: Sample<'_>) -> Result<(f64, f64), Error> {
    sample.check_regression(METHOD)?;
    let target = sample.target();
    // Summing about a present value keeps a constant target exact, and a large offset harmless.
    let origin = target[sample.present_rows().next().ok_or(Error::NoRows)?];
    let is_unweighted = is_unweighted(sample);
    let (mut sum, mut total, mut weights) = (0.0, 0.0, [1.0; BLOCK_ROWS]);
    for (block, first) in target.chunks(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS)) {
        let weights = &mut weights[..block.len()];
        if !is_unweighted {
            weights.iter_mut().zip(first..).for_each(|(w, row)| *w = sample.loss_weight(row));
        }
        sum += sum_pairs(weights, block, |weight, y| weight * (y - origin));
        total += sum_pairs(weights, block, |weight, _| weight);
    }
    let mean = origin + sum / total;
    if mean.is_finite() && total.is_finite() {
        Ok((mean, total))
    } else {
        Err(Error::Overflow { what: METHOD })
    }
}

impl Learner for Mean {
    type Model = Location;

    fn fit(&self, sample: Sample<'_>, _: Seed) -> Result<Location, Error> {
        Ok(Location(mean_and_total(sample)?.0))
    }

    fn react(&self, sample: Sample<'_>, edits: &[Edit], _: Seed) -> Result<Vec<Reaction>, Error> {
        Edit::check_all(edits, sample)?;
        let (mean, total) = mean_and_total(sample)?;
        let react = |edit: &Edit| {
            let (y, slope) = (sample.target()[edit.row], sample.loss_weight(edit.row) / total);
            let shift = match edit.change {
                Change::Replace(value) => slope * (value - y),
                // 1 - slope would cancel. At most one row is so heavy.
                Change::Delete if slope > 0.5 => edit.apply(sample, mean_and_total)?.0 - mean,
                Change::Delete => slope * (mean - y) / (1.0 - slope),
            };
            Ok(Reaction::new(mean, shift, Some(slope)))
        };
        edits.iter().map(react).collect()
    }
}
