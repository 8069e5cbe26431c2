//! Section 3: a centre to estimate, from values of which some are ten times as noisy.

use ensemble::Bag;
use estimator::{Column, Dataset, Error, Features, Learner, Seed};
use learners::Median;
use rand::RngExt;
use resample::Resamples;
use statrs::statistics::Statistics;

use super::normal;

pub(crate) const ROWS: usize = 20;
pub(crate) const BAGS: usize = 100;

/// Equation 1. A seed gives the same underlying draws for every `contamination`.
pub(crate) fn draw(contamination: f64, seed: Seed) -> Vec<f64> {
    let mut rng = seed.rng();
    let value = |_| normal(&mut rng) * if rng.random::<f64>() < contamination { 10.0 } else { 1.0 };
    (0..ROWS).map(value).collect()
}

pub(crate) fn dataset(values: &[f64]) -> Result<Dataset, Error> {
    Dataset::new(Features::new(values.len(), Vec::new())?, Column::numeric("x", values)?)
}

/// The plain and the bagged median.
pub(crate) fn medians(data: &Dataset, resamples: &Resamples) -> Result<[f64; 2], Error> {
    let median = Median::new(data)?;
    let plain = median.fit(data.sample(), Seed::default())?;
    let bag = Bag::new(&median, resamples).fit(data.sample(), Seed::default())?;
    Ok([plain.value(), bag.members().iter().map(|member| member.value()).mean()])
}
