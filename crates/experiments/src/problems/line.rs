//! The line y = x, with standard normal x and noise, to which rows far out in x are added.

use estimator::{Dataset, Error};
use resample::Generator;

use super::normal;

/// Where a leverage point lies.
pub(crate) const FAR: f64 = 10.0;
/// With one leverage point, a sample has 20 rows.
pub(crate) const ORDINARY_ROWS: usize = 19;

pub(crate) fn draw(rows: usize, rng: &mut Generator) -> Vec<(f64, f64)> {
    let point = |_| {
        let x = normal(rng);
        (x, x + normal(rng))
    };
    (0..rows).map(point).collect()
}

/// The `ordinary` rows, followed by the `added` ones.
pub(crate) fn dataset(ordinary: &[(f64, f64)], added: &[(f64, f64)]) -> Result<Dataset, Error> {
    let (x, y): (Vec<f64>, Vec<f64>) = ordinary.iter().chain(added).copied().unzip();
    Dataset::from_columns(&[x], &y)
}
