//! From a sample's rows to at most about twice as many rows as columns, with the same Gram matrix.

use std::convert::Infallible;

use estimator::{Error, parallel};
use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::triangular_solve::solve_lower_triangular_in_place;
use faer::{Accum, Mat, Par, Side};

use crate::qr::{Limits, Qr};
use crate::standardized::Standardized;

/// A block stays in cache, and a stripe of blocks is one task.
const BLOCK_ROWS: usize = 248;
const STRIPE_ROWS: usize = 64 * BLOCK_ROWS;
/// The Gram matrix costs about as many digits as the largest variance inflation factor has.
const MAX_INFLATION: f64 = 1e3;
/// A number is dependent if it is nearer to the entered columns than this share of its uncentred
/// length, as in `smoothers`.
const NUMERIC_CUT: f64 = 1e-12;
/// An indicator is either dependent or far from it, so its cut can stand well clear of rounding.
const INDICATOR_CUT: f64 = 1e-8;
/// A penalty beyond this shrinks a coefficient to nothing, and larger ones would overflow.
const MAX_PENALTY: f64 = 1e280;

/// The sample's criterion, with only the intercept entered.
pub(crate) fn reduce(data: &Standardized<'_>) -> Result<Qr, Error> {
    let design = data.design;
    let rows = if data.present.len() <= 2 * (design.width() + 1) {
        data.block(&data.present)
    } else {
        by_cholesky(data).unwrap_or_else(|| by_reflections(data))
    };
    let mut qr = Qr::new(rows.as_ref());
    if !(0..=qr.target()).all(|column| qr.square(column).is_finite()) {
        return Err(Error::Overflow { what: "a sum of squares" });
    }

    let root_weight = data.total_weight.sqrt();
    for (term, units) in design.terms.iter().zip(&data.scaling.terms) {
        let cut = if term.references.is_some() { INDICATOR_CUT } else { NUMERIC_CUT };
        for column in term.columns.clone() {
            let uncentred = qr.square(column) + (units.centre * units.scale).powi(2);
            let root = design.penalty_roots.as_ref().map_or(0.0, |roots| roots[column]);
            let penalty = (root * units.scale / root_weight).powi(2).min(MAX_PENALTY);
            qr.limits[column] = Limits { floor: cut * cut * uncentred, penalty };
        }
    }
    qr.enter(design.intercept());
    Ok(qr)
}

/// The Cholesky factor of the Gram matrix, unless that would cost digits.
fn by_cholesky(data: &Standardized<'_>) -> Option<Mat<f64>> {
    let (gram, target) = (gram(data), data.design.width());
    // Absent levels are ordinary, and no reason to leave this path.
    let live: Vec<usize> = (0..target).filter(|&j| gram[(j, j)] > 0.0).collect();
    let rank = live.len();
    let factor = Mat::from_fn(rank, rank, |i, j| gram[(live[i], live[j])]).llt(Side::Lower).ok()?;

    let mut solved = Mat::from_fn(rank, rank + 1, |i, j| match live.get(j) {
        Some(&column) if i == j => gram[(column, column)].sqrt(),
        Some(_) => 0.0,
        None => gram[(target, live[i])],
    });
    solve_lower_triangular_in_place(factor.L(), solved.as_mut(), Par::Seq);
    if !(0..rank).all(|j| solved.col(j).squared_norm_l2() <= MAX_INFLATION) {
        return None;
    }

    let mut rows = Mat::zeros(rank + 1, target + 1);
    for (&column, row) in live.iter().zip(factor.L().row_iter()) {
        rows.get_mut(..rank, column).copy_from(row.transpose());
    }
    rows.get_mut(..rank, target).copy_from(solved.col(rank));
    // This cancels when the fit is close, but it is common to all subsets and decides nothing.
    let unexplained = gram[(target, target)] - solved.col(rank).squared_norm_l2();
    rows[(rank, target)] = unexplained.max(0.0).sqrt();
    Some(rows)
}

/// The lower half of the Gram matrix of the columns and the target.
fn gram(data: &Standardized<'_>) -> Mat<f64> {
    use BlockStructure::{Rectangular, TriangularLower};
    let order = data.design.width() + 1;
    let stripes: Vec<&[usize]> = data.present.chunks(STRIPE_ROWS).collect();
    let of_stripe = |stripe: usize| {
        let mut sum = Mat::zeros(order, order);
        for rows in stripes[stripe].chunks(BLOCK_ROWS) {
            let block = data.block(rows);
            let (left, add) = (block.transpose(), Accum::Add);
            matmul(
                &mut sum,
                TriangularLower,
                add,
                left,
                Rectangular,
                &block,
                Rectangular,
                1.0,
                Par::Seq,
            );
        }
        Ok::<_, Infallible>(sum)
    };
    let mut gram = Mat::zeros(order, order);
    let cost = STRIPE_ROWS * order * (order + 40) / 40;
    let Ok(()) = parallel::try_for_each(stripes.len(), cost, of_stripe, |sum| gram += sum);
    gram
}

/// R from the rows themselves, one block after another.
fn by_reflections(data: &Standardized<'_>) -> Mat<f64> {
    let target = data.design.width();
    let mut reduced = Mat::zeros(0, target + 1);
    for rows in data.present.chunks(BLOCK_ROWS.max(2 * target)) {
        let mut qr = Qr::new(faer::concat![[reduced], [data.block(rows)]].as_ref());
        qr.enter(0..target);
        reduced = qr.explained().to_owned();
        let rank = reduced.nrows();
        reduced.resize_with(rank + 1, target + 1, |_, _| 0.0);
        reduced[(rank, target)] = qr.square(target).sqrt();
    }
    reduced
}
