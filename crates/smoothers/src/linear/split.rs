//! A fit's Q, with a large factor's indicators apart from the other columns.

use estimator::{Error, Features};
use faer::MatMut;

use super::solution::{Solution, Split};

/// Q at the present rows of a fit: a few dense columns, and one for each level of its largest
/// factor but the first. A row has at most one cell in the latter, so it costs the same with any
/// number of them.
#[derive(Debug)]
pub struct SplitWhitening<'a> {
    pub(super) solution: &'a Solution,
    pub(super) split: &'a Split,
    /// The sample's, with their powers.
    pub(super) features: &'a Features,
}

impl SplitWhitening<'_> {
    /// How many columns are dense.
    pub fn dense_columns(&self) -> usize {
        self.solution.whitening.ncols()
    }

    /// How many levels the factor has, with a column or not.
    pub fn levels(&self) -> usize {
        self.split.levels.len()
    }

    /// The level of a `row` of the sample, and its cell in that level's column: 0 if there is none.
    pub fn level_cell(&self, row: usize) -> Option<(usize, f64)> {
        let code = *self.features.columns()[self.split.term].values().get(row)? as usize;
        Some((code, self.split.levels[code].map_or(0.0, |level| level.total.sqrt().recip())))
    }

    /// Writes the dense columns at some `rows` of the sample, as
    /// [`whiten_rows`](crate::LinearFit::whiten_rows) does.
    ///
    /// # Errors
    /// If there is no such row, or `out` has another shape.
    pub fn write_dense(&self, rows: &[usize], out: MatMut<'_, f64>) -> Result<(), Error> {
        let Solution { model, whitening, .. } = self.solution;
        model.write_products(self.features, rows, whitening.as_ref(), out)
    }
}
