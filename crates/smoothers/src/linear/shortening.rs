//! From any solution of a singular problem to the shortest, given the few directions that are free.
//!
//! Length is as in [`span`](super::span), which needs a matrix of all columns by all columns.

use estimator::Sample;
use faer::linalg::triangular_solve::solve_upper_triangular_in_place;
use faer::{Mat, MatMut, Par};
use numeric::matrix::{add_product, product};

use super::basis::{Basis, Term};

/// The map β → β + U G β, which changes no fitted value of a present row.
#[derive(Debug, Clone)]
pub(super) struct Shortening {
    directions: Mat<f64>,
    amounts: Mat<f64>,
}

/// A factor, with the length of each level's centred indicator: 0 if the level is absent or alone.
pub(super) struct Spreads<'a> {
    term: &'a Term,
    lengths: Vec<f64>,
}

impl<'a> Spreads<'a> {
    /// Those of every factor. `sample` has the basis's expanded features.
    pub(super) fn all(basis: &'a Basis, sample: Sample<'_>) -> Vec<Self> {
        let terms = basis.terms().iter().zip(sample.features().columns());
        let factors = terms.filter(|(term, _)| term.first_level.is_some()).map(|(term, column)| {
            let mut totals = vec![0.0; term.levels()];
            for row in sample.present_rows() {
                totals[column.values()[row] as usize] += sample.loss_weight(row);
            }
            Self { term, lengths: indicator_lengths(&totals) }
        });
        factors.collect()
    }

    /// The columns whose coefficients may start at zero: those of the levels that do not vary, and
    /// of the first that does, which stands in for an absent reference.
    pub(super) fn idle_columns(&self) -> impl Iterator<Item = usize> {
        let first = self.lengths.iter().position(|&length| length > 0.0);
        let levels = 0..self.lengths.len();
        let idle = levels.filter(move |&level| self.lengths[level] == 0.0 || Some(level) == first);
        idle.filter_map(|level| self.term.column_of(level))
    }
}

/// The length of each level's centred indicator, given their total weights.
pub(super) fn indicator_lengths(totals: &[f64]) -> Vec<f64> {
    let (all, heaviest) = (totals.iter().sum::<f64>(), totals.iter().copied().fold(0.0, f64::max));
    // One level can so outweigh the rest that a difference would lose them.
    let lighter = || totals.iter().filter(|&&total| total < heaviest).sum();
    let others = |total: f64| if total > 0.75 * all { lighter() } else { all - total };
    totals.iter().map(|&total| total.sqrt() * (others(total) / all).sqrt()).collect()
}

impl Shortening {
    /// For solutions that are zero in the idle columns. The columns of `free` are zero there too, and
    /// change no fitted value. `lengths` has that of each numeric column once it is centred.
    pub(super) fn new(free: Mat<f64>, mut lengths: Vec<f64>, factors: &[Spreads<'_>]) -> Self {
        let varying: Vec<_> =
            factors.iter().filter(|factor| factor.lengths.iter().any(|&l| l > 0.0)).collect();
        for Spreads { term, lengths: of_levels } in factors {
            lengths[term.columns.clone()].copy_from_slice(&of_levels[1..]);
        }

        // With a column for every level, each factor can also rise as the intercept falls.
        let ((width, tangles), mut directions) = (free.shape(), free);
        directions.resize_with(width, tangles + varying.len(), |_, _| 0.0);
        let mut measured =
            Mat::from_fn(width, directions.ncols(), |j, k| lengths[j] * directions[(j, k)]);
        measured.resize_with(width + varying.len(), directions.ncols(), |_, _| 0.0);
        for (index, Spreads { term, lengths }) in varying.into_iter().enumerate() {
            let (k, rise) = (tangles + index, |level: usize| f64::from(lengths[level] > 0.0));
            measured[(width + index, k)] = lengths[0];
            directions[(0, k)] = rise(0) - 1.0;
            for (level, j) in (1..).zip(term.columns.clone()) {
                (measured[(j, k)], directions[(j, k)]) = (lengths[level], rise(level) - rise(0));
            }
        }

        let mut amounts = Mat::zeros(0, width);
        if directions.ncols() > 0 {
            let factors = measured.qr();
            let unit = factors.compute_thin_Q();
            amounts = Mat::from_fn(unit.ncols(), width, |k, j| -unit[(j, k)] * lengths[j]);
            solve_upper_triangular_in_place(factors.thin_R(), amounts.as_mut(), Par::Seq);
        }
        Self { directions, amounts }
    }

    pub(super) fn apply(&self, coefficients: &mut [f64]) {
        self.apply_to_columns(MatMut::from_column_major_slice_mut(
            coefficients,
            self.amounts.ncols(),
            1,
        ));
    }

    pub(super) fn apply_to_columns(&self, columns: MatMut<'_, f64>) {
        let amounts = product(self.amounts.as_ref(), columns.as_ref());
        add_product(columns, self.directions.as_ref(), amounts.as_ref(), 1.0);
    }
}
