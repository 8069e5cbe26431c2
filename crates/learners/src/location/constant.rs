use estimator::{Error, Features, Model, Predictions};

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
}
