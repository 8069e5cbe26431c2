//! The plain fit's Q, in blocks that every resample shares.

use std::ops::Range;

use estimator::{Error, Resamples, parallel};
use faer::{Mat, MatRef};

use crate::linear::fit::{LinearFit, row_blocks};

/// A multiple of the height of faer's kernel that does not alias in the cache.
const BLOCK_ROWS: usize = 240;
/// Rows are split at least this finely, so that threads get equal shares.
const FEWEST_TASKS: usize = 8;
/// Above this rank, or with fewer bags, products of column pairs are not worth forming.
const BATCHED_RANK: usize = 80;
const BATCHED_BAGS: usize = 12;

pub(super) struct Whitened<'a> {
    pub(super) fit: &'a LinearFit<'a>,
    pub(super) resamples: &'a Resamples,
    /// The loss weights of the plain fit, which each resample's counts multiply.
    pub(super) weights: Vec<f64>,
    pub(super) blocks: Vec<Block>,
    /// Whether members are handled many at a time, or one by one.
    pub(super) is_batched: bool,
}

/// Some consecutive rows.
pub(super) struct Block {
    pub(super) rows: Range<usize>,
    /// Q, and the plain residual as one more column. Transposed unless members are batched, so that
    /// a resample's rows are quick to gather.
    pub(super) stored: Mat<f64>,
    /// The plain fitted values. These and the residuals are in the standardized target.
    pub(super) fitted: Vec<f64>,
}

impl<'a> Whitened<'a> {
    pub(super) fn new(fit: &'a LinearFit<'a>, resamples: &'a Resamples) -> Result<Self, Error> {
        let sample = fit.sample();
        sample.check_resamples(resamples)?;
        let (columns, rank) = fit.solution.whitening.shape();
        let is_batched = rank <= BATCHED_RANK && resamples.bags() >= BATCHED_BAGS;
        let target = fit.model().scaling.target;
        let block = |rows: Range<usize>| {
            let fitted = fit.model().evaluate(&fit.expanded, rows.clone());
            let mut stored = Mat::zeros(rows.len(), rank + 1);
            fit.solution.whiten(&fit.expanded, rows.clone(), stored.get_mut(.., ..rank));
            let responses = sample.target()[rows.clone()].iter().zip(&fitted);
            for (residual, (&y, fitted)) in stored.col_as_slice_mut(rank).iter_mut().zip(responses)
            {
                *residual = target.apply(y) - fitted;
            }
            let stored = if is_batched { stored } else { stored.transpose().to_owned() };
            Block { rows, stored, fitted }
        };
        let length =
            sample.rows().div_ceil(FEWEST_TASKS).next_multiple_of(16).clamp(96, BLOCK_ROWS);
        let cost = length * (columns + 4) * (rank + 32) / 16;
        let blocks = parallel::map(row_blocks(sample.rows(), length).collect(), cost, block);
        Ok(Self { fit, resamples, weights: sample.loss_weights(), blocks, is_batched })
    }

    pub(super) fn rank(&self) -> usize {
        self.fit.solution.whitening.ncols()
    }

    /// Q at the rows of `block`.
    pub(super) fn q<'b>(&self, block: &'b Block) -> MatRef<'b, f64> {
        let stored = block.stored.as_ref();
        if self.is_batched { stored } else { stored.transpose() }.subcols(0, self.rank())
    }

    /// Writes member `bag`'s counts at the rows of `block`.
    #[inline(always)]
    pub(super) fn counts(&self, bag: usize, block: &Block, out: &mut [f64]) {
        if let Some(counts) = self.resamples.get(bag) {
            counts.copy_to(block.rows.start, out);
        }
    }

    /// Writes member `bag`'s loss weights at the rows of `block`.
    #[inline(always)]
    pub(super) fn loss_weights(&self, bag: usize, block: &Block, out: &mut [f64]) {
        self.counts(bag, block, out);
        out.iter_mut().zip(&self.weights[block.rows.clone()]).for_each(|(count, v)| *count *= v);
    }

    /// The rough time of one member's pass over `rows` rows, in nanoseconds.
    pub(super) fn cost(&self, rows: usize) -> usize {
        rows * (self.rank() + 6).pow(2) / 50
    }

    /// How many blocks make one task, if `batches` passes over the rows run side by side: enough to
    /// repay a task's buffers, and enough tasks for the threads.
    pub(super) fn blocks_per_task(&self, batches: usize) -> usize {
        (self.blocks.len() * batches / FEWEST_TASKS).clamp(1, 32)
    }
}
