//! Where the slopes may lie when the rows alone do not fix them.
//!
//! A span is a matrix, of whose columns the solution is a combination. Within it the problem has full
//! rank.

use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Col, ColRef, Mat, MatRef, Par};
use numeric::matrix::{columns_mut, orthonormal_basis, product};
use numeric::vector;

use super::basis::Basis;
use super::pivoted::{Pivoted, RANK_CUT};
use super::reduced::Reduced;
use super::triangle::Triangle;

/// Equations this far from dependent, on the same scale, are nowhere near the rank cut.
const CLEARLY_APART: f64 = 1e-6;

/// The span of the shortest solution of the equations `rows`, where length is measured on
/// standardized columns and with one column for every level of a factor, its reference included.
///
/// So the answer depends neither on units nor on the order of columns and levels.
pub(super) fn minimum_norm(basis: &Basis, reduced: &Reduced, rows: MatRef<'_, f64>) -> Mat<f64> {
    // An absent level has no length of its own to judge a faint penalty by.
    let constant = reduced.intercept_row.as_ref().map_or(1.0, |row| row[0].abs());
    let norms =
        reduced.uncentred_norms.iter().map(|&norm| if norm > 0.0 { norm } else { constant });
    let norms: Vec<f64> = norms.collect();
    if rows.nrows() < rows.ncols() {
        let standardized = Standardized::new(basis, reduced, &norms, rows);
        if let Some(row_space) = standardized.row_space_if_independent() {
            return standardized.to_slopes(row_space.as_ref());
        }
    }
    let independent = Pivoted::of_all(rows, &norms).rows;
    let standardized = Standardized::new(basis, reduced, &norms, independent.as_ref());
    standardized.to_slopes(orthonormal_basis(standardized.directions.as_ref()).as_ref())
}

/// The equations along each slope, and then along each reference level.
struct Standardized {
    /// A row of length 1 for each direction, or of zeros if the equations do not vary along it.
    directions: Mat<f64>,
    /// What each was multiplied by.
    factors: Vec<f64>,
    /// The least share of its uncentred norm that any kept.
    least_share: f64,
    /// The slopes that move together for each reference level, with their signs.
    references: Vec<Vec<(usize, f64)>>,
}

impl Standardized {
    fn new(basis: &Basis, reduced: &Reduced, norms: &[f64], rows: MatRef<'_, f64>) -> Self {
        let (references, of_references): (Vec<_>, Vec<_>) =
            reference_levels(basis, reduced).into_iter().unzip();
        let mut columns = rows.to_owned();
        for slopes in &references {
            let mut column = Col::zeros(rows.nrows());
            slopes.iter().for_each(|&(j, sign)| column += rows.col(j) * sign);
            columns.push_col(column.as_ref());
        }
        let mut least_share = 1.0;
        let factor = |(column, &uncentred_norm): (ColRef<'_, f64>, &f64)| {
            let norm = column.norm_l2();
            if norm <= RANK_CUT * uncentred_norm {
                return 0.0;
            }
            least_share = f64::min(least_share, norm / uncentred_norm);
            norm.recip()
        };
        let factors: Vec<f64> =
            columns.col_iter().zip(norms.iter().chain(&of_references)).map(factor).collect();
        let directions =
            Mat::from_fn(factors.len(), rows.nrows(), |k, i| columns[(i, k)] * factors[k]);
        Self { directions, factors, least_share, references }
    }

    /// A nearly orthonormal basis of the equations, if they are far from dependent. That takes no
    /// pivoting to see.
    fn row_space_if_independent(&self) -> Option<Mat<f64>> {
        let count = Some(self.directions.ncols()).filter(|&count| count > 0)?;
        let (triangle, mut inverse) =
            (Triangle::of(self.directions.as_ref()).into_matrix(), Mat::identity(count, count));
        solve_upper_triangular_in_place(triangle.as_ref(), inverse.as_mut(), Par::Seq);
        let is_apart =
            inverse.is_all_finite() && CLEARLY_APART * inverse.norm_l2() < self.least_share;
        is_apart.then(|| product(self.directions.as_ref(), inverse.as_ref()))
    }

    /// Takes columns with an entry for each direction to the slopes.
    fn to_slopes(&self, row_space: MatRef<'_, f64>) -> Mat<f64> {
        let slopes = self.factors.len() - self.references.len();
        let mut span = row_space.to_owned();
        for column in columns_mut(span.as_mut()) {
            vector::multiply(column, &self.factors);
            for (reference, k) in self.references.iter().zip(slopes..) {
                reference.iter().for_each(|&(j, sign)| column[j] += sign * column[k]);
            }
        }
        span.truncate(slopes, span.ncols());
        span
    }
}

/// The span of the ridge solution with the diagonal `root`: it has one dimension per row, however
/// many columns there are. `None` if a column that matters goes unpenalized.
pub(super) fn ridge_row_space(reduced: &Reduced, root: &[f64]) -> Option<Mat<f64>> {
    let rows = reduced.body.subcols(0, root.len());
    let varies = |j: usize| rows.col(j).norm_l2() > RANK_CUT * reduced.uncentred_norms[j];
    let live: Vec<usize> = (0..root.len()).filter(|&j| varies(j)).collect();
    if live.iter().any(|&j| root[j] == 0.0) {
        return None;
    }
    let columns = Mat::from_fn(live.len(), rows.nrows(), |k, i| rows[(i, live[k])] / root[live[k]]);
    let row_space = orthonormal_basis(columns.as_ref());
    let mut span = Mat::zeros(root.len(), row_space.ncols());
    for (&j, row) in live.iter().zip(row_space.row_iter()) {
        span.row_mut(j).copy_from(row / root[j]);
    }
    Some(span)
}

/// The span of as many of the `live` columns of `rows` as their rank, and for each of the other live
/// ones a direction in which the equations do not change.
pub(super) fn independent_and_free(
    rows: MatRef<'_, f64>,
    live: Vec<usize>,
    norms: &[f64],
) -> (Mat<f64>, Mat<f64>) {
    let Pivoted { rows, order } = Pivoted::new(rows, live, norms);
    let (independent, dependent) = order.split_at(rows.nrows());
    let [triangle, mut shares] = [independent, dependent]
        .map(|columns| Mat::from_fn(rows.nrows(), columns.len(), |i, k| rows[(i, columns[k])]));
    solve_upper_triangular_in_place(triangle.as_ref(), shares.as_mut(), Par::Seq);
    let [span, own] = [independent, dependent]
        .map(|columns| Mat::from_fn(norms.len(), columns.len(), |j, k| f64::from(j == columns[k])));
    let free = own - product(span.as_ref(), shares.as_ref());
    (span, free)
}

/// The direction of each reference level: up with the constant, and down with the other levels.
fn reference_levels(basis: &Basis, reduced: &Reduced) -> Vec<(Vec<(usize, f64)>, f64)> {
    let slopes = |first_level: usize| {
        let factors = basis.terms().iter().filter(move |t| t.first_level == Some(first_level));
        factors.map(|term| term.columns.clone().map(|j| j - basis.first_slope()))
    };
    // With no intercept, the constant is the sum of the levels of the first factor.
    let constant = || slopes(0).flatten().map(|j| (j, 1.0));
    let constant_norm = match &reduced.intercept_row {
        Some(row) => row[0].abs(),
        None => constant().fold(0.0, |norm, (j, _)| reduced.uncentred_norms[j].hypot(norm)),
    };
    let direction = |others| constant().chain(Iterator::map(others, |j| (j, -1.0))).collect();
    slopes(1).map(|others| (direction(others), constant_norm)).collect()
}

/// `rows` in the coordinates of `span`, beside `target`.
pub(super) fn restrict(rows: MatRef<'_, f64>, span: MatRef<'_, f64>) -> Mat<f64> {
    let mut restricted = product(rows.subcols(0, span.nrows()), span);
    restricted.push_col(rows.col(span.nrows()));
    restricted
}
