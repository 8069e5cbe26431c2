//! A sample's rows, reduced to at most as many as there are columns.

use estimator::{Error, Sample};
use faer::{Mat, Row};
use numeric::matrix::{add_product, product};

use super::basis::Basis;
use super::block::Block;
use super::scaling::Scaling;
use super::triangle::triangle_of;
use super::within::Within;

/// A small least-squares problem with the same solutions as a sample's.
pub(super) struct Reduced {
    pub(super) scaling: Scaling,
    /// The one equation that involves the intercept: its entries for the basis, then the target.
    pub(super) intercept_row: Option<Row<f64>>,
    /// The other equations: a column for each slope, then the target. Triangular if it is square.
    pub(super) body: Mat<f64>,
    /// The length of each slope's column before centring, against which its rank is judged.
    pub(super) uncentred_norms: Vec<f64>,
}

impl Reduced {
    /// `sample` has the basis's expanded features.
    pub(super) fn new(basis: &Basis, scaling: Scaling, sample: Sample<'_>) -> Result<Self, Error> {
        let fill = |rows, block: &mut Block| block.fill_present(basis, &scaling, sample, rows);
        let (intercept_row, body) = if sample.present_rows().nth(basis.width() - 1).is_none() {
            let mut all = Block::new();
            fill(0..sample.rows(), &mut all);
            let all = all.into_matrix();
            if basis.has_intercept() { project_out_first(all) } else { (None, all) }
        } else {
            let triangle = match basis.absorbed() {
                Some((_, factor)) => {
                    Within::new(basis, factor, &scaling, sample).into_triangle(factor)
                }
                None => triangle_of(sample.rows(), basis.width() + 1, fill),
            };
            let first = basis.first_slope();
            let intercept_row = basis.has_intercept().then(|| triangle.row(0).to_owned());
            (intercept_row, triangle.get(first.., first..).to_owned())
        };
        if !body.is_all_finite() {
            return Err(Error::Overflow { what: "a weighted sum of squares" });
        }

        let uncentred_norm = |slope: usize| {
            let column = scaling.columns[basis.first_slope() + slope];
            let along_intercept = intercept_row
                .as_ref()
                .map_or(0.0, |row| row[1 + slope] + row[0] * (column.centre * column.scale));
            body.col(slope).norm_l2().hypot(along_intercept)
        };
        let uncentred_norms = (0..body.ncols() - 1).map(uncentred_norm).collect();
        Ok(Self { scaling, intercept_row, body, uncentred_norms })
    }

    /// The length of each slope's column as it was reduced, which its rounding goes with.
    pub(super) fn standardized_norms(&self) -> Vec<f64> {
        let along_intercept =
            |slope: usize| self.intercept_row.as_ref().map_or(0.0, |row| row[1 + slope]);
        (0..self.slopes())
            .map(|slope| self.body.col(slope).norm_l2().hypot(along_intercept(slope)))
            .collect()
    }

    pub(super) fn slopes(&self) -> usize {
        self.uncentred_norms.len()
    }
}

/// Splits the rows into their component along the first column, which is positive, and one row fewer
/// for the rest.
fn project_out_first(mut all: Mat<f64>) -> (Option<Row<f64>>, Mat<f64>) {
    // The first row lives on only within the others, where a light one would lose its digits.
    let heaviest = (0..all.nrows()).max_by(|&a, &b| all[(a, 0)].total_cmp(&all[(b, 0)]));
    faer::perm::swap_rows_idx(all.as_mut(), 0, heaviest.unwrap_or(0));
    let unit = all.subcols(0, 1) / all.col(0).norm_l2();
    let along = product(unit.transpose(), all.as_ref());
    // This is the reflection that takes the first column to the first row.
    let step = (&along + all.subrows(0, 1)) / (1.0 + unit[(0, 0)]);
    let mut rest = all.get(1.., 1..).to_owned();
    add_product(rest.as_mut(), unit.get(1.., ..), step.get(.., 1..), -1.0);
    (Some(along.row(0).to_owned()), rest)
}
