//! The populations that the experiments draw their samples from.

pub(crate) mod benchmarks;
pub(crate) mod curve;
pub(crate) mod line;
pub(crate) mod location;
pub(crate) mod regression;

use rand::RngExt;
use resample::Generator;

pub(crate) fn normal(rng: &mut Generator) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}
