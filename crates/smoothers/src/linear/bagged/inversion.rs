//! Solving packed Gram matrices in place, under a guard.
//!
//! A column starts as the lower triangle of A, followed by a right side g. It ends as A⁻¹, with the
//! cells off the diagonal doubled so that it gives quadratic forms, followed by A⁻¹ g.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, ColRef, Mat, Par};
use numeric::Buffer;
use numeric::matrix::{inverse_cholesky, product};
use numeric::quadratic::{packed_length, unpack};
use pulp::Simd;

/// The most that a Gram matrix may magnify rounding before the resample is refitted instead.
pub(super) const GUARD: f64 = 1e4;
/// Up to this rank, calls to faer cost more than the arithmetic, and matrices go side by side.
const MOST_RANK_IN_LANES: usize = 56;
const MOST_LANES: usize = 8;

/// How many matrices of this rank repay a call of [`invert`].
pub(super) fn batch_size(rank: usize) -> usize {
    if rank <= MOST_RANK_IN_LANES { MOST_LANES * (1 + 256 / (rank + 1).pow(2)) } else { 1 }
}

/// Solves `grams`, and says for each whether the guard lets the result stand. Their rounding is in
/// proportion to their `mean_diagonals`.
pub(super) fn invert(grams: &mut [&mut [f64]], mean_diagonals: &[f64], rank: usize) -> Vec<bool> {
    let is_definite: Vec<bool> = if rank <= MOST_RANK_IN_LANES {
        pulp::Arch::new().dispatch(Sweeps { grams, rank })
    } else {
        grams.iter_mut().map(|gram| by_cholesky(gram, rank).is_some()).collect()
    };
    // The trace of the inverse is about the rank even when all is well.
    let most = GUARD + 10.0 * rank as f64;
    let outcomes = grams.iter().zip(mean_diagonals).zip(is_definite);
    outcomes
        .map(|((inverse, mean), is_definite)| is_definite && mean * trace(inverse, rank) <= most)
        .collect()
}

pub(super) fn trace(packed: &[f64], side: usize) -> f64 {
    (1..=side).map(|rows| packed[packed_length(rows) - 1]).sum()
}

fn by_cholesky(gram: &mut [f64], rank: usize) -> Option<()> {
    let (triangle, right_side) = gram.split_at_mut(packed_length(rank));
    let factor = inverse_cholesky(unpack(triangle, rank))?;

    let half_solved = product(factor.as_ref(), ColRef::from_slice(&right_side[..rank]).as_mat());
    let solved = product(factor.transpose(), half_solved.as_ref());
    right_side[..rank].copy_from_slice(solved.col_as_slice(0));

    let mut inverse = Mat::zeros(rank, rank);
    let (upper, lower) = (BlockStructure::TriangularUpper, BlockStructure::TriangularLower);
    matmul(
        &mut inverse,
        upper,
        Accum::Replace,
        factor.transpose(),
        upper,
        &factor,
        lower,
        2.0,
        Par::Seq,
    );
    for j in 0..rank {
        let row = &mut triangle[packed_length(j)..][..=j];
        row.copy_from_slice(&inverse.col_as_slice(j)[..=j]);
        row[j] /= 2.0;
    }
    Some(())
}

/// The sweep operator, on one matrix in each vector lane. Gives whether the pivots were positive.
struct Sweeps<'a, 'b> {
    grams: &'a mut [&'b mut [f64]],
    rank: usize,
}

impl pulp::WithSimd for Sweeps<'_, '_> {
    type Output = Vec<bool>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<bool> {
        let (Self { grams, rank }, lanes) = (self, S::F64_LANES);
        let mut is_definite = vec![true; grams.len()];
        let mut values = Buffer::zeros(packed_length(rank + 1) * lanes);
        let mut column = vec![simd.splat_f64s(0.0); rank + 1];
        for (grams, is_definite) in grams.chunks_mut(lanes).zip(is_definite.chunks_mut(lanes)) {
            for (lane, gram) in grams.iter().enumerate() {
                values
                    .chunks_exact_mut(lanes)
                    .zip(gram.iter())
                    .for_each(|(cell, &x)| cell[lane] = x);
            }
            for pivot in 0..rank {
                let pivots = &values[(packed_length(pivot + 1) - 1) * lanes..];
                is_definite.iter_mut().zip(pivots).for_each(|(is, &pivot)| *is &= pivot > 0.0);
                sweep(simd, S::as_mut_simd_f64s(&mut values).0, pivot, &mut column);
            }
            // Sweeps leave minus the inverse.
            let cells = S::as_mut_simd_f64s(&mut values).0;
            for j in 0..rank {
                for (k, cell) in cells[packed_length(j)..][..=j].iter_mut().enumerate() {
                    *cell = simd.mul_f64s(*cell, simd.splat_f64s(if j == k { -1.0 } else { -2.0 }));
                }
            }
            for (lane, gram) in grams.iter_mut().enumerate() {
                gram.iter_mut()
                    .zip(values.chunks_exact(lanes))
                    .for_each(|(x, cell)| *x = cell[lane]);
            }
        }
        is_definite
    }
}

/// `column` is work space, with an entry for each row of the packed `cells`.
#[inline(always)]
fn sweep<S: Simd>(simd: S, cells: &mut [S::f64s], pivot: usize, column: &mut [S::f64s]) {
    let place = |j: usize| packed_length(j.max(pivot)) + j.min(pivot);
    for (j, entry) in column.iter_mut().enumerate() {
        *entry = cells[place(j)];
    }
    let reciprocal = simd.div_f64s(simd.splat_f64s(1.0), column[pivot]);
    for (j, &entry) in column.iter().enumerate() {
        let factor = simd.neg_f64s(simd.mul_f64s(entry, reciprocal));
        for (cell, &other) in cells[packed_length(j)..][..=j].iter_mut().zip(&*column) {
            *cell = simd.mul_add_e_f64s(factor, other, *cell);
        }
    }
    for (j, &entry) in column.iter().enumerate() {
        cells[place(j)] = simd.mul_f64s(entry, reciprocal);
    }
    cells[place(pivot)] = simd.neg_f64s(reciprocal);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_ways_invert_what_the_guard_allows() {
        for rank in [3, MOST_RANK_IN_LANES + 1] {
            // A = I + c 1 1ᵀ has the inverse I - c / (1 + c rank) 1 1ᵀ, and g is the last row of A.
            let gram = |c: f64| -> Vec<f64> {
                let cells = numeric::quadratic::pairs(rank + 1);
                cells.map(|(j, k)| c + f64::from(j.min(rank - 1) == k)).collect()
            };
            let singular = -1.0 / rank as f64;
            let mut grams = [0.5, singular * (1.0 - 1e-9), 2.0 * singular].map(gram);
            let is_inverted = invert(&mut grams.each_mut().map(Vec::as_mut_slice), &[1.0; 3], rank);
            assert_eq!(is_inverted, [true, false, false]);

            let off_diagonal = -0.5 / (1.0 + 0.5 * rank as f64);
            let (inverse, solved) = grams[0].split_at(packed_length(rank));
            let found = [inverse[0], inverse[1], solved[0], solved[rank - 1]];
            let expected = [1.0 + off_diagonal, 2.0 * off_diagonal, 0.0, 1.0];
            assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-13), "{found:?}");
        }
    }
}
