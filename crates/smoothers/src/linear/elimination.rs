//! A fit whose large factor is solved in closed form, at a cost that is linear in its levels.
//!
//! Given the other coefficients, a level's effect is its mean residual, shrunk by any penalty. That
//! leaves a small problem in the other columns. `docs/methods/linear.md` has the algebra.

use estimator::Sample;
use faer::{Mat, MatRef};
use numeric::matrix::product;

use super::basis::{Basis, Term};
use super::penalty::Root;
use super::pivoted::{Pivoted, RANK_CUT};
use super::scaling::Scaling;
use super::shortening::{Shortening, Spreads, indicator_lengths};
use super::solution::{Level, Split};
use super::solved::{FAINT, Solved, penalized};
use super::span::independent_and_free;
use super::triangle::Triangle;
use super::within::Within;

pub(super) struct Elimination<'a> {
    basis: &'a Basis,
    scaling: &'a Scaling,
    sample: Sample<'a>,
    /// The absorbed factor, and its place among the terms.
    factor: (usize, &'a Term),
    within: Within,
    /// The length of each dense slope's column before centring.
    uncentred_norms: Vec<f64>,
}

impl<'a> Elimination<'a> {
    /// `None` unless there is an intercept, an absorbed factor, a row for each other column, and no
    /// penalty but a diagonal `root`. `sample` has the basis's expanded features.
    pub(super) fn new(
        basis: &'a Basis,
        scaling: &'a Scaling,
        sample: Sample<'a>,
        root: Option<&Root>,
    ) -> Option<Self> {
        let is_suited = basis.has_intercept() && !matches!(root, Some(Root::Dense(_)));
        let factor = basis.absorbed().filter(|_| is_suited)?;
        sample.present_rows().nth(basis.dense_width() - 1)?;
        let within = Within::new(basis, factor.1, scaling, sample);
        let uncentred_norm = |j: usize| {
            let column = scaling.columns[factor.1.column_beside(j)];
            within.length_about(j, -column.centre * column.scale)
        };
        let uncentred_norms = (1..basis.dense_width()).map(uncentred_norm).collect();
        Some(Self { basis, scaling, sample, factor, within, uncentred_norms })
    }

    /// The coefficients and the dense columns of T, with a row for every column of the basis. `None`
    /// where a faint penalty or weight leaves the rank in doubt, or a sum overflows.
    pub(super) fn solve(&self, root: Option<&Root>) -> Option<(Solved, Split)> {
        let levels = self.levels(root)?;
        let mut triangle = self.triangle(self.within.deviations.as_ref(), &levels, root);
        if !triangle.is_all_finite() {
            return None;
        }
        let mut slopes = Solved::of_triangle(triangle.get(1.., 1..));
        if root.is_some() {
            let norms = Vec::from_iter(
                (0..self.basis.dense_width()).map(|j| self.within.length_about(j, 0.0)),
            );
            if !slopes.are_apart(&norms[1..], FAINT) {
                let independent = Pivoted::of_all(self.within.deviations.as_ref(), &norms).rows;
                triangle = self.triangle(independent.as_ref(), &levels, root);
                slopes = Solved::of_triangle(triangle.get(1.., 1..));
            }
        }
        let is_independent = slopes.are_apart(&self.uncentred_norms, RANK_CUT);
        let absent = levels.iter().filter(|level| level.is_none()).count() - 1;
        let mut shortening = None;
        if !is_independent || absent > 0 {
            let factors = root.is_none().then(|| Spreads::all(self.basis, self.sample))?;
            let (mut lengths, mut free) =
                (self.centred_norms(), Mat::zeros(triangle.nrows() - 1, 0));
            if !is_independent {
                factors.iter().flat_map(Spreads::idle_columns).for_each(|j| lengths[j] = 0.0);
                (slopes, free) = self.solve_singular(triangle.as_ref(), &lengths);
            }
            shortening = Some(Shortening::new(self.extend(free, &levels, None), lengths, &factors));
        }

        let mut solved = slopes.with_intercept(triangle.row(0), self.scaling.target);
        solved.columns = self.extend(solved.columns, &levels, Some(solved.coordinates.len()));
        solved.deficiency += absent;
        let mut level_norms = vec![0.0; self.basis.width()];
        for level in levels.iter().flatten() {
            level_norms[level.column] = self.within.totals[level.code].sqrt();
        }
        let split = Split { term: self.factor.0, levels, shortening };
        solved.are_apart(&level_norms, RANK_CUT).then_some((solved, split))
    }

    /// One solution of `triangle` in the columns that have `lengths`, and the directions of the dense
    /// coefficients that are free among them.
    fn solve_singular(&self, triangle: MatRef<'_, f64>, lengths: &[f64]) -> (Solved, Mat<f64>) {
        let (body, count) = (triangle.get(1.., 1..), self.uncentred_norms.len());
        let live = (0..count).filter(|slope| lengths[self.factor.1.column_beside(slope + 1)] > 0.0);
        let (span, free) = independent_and_free(body, live.collect(), &self.uncentred_norms);
        let along = product(triangle.get(..1, 1..count + 1), free.as_ref());
        let free = Mat::from_fn(count + 1, free.ncols(), |j, k| match j {
            0 => -along[(0, k)] / triangle[(0, 0)],
            _ => free[(j - 1, k)],
        });
        (Solved::in_span(body, span), free)
    }

    /// As [`Split::levels`]. `None` if a penalized fit has a level with neither rows nor a penalty.
    fn levels(&self, root: Option<&Root>) -> Option<Vec<Option<Level>>> {
        let (Within { totals, means, .. }, target) = (&self.within, self.scaling.target);
        let first =
            if root.is_some() { 0 } else { totals.iter().position(|&total| total > 0.0)? };
        let level = |(code, &weight): (usize, &f64)| {
            let column = self.factor.1.column_of(code).filter(|_| code != first)?;
            let penalty = root.map_or(0.0, |root| root.column_norm(column - 1).powi(2));
            let (total, mean) = (weight + penalty, means[(code, means.ncols() - 1)]);
            let coordinate = weight / total.sqrt() * (mean + target.centre * target.scale);
            (total > 0.0).then_some(Level { code, column, penalty, total, coordinate })
        };
        let levels: Vec<_> = totals.iter().enumerate().map(level).collect();
        (root.is_none() || levels[1..].iter().all(Option::is_some)).then_some(levels)
    }

    /// The problem that is left in the dense columns. A level's mean counts in it as far as its own
    /// effect cannot follow.
    fn triangle(
        &self,
        deviations: MatRef<'_, f64>,
        levels: &[Option<Level>],
        root: Option<&Root>,
    ) -> Mat<f64> {
        let Within { totals, means, .. } = &self.within;
        let held_back = |code: usize| levels[code].map_or(1.0, |level| level.penalty / level.total);
        let roots = (0..levels.len()).map(|code| (code, (totals[code] * held_back(code)).sqrt()));
        let roots: Vec<_> = roots.filter(|&(_, root)| root > 0.0).collect();
        let rows =
            Mat::from_fn(roots.len(), means.ncols(), |i, j| roots[i].1 * means[(roots[i].0, j)]);
        let mut triangle = Triangle::of(deviations);
        triangle.absorb_rows(rows.as_ref());
        let Some(root) = root else { return triangle.into_matrix() };
        let of_slope = |j: usize| root.column_norm(self.factor.1.column_beside(j) - 1);
        let width = self.basis.dense_width();
        let rows =
            Mat::from_fn(width - 1, width, |i, j| if j == i + 1 { of_slope(j) } else { 0.0 });
        penalized(triangle.into_matrix().as_ref(), rows)
    }

    /// Adds to each column of `dense` coefficients the effects of the levels that go with it. Only the
    /// column `fitted` is fitted to the target, and the others to zero.
    fn extend(
        &self,
        mut dense: Mat<f64>,
        levels: &[Option<Level>],
        fitted: Option<usize>,
    ) -> Mat<f64> {
        let (width, columns) = dense.shape();
        dense.resize_with(width + 1, columns, |_, k| -f64::from(Some(k) == fitted));
        let (excess, mut all) = (
            product(self.within.means.as_ref(), dense.as_ref()),
            Mat::zeros(self.basis.width(), columns),
        );
        for k in 0..columns {
            let (all, excess) = (all.col_as_slice_mut(k), excess.col_as_slice(k));
            (0..width).for_each(|j| all[self.factor.1.column_beside(j)] = dense[(j, k)]);
            for level in levels.iter().flatten() {
                all[level.column] =
                    -excess[level.code] * (self.within.totals[level.code] / level.total);
            }
        }
        all
    }

    /// The length of each column of the basis once it is centred: 0 if that leaves only rounding.
    pub(super) fn centred_norms(&self) -> Vec<f64> {
        let (term, mut norms) = (self.factor.1, vec![0.0; self.basis.width()]);
        norms[term.columns.clone()].copy_from_slice(&indicator_lengths(&self.within.totals)[1..]);
        for (j, uncentred_norm) in (1..).zip(&self.uncentred_norms) {
            let norm = self.within.length_about(j, self.within.mean(j));
            norms[term.column_beside(j)] =
                if norm > RANK_CUT * uncentred_norm { norm } else { 0.0 };
        }
        norms
    }

    /// The weighted sum of squared residuals of these standardized `coefficients`.
    pub(super) fn residual_squares(&self, coefficients: &[f64]) -> f64 {
        let (Within { totals, means, deviations }, term) = (&self.within, self.factor.1);
        let dense = (0..self.basis.dense_width()).map(|j| coefficients[term.column_beside(j)]);
        let dense: Vec<f64> = dense.chain([-1.0]).collect();
        let dense = MatRef::from_column_major_slice(&dense, dense.len(), 1);
        let excess = product(means.as_ref(), dense);
        let of_level = |(code, total): (usize, &f64)| {
            total
                * (excess[(code, 0)] + term.column_of(code).map_or(0.0, |j| coefficients[j]))
                    .powi(2)
        };
        product(deviations.as_ref(), dense).squared_norm_l2()
            + totals.iter().enumerate().map(of_level).sum::<f64>()
    }
}
