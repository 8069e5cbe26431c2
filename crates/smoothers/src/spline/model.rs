//! A fitted spline.

use estimator::{Error, Features, Model, Predictions};

use super::filter::Stiffness;
use crate::curve::{Points, all_finite, new_x};

/// A fitted [`Spline`](crate::Spline): cubic between its knots and straight beyond them.
#[derive(Debug, Clone)]
pub struct SplineModel {
    knots: Vec<f64>,
    values_and_slopes: Vec<[f64; 2]>,
    x_unit: f64,
}

impl SplineModel {
    /// `knots` must be distinct, and there must be one.
    pub(super) fn new(knots: Points, stiffness: Stiffness) -> Self {
        let values_and_slopes = stiffness.solve(&knots).map(|at| [at.value, at.slope]).collect();
        Self { knots: knots.x, values_and_slopes, x_unit: stiffness.x_unit }
    }

    fn value(&self, x: f64) -> f64 {
        let right = self.knots.partition_point(|&knot| knot <= x);
        let left = right.saturating_sub(1);
        let [value, slope] = self.values_and_slopes[left];
        if right == 0 || right == self.knots.len() {
            return value + slope * ((x - self.knots[left]) / self.x_unit);
        }
        // Hermite's cubic, written alike from both ends so that it is accurate near either.
        let [next_value, next_slope] = self.values_and_slopes[right];
        let width = self.knots[right] - self.knots[left];
        let (gone, to_go) = ((x - self.knots[left]) / width, (self.knots[right] - x) / width);
        let length = width / self.x_unit;
        to_go * to_go * (value * (1.0 + 2.0 * gone) + slope * length * gone)
            + gone * gone * (next_value * (1.0 + 2.0 * to_go) - next_slope * length * to_go)
    }
}

impl Model for SplineModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let values = new_x(features)?.values().iter().map(|&x| self.value(x));
        Ok(all_finite(values.collect())?.into())
    }
}
