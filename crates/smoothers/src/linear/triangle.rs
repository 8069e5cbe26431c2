//! The R of a QR factorization, built from one block of rows after another.
//!
//! Each Householder reflection touches one row of R and the block, which stays in cache. faer's
//! own QR cannot use that shape, and it skips columns that look dependent within one block.

use faer::Mat;
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::reborrow::{Reborrow, ReborrowMut};
use faer::{MatRef, Par};
use numeric::matrix::{add_product, product};
use pulp::Simd;

/// The height of a block. A multiple of every vector width that does not alias in the cache.
pub(super) const BLOCK_ROWS: usize = 160;
/// Up to this many columns are reflected one by one; more go in panels, by matrix products.
const UNBLOCKED: usize = 40;
const PANEL: usize = 16;
/// Columns are scaled to about 1, so a squared norm below this is far past any rank cut.
const NEGLIGIBLE: f64 = 1e-290;

/// An upper triangle R such that RᵀR is the Gram matrix of all the rows absorbed so far.
pub(super) struct Triangle(Mat<f64>);

impl Triangle {
    pub(super) fn new(columns: usize) -> Self {
        Self(Mat::zeros(columns, columns))
    }

    pub(super) fn of(rows: MatRef<'_, f64>) -> Self {
        let mut triangle = Self::new(rows.ncols());
        triangle.absorb_rows(rows);
        triangle
    }

    pub(super) fn into_matrix(self) -> Mat<f64> {
        self.0
    }

    pub(super) fn absorb_rows(&mut self, rows: MatRef<'_, f64>) {
        for first in (0..rows.nrows()).step_by(BLOCK_ROWS) {
            self.absorb(&mut rows.subrows(first, BLOCK_ROWS.min(rows.nrows() - first)).to_owned());
        }
    }

    /// Absorbs a block of rows, and leaves it overwritten.
    pub(super) fn absorb(&mut self, block: &mut Mat<f64>) {
        let columns = block.ncols();
        let mut first = 0;
        while first < columns {
            let end = if columns - first <= UNBLOCKED { columns } else { first + PANEL };
            let reflect = ReflectPanel { triangle: &mut self.0, block, panel: first..end };
            let inverse_taus = pulp::Arch::new().dispatch(reflect);
            if end < columns {
                self.reflect_rest(block, first, &inverse_taus);
            }
            first = end;
        }
    }

    /// Applies a panel's reflections to the columns after it, all at once (the UT transform).
    fn reflect_rest(&mut self, block: &mut Mat<f64>, first: usize, inverse_taus: &[f64]) {
        let (done, mut rest) = block.as_mut().split_at_col_mut(first + PANEL);
        let vectors = done.rb().subcols(first, PANEL);
        let mut overlaps = product(vectors.transpose(), vectors);
        for (j, &inverse_tau) in inverse_taus.iter().enumerate() {
            overlaps[(j, j)] = inverse_tau;
        }
        let mut top = self.0.get_mut(first..first + PANEL, first + PANEL..);
        let mut steps = top.to_owned();
        add_product(steps.as_mut(), vectors.transpose(), rest.rb(), 1.0);
        solve_lower_triangular_in_place(overlaps.as_ref(), steps.as_mut(), Par::Seq);
        top -= &steps;
        add_product(rest.rb_mut(), vectors, steps.as_ref(), -1.0);
    }
}

/// Zeroes the block's columns in `panel`, leaves the reflections' vectors there, and gives 1/τ of
/// each reflection I - τ v vᵀ.
struct ReflectPanel<'a> {
    triangle: &'a mut Mat<f64>,
    block: &'a mut Mat<f64>,
    panel: std::ops::Range<usize>,
}

impl pulp::WithSimd for ReflectPanel<'_> {
    type Output = Vec<f64>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Vec<f64> {
        let Self { triangle, block, panel } = self;
        let columns = block.as_mut().subcols_mut(panel.start, panel.len()).col_iter_mut();
        let mut columns: Vec<&mut [f64]> =
            columns.filter_map(|c| Some(c.try_as_col_major_mut()?.as_slice_mut())).collect();
        let mut inverse_taus = Vec::with_capacity(panel.len());
        let mut remaining = columns.as_mut_slice();
        for j in panel {
            let Some((vector, later)) = std::mem::take(&mut remaining).split_first_mut() else {
                break;
            };
            let below = dot(simd, vector, vector);
            if below < NEGLIGIBLE {
                // An infinite 1/τ is the identity.
                vector.fill(0.0);
                inverse_taus.push(f64::INFINITY);
            } else {
                let head = triangle[(j, j)];
                let norm = (head * head + below).sqrt().copysign(head);
                triangle[(j, j)] = -norm;
                let (tau, shrink) = ((norm + head) / norm, 1.0 / (norm + head));
                vector.iter_mut().for_each(|x| *x *= shrink);
                for (k, column) in (j + 1..).zip(later.iter_mut()) {
                    let step = tau * (triangle[(j, k)] + dot(simd, vector, column));
                    triangle[(j, k)] -= step;
                    subtract_multiple(simd, column, step, vector);
                }
                inverse_taus.push(1.0 / tau);
            }
            remaining = later;
        }
        inverse_taus
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, left: &[f64], right: &[f64]) -> f64 {
    let ((left, left_tail), (right, right_tail)) = (S::as_simd_f64s(left), S::as_simd_f64s(right));
    let ((left, left_odd), (right, right_odd)) = (left.as_chunks::<4>(), right.as_chunks::<4>());
    let mut sums = [simd.splat_f64s(0.0); 4];
    for (left, right) in left.iter().zip(right) {
        for lane in 0..4 {
            sums[lane] = simd.mul_add_e_f64s(left[lane], right[lane], sums[lane]);
        }
    }
    let mut sum = simd.add_f64s(simd.add_f64s(sums[0], sums[1]), simd.add_f64s(sums[2], sums[3]));
    for (&left, &right) in left_odd.iter().zip(right_odd) {
        sum = simd.mul_add_e_f64s(left, right, sum);
    }
    left_tail.iter().zip(right_tail).fold(simd.reduce_sum_f64s(sum), |sum, (l, r)| sum + l * r)
}

#[inline(always)]
fn subtract_multiple<S: Simd>(simd: S, from: &mut [f64], factor: f64, vector: &[f64]) {
    let ((from, from_tail), (vector, tail)) = (S::as_mut_simd_f64s(from), S::as_simd_f64s(vector));
    let negated = simd.splat_f64s(-factor);
    for (x, &v) in from.iter_mut().zip(vector) {
        *x = simd.mul_add_e_f64s(negated, v, *x);
    }
    for (x, v) in from_tail.iter_mut().zip(tail) {
        *x -= factor * v;
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn the_triangle_keeps_the_gram_matrix() {
        let mut rng = resample::Seed(1).rng();
        for (rows, columns) in [(1, 1), (3, 7), (333, 21), (500, 90), (30, 75)] {
            let mut matrix = Mat::from_fn(rows, columns, |_, _| rng.random_range(-1.0..1.0));
            matrix.col_mut(columns / 10).fill(0.0);
            let triangle = Triangle::of(matrix.as_ref()).into_matrix();
            let difference = triangle.transpose() * &triangle - matrix.transpose() * &matrix;
            assert!(difference.norm_max() < 1e-14 * rows as f64, "{rows} by {columns}");
        }
    }
}
