use std::slice;

use estimator::{Error, Features, Model, Predictions, Sample};
use numeric::mean::mean_of;

/// A fitted [`Mean`](crate::Mean) or [`Median`](crate::Median). It ignores the features.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Location(pub(super) f64);

impl Location {
    /// The estimate.
    pub fn value(self) -> f64 {
        self.0
    }
}

impl Model for Location {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        Ok(vec![self.0; features.rows()].into())
    }

    fn merge(models: &[Self]) -> Option<Self> {
        mean_of(models.iter().map(|model| slice::from_ref(&model.0))).pop().map(Self)
    }
}

/// Whether every row weighs 1 in the loss.
pub(super) fn is_unweighted(sample: Sample<'_>) -> bool {
    (0..sample.rows()).all(|row| sample.loss_weight(row) == 1.0)
}
