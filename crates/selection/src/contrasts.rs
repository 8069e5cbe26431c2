//! A few columns that stand for a factor of many levels, in one sample.
//!
//! Beside any other terms, a factor's effects are a combination of the levels' means of those terms
//! and of the target. So a basis of these means gives every model the fit that the indicators give.
//! `docs/methods/selection.md` has the argument.

use std::sync::OnceLock;

use faer::Mat;
use numeric::matrix::{columns_mut, orthonormal_basis, product, squared_row_norms};
use numeric::vector;

use crate::design::Condensed;

/// A level is named by its place among the factor's own columns.
pub(crate) struct Contrasts<'a> {
    pub(crate) condensed: &'a Condensed,
    /// The means of the other columns in their order, and then of the target.
    means: Mat<f64>,
    /// The levels that have a share, and its root.
    present: Vec<usize>,
    roots: Vec<f64>,
    /// For those, orthonormal columns that span the means times the roots.
    basis: Mat<f64>,
    /// The coordinates of the other columns and the target along the contrasts.
    coordinates: Mat<f64>,
    table: OnceLock<Table>,
}

/// What a row of each level holds, per root of its share.
struct Table {
    contrasts: Mat<f64>,
    leftovers: Vec<f64>,
}

impl<'a> Contrasts<'a> {
    /// `totals` has the share of each level.
    pub(crate) fn new(condensed: &'a Condensed, totals: &[f64], means: Mat<f64>) -> Self {
        let present: Vec<usize> = (0..totals.len()).filter(|&level| totals[level] > 0.0).collect();
        let roots: Vec<f64> = present.iter().map(|&level| totals[level].sqrt()).collect();
        let mut between = Mat::zeros(present.len(), means.ncols());
        for (j, out) in columns_mut(between.as_mut()).enumerate() {
            look_up(means.col_as_slice(j), &present, &roots, out);
        }
        let basis = orthonormal_basis(between.as_ref());
        let coordinates = product(basis.transpose(), between.as_ref());
        Self { condensed, means, roots, present, basis, coordinates, table: OnceLock::new() }
    }

    /// With a last entry of zeros for the reference level.
    fn table(&self) -> &Table {
        self.table.get_or_init(|| {
            let Self { means, roots, present, basis, .. } = self;
            let mut contrasts = Mat::zeros(means.nrows() + 1, means.ncols());
            let mut leftovers = vec![0.0; means.nrows() + 1];
            for (i, spanned) in squared_row_norms(basis).into_iter().enumerate() {
                (0..basis.ncols())
                    .for_each(|j| contrasts[(present[i], j)] = basis[(i, j)] / roots[i]);
                leftovers[present[i]] = (1.0 - spanned).max(0.0).sqrt() / roots[i];
            }
            Table { contrasts, leftovers }
        })
    }

    /// The lower half of the Gram matrix of all columns, from that of the `others` and the target.
    pub(crate) fn complete(&self, others: &Mat<f64>) -> Mat<f64> {
        let (own, order) =
            (self.condensed.columns(), others.nrows() + self.condensed.columns().len());
        let place = |j: usize| if j < own.start { j } else { j + own.len() };
        let mut gram = Mat::zeros(order, order);
        for j in 0..others.ncols() {
            (j..others.nrows()).for_each(|i| gram[(place(i), place(j))] = others[(i, j)]);
            for (k, &coordinate) in own.clone().zip(self.coordinates.col_as_slice(j)) {
                (gram[(k.max(place(j)), k.min(place(j)))], gram[(k, k)]) = (coordinate, 1.0);
            }
        }
        gram
    }

    /// The column for the one direction of the factor that a row has beyond the contrasts. It is
    /// orthogonal to all others, so only an edit of that row can tell which direction it is.
    pub(crate) fn leftover_column(&self) -> Option<usize> {
        let last = self.condensed.columns().end - 1;
        (self.present.len() > self.means.ncols()).then_some(last)
    }

    pub(crate) fn lacks_a_level(&self) -> bool {
        self.present.len() < self.means.nrows()
    }

    /// Writes the contrasts at rows of these `levels`, times their `roots`, into `block`.
    pub(crate) fn write(&self, levels: &[usize], roots: &[f64], block: &mut Mat<f64>) {
        let columns =
            block.subcols_mut(self.condensed.columns().start, self.table().contrasts.ncols());
        for (j, out) in columns_mut(columns).enumerate() {
            look_up(self.table().contrasts.col_as_slice(j), levels, roots, out);
        }
    }

    /// The same for the [`leftover_column`](Self::leftover_column).
    pub(crate) fn write_leftovers(&self, levels: &[usize], roots: &[f64], block: &mut Mat<f64>) {
        if let Some(column) = self.leftover_column() {
            look_up(&self.table().leftovers, levels, roots, block.col_as_slice_mut(column));
        }
    }

    /// Replaces the contrasts' `coefficients` by an effect for each level: its mean residual.
    pub(crate) fn expand(&self, coefficients: &mut Vec<f64>) {
        let first = self.condensed.columns().start;
        coefficients.drain(self.condensed.columns());
        let mut effects = self.means.col_as_slice(coefficients.len()).to_vec();
        for (j, coefficient) in coefficients.iter().enumerate() {
            vector::add(&mut effects, -coefficient, self.means.col_as_slice(j));
        }
        coefficients.splice(first..first, effects);
    }
}

fn look_up(values: &[f64], levels: &[usize], roots: &[f64], out: &mut [f64]) {
    for (out, (level, root)) in out.iter_mut().zip(levels.iter().zip(roots)) {
        *out = root * values[*level];
    }
}
