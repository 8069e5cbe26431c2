//! The pooled within-class sums of squares and products, and their pseudo-inverse.
//!
//! The columns are the numeric features, and then one indicator for each level of each factor.

use std::convert::Infallible;
use std::ops::Range;

use estimator::{Error, parallel};
use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use numeric::matrix::{product, symmetric_eigen};

use super::moments::{Factor, Moments};

/// Smaller eigenvalues of the correlation matrix count as zero: the square of `MASS::lda`'s `tol`.
pub(super) const COLLINEAR: f64 = 1e-8;
const BLOCK_ROWS: usize = 256;
/// The rows that one thread sums before its result is added to the total.
const PART_ROWS: usize = 64 * BLOCK_ROWS;

/// R⁺ `right`, for R the within-class matrix with its rows and columns multiplied by `scales`.
pub(super) fn solve(
    moments: &Moments<'_>,
    scales: &[f64],
    right: MatRef<'_, f64>,
) -> Result<Mat<f64>, Error> {
    let (rows, width) = (moments.classes.rows.len(), scales.len());
    if width <= rows {
        return pseudo_solve(scaled_products(moments, scales, width).as_ref(), 1, right);
    }
    // With few rows, (ZᵀZ)⁺ = Zᵀ (ZZᵀ)⁺² Z needs a smaller decomposition.
    let mut z = all_residuals(moments, width);
    for (column, scale) in z.col_iter_mut().zip(scales) {
        column.iter_mut().for_each(|cell| *cell *= scale);
    }
    let mut gram = Mat::zeros(rows, rows);
    add_gram(gram.as_mut(), z.transpose());
    let solved = pseudo_solve(gram.as_ref(), 2, product(z.as_ref(), right).as_ref())?;
    Ok(product(z.transpose(), solved.as_ref()))
}

/// The first `columns` of the lower triangle of R, which end with a feature's. No indicator column is
/// ever formed.
pub(super) fn scaled_products(moments: &Moments<'_>, scales: &[f64], columns: usize) -> Mat<f64> {
    let (rows, numbers, width) = (moments.classes.rows.len(), moments.numbers.len(), scales.len());
    let mut within = Mat::zeros(width, columns);
    let part = |index: usize| {
        let span = index * PART_ROWS..rows.min((index + 1) * PART_ROWS);
        Ok::<_, Infallible>(products_with_numbers(moments, width, span))
    };
    let cost = PART_ROWS * numbers * (1 + numbers / 32);
    let Ok(()) = parallel::try_for_each(rows.div_ceil(PART_ROWS), cost, part, |sums| {
        let mut leading = within.as_mut().subcols_mut(0, numbers);
        leading += sums;
    });
    for (index, (top, a)) in placed_factors(moments).enumerate() {
        for (left, b) in placed_factors(moments).take(index + 1).filter(|&(left, _)| left < columns)
        {
            let block = within.as_mut().submatrix_mut(top, left, a.levels, b.levels);
            add_factor_products(block, moments, [a, b]);
        }
    }
    for (column, own) in within.col_iter_mut().zip(scales) {
        column.iter_mut().zip(scales).for_each(|(cell, scale)| *cell = *cell * scale * own);
    }
    within
}

/// Each factor with its first column.
pub(super) fn placed_factors<'a>(
    moments: &'a Moments<'_>,
) -> impl Iterator<Item = (usize, &'a Factor<'a>)> {
    moments.factors.iter().scan(moments.numbers.len(), |next, factor| {
        Some((std::mem::replace(next, *next + factor.levels), factor))
    })
}

/// What the rows in `part` add to the numeric columns of the matrix.
fn products_with_numbers(moments: &Moments<'_>, width: usize, part: Range<usize>) -> Mat<f64> {
    let numbers = moments.numbers.len();
    let mut sums = Mat::zeros(width, numbers);
    let mut residuals = Mat::zeros(BLOCK_ROWS.min(part.len()), numbers);
    for first in part.clone().step_by(BLOCK_ROWS) {
        let span = first..part.end.min(first + BLOCK_ROWS);
        let roots = numeric_residuals(moments, span.clone(), &mut residuals);
        add_gram(sums.as_mut().subrows_mut(0, numbers), residuals.subrows(0, span.len()));
        // Residuals sum to zero in each class, so an indicator needs no centring here.
        for (top, factor) in placed_factors(moments) {
            let rows = moments.classes.rows[span.clone()].iter();
            let places: Vec<_> =
                rows.map(|&row| top + factor.codes[row as usize] as usize).collect();
            for j in 0..numbers {
                let (sums, residuals) = (sums.col_as_slice_mut(j), residuals.col_as_slice(j));
                for ((&place, root), residual) in places.iter().zip(&roots).zip(residuals) {
                    sums[place] += root * residual;
                }
            }
        }
    }
    sums
}

/// Fills the top left of `into` with √weight × (value - class mean), and returns each √weight.
fn numeric_residuals(moments: &Moments<'_>, span: Range<usize>, into: &mut Mat<f64>) -> Vec<f64> {
    let classes = &moments.classes;
    let roots: Vec<f64> = classes.weights[span.clone()].iter().map(|w| w.sqrt()).collect();
    for (class, of_class) in classes.spans.iter().enumerate() {
        let shared = of_class.start.max(span.start)..of_class.end.min(span.end);
        if shared.is_empty() {
            continue;
        }
        let skipped = shared.start - span.start;
        for (j, feature) in moments.numbers.iter().enumerate() {
            let mean = feature.spread.means[class];
            let cells = into.col_as_slice_mut(j)[skipped..].iter_mut().zip(&roots[skipped..]);
            for ((cell, root), &row) in cells.zip(&classes.rows[shared.clone()]) {
                *cell = root * (feature.values[row as usize] * feature.unit - mean);
            }
        }
    }
    roots
}

/// The residuals of every row in every column, indicators included.
fn all_residuals(moments: &Moments<'_>, width: usize) -> Mat<f64> {
    let classes = &moments.classes;
    let mut residuals = Mat::zeros(classes.rows.len(), width);
    let roots = numeric_residuals(moments, 0..classes.rows.len(), &mut residuals);
    for (first, factor) in placed_factors(moments) {
        for level in 0..factor.levels {
            let column = residuals.col_as_slice_mut(first + level);
            for (span, mean) in classes.spans.iter().zip(factor.spread(level, classes).means) {
                for at in span.clone() {
                    let has_level = factor.codes[classes.rows[at] as usize] as usize == level;
                    column[at] = roots[at] * (f64::from(has_level) - mean);
                }
            }
        }
    }
    residuals
}

/// Adds the two factors' contingency table, less what the classes explain of it.
fn add_factor_products(mut block: MatMut<'_, f64>, moments: &Moments<'_>, pair: [&Factor<'_>; 2]) {
    let classes = &moments.classes;
    for (&row, weight) in classes.rows.iter().zip(&classes.weights) {
        let [i, j] = pair.map(|factor| factor.codes[row as usize] as usize);
        block[(i, j)] += weight;
    }
    let [a, b] =
        pair.map(|f| MatRef::from_row_major_slice(&f.table, classes.totals.len(), f.levels));
    let share = |class, level| b[(class, level)] / classes.totals[class].max(f64::MIN_POSITIVE);
    let shares = Mat::from_fn(b.nrows(), b.ncols(), share);
    matmul(block, Accum::Add, a.transpose(), shares, -1.0, Par::Seq);
}

/// Adds ZᵀZ to the lower triangle of `sums`.
fn add_gram(sums: MatMut<'_, f64>, z: MatRef<'_, f64>) {
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    triangular::matmul(sums, lower, Accum::Add, z.transpose(), full, z, full, 1.0, Par::Seq);
}

/// (A⁺)^`power` `right`, for a symmetric A given by its `lower` triangle.
fn pseudo_solve(
    lower: MatRef<'_, f64>,
    power: i32,
    right: MatRef<'_, f64>,
) -> Result<Mat<f64>, Error> {
    let (values, vectors) =
        symmetric_eigen(lower).ok_or(Error::Overflow { what: "the within-class covariance" })?;
    let mut rotated = product(vectors.transpose(), right);
    for (row, &value) in rotated.row_iter_mut().zip(values.iter()) {
        let inverse = if value > COLLINEAR { value.powi(-power) } else { 0.0 };
        row.iter_mut().for_each(|cell| *cell *= inverse);
    }
    Ok(product(vectors.as_ref(), rotated.as_ref()))
}
