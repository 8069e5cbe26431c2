//! faer's matrix products on the calling thread. Threads are spent on blocks of rows instead.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

/// `left` times `right`.
pub(super) fn product(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut result = Mat::zeros(left.nrows(), right.ncols());
    set_product(result.as_mut(), left, right);
    result
}

/// Overwrites `result` with `left` times `right`.
pub(super) fn set_product(result: MatMut<'_, f64>, left: MatRef<'_, f64>, right: MatRef<'_, f64>) {
    matmul(result, Accum::Replace, left, right, 1.0, Par::Seq);
}

/// Adds `factor` times `left` times `right` to `sum`.
pub(super) fn add_product(
    sum: MatMut<'_, f64>,
    left: MatRef<'_, f64>,
    right: MatRef<'_, f64>,
    factor: f64,
) {
    matmul(sum, Accum::Add, left, right, factor, Par::Seq);
}

/// The squared length of each row.
pub(super) fn squared_row_norms(matrix: &Mat<f64>) -> Vec<f64> {
    let mut norms = vec![0.0; matrix.nrows()];
    vectorized(
        #[inline(always)]
        || {
            for j in 0..matrix.ncols() {
                norms.iter_mut().zip(matrix.col_as_slice(j)).for_each(|(norm, x)| *norm += x * x);
            }
        },
    );
    norms
}

/// Compiles `work`, which must be `#[inline(always)]`, for the processor's widest vectors.
#[inline(always)]
pub(super) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
