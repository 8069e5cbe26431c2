//! A fitted kernel smoother.

use estimator::{Error, Features, Model, Predictions};

use super::direct::{Source, Window};
use crate::curve::{Member, Points, all_finite, new_x};

/// A fitted [`Kernel`](crate::Kernel).
#[derive(Debug, Clone)]
pub struct KernelModel {
    pub(super) points: Points,
    pub(super) window: Window,
}

impl Model for KernelModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let source = Source { points: &self.points, member: &Member::Whole, window: self.window };
        let values = new_x(features)?.values().iter().map(|&x| source.fit_directly(x).value);
        Ok(all_finite(values.collect())?.into())
    }
}
