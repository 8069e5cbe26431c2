//! Where the slopes may lie when the rows alone do not fix them.
//!
//! Each function gives a matrix whose columns span the solution. Within that span the problem has
//! full rank.

use faer::{Mat, MatRef};
use numeric::matrix::product;

use super::basis::Basis;
use super::reduced::Reduced;

/// A column is dependent if it is nearer to the others than this share of its uncentred norm.
/// Copied columns leave about 1e-15, and the smallest true pivot of NIST's Filip is 6e-10.
pub(super) const RANK_CUT: f64 = 1e-12;

/// The span of the shortest solution of the equations `rows`, where length is measured on
/// standardized columns and with one column for every level of a factor, its reference included.
///
/// So the answer depends neither on units nor on the order of columns and levels.
pub(super) fn minimum_norm(basis: &Basis, reduced: &Reduced, rows: MatRef<'_, f64>) -> Mat<f64> {
    let norms = &reduced.uncentred_norms;
    let independent = independent_rows(rows, norms);

    // Each direction is a list of slopes, with the sign with which they move together.
    let single = |j: usize| (vec![(j, 1.0)], norms[j]);
    let directions = (0..norms.len()).map(single).chain(reference_levels(basis, reduced));
    let mut standardized = Vec::new();
    for (slopes, uncentred_norm) in directions {
        let mut column = faer::Col::zeros(independent.nrows());
        slopes.iter().for_each(|&(j, sign)| column += independent.col(j) * sign);
        let norm = column.norm_l2();
        if norm > RANK_CUT * uncentred_norm {
            standardized.push((slopes, column / norm, norm));
        }
    }

    let columns =
        Mat::from_fn(standardized.len(), independent.nrows(), |k, i| standardized[k].1[i]);
    let row_space = orthonormal_basis(columns.as_ref());
    let mut span = Mat::zeros(norms.len(), row_space.ncols());
    for ((slopes, _, norm), row) in standardized.iter().zip(row_space.row_iter()) {
        for &(j, sign) in slopes {
            let mut target = span.row_mut(j);
            target += row * (sign / norm);
        }
    }
    span
}

/// The span of the ridge solution with the diagonal `root`: it has one dimension per row, however
/// many columns there are. `None` if a column that matters goes unpenalized.
pub(super) fn ridge_row_space(reduced: &Reduced, root: &[f64]) -> Option<Mat<f64>> {
    let rows = reduced.body.subcols(0, root.len());
    let varies = |j: usize| rows.col(j).norm_l2() > RANK_CUT * reduced.uncentred_norms[j];
    let live: Vec<usize> = (0..root.len()).filter(|&j| varies(j)).collect();
    if live.iter().any(|&j| root[j] == 0.0) {
        return None;
    }
    let columns = Mat::from_fn(live.len(), rows.nrows(), |k, i| rows[(i, live[k])] / root[live[k]]);
    let row_space = orthonormal_basis(columns.as_ref());
    let mut span = Mat::zeros(root.len(), row_space.ncols());
    for (&j, row) in live.iter().zip(row_space.row_iter()) {
        span.row_mut(j).copy_from(row / root[j]);
    }
    Some(span)
}

/// As many combinations of `rows` as their rank, found by pivoted QR.
fn independent_rows(rows: MatRef<'_, f64>, norms: &[f64]) -> Mat<f64> {
    let unit = |j: usize| if norms[j] > 0.0 { norms[j] } else { 1.0 };
    let scaled = Mat::from_fn(rows.nrows(), rows.ncols(), |i, j| rows[(i, j)] / unit(j));
    if scaled.norm_max() <= RANK_CUT {
        return Mat::zeros(0, rows.ncols());
    }
    let pivoted = scaled.col_piv_qr();
    let triangle = pivoted.thin_R();
    let rank = (0..triangle.nrows()).take_while(|&k| triangle[(k, k)].abs() > RANK_CUT).count();
    let (_, position) = pivoted.P().arrays();
    Mat::from_fn(rank, rows.ncols(), |i, j| triangle[(i, position[j])] * unit(j))
}

/// The direction of each reference level: up with the constant, and down with the other levels.
fn reference_levels(basis: &Basis, reduced: &Reduced) -> Vec<(Vec<(usize, f64)>, f64)> {
    let slopes = |first_level: usize| {
        let factors = basis.terms().iter().filter(move |t| t.first_level == Some(first_level));
        factors.map(|term| term.columns.clone().map(|j| j - basis.first_slope()))
    };
    // With no intercept, the constant is the sum of the levels of the first factor.
    let constant = || slopes(0).flatten().map(|j| (j, 1.0));
    let constant_norm = match &reduced.intercept_row {
        Some(row) => row[0].abs(),
        None => constant().fold(0.0, |norm, (j, _)| reduced.uncentred_norms[j].hypot(norm)),
    };
    let direction = |others| constant().chain(Iterator::map(others, |j| (j, -1.0))).collect();
    slopes(1).map(|others| (direction(others), constant_norm)).collect()
}

fn orthonormal_basis(columns: MatRef<'_, f64>) -> Mat<f64> {
    if columns.nrows() == 0 || columns.ncols() == 0 {
        return Mat::zeros(columns.nrows(), 0);
    }
    columns.col_piv_qr().compute_thin_Q()
}

/// `rows` in the coordinates of `span`, beside `target`.
pub(super) fn restrict(rows: MatRef<'_, f64>, span: MatRef<'_, f64>) -> Mat<f64> {
    let mut restricted = product(rows.subcols(0, span.nrows()), span);
    restricted.push_col(rows.col(span.nrows()));
    restricted
}
