//! Many members at once, by matrix products with the products of pairs of columns.
//!
//! With P holding qᵢⱼ qᵢₖ for each row i and pair j ≥ k, all Gram matrices are Wᵀ P, and all
//! quadratic forms qᵢᵀ G⁻¹ qᵢ are P times the packed inverses.

use std::convert::Infallible;
use std::ops::Range;

use estimator::parallel;
use faer::{Mat, MatMut, MatRef};
use numeric::matrix::{add_product, product, set_product};
use numeric::vector::vectorized;

use super::whitened::{Block, MOST_MEMBERS, Whitened};

/// The most pairs in one product, so that they stay in the second-level cache.
const MOST_PAIRS: usize = 256;

/// Splits `items` into the fewest runs of at most `most`, all about equally long.
fn even_runs(items: Range<usize>, most: usize) -> impl Iterator<Item = Range<usize>> {
    let length = items.len().div_ceil(items.len().div_ceil(most).max(1)).max(1);
    items.clone().step_by(length).map(move |first| first..items.end.min(first + length))
}

pub(super) fn batches(members: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    even_runs(members, MOST_MEMBERS)
}

/// The lower triangle of a matrix of this size, row after row.
fn pairs(size: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..size).flat_map(|j| (0..=j).map(move |k| (j, k)))
}

/// Forms the products of pairs of columns, one tile at a time.
pub(super) struct PairProducts {
    pairs: Vec<(usize, usize)>,
    tile: Vec<f64>,
}

impl PairProducts {
    pub(super) fn new(columns: usize) -> Self {
        Self { pairs: pairs(columns).collect(), tile: Vec::new() }
    }

    fn for_each_tile(&mut self, block: &Block, mut visit: impl FnMut(usize, MatRef<'_, f64>)) {
        let rows = block.rows.len();
        for run in even_runs(0..self.pairs.len(), MOST_PAIRS) {
            let tile = aligned(&mut self.tile, rows * run.len());
            vectorized(
                #[inline(always)]
                || {
                    for (out, &(j, k)) in tile.chunks_exact_mut(rows).zip(&self.pairs[run.clone()])
                    {
                        let factors =
                            block.stored.col_as_slice(j).iter().zip(block.stored.col_as_slice(k));
                        out.iter_mut().zip(factors).for_each(|(out, (a, b))| *out = a * b);
                    }
                },
            );
            visit(run.start, MatRef::from_column_major_slice(tile, rows, run.len()));
        }
    }

    /// Writes qᵢᵀ G⁻¹ qᵢ to `forms`, which has a column for each column of the packed `inverses`.
    pub(super) fn quadratic_forms(
        &mut self,
        block: &Block,
        inverses: MatRef<'_, f64>,
        mut forms: MatMut<'_, f64>,
    ) {
        self.for_each_tile(block, |first, tile| {
            let inverses = inverses.subrows(first, tile.ncols());
            match first {
                0 => set_product(forms.as_mut(), tile, inverses),
                _ => add_product(forms.as_mut(), tile, inverses, 1.0),
            }
        });
    }
}

/// `length` values of `buffer` that start on a cache line, so that no vector straddles two.
pub(super) fn aligned(buffer: &mut Vec<f64>, length: usize) -> &mut [f64] {
    const LINE: usize = 64 / size_of::<f64>();
    if buffer.len() < length + LINE {
        buffer.resize(length + LINE, 0.0);
    }
    let skip = buffer.as_ptr().align_offset(64).min(LINE);
    &mut buffer[skip..skip + length]
}

/// The packed Gram matrix of Q and the residual, in one column for each of `members`.
pub(super) fn packed_grams(whitened: &Whitened<'_>, members: Range<usize>) -> Mat<f64> {
    // The product has to transpose the pairs or the weights, so it takes whichever are fewer.
    let pair_count = pairs(whitened.rank() + 1).count();
    let is_by_pair = pair_count <= members.len();
    let (height, width) =
        if is_by_pair { (pair_count, members.len()) } else { (members.len(), pair_count) };
    let length = whitened.blocks_per_task(whitened.resamples.bags().div_ceil(MOST_MEMBERS));
    let tasks: Vec<&[Range<usize>]> = whitened.blocks.chunks(length).collect();
    let sum_over_task = |task: usize| {
        let (mut grams, mut products) =
            (Mat::zeros(height, width), PairProducts::new(whitened.rank() + 1));
        let (mut buffer, mut transposed) = (Vec::new(), Mat::new());
        for rows in tasks[task] {
            let weights = aligned(&mut buffer, rows.len() * members.len());
            vectorized(
                #[inline(always)]
                || {
                    for (bag, out) in members.clone().zip(weights.chunks_exact_mut(rows.len())) {
                        whitened.loss_weights(bag, rows.start, out);
                    }
                },
            );
            if !is_by_pair {
                transposed.resize_with(members.len(), rows.len(), |_, _| 0.0);
                for row in 0..rows.len() {
                    let members = transposed
                        .col_as_slice_mut(row)
                        .iter_mut()
                        .zip(weights.chunks_exact(rows.len()));
                    members.for_each(|(out, member)| *out = member[row]);
                }
            }
            let weights = MatRef::from_column_major_slice(weights, rows.len(), members.len());
            products.for_each_tile(&whitened.block(rows), |first, tile| {
                let grams = grams.as_mut();
                if is_by_pair {
                    add_product(
                        grams.subrows_mut(first, tile.ncols()),
                        tile.transpose(),
                        weights,
                        1.0,
                    );
                } else {
                    add_product(
                        grams.subcols_mut(first, tile.ncols()),
                        transposed.as_ref(),
                        tile,
                        1.0,
                    );
                }
            });
        }
        Ok::<_, Infallible>(grams)
    };
    let mut total = Mat::zeros(height, width);
    let cost = members.len() * whitened.cost(whitened.weights.len()) / tasks.len();
    let Ok(()) = parallel::try_for_each(tasks.len(), cost, sum_over_task, |part| total += part);
    if is_by_pair { total } else { total.transpose().to_owned() }
}

/// The lower triangle of one member's Gram matrix.
pub(super) fn unpack(packed: &Mat<f64>, member: usize, size: usize) -> Mat<f64> {
    let packed = packed.col_as_slice(member);
    Mat::from_fn(size, size, |j, k| if k <= j { packed[j * (j + 1) / 2 + k] } else { 0.0 })
}

/// Packs G⁻¹ = FᵀF, for a lower triangle F, so that its product with the pairs is a quadratic form.
pub(super) fn pack_inverse(factor: &Mat<f64>) -> Vec<f64> {
    let inverse = product(factor.transpose(), factor.as_ref());
    let mut packed = Vec::with_capacity(factor.nrows() * (factor.nrows() + 1) / 2);
    for j in 0..factor.nrows() {
        let column = inverse.col_as_slice(j);
        packed.extend(column[..j].iter().map(|off_diagonal| 2.0 * off_diagonal));
        packed.push(column[j]);
    }
    packed
}
