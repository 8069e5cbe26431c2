//! From a triangle of equations to coefficients, under the stated rule for singular ones.

use estimator::{Error, parallel};
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Mat, MatRef, Par, RowRef};
use numeric::matrix::product;

use super::basis::{Basis, check_size};
use super::penalty::Root;
use super::reduced::Reduced;
use super::scaling::Standardizer;
use super::span::{self, RANK_CUT};
use super::triangle::Triangle;

/// The columns of a triangle's inverse that one thread solves for.
const PANEL: usize = 64;
/// Where a penalty keeps dependent columns only this far apart, the rounding in their rows would
/// outweigh it in the eighth digit. Those rows are first cut to their rank.
pub(super) const FAINT: f64 = 1e-4;

/// The solution of some equations.
pub(super) struct Slopes {
    /// T, and the coefficients as one more column.
    pub(super) inverse: Mat<f64>,
    pub(super) coordinates: Vec<f64>,
    pub(super) deficiency: usize,
}

impl Slopes {
    /// Solves all of `reduced` but the intercept's equation.
    pub(super) fn new(
        basis: &Basis,
        reduced: &Reduced,
        root: Option<&Root>,
    ) -> Result<Self, Error> {
        let (body, count) = (reduced.body.as_ref(), reduced.slopes());
        let is_wide = body.nrows() <= count;

        if let Some(root @ Root::Diagonal(diagonal)) = root.filter(|_| is_wide)
            && let Some(span) = span::ridge_row_space(reduced, diagonal)
        {
            let restricted = span::restrict(body, span.as_ref());
            let triangle = penalized(restricted.as_ref(), root.times(span.as_ref()));
            return Ok(Self::of_triangle(triangle.as_ref()).within(span.as_ref(), 0));
        }

        let mut stacked;
        let mut equations = body;
        if let Some(root) = root {
            check_size(count.max(1), count.max(1))?;
            stacked = penalized(body, root.to_dense());
            let slopes = Self::of_triangle(stacked.as_ref());
            if slopes.are_apart(&reduced.uncentred_norms, FAINT) {
                return Ok(slopes);
            }
            let independent = span::independent_rows(body, &reduced.uncentred_norms);
            stacked = penalized(independent.as_ref(), root.to_dense());
            equations = stacked.as_ref();
        }
        if equations.nrows() > count {
            let slopes = Self::of_triangle(equations);
            if slopes.are_apart(&reduced.uncentred_norms, RANK_CUT) {
                return Ok(slopes);
            }
        }
        Ok(Self::in_span(
            equations,
            span::minimum_norm(basis, reduced, equations.subcols(0, count)),
        ))
    }

    /// Solves a triangle whose last column is the target.
    pub(super) fn of_triangle(triangle: MatRef<'_, f64>) -> Self {
        let count = triangle.ncols() - 1;
        let target = triangle.get(..count, count);
        let mut inverse = Mat::identity(count, count + 1);
        inverse.col_mut(count).copy_from(target);
        // The inverse is a triangle too, so a panel of its columns needs only the rows down to its
        // end.
        let (mut panels, mut rest) = (Vec::new(), inverse.as_mut());
        for columns in parallel::even_runs(0..count + 1, PANEL) {
            let panel;
            (panel, rest) = rest.split_at_col_mut(columns.len());
            panels.push(panel.subrows_mut(0, count.min(columns.end)));
        }
        parallel::map(panels, PANEL * count * count / 60, |panel| {
            let side = panel.nrows();
            solve_upper_triangular_in_place(triangle.get(..side, ..side), panel, Par::Seq);
        });
        Self { inverse, coordinates: target.iter().copied().collect(), deficiency: 0 }
    }

    /// Solves `equations` within a `span` on which they have full rank.
    pub(super) fn in_span(equations: MatRef<'_, f64>, span: Mat<f64>) -> Self {
        let triangle =
            Triangle::of(span::restrict(equations, span.as_ref()).as_ref()).into_matrix();
        Self::of_triangle(triangle.as_ref()).within(span.as_ref(), span.nrows() - span.ncols())
    }

    /// Turns a solution in the coordinates of `span` into one for the slopes themselves.
    fn within(self, span: MatRef<'_, f64>, deficiency: usize) -> Self {
        Self { inverse: product(span, self.inverse.as_ref()), deficiency, ..self }
    }

    /// Whether every column is further from the others than this `share` of its uncentred norm.
    pub(super) fn are_apart(&self, uncentred_norms: &[f64], share: f64) -> bool {
        // Row j of T has length 1 / (the distance of column j from all the others).
        let mut closeness = vec![0.0; uncentred_norms.len()];
        for k in 0..self.coordinates.len() {
            let terms = self.inverse.col_as_slice(k).iter().zip(uncentred_norms);
            closeness.iter_mut().zip(terms).for_each(|(sum, (t, norm))| *sum += (t * norm).powi(2));
        }
        closeness.iter().all(|sum| share * sum.sqrt() < 1.0)
    }

    /// One more step of back substitution, for T and the coefficients alike. The intercept's `row`
    /// ends with the standardized `target`.
    pub(super) fn with_intercept(mut self, row: RowRef<'_, f64>, target: Standardizer) -> Self {
        let (count, last) = self.inverse.shape();
        let known = product(row.subcols(1, count).as_mat(), self.inverse.as_ref());
        self.inverse = Mat::from_fn(count + 1, last + 1, |i, j| match (i, j) {
            (0, 0) => 1.0 / row[0],
            (0, j) if j == last => (row[count + 1] - known[(0, j - 1)]) / row[0],
            (0, j) => -known[(0, j - 1)] / row[0],
            (_, 0) => 0.0,
            (i, j) => self.inverse[(i - 1, j - 1)],
        });
        self.coordinates.insert(0, row[count + 1] + row[0] * (target.centre * target.scale));
        self
    }
}

/// The triangle of `rows` with the penalty's `root` below, as rows whose target is zero.
pub(super) fn penalized(rows: MatRef<'_, f64>, mut root: Mat<f64>) -> Mat<f64> {
    root.resize_with(root.nrows(), rows.ncols(), |_, _| 0.0);
    let mut triangle = Triangle::of(rows);
    triangle.absorb_rows(root.as_ref());
    triangle.into_matrix()
}
