//! What needs each member's own values at a row: Monte Carlo errors and out-of-bag predictions.

use std::ops::Range;

use ensemble::Tally;
use estimator::parallel::{self, runs};
use numeric::matrix::BLOCK_ROWS;

use super::member_values::{MemberValues, Shared};
use super::members::Members;
use super::whitened::Whitened;
use crate::smoother::BaggedSmooth;

const FEWEST_TASKS: usize = 8;
/// Longer tasks would leave threads idle at the end, and repay their buffers no better.
const MOST_BLOCKS: usize = 8;

/// One [`Tally`] for each block of rows, kept only from one group of members to the next.
pub(super) struct RowTallies<'a> {
    whitened: &'a Whitened<'a>,
    /// All but the last are equally long.
    blocks: Vec<(Range<usize>, Option<Tally>)>,
    smooth: BaggedSmooth,
}

impl<'a> RowTallies<'a> {
    pub(super) fn of_all_rows(whitened: &'a Whitened<'a>) -> Self {
        let rows = whitened.sample.rows();
        // A wide model has enough work in a short block.
        let fewest = if whitened.map.nrows() > BLOCK_ROWS { 32 } else { 96 };
        let length = rows.div_ceil(FEWEST_TASKS).next_multiple_of(16).clamp(fewest, BLOCK_ROWS);
        Self::new(whitened, rows, runs(0..rows, length))
    }

    pub(super) fn of_rows(whitened: &'a Whitened<'a>, rows: &[usize]) -> Self {
        Self::new(whitened, rows.len(), rows.iter().map(|&row| row..row + 1))
    }

    fn new(
        whitened: &'a Whitened<'a>,
        rows: usize,
        blocks: impl Iterator<Item = Range<usize>>,
    ) -> Self {
        let smooth = BaggedSmooth::from_means(vec![0.0; rows], vec![0.0; rows]);
        Self { whitened, blocks: blocks.map(|rows| (rows, None)).collect(), smooth }
    }

    pub(super) fn add(&mut self, members: &Members<'_>) {
        let Some((first, _)) = self.blocks.first() else { return };
        let (whitened, shared) = (self.whitened, Shared::new(self.whitened, members));
        let is_last = members.bags.end == whitened.resamples.bags();

        let blocks = (self.blocks.len() / FEWEST_TASKS).clamp(1, MOST_BLOCKS);
        let length = blocks * first.len();
        let BaggedSmooth { fitted, leverage, leverage_error, out_of_bag } = &mut self.smooth;
        let outputs = (fitted.chunks_mut(length).zip(leverage.chunks_mut(length)))
            .zip(leverage_error.chunks_mut(length).zip(out_of_bag.chunks_mut(length)));
        let tasks = self.blocks.chunks_mut(blocks).zip(outputs).collect();
        let cost = length * members.bags.len() * (whitened.rank() + 10).pow(2) / 80
            + length * members.refits.len() * whitened.map.nrows() * (whitened.rank() + 10) / 20;
        parallel::map(tasks, cost, |(blocks, ((fitted, leverage), (errors, out_of_bag)))| {
            let (mut values, mut at) = (MemberValues::new(&shared), 0);
            for (rows, kept) in blocks {
                let mut tally = kept.take().unwrap_or_else(|| Tally::new(rows.len()));
                values.add_to(&mut tally, rows);
                if !is_last {
                    *kept = Some(tally);
                    continue;
                }
                for row in tally.summarize(whitened.resamples, rows.clone()) {
                    (fitted[at], leverage[at]) = (row.fitted, row.effect);
                    (errors[at], out_of_bag[at]) = (row.effect_error, row.out_of_bag);
                    at += 1;
                }
            }
        });
    }

    /// One entry for each tallied row, once every member has been added.
    pub(super) fn finish(self) -> BaggedSmooth {
        self.smooth
    }
}
