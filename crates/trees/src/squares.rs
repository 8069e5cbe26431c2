//! The weighted sum of squares: the impurity of regression, and of two classes.

use std::ops::AddAssign;

use numeric::unit_scale;

use crate::node::Row;
use crate::scale::weight_scaler;
use crate::scan::Criterion;

/// The weight of some rows, and the sum of their weighted residuals.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mass {
    pub(crate) weight: f64,
    pub(crate) sum: f64,
}

impl AddAssign for Mass {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.sum += other.sum;
    }
}

/// A weighted mean in two parts, which keep the digits that a huge offset would take.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Mean {
    /// The parts are in units of the responses times this.
    scale: f64,
    rough: f64,
    correction: f64,
    /// The sum of the rescaled weights.
    weight: f64,
}

impl Mean {
    pub(crate) fn of(rows: &[Row]) -> Self {
        Self::weighted(rows, &weight_scaler(rows), &|row| row.response)
    }

    fn weighted(
        rows: &[Row],
        weight_of: &impl Fn(&Row) -> f64,
        response: &impl Fn(&Row) -> f64,
    ) -> Self {
        let scale = unit_scale(rows.iter().map(response));
        let weight = rows.iter().map(weight_of).sum();
        let mean_from = |origin: f64| {
            let term = |row| weight_of(row) * (response(row) * scale - origin);
            rows.iter().map(term).sum::<f64>() / weight
        };
        let rough = mean_from(0.0);
        Self { scale, rough, correction: mean_from(rough), weight }
    }

    pub(crate) fn value(self) -> f64 {
        (self.rough + self.correction) / self.scale
    }

    /// This mean less another.
    pub(crate) fn minus(self, other: Self) -> f64 {
        let rough = self.rough / self.scale - other.rough / other.scale;
        rough + (self.correction / self.scale - other.correction / other.scale)
    }

    /// The mean once `change`, a weight and a weighted residual, is added to its rows.
    pub(crate) fn after(self, change: Mass) -> Self {
        let weight = self.weight + change.weight;
        Self { correction: self.correction + change.sum / weight, weight, ..self }
    }

    /// How far `response` lies above the mean, in the rescaled units.
    pub(crate) fn residual(self, response: f64) -> f64 {
        response * self.scale - self.rough - self.correction
    }
}

/// Rows, or levels, as weights and weighted residuals. The residuals sum to zero.
#[derive(Debug, Clone)]
pub(crate) struct Squares {
    pub(crate) masses: Vec<Mass>,
    pub(crate) weight: f64,
    pub(crate) impurity: f64,
}

impl Squares {
    /// Centers and rescales the node's own rows, so that an outlier elsewhere costs no digit.
    pub(crate) fn new(rows: &[Row], response: impl Fn(&Row) -> f64) -> (Self, Mean) {
        let weight_of = weight_scaler(rows);
        let mean = Mean::weighted(rows, &weight_of, &response);
        let mut impurity = 0.0;
        let mass = |row| {
            let (weight, residual) = (weight_of(row), mean.residual(response(row)));
            impurity += weight * residual * residual;
            Mass { weight, sum: weight * residual }
        };
        let masses = rows.iter().map(mass).collect();
        (Self { masses, weight: mean.weight, impurity }, mean)
    }
}

impl Criterion for Squares {
    type Sums = Mass;

    fn weight(&self) -> f64 {
        self.weight
    }

    fn impurity(&self) -> f64 {
        self.impurity
    }

    #[inline]
    fn accumulator(&self) -> impl FnMut(usize) -> Mass {
        let (masses, mut total) = (self.masses.as_slice(), Mass::default());
        move |position| {
            total += masses[position];
            total
        }
    }

    #[inline]
    fn weight_and_deviation(&self, Mass { weight, sum }: Mass) -> (f64, f64) {
        (weight, sum * sum)
    }
}
