//! Each member's fitted value and leverage at each row, summed as soon as they are known.

use std::ops::Range;

use ensemble::Tally;
use estimator::parallel;
use faer::{Mat, MatMut};
use numeric::matrix::set_product;
use numeric::vector::vectorized;

use super::batched::{self, PairProducts, aligned};
use super::member::{Inverse, Member};
use super::one_by_one::PresentRows;
use super::whitened::{Block, Whitened};
use crate::linear::fit::row_blocks;
use crate::smoother::BaggedSmooth;

/// Members are tallied this many at a time, so that their values stay in cache.
const TALLIED: usize = 16;

/// One [`Tally`] for each block of rows, kept only from one group of members to the next.
pub(super) struct RowTallies<'a> {
    whitened: &'a Whitened<'a>,
    tallies: Vec<Option<Tally>>,
    smooth: BaggedSmooth,
}

/// Consecutive members, with what they share laid out for matrix products.
struct Batch<'a> {
    first_bag: usize,
    members: &'a [Member],
    /// A column per member, of zeros where it has no step or no packed inverse.
    steps: Mat<f64>,
    inverses: Option<Mat<f64>>,
}

impl<'a> RowTallies<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let rows = whitened.weights.len();
        let smooth = BaggedSmooth {
            fitted: vec![0.0; rows],
            leverage: vec![0.0; rows],
            leverage_error: vec![None; rows],
            out_of_bag: vec![None; rows],
        };
        Self { whitened, tallies: vec![None; whitened.blocks.len()], smooth }
    }

    pub(super) fn add(&mut self, first_bag: usize, members: &[Member]) {
        let whitened = self.whitened;
        let is_last = first_bag + members.len() == whitened.resamples.bags();
        let batch = |run: Range<usize>| Batch::new(whitened, first_bag + run.start, &members[run]);
        let batches: Vec<Batch<'_>> =
            parallel::map(batched::batches(0..members.len()).collect(), 50_000, batch);

        let length = whitened.blocks_per_task(1);
        let rows = length * whitened.blocks[0].len();
        let BaggedSmooth { fitted, leverage, leverage_error, out_of_bag } = &mut self.smooth;
        let outputs = (fitted.chunks_mut(rows).zip(leverage.chunks_mut(rows)))
            .zip(leverage_error.chunks_mut(rows).zip(out_of_bag.chunks_mut(rows)));
        let tasks =
            whitened.blocks.chunks(length).zip(self.tallies.chunks_mut(length)).zip(outputs);
        let cost = members.len() * whitened.cost(rows);
        parallel::map(
            tasks.collect(),
            cost,
            |((blocks, tallies), ((fitted, leverage), (errors, out_of_bag)))| {
                let mut buffers = Buffers::new(whitened);
                for (rows, kept) in blocks.iter().zip(tallies) {
                    let block = &*whitened.block(rows);
                    let mut tally = kept.take().unwrap_or_else(|| Tally::new(block.rows.len()));
                    batches.iter().for_each(|batch| buffers.tally(block, batch, &mut tally));
                    if !is_last {
                        *kept = Some(tally);
                        continue;
                    }
                    let summaries = tally.summarize(whitened.resamples, block.rows.clone());
                    for (at, row) in (block.rows.start - blocks[0].start..).zip(summaries) {
                        (fitted[at], leverage[at]) = (row.fitted, row.effect);
                        (errors[at], out_of_bag[at]) = (row.effect_error, row.out_of_bag);
                    }
                }
            },
        );
    }

    /// The result, once every member has been added.
    pub(super) fn finish(self) -> BaggedSmooth {
        self.smooth
    }
}

impl<'a> Batch<'a> {
    fn new(whitened: &Whitened<'_>, first_bag: usize, members: &'a [Member]) -> Self {
        let rank = whitened.rank();
        let mut steps = Mat::zeros(rank, members.len());
        let mut inverses = None;
        for (index, member) in members.iter().enumerate() {
            if let Some(step) = &member.step {
                steps.col_mut(index).copy_from(step);
            }
            if let Inverse::Packed(packed) = &member.inverse {
                let inverses =
                    inverses.get_or_insert_with(|| Mat::zeros(packed.len(), members.len()));
                inverses.col_as_slice_mut(index).copy_from_slice(packed);
            }
        }
        Self { first_bag, members, steps, inverses }
    }
}

/// One thread's work space. Each buffer holds a block's rows for one member after another.
struct Buffers<'a> {
    whitened: &'a Whitened<'a>,
    pairs: PairProducts,
    present: PresentRows,
    counts: Vec<f64>,
    fitted: Vec<f64>,
    leverage: Vec<f64>,
}

impl<'a> Buffers<'a> {
    fn new(whitened: &'a Whitened<'a>) -> Self {
        let pairs = PairProducts::new(if whitened.is_batched { whitened.rank() } else { 0 });
        let [counts, fitted, leverage] = Default::default();
        Self { whitened, pairs, present: PresentRows::default(), counts, fitted, leverage }
    }

    fn tally(&mut self, block: &Block, batch: &Batch<'_>, tally: &mut Tally) {
        let (whitened, rows) = (self.whitened, block.rows.len());
        let leverage = aligned(&mut self.leverage, rows * batch.members.len());
        if let Some(inverses) = &batch.inverses {
            let forms = MatMut::from_column_major_slice_mut(leverage, rows, batch.members.len());
            self.pairs.quadratic_forms(block, inverses.as_ref(), forms);
        }
        let runs =
            row_blocks(batch.members.len(), TALLIED).zip(leverage.chunks_mut(rows * TALLIED));
        for (run, leverage) in runs {
            let counts = aligned(&mut self.counts, leverage.len());
            let fitted = aligned(&mut self.fitted, leverage.len());
            let moves = MatMut::from_column_major_slice_mut(fitted, rows, run.len());
            set_product(moves, whitened.q(block), batch.steps.get(.., run.clone()));

            let columns = counts.chunks_mut(rows).zip(fitted.chunks_mut(rows));
            for (index, ((counts, fitted), leverage)) in
                run.zip(columns.zip(leverage.chunks_mut(rows)))
            {
                let (bag, member) = (batch.first_bag + index, &batch.members[index]);
                match &member.inverse {
                    Inverse::Packed(_) => {}
                    Inverse::Factor(factor) => {
                        self.present.quadratic_forms(whitened, (bag, block), factor, leverage);
                    }
                    Inverse::Refit(refit) => {
                        let forms =
                            refit.quadratic_forms(&whitened.fit.expanded, block.rows.clone());
                        leverage.copy_from_slice(&forms);
                    }
                }
                vectorized(
                    #[inline(always)]
                    || {
                        whitened.counts(bag, block.rows.start, counts);
                        weigh_forms(counts, &whitened.weights[block.rows.clone()], leverage);
                        finish_fitted(whitened, block, member, fitted);
                    },
                );
            }
            tally.add(counts, fitted, leverage);
        }
    }
}

/// Turns qᵀG⁻¹q into the leverage. An absent row's form may be anything, infinity included.
#[inline(always)]
fn weigh_forms(counts: &[f64], weights: &[f64], forms: &mut [f64]) {
    for (form, (count, weight)) in forms.iter_mut().zip(counts.iter().zip(weights)) {
        let weight = count * weight;
        *form = if weight > 0.0 { weight * *form } else { 0.0 };
    }
}

/// Turns the member's move from the plain fit into its fitted values.
#[inline(always)]
fn finish_fitted(whitened: &Whitened<'_>, block: &Block, member: &Member, values: &mut [f64]) {
    let target = member.model.scaling.target;
    if member.step.is_some() {
        values.iter_mut().zip(&block.fitted).for_each(|(v, plain)| *v = target.undo(plain + *v));
    } else {
        let own = member.model.evaluate(&whitened.fit.expanded, block.rows.clone());
        values.iter_mut().zip(own).for_each(|(value, own)| *value = target.undo(own));
    }
}
