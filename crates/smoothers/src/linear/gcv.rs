//! The λ that minimizes generalized cross-validation.

use std::sync::Arc;

use estimator::{Error, Sample};
use numeric::matrix::{product, squared_row_norms};

use super::basis::Basis;
use super::criterion::Criterion;
use super::elimination::Elimination;
use super::penalty::Root;
use super::reduced::Reduced;
use super::scaling::Scaling;
use crate::tuning::{gcv, minimize_on_log_scale};

/// How far the search goes on either side of the λ at which data and penalty weigh alike.
const REACH: f64 = 1e10;

/// `sample` has the basis's expanded features. With nothing to penalize, λ is 0.
pub(super) fn choose_lambda(
    basis: &Arc<Basis>,
    root: &Root,
    sample: Sample<'_>,
) -> Result<f64, Error> {
    let (scaling, rows) = (Scaling::new(basis, sample)?, sample.present_rows().count() as f64);
    // Some sixty fits then cost less than one SVD.
    if basis.width() >= 3 * basis.dense_width()
        && let Some(elimination) = Elimination::new(basis, &scaling, sample, Some(root))
        && let Some(lambda) =
            by_fits(&elimination, basis, |l| root.standardized(l, basis, &scaling), rows)
    {
        return Ok(lambda);
    }
    by_svd(Reduced::new(basis, scaling, sample)?, basis, root, rows)
}

/// Solves the `elimination` under the `root` of each λ. `None` if it does not serve.
fn by_fits(
    elimination: &Elimination<'_>,
    basis: &Basis,
    root: impl Fn(f64) -> Root + Sync,
    rows: f64,
) -> Option<f64> {
    let fit = |lambda: f64| {
        let root = root(lambda);
        let (mut solved, split) = elimination.solve(Some(&root))?;
        let (width, rank) = (basis.width(), solved.coordinates.len());
        let squares = elimination.residual_squares(solved.columns.col_as_slice(rank));
        // The penalty's rows take their leverage from the data's.
        solved.columns.truncate(width, rank);
        let variances = squared_row_norms(&solved.columns);
        let dense = (1..width).map(|j| root.column_norm(j - 1).powi(2) * variances[j]);
        let of_levels = split.levels.iter().flatten().map(|level| level.penalty / level.total);
        Some((squares, width as f64 - dense.chain(of_levels).sum::<f64>()))
    };
    let anchor = balance(elimination.centred_norms().into_iter().skip(1), &root(1.0))?;
    fit(anchor)?;
    let cost = basis.width() * (basis.dense_width() + 16).pow(2) / 4;
    Some(minimize(anchor, rows, cost, |ratio| fit(anchor * ratio)))
}

/// One fit and one SVD give the score of every λ: where the fit at λ₀ shrinks a direction by c², the
/// fit at λ shrinks it by c² / (c² + (1 - c²) λ/λ₀).
fn by_svd(reduced: Reduced, basis: &Arc<Basis>, root: &Root, rows: f64) -> Result<f64, Error> {
    let (body, slopes, first) = (reduced.body.clone(), reduced.slopes(), basis.first_slope());
    let norms = (0..slopes).map(|j| body.col(j).norm_l2());
    let Some(anchor) = balance(norms, &root.standardized(1.0, basis, &reduced.scaling)) else {
        return Ok(0.0);
    };

    let anchored = Criterion { basis: Arc::clone(basis), penalty: Some((root.clone(), anchor)) };
    let whitening = anchored.solve_reduced(reduced)?.whitening;
    if whitening.ncols() == first {
        return Ok(anchor);
    }
    let whitened = product(body.subcols(0, slopes), whitening.get(first.., first..));
    let svd = whitened.thin_svd().map_err(|_| Error::Overflow { what: "the choice of lambda" })?;
    let target = body.subcols(slopes, 1);
    let along = product(svd.U().transpose(), target);
    let unexplained = (target - product(svd.U(), along.as_ref())).squared_norm_l2();

    Ok(minimize(anchor, rows, 10 * slopes, |ratio| {
        let (mut squares, mut degrees_of_freedom) = (unexplained, first as f64);
        for (c, z) in svd.S().column_vector().iter().zip(along.col(0).iter()) {
            let (data, penalty) = (c * c, (1.0 - c * c).max(0.0) * ratio);
            degrees_of_freedom += data / (data + penalty);
            squares += (z * penalty / (data + penalty)).powi(2);
        }
        Some((squares, degrees_of_freedom))
    }))
}

/// The λ at which data and penalty weigh alike in the median slope, given the slopes' `norms`.
fn balance(norms: impl Iterator<Item = f64>, unit_root: &Root) -> Option<f64> {
    let balances = norms.enumerate().map(|(j, norm)| (norm / unit_root.column_norm(j)).powi(2));
    let mut balances: Vec<f64> = balances.filter(|balance| balance.is_normal()).collect();
    balances.sort_by(f64::total_cmp);
    balances.get(balances.len() / 2).copied()
}

/// `fit` gives the residual sum of squares and the degrees of freedom at a multiple of `anchor`.
fn minimize(
    anchor: f64,
    rows: f64,
    cost: usize,
    fit: impl Fn(f64) -> Option<(f64, f64)> + Sync,
) -> f64 {
    // With as many columns as rows, the score can fall all the way to an interpolant.
    let score = |ratio: f64| match fit(ratio) {
        Some((squares, spent)) if spent <= rows - 1.0 => gcv(squares, spent, rows),
        _ => f64::INFINITY,
    };
    anchor * minimize_on_log_scale(1.0 / REACH, REACH, cost, score)
}
