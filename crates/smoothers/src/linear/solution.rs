//! From a reduced problem to coefficients, under the stated rule for singular ones.

use std::sync::Arc;

use estimator::{Error, Sample, parallel};
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Col, Mat, MatRef, Par};
use numeric::matrix::product;

use super::basis::{Basis, check_size};
use super::model::LinearModel;
use super::penalty::Root;
use super::reduced::Reduced;
use super::span::{self, RANK_CUT};
use super::triangle::Triangle;

/// The columns of a triangle's inverse that one thread solves for.
const PANEL: usize = 64;

/// A basis with its penalty: all that stays fixed from one resample to the next.
#[derive(Debug, Clone)]
pub(super) struct Criterion {
    pub(super) basis: Arc<Basis>,
    /// The root of Ω, and a positive λ.
    pub(super) penalty: Option<(Root, f64)>,
}

/// The minimum of a [`Criterion`] on one sample, all in that sample's standardized columns X.
#[derive(Debug, Clone)]
pub(super) struct Solution {
    pub(super) model: LinearModel,
    /// A matrix T such that T Tᵀ inverts XᵀWX + λΩ. The columns of Q = X T are then orthonormal
    /// under that matrix, and S = Q QᵀW.
    pub(super) whitening: Mat<f64>,
    /// QᵀW y for the uncentred target.
    pub(super) coordinates: Col<f64>,
    /// The root of λΩ.
    pub(super) root: Option<Root>,
    /// How many directions were left to the minimum-norm rule.
    pub(super) deficiency: usize,
}

impl Criterion {
    /// `sample` has the basis's expanded features.
    pub(super) fn solve(&self, sample: Sample<'_>) -> Result<Solution, Error> {
        self.solve_reduced(Reduced::new(&self.basis, sample)?)
    }

    pub(super) fn solve_reduced(&self, reduced: Reduced) -> Result<Solution, Error> {
        let root = self.penalty.as_ref();
        let root = root.map(|(root, l)| root.standardized(*l, &self.basis, &reduced.scaling));
        let slopes = solve_slopes(&self.basis, &reduced, root.as_ref())?;
        let Slopes { mut inverse, mut coordinates, deficiency } = slopes;

        if let Some(row) = &reduced.intercept_row {
            // One more step of back substitution, for T and the coefficients alike.
            let (count, last) = (reduced.slopes(), inverse.ncols());
            let known = product(row.subcols(1, count).as_mat(), inverse.as_ref());
            inverse = Mat::from_fn(count + 1, last + 1, |i, j| match (i, j) {
                (0, 0) => 1.0 / row[0],
                (0, j) if j == last => (row[count + 1] - known[(0, j - 1)]) / row[0],
                (0, j) => -known[(0, j - 1)] / row[0],
                (_, 0) => 0.0,
                (i, j) => inverse[(i - 1, j - 1)],
            });
            let target = reduced.scaling.target;
            coordinates.insert(0, row[count + 1] + row[0] * (target.centre * target.scale));
        }
        if !inverse.is_all_finite() {
            return Err(Error::Overflow { what: "the least-squares solution" });
        }

        let rank = coordinates.len();
        let model = LinearModel {
            basis: Arc::clone(&self.basis),
            scaling: Arc::new(reduced.scaling),
            standardized: inverse.col_as_slice(rank).to_vec(),
        };
        inverse.truncate(inverse.nrows(), rank);
        let coordinates = Col::from_fn(rank, |k| coordinates[k]);
        Ok(Solution { model, whitening: inverse, coordinates, root, deficiency })
    }
}

/// The part of a [`Solution`] that does not involve the intercept.
struct Slopes {
    /// T, and the coefficients as one more column.
    inverse: Mat<f64>,
    coordinates: Vec<f64>,
    deficiency: usize,
}

fn solve_slopes(basis: &Basis, reduced: &Reduced, root: Option<&Root>) -> Result<Slopes, Error> {
    let (body, count) = (reduced.body.as_ref(), reduced.slopes());
    let is_wide = body.nrows() <= count;

    if let Some(root @ Root::Diagonal(diagonal)) = root.filter(|_| is_wide)
        && let Some(span) = span::ridge_row_space(reduced, diagonal)
    {
        let restricted = span::restrict(body, span.as_ref());
        let triangle = penalized(restricted.as_ref(), root.times(span.as_ref()));
        return Ok(back_substitute(triangle.as_ref()).within(span.as_ref(), 0));
    }

    let stacked;
    let mut equations = body;
    if let Some(root) = root {
        check_size(count.max(1), count.max(1))?;
        stacked = penalized(body, root.to_dense());
        equations = stacked.as_ref();
    }
    if equations.nrows() > count {
        let slopes = back_substitute(equations);
        // Row j of T has length 1 / (the distance of column j from all the others).
        let mut closeness = vec![0.0; count];
        for k in 0..count {
            let terms = slopes.inverse.col_as_slice(k).iter().zip(&reduced.uncentred_norms);
            closeness.iter_mut().zip(terms).for_each(|(sum, (t, norm))| *sum += (t * norm).powi(2));
        }
        if closeness.iter().all(|sum| RANK_CUT * sum.sqrt() < 1.0) {
            return Ok(slopes);
        }
    }
    let span = span::minimum_norm(basis, reduced, equations.subcols(0, count));
    let triangle = Triangle::of(span::restrict(equations, span.as_ref()).as_ref()).into_matrix();
    Ok(back_substitute(triangle.as_ref()).within(span.as_ref(), count - span.ncols()))
}

/// The triangle of `rows` with the penalty's `root` below, as rows whose target is zero.
fn penalized(rows: MatRef<'_, f64>, mut root: Mat<f64>) -> Mat<f64> {
    root.resize_with(root.nrows(), rows.ncols(), |_, _| 0.0);
    let mut triangle = Triangle::of(rows);
    triangle.absorb_rows(root.as_ref());
    triangle.into_matrix()
}

/// Solves a triangle whose last column is the target.
fn back_substitute(triangle: MatRef<'_, f64>) -> Slopes {
    let count = triangle.ncols() - 1;
    let target = triangle.get(..count, count);
    let mut inverse = Mat::identity(count, count + 1);
    inverse.col_mut(count).copy_from(target);
    // The inverse is a triangle too, so a panel of its columns needs only the rows down to its end.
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
    Slopes { inverse, coordinates: target.iter().copied().collect(), deficiency: 0 }
}

impl Slopes {
    /// Turns a solution in the coordinates of `span` into one for the slopes themselves.
    fn within(self, span: MatRef<'_, f64>, deficiency: usize) -> Self {
        Self { inverse: product(span, self.inverse.as_ref()), deficiency, ..self }
    }
}
