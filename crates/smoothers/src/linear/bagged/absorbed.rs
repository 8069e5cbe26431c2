//! Solving each member's levels of a large factor in closed form.
//!
//! The factor's indicators do not overlap, so their part of a Gram matrix is diagonal. Only the few
//! whitened columns that are orthogonal to them are left to the products and the inversion, and a
//! row costs the same however many levels there are. `docs/methods/linear.md` has the algebra.

use std::array;
use std::ops::Range;

use estimator::parallel::{self, runs};
use faer::{ColRef, Mat};
use numeric::matrix::{BLOCK_ROWS, add_lower_product, columns_mut, product};
use numeric::quadratic::{RowMatrix, pairs, unpack};
use numeric::vector::{self, sum_pairs, vectorized};

use super::whitened::Whitened;
use crate::linear::block::Block;
use crate::linear::solution::Level;

/// The members that share each load of the rows.
pub(super) const TOGETHER: usize = 4;

/// What all members share.
pub(super) struct Absorbed {
    /// The level of each row.
    codes: Vec<u32>,
    /// The whitened columns, the residual and 1, each row times its loss weight.
    rows: RowMatrix,
    /// All but the first level in use, which stays among the whitened columns.
    levels: Vec<Level>,
    /// By code, the reciprocal of the total of each of those, and 0 for the others.
    per_plain_total: Vec<f64>,
    /// What any penalty adds to a member's sums. It is one more row of each level, whose target is 0.
    penalty: Option<Mat<f64>>,
}

/// What one member has in each level, by code.
pub(super) struct LevelMeans {
    /// Its loss weight, with any penalty.
    pub(super) totals: Vec<f64>,
    /// The reciprocal of that. It is 0 where the level is absent or not absorbed, and so are the means.
    per_total: Vec<f64>,
    /// A column for each whitened one, and then the residual.
    means: Mat<f64>,
}

/// For each level, what a row's leverage gains in one member, as a product with its entry of
/// [`Absorbed::rows`].
pub(super) struct LevelForms(RowMatrix);

impl Absorbed {
    /// `None` if no factor is absorbed.
    pub(super) fn new(whitened: &Whitened<'_>) -> Option<Self> {
        let (split, side) = (whitened.split?, whitened.rank() + 1);
        let codes = whitened.sample.features().columns()[split.term].values();
        let of_penalty = |code: usize, j: usize| {
            let along = |level: Level| if j < side { whitened.map[(level.column, j)] } else { 1.0 };
            split.levels[code].map_or(0.0, |level| level.penalty * along(level))
        };
        let per_total = |level: &Option<Level>| level.map_or(0.0, |level| level.total.recip());
        Some(Self {
            codes: codes.iter().map(|&code| code as u32).collect(),
            rows: weighted_rows(whitened),
            levels: split.levels.iter().flatten().copied().collect(),
            per_plain_total: split.levels.iter().map(per_total).collect(),
            penalty: (whitened.fit.is_penalized())
                .then(|| Mat::from_fn(split.levels.len(), side + 1, of_penalty)),
        })
    }

    /// The means of each of `bags`.
    pub(super) fn means(&self, whitened: &Whitened<'_>, bags: Range<usize>) -> Vec<LevelMeans> {
        let (rows, side) = self.rows.as_ref().shape();
        let batches = runs(bags, TOGETHER).collect();
        let means = parallel::map(batches, TOGETHER * rows * (side + 8) / 16, |bags| {
            let mut sums: [_; TOGETHER] =
                array::from_fn(|_| RowMatrix::zeros(self.per_plain_total.len(), side));
            let mut counts = whitened.block_buffer(TOGETHER);
            for rows in runs(0..rows, BLOCK_ROWS) {
                whitened.write_counts(&bags, &rows, &mut counts);
                let counts = array::from_fn(|member| &counts[member * rows.len()..]);
                self.rows.add_by_group(rows.start, &self.codes[rows], counts, &mut sums);
            }
            Vec::from_iter(sums[..bags.len()].iter().map(|sums| self.divide(sums)))
        });
        means.into_iter().flatten().collect()
    }

    fn divide(&self, sums: &RowMatrix) -> LevelMeans {
        let mut means = sums.by_columns();
        self.penalty.iter().for_each(|penalty| means += penalty);
        let (levels, side) = (means.nrows(), means.ncols() - 1);
        let (totals, mut per_total) = (means.col_as_slice(side).to_vec(), vec![0.0; levels]);
        means.truncate(levels, side);
        vectorized(
            #[inline(always)]
            || {
                for (out, (&total, &plain)) in
                    per_total.iter_mut().zip(totals.iter().zip(&self.per_plain_total))
                {
                    *out = if (total > 0.0) & (plain > 0.0) { total.recip() } else { 0.0 };
                }
                columns_mut(means.as_mut()).for_each(|sums| vector::multiply(sums, &per_total));
            },
        );
        LevelMeans { totals, per_total, means }
    }

    /// Takes from a member's packed `gram` what its levels explain. Gives the mean of the whole
    /// Gram matrix's diagonal, of which `trace` is the part that is not the levels'.
    pub(super) fn eliminate(&self, member: &LevelMeans, gram: &mut [f64], trace: f64) -> f64 {
        let (LevelMeans { totals, means, .. }, side) = (member, member.means.ncols());
        let mut sums = means.clone();
        columns_mut(sums.as_mut()).for_each(|means| vector::multiply(means, totals));
        let mut explained = Mat::zeros(side, side);
        add_lower_product(explained.as_mut(), means.transpose(), sums.as_ref());
        gram.iter_mut().zip(pairs(side)).for_each(|(cell, (j, k))| *cell -= explained[(j, k)]);
        let of_levels = sum_pairs(totals, &self.per_plain_total, |own, per_plain| own * per_plain);
        (trace + of_levels) / (side - 1 + self.levels.len()) as f64
    }

    /// A member's step in the effect of each level, given its `step` in the whitened columns.
    fn effects(&self, member: &LevelMeans, step: &[f64]) -> impl Iterator<Item = (&Level, f64)> {
        let mut effects = member.means.col_as_slice(step.len()).to_vec();
        for (j, step) in step.iter().enumerate() {
            vector::add(&mut effects, -step, member.means.col_as_slice(j));
        }
        self.levels.iter().map(move |level| (level, effects[level.code]))
    }

    /// For each level, the plain fit's coordinate and the member's step, along a column of length 1.
    pub(super) fn steps(
        &self,
        member: &LevelMeans,
        step: &[f64],
    ) -> impl Iterator<Item = (f64, f64)> {
        self.effects(member, step).map(|(level, by)| (level.coordinate, by * level.total.sqrt()))
    }

    /// Adds the levels' steps to the `change` in the coefficients. `inverse` and `step` are what the
    /// inversion left.
    pub(super) fn substitute(
        &self,
        member: LevelMeans,
        (inverse, step): (&[f64], &[f64]),
        change: &mut [f64],
    ) -> LevelForms {
        self.effects(&member, step).for_each(|(level, by)| change[level.column] += by);
        let (LevelMeans { per_total: mut constants, means, .. }, rank) = (member, step.len());
        // With its cells off the diagonal doubled, the triangle and its transpose make 2 A⁻¹.
        let lower = unpack(inverse, rank);
        let doubled = Mat::from_fn(rank, rank, |j, k| -(lower[(j, k)] + lower[(k, j)]));
        let slopes = product(means.subcols(0, rank), doubled.as_ref());
        for j in 0..rank {
            let terms = slopes.col_as_slice(j).iter().zip(means.col_as_slice(j));
            constants.iter_mut().zip(terms).for_each(|(sum, (a, b))| *sum -= 0.5 * a * b);
        }
        let mut forms = RowMatrix::zeros(means.nrows(), rank + 2);
        forms.set_columns((0..rank).map(|j| (j, slopes.col_as_slice(j))));
        forms.set_columns([(rank + 1, &constants[..])]);
        LevelForms(forms)
    }

    /// Adds what the levels give of the leverages at `rows` of some `members`, each with its counts there.
    pub(super) fn add_leverages(
        &self,
        members: &[(&LevelForms, &[f64])],
        rows: &Range<usize>,
        leverage: &mut [f64],
    ) {
        let (batches, rest) = members.as_chunks::<TOGETHER>();
        batches.iter().for_each(|&batch| self.add_products(batch, rows, leverage));
        rest.iter().for_each(|&member| self.add_products([member], rows, leverage));
    }

    fn add_products<const N: usize>(
        &self,
        members: [(&LevelForms, &[f64]); N],
        rows: &Range<usize>,
        out: &mut [f64],
    ) {
        let (forms, counts) = (members.map(|(forms, _)| &forms.0), members.map(|member| member.1));
        self.rows.add_products_by_group(rows.start, &self.codes[rows.clone()], counts, forms, out);
    }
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
