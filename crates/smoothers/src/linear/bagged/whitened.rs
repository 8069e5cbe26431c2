//! The plain fit's Q, in blocks that every resample shares.

use std::borrow::Cow;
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
const BATCHED_BAGS: usize = 4;
/// The most members in one product.
pub(super) const MOST_MEMBERS: usize = 128;

pub(super) struct Whitened<'a> {
    pub(super) fit: &'a LinearFit<'a>,
    pub(super) resamples: &'a Resamples,
    /// The loss weights of the plain fit, which each resample's counts multiply.
    pub(super) weights: Vec<f64>,
    /// The rows of each block.
    pub(super) blocks: Vec<Range<usize>>,
    /// Every block, or none if one batch holds all members: two passes then compute Q twice in less
    /// time than it takes to write it to fresh memory.
    kept: Vec<Block>,
    /// Whether members are handled many at a time, or one by one.
    pub(super) is_batched: bool,
}

/// Some consecutive rows.
#[derive(Clone)]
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
        let length =
            sample.rows().div_ceil(FEWEST_TASKS).next_multiple_of(16).clamp(96, BLOCK_ROWS);
        let blocks: Vec<_> = row_blocks(sample.rows(), length).collect();
        let weights = sample.loss_weights();
        let mut whitened = Self { fit, resamples, weights, blocks, kept: Vec::new(), is_batched };
        if !is_batched || resamples.bags() > MOST_MEMBERS {
            let cost = length * (columns + 4) * (rank + 32) / 16;
            whitened.kept =
                parallel::map(whitened.blocks.clone(), cost, |rows| whitened.compute(rows));
        }
        Ok(whitened)
    }

    /// The block of these `rows`, which are one of `blocks`.
    pub(super) fn block(&self, rows: &Range<usize>) -> Cow<'_, Block> {
        let kept = self.kept.get(rows.start / self.blocks[0].len());
        kept.map_or_else(|| Cow::Owned(self.compute(rows.clone())), Cow::Borrowed)
    }

    fn compute(&self, rows: Range<usize>) -> Block {
        let (fit, rank) = (self.fit, self.rank());
        let (height, width) =
            if self.is_batched { (rows.len(), rank + 1) } else { (rank + 1, rows.len()) };
        let mut stored = Mat::zeros(height, width);
        let by_row =
            if self.is_batched { stored.as_mut() } else { stored.as_mut().transpose_mut() };
        let (q, residuals) = by_row.split_at_col_mut(rank);
        fit.solution.whiten(&fit.expanded, rows.clone(), q);

        let fitted = fit.model().evaluate(&fit.expanded, rows.clone());
        let responses = fit.sample().target()[rows.clone()].iter().zip(&fitted);
        let target = fit.model().scaling.target;
        for (residual, (&y, fitted)) in residuals.col_mut(0).iter_mut().zip(responses) {
            *residual = target.apply(y) - fitted;
        }
        Block { rows, stored, fitted }
    }

    pub(super) fn rank(&self) -> usize {
        self.fit.solution.whitening.ncols()
    }

    /// Q at the rows of `block`.
    pub(super) fn q<'b>(&self, block: &'b Block) -> MatRef<'b, f64> {
        let stored = block.stored.as_ref();
        if self.is_batched { stored } else { stored.transpose() }.subcols(0, self.rank())
    }

    /// Writes member `bag`'s counts from `first_row` on.
    #[inline(always)]
    pub(super) fn counts(&self, bag: usize, first_row: usize, out: &mut [f64]) {
        if let Some(counts) = self.resamples.get(bag) {
            counts.copy_to(first_row, out);
        }
    }

    /// Writes member `bag`'s loss weights from `first_row` on.
    #[inline(always)]
    pub(super) fn loss_weights(&self, bag: usize, first_row: usize, out: &mut [f64]) {
        self.counts(bag, first_row, out);
        out.iter_mut().zip(&self.weights[first_row..]).for_each(|(count, v)| *count *= v);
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
