//! The λ that minimizes generalized cross-validation.

use estimator::{Error, Sample};
use numeric::matrix::product;

use super::penalty::Root;
use super::reduced::Reduced;
use super::solution::Criterion;
use crate::tuning::{gcv, minimize_on_log_scale};

/// How far the search goes on either side of the λ at which data and penalty weigh alike.
const REACH: f64 = 1e10;

/// One fit and one small SVD give the score of every λ: where the fit at λ₀ shrinks a direction by
/// c², the fit at λ shrinks it by c² / (c² + (1 - c²) λ/λ₀).
pub(super) fn choose_lambda(
    unpenalized: &Criterion,
    root: &Root,
    sample: Sample<'_>,
) -> Result<f64, Error> {
    let basis = &unpenalized.basis;
    let reduced = Reduced::new(basis, sample)?;
    let (body, slopes, first) = (reduced.body.clone(), reduced.slopes(), basis.first_slope());

    let unit_root = root.standardized(1.0, basis, &reduced.scaling);
    let mut balances: Vec<f64> = (0..slopes)
        .map(|j| (body.col(j).norm_l2() / unit_root.column_norm(j)).powi(2))
        .filter(|balance| balance.is_normal())
        .collect();
    balances.sort_by(f64::total_cmp);
    // With nothing to penalize, every λ gives the same fit.
    let Some(&anchor) = balances.get(balances.len() / 2) else { return Ok(0.0) };

    let anchored = Criterion { penalty: Some((root.clone(), anchor)), ..unpenalized.clone() };
    let whitening = anchored.solve_reduced(reduced)?.whitening;
    if whitening.ncols() == first {
        return Ok(anchor);
    }
    let whitened = product(body.subcols(0, slopes), whitening.get(first.., first..));
    let svd = whitened.thin_svd().map_err(|_| Error::Overflow { what: "the choice of lambda" })?;
    let target = body.subcols(slopes, 1);
    let along = product(svd.U().transpose(), target);
    let unexplained = (target - product(svd.U(), along.as_ref())).squared_norm_l2();

    let rows = sample.present_rows().count() as f64;
    let score = |ratio: f64| {
        let (mut squares, mut degrees_of_freedom) = (unexplained, first as f64);
        for (c, z) in svd.S().column_vector().iter().zip(along.col(0).iter()) {
            let (data, penalty) = (c * c, (1.0 - c * c).max(0.0) * ratio);
            degrees_of_freedom += data / (data + penalty);
            squares += (z * penalty / (data + penalty)).powi(2);
        }
        // With as many columns as rows, the score can fall all the way to an interpolant.
        if degrees_of_freedom > rows - 1.0 {
            f64::INFINITY
        } else {
            gcv(squares, degrees_of_freedom, rows)
        }
    };
    Ok(anchor * minimize_on_log_scale(1.0 / REACH, REACH, 10 * slopes, score))
}
