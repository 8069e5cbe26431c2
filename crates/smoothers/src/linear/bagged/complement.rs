//! The part of the plain fit's Q that is left once a factor is absorbed.

use faer::{Col, Mat};

use super::levels::Factor;
use crate::linear::fit::LinearFit;
use crate::linear::penalty::Root;

/// Orthonormal combinations of the columns of Q, orthogonal to the indicators of the absorbed factor
/// but for its first level in use. `None` if no factor can be absorbed.
///
/// An estimable contrast of coefficients that is blind to those indicators is such a combination of
/// the rows of T. `factors` is as [`Factor::all`] gives it.
pub(super) fn complement(fit: &LinearFit<'_>, factors: Option<&[Factor<'_>]>) -> Option<Mat<f64>> {
    let (basis, solution) = (fit.model().basis(), &fit.solution);
    let (absorbed, _) = basis.absorbed().filter(|_| basis.has_intercept())?;
    // Wide ridge keeps to the span of its rows, which need not hold the indicators.
    let is_square = solution.whitening.ncols() == basis.width();
    let is_ridge = matches!(solution.root, Some(Root::Diagonal(_))) && is_square;
    let factors = factors.or(is_ridge.then_some(&[]))?;

    let row = |j: usize| solution.whitening.row(j).transpose().to_owned();
    let mut contrasts = vec![row(0)];
    for (index, term) in basis.terms().iter().enumerate() {
        let Some(factor) = factors.iter().find(|factor| factor.index == index) else {
            contrasts.extend(term.columns.clone().filter(|_| index != absorbed).map(row));
            continue;
        };
        let effect = |level| term.column_of(level).map_or_else(|| Col::zeros(fit.rank()), row);
        let mut effects = factor.used_levels().map(effect);
        let reference = effects.next()?;
        contrasts[0] += &reference;
        if index != absorbed {
            contrasts.extend(effects.map(|effect| effect - &reference));
        }
    }
    let lengths: Vec<f64> = contrasts.iter().map(|contrast| contrast.norm_l2()).collect();
    let units = Mat::from_fn(fit.rank(), contrasts.len(), |k, j| contrasts[j][k] / lengths[j]);
    Some(units.col_piv_qr().compute_thin_Q())
}
