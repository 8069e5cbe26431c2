//! Solving each member's levels of a large factor in closed form.
//!
//! The factor's indicators do not overlap, so their part of a Gram matrix is diagonal. Only the few
//! whitened columns that are orthogonal to them are left to the products and the inversion, and a
//! row costs the same however many levels there are. `docs/methods/linear.md` has the algebra.

use std::ops::Range;

use estimator::parallel::{self, runs};
use faer::{ColRef, Mat};
use numeric::matrix::{BLOCK_ROWS, columns_mut, product};
use numeric::quadratic::{RowMatrix, pairs, unpack};

use super::whitened::Whitened;
use crate::linear::block::Block;
use crate::linear::solution::Level;

/// The members that share each load of the rows.
const TOGETHER: usize = 4;

/// What all members share.
pub(super) struct Absorbed {
    /// The level of each row.
    codes: Vec<u32>,
    /// The whitened columns, the residual and 1, each row times its loss weight.
    rows: RowMatrix,
    /// All but the first level in use, which stays among the whitened columns.
    levels: Vec<Level>,
    /// How many levels there are in all.
    count: usize,
}

/// One member's sums of [`Absorbed::rows`], in a row for each level.
pub(super) struct LevelSums(RowMatrix);

/// For each level, what a row's leverage gains in one member, as a product with its entry of
/// [`Absorbed::rows`].
pub(super) struct LevelForms(RowMatrix);

impl Absorbed {
    /// `None` if no factor is absorbed.
    pub(super) fn new(whitened: &Whitened<'_>) -> Option<Self> {
        let split = whitened.split?;
        let codes = whitened.sample.features().columns()[split.term].values();
        Some(Self {
            codes: codes.iter().map(|&code| code as u32).collect(),
            rows: weighted_rows(whitened),
            levels: split.levels.iter().flatten().copied().collect(),
            count: split.levels.len(),
        })
    }

    /// The sums of each of `bags`.
    pub(super) fn sums(&self, whitened: &Whitened<'_>, bags: Range<usize>) -> Vec<LevelSums> {
        let (rows, side) = self.rows.as_ref().shape();
        let batches = runs(bags, TOGETHER).collect();
        let sums = parallel::map(batches, TOGETHER * rows * (side + 8) / 8, |bags| {
            let mut sums = vec![RowMatrix::zeros(self.count, side); bags.len()];
            let mut counts = whitened.block_buffer(bags.len());
            for rows in runs(0..rows, BLOCK_ROWS) {
                whitened.write_counts(&bags, &rows, &mut counts);
                for (sums, counts) in sums.iter_mut().zip(counts.chunks(rows.len())) {
                    self.rows.add_by_group(rows.start, &self.codes[rows.clone()], counts, sums);
                }
            }
            sums
        });
        sums.into_iter().flatten().map(LevelSums).collect()
    }

    /// Takes from a member's packed `gram` what its levels explain. Gives the mean of the whole
    /// Gram matrix's diagonal, of which `trace` is the part that is not the levels'.
    pub(super) fn eliminate(
        &self,
        whitened: &Whitened<'_>,
        LevelSums(sums): &mut LevelSums,
        gram: &mut [f64],
        mut trace: f64,
    ) -> f64 {
        let side = whitened.rank() + 1;
        let mut scaled = Mat::zeros(side, self.levels.len());
        for (level, scaled) in self.levels.iter().zip(columns_mut(scaled.as_mut())) {
            // The penalty is one more row of the level, whose target is 0.
            let (sums, of_penalty) = (sums.row_mut(level.code), whitened.map.row(level.column));
            sums.iter_mut().zip(of_penalty.iter()).for_each(|(sum, x)| *sum += level.penalty * x);
            sums[side] += level.penalty;
            trace += sums[side] / level.total;
            let per_root = reciprocal(sums[side]).sqrt();
            scaled.iter_mut().zip(sums).for_each(|(scaled, sum)| *scaled = *sum * per_root);
        }
        let explained = product(scaled.as_ref(), scaled.transpose());
        gram.iter_mut().zip(pairs(side)).for_each(|(cell, (j, k))| *cell -= explained[(k, j)]);
        trace / (whitened.rank() + self.levels.len()) as f64
    }

    /// A member's step in the effect of each level, given its `step` in the whitened columns.
    fn effects<'a>(
        &'a self,
        LevelSums(sums): &'a LevelSums,
        step: &'a [f64],
    ) -> impl Iterator<Item = (&'a Level, f64)> {
        self.levels.iter().map(move |level| {
            let (columns, rest) = sums.row(level.code).split_at(step.len());
            let explained: f64 = columns.iter().zip(step).map(|(sum, step)| sum * step).sum();
            (level, (rest[0] - explained) * reciprocal(rest[1]))
        })
    }

    /// For each level, the plain fit's coordinate and the member's step, along a column of length 1.
    pub(super) fn steps<'a>(
        &'a self,
        sums: &'a LevelSums,
        step: &'a [f64],
    ) -> impl Iterator<Item = (f64, f64)> {
        self.effects(sums, step).map(|(level, by)| (level.coordinate, by * level.total.sqrt()))
    }

    /// Adds the levels' steps to the `change` in the coefficients. `inverse` and `step` are what the
    /// inversion left.
    pub(super) fn substitute(
        &self,
        sums: LevelSums,
        (inverse, step): (&[f64], &[f64]),
        change: &mut [f64],
    ) -> LevelForms {
        self.effects(&sums, step).for_each(|(level, by)| change[level.column] += by);
        let (LevelSums(sums), rank) = (sums, step.len());
        // With its cells off the diagonal doubled, the triangle and its transpose make 2 A⁻¹.
        let lower = unpack(inverse, rank);
        let doubled = product(
            (&lower + lower.transpose()).as_ref(),
            sums.as_ref().subcols(0, rank).transpose(),
        );
        let mut forms = RowMatrix::zeros(self.count, rank + 2);
        for level in &self.levels {
            let (sums, doubled) = (sums.row(level.code), doubled.col_as_slice(level.code));
            let (form, per_total) = (forms.row_mut(level.code), reciprocal(sums[rank + 1]));
            form.iter_mut().zip(doubled).for_each(|(form, doubled)| *form = -doubled * per_total);
            let of_mean: f64 = form[..rank].iter().zip(sums).map(|(form, sum)| form * sum).sum();
            form[rank + 1] = per_total * (1.0 - of_mean / 2.0);
        }
        LevelForms(forms)
    }

    /// Adds what the levels give of one member's leverages at `rows`, where it has these `counts`.
    pub(super) fn add_leverages(
        &self,
        LevelForms(forms): &LevelForms,
        rows: &Range<usize>,
        counts: &[f64],
        leverage: &mut [f64],
    ) {
        self.rows.add_products_by_group(
            rows.start,
            &self.codes[rows.clone()],
            counts,
            forms,
            leverage,
        );
    }
}

impl LevelSums {
    /// The member's loss weight in each level, with any penalty.
    pub(super) fn totals(&self) -> Vec<f64> {
        let sums = self.0.as_ref();
        sums.col(sums.ncols() - 1).iter().copied().collect()
    }
}

/// A level that a member lacks takes no step, and no row of it has any leverage.
fn reciprocal(total: f64) -> f64 {
    if total > 0.0 { total.recip() } else { 0.0 }
}

fn weighted_rows(whitened: &Whitened<'_>) -> RowMatrix {
    let (rows, side) = (whitened.sample.rows(), whitened.rank() + 1);
    let mut matrix = RowMatrix::zeros(rows, side + 1);
    let blocks = runs(0..rows, BLOCK_ROWS).zip(matrix.blocks_mut(BLOCK_ROWS)).collect();
    parallel::map(blocks, BLOCK_ROWS * (side + 4) * (side + 16) / 8, |(rows, mut out)| {
        let mut block = Block::new();
        whitened.write(rows, out.as_mut().subcols_mut(0, side), &mut block);
        out.as_mut().col_mut(side).copy_from(ColRef::from_slice(&block.factors));
        for (row, root) in columns_mut(out.transpose_mut()).zip(&block.factors) {
            row.iter_mut().for_each(|cell| *cell *= root);
        }
    });
    matrix
}
