//! Weighted sums over the target, for a sample or for one member of its bag.

use estimator::Sample;
use estimator::resample::Counts;
use numeric::vector::{sum_pairs, vectorized};

use super::constant::is_unweighted;

const BLOCK_ROWS: usize = 256;

/// A sample's target and loss weights. A member's `counts`, where given, multiply the weights.
pub(super) struct Weighted<'a> {
    target: &'a [f64],
    /// `None` if all are 1.
    weights: Option<Vec<f64>>,
}

impl<'a> Weighted<'a> {
    pub(super) fn new(sample: Sample<'a>) -> Self {
        let weights = (!is_unweighted(sample)).then(|| sample.loss_weights());
        Self { target: sample.target(), weights }
    }

    #[inline]
    pub(super) fn weight(&self, counts: Option<Counts<'_>>, row: usize) -> f64 {
        let own = self.weights.as_ref().map_or(1.0, |weights| weights[row]);
        own * counts.map_or(1.0, |counts| counts.get(row))
    }

    /// The response of the first row that weighs something.
    pub(super) fn first(&self, counts: Option<Counts<'_>>) -> Option<f64> {
        let row = (0..self.target.len()).find(|&row| self.weight(counts, row) > 0.0)?;
        Some(self.target[row])
    }

    /// Σ wᵢ term(yᵢ) and Σ wᵢ.
    pub(super) fn sums(&self, counts: Option<Counts<'_>>, term: impl Fn(f64) -> f64) -> (f64, f64) {
        let (mut sum, mut total, mut buffer) = (0.0, 0.0, [0.0; BLOCK_ROWS]);
        vectorized(
            #[inline(always)]
            || {
                for (block, first) in self.target.chunks(BLOCK_ROWS).zip((0..).step_by(BLOCK_ROWS))
                {
                    let weights = &mut buffer[..block.len()];
                    match counts {
                        Some(counts) => counts.copy_to(first, weights),
                        None => weights.fill(1.0),
                    }
                    if let Some(own) = &self.weights {
                        weights.iter_mut().zip(&own[first..]).for_each(|(w, own)| *w *= own);
                    }
                    sum += sum_pairs(weights, block, |weight, y| weight * term(y));
                    total += sum_pairs(weights, block, |weight, _| weight);
                }
            },
        );
        (sum, total)
    }
}
