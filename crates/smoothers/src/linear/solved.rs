//! From a triangle of equations to coefficients, under the stated rule for singular ones.

use estimator::{Error, parallel};
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Mat, MatRef, Par, RowRef};
use numeric::matrix::product;

use super::basis::{Basis, check_size};
use super::penalty::Root;
use super::pivoted::{Pivoted, RANK_CUT};
use super::reduced::Reduced;
use super::scaling::Standardizer;
use super::span;
use super::triangle::Triangle;

/// The columns of a triangle's inverse that one thread solves for.
const PANEL: usize = 64;
/// If penalized columns are this near to dependent, as standardized, the rounding in their rows could
/// reach the eighth digit. Those rows are then first cut to their rank.
pub(super) const FAINT: f64 = 1e-4;

/// The solution of some equations.
pub(super) struct Solved {
    /// Those of T, and then the coefficients.
    pub(super) columns: Mat<f64>,
    pub(super) coordinates: Vec<f64>,
    pub(super) deficiency: usize,
}

impl Solved {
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
            let norms = reduced.standardized_norms();
            if !slopes.are_apart(&norms, FAINT) {
                stacked = penalized(Pivoted::of_all(body, &norms).rows.as_ref(), root.to_dense());
            } else if slopes.are_apart(&reduced.uncentred_norms, RANK_CUT) {
                return Ok(slopes);
            }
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
        let mut columns = Mat::identity(count, count + 1);
        columns.col_mut(count).copy_from(target);
        // The inverse is a triangle too, so a panel of its columns needs only the rows down to its
        // end.
        let (mut panels, mut rest) = (Vec::new(), columns.as_mut());
        for run in parallel::even_runs(0..count + 1, PANEL) {
            let panel;
            (panel, rest) = rest.split_at_col_mut(run.len());
            panels.push(panel.subrows_mut(0, count.min(run.end)));
        }
        parallel::map(panels, PANEL * count * count / 60, |panel| {
            let side = panel.nrows();
            solve_upper_triangular_in_place(triangle.get(..side, ..side), panel, Par::Seq);
        });
        Self { columns, coordinates: target.iter().copied().collect(), deficiency: 0 }
    }

    /// Solves `equations` within a `span` on which they have full rank.
    pub(super) fn in_span(equations: MatRef<'_, f64>, span: Mat<f64>) -> Self {
        let triangle =
            Triangle::of(span::restrict(equations, span.as_ref()).as_ref()).into_matrix();
        Self::of_triangle(triangle.as_ref()).within(span.as_ref(), span.nrows() - span.ncols())
    }

    /// Turns a solution in the coordinates of `span` into one for the slopes themselves.
    fn within(self, span: MatRef<'_, f64>, deficiency: usize) -> Self {
        Self { columns: product(span, self.columns.as_ref()), deficiency, ..self }
    }

    /// Whether every column is further from the others than this `share` of its entry of `norms`.
    pub(super) fn are_apart(&self, norms: &[f64], share: f64) -> bool {
        // Row j of T has length 1 / (the distance of column j from all the others).
        let mut closeness = vec![0.0; norms.len()];
        for k in 0..self.coordinates.len() {
            let terms = self.columns.col_as_slice(k).iter().zip(norms);
            closeness.iter_mut().zip(terms).for_each(|(sum, (t, norm))| *sum += (t * norm).powi(2));
        }
        closeness.iter().all(|sum| share * sum.sqrt() < 1.0)
    }

    /// One more step of back substitution, for T and the coefficients alike. The intercept's `row`
    /// ends with the standardized `target`.
    pub(super) fn with_intercept(mut self, row: RowRef<'_, f64>, target: Standardizer) -> Self {
        let (count, last) = self.columns.shape();
        let known = product(row.subcols(1, count).as_mat(), self.columns.as_ref());
        let mut columns = Mat::zeros(count + 1, last + 1);
        columns[(0, 0)] = 1.0 / row[0];
        for k in 0..last {
            let (column, target) =
                (columns.col_as_slice_mut(k + 1), if k + 1 == last { row[count + 1] } else { 0.0 });
            column[0] = (target - known[(0, k)]) / row[0];
            column[1..].copy_from_slice(self.columns.col_as_slice(k));
        }
        self.columns = columns;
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
