//! The plain fit's Q, turned so that a large factor's indicators are columns of their own.

use std::ops::Range;

use estimator::{Error, Sample};
use faer::{Col, Mat, MatMut};
use numeric::matrix::product;

use super::block::Block;
use super::factor::Factor;
use super::penalty::Root;
use super::solution::Solution;

/// Another Q for the same fit: a few dense columns, and one for each level of its largest factor but
/// the first. A row has at most one cell in the latter, so it costs the same with any number of them.
#[derive(Debug)]
pub struct SplitWhitening<'a> {
    solution: &'a Solution,
    /// With the basis's expanded features.
    sample: Sample<'a>,
    /// The factor's place among the terms.
    pub(super) term: usize,
    /// By their codes. `None` for the first level in use, and for those with no row.
    pub(super) levels: Vec<Option<Level>>,
    /// Takes the standardized basis to the dense columns.
    pub(super) whitening: Mat<f64>,
    /// The fit along each of them.
    pub(super) coordinates: Col<f64>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Level {
    pub(super) code: usize,
    /// Its column of the basis.
    pub(super) column: usize,
    pub(super) penalty: f64,
    /// The squared length of its indicator, with the penalty.
    pub(super) total: f64,
    /// The fit along that indicator at length 1.
    pub(super) coordinate: f64,
}

impl<'a> SplitWhitening<'a> {
    /// `factors` is as [`Factor::all`] gives it.
    pub(super) fn new(
        solution: &'a Solution,
        sample: Sample<'a>,
        factors: Option<&[Factor<'_>]>,
    ) -> Option<Self> {
        let basis = solution.model.basis();
        let (term, _) = basis.absorbed().filter(|_| basis.has_intercept())?;
        // Wide ridge keeps to the span of its rows, which need not hold the indicators.
        let is_square = solution.whitening.ncols() == basis.width();
        let is_ridge = matches!(solution.root, Some(Root::Diagonal(_))) && is_square;
        let factors = factors.or(is_ridge.then_some(&[]))?;

        let mut levels = levels(solution, sample, term);
        if let Some(factor) = factors.iter().find(|factor| factor.index == term) {
            levels[factor.used_levels().next()?] = None;
        }
        let turn = complement(solution, factors, term)?;
        let whitening = product(solution.whitening.as_ref(), turn.as_ref());
        let coordinates =
            product(turn.transpose(), solution.coordinates.as_mat()).col(0).to_owned();
        Some(Self { solution, sample, term, levels, whitening, coordinates })
    }

    /// How many columns are dense.
    pub fn dense_columns(&self) -> usize {
        self.whitening.ncols()
    }

    /// How many levels the factor has, with a column or not.
    pub fn levels(&self) -> usize {
        self.levels.len()
    }

    /// The level of a `row` of the sample, and its cell in that level's column: 0 if there is none.
    pub fn level_cell(&self, row: usize) -> Option<(usize, f64)> {
        let code = *self.sample.features().columns()[self.term].values().get(row)? as usize;
        Some((code, self.levels[code].map_or(0.0, |level| level.total.sqrt().recip())))
    }

    /// Writes the dense columns at some `rows` of the sample, as [`whiten_rows`](crate::LinearFit::whiten_rows) does.
    ///
    /// # Errors
    /// If there is no such row, or `out` has another shape.
    pub fn write_dense(&self, rows: &[usize], out: MatMut<'_, f64>) -> Result<(), Error> {
        self.solution.model.write_products(
            self.sample.features(),
            rows,
            self.whitening.as_ref(),
            out,
        )
    }

    /// The squared length of each of these `rows` of Q.
    pub(super) fn quadratic_forms(
        &self,
        rows: Range<usize>,
        work: &mut (Mat<f64>, Block),
    ) -> Vec<f64> {
        let mut forms = self.solution.model.squared_products(
            self.sample.features(),
            rows,
            self.whitening.as_ref(),
            work,
        );
        for (form, &code) in forms.iter_mut().zip(&work.1.levels) {
            *form += self.levels[code].map_or(0.0, |level| level.total.recip());
        }
        forms
    }
}

/// Each level of the absorbed `term` that has a column, and a row or a penalty.
fn levels(solution: &Solution, sample: Sample<'_>, term: usize) -> Vec<Option<Level>> {
    let (model, codes) = (&solution.model, sample.features().columns()[term].values());
    let term = &model.basis.terms()[term];
    let mut sums = vec![(0.0, 0.0); term.levels()];
    for row in sample.present_rows() {
        let ((total, sum), weight) = (&mut sums[codes[row] as usize], sample.loss_weight(row));
        *total += weight;
        *sum += weight * (sample.target()[row] * model.scaling.target.scale);
    }
    let level = |(code, (total, sum)): (usize, (f64, f64))| {
        let column = term.column_of(code)?;
        let root = |root: &Root| root.column_norm(column - model.basis.first_slope());
        let penalty = solution.root.as_ref().map_or(0.0, root).powi(2);
        let total = total + penalty;
        (total > 0.0).then(|| Level {
            code,
            column,
            penalty,
            total,
            coordinate: sum / total.sqrt(),
        })
    };
    sums.into_iter().enumerate().map(level).collect()
}

/// Orthonormal combinations of the columns of Q that are orthogonal to the absorbed indicators.
///
/// The rows of T give one for each estimable contrast of coefficients that is blind to them.
fn complement(solution: &Solution, factors: &[Factor<'_>], absorbed: usize) -> Option<Mat<f64>> {
    let row = |j: usize| solution.whitening.row(j).transpose().to_owned();
    let (rank, mut contrasts) = (solution.whitening.ncols(), vec![row(0)]);
    for (index, term) in solution.model.basis().terms().iter().enumerate() {
        let Some(factor) = factors.iter().find(|factor| factor.index == index) else {
            contrasts.extend(term.columns.clone().filter(|_| index != absorbed).map(row));
            continue;
        };
        let effect = |level| term.column_of(level).map_or_else(|| Col::zeros(rank), row);
        let mut effects = factor.used_levels().map(effect);
        let reference = effects.next()?;
        contrasts[0] += &reference;
        if index != absorbed {
            contrasts.extend(effects.map(|effect| effect - &reference));
        }
    }
    let lengths: Vec<f64> = contrasts.iter().map(|contrast| contrast.norm_l2()).collect();
    let units = Mat::from_fn(rank, contrasts.len(), |k, j| contrasts[j][k] / lengths[j]);
    Some(units.col_piv_qr().compute_thin_Q())
}
