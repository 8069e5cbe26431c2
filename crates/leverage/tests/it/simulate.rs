//! Seeded data, and a comparison of vectors.

use leverage::{Dataset, Seed};
use rand_distr::{Distribution, StandardNormal};

pub(crate) fn normals(seed: Seed, length: usize) -> Vec<f64> {
    StandardNormal.sample_iter(seed.rng()).take(length).collect()
}

/// Gaussian features, and then their sum plus standard noise.
pub(crate) fn columns(seed: Seed, rows: usize, features: u64) -> Vec<Vec<f64>> {
    let mut columns: Vec<Vec<f64>> = (0..=features).map(|j| normals(seed.child(j), rows)).collect();
    columns[features as usize] =
        (0..rows).map(|row| columns.iter().map(|x| x[row]).sum()).collect();
    columns
}

/// The last column is the target.
pub(crate) fn dataset(columns: &[Vec<f64>]) -> Dataset {
    let (target, features) = columns.split_last().unwrap();
    Dataset::from_columns(features, target).unwrap()
}

/// The tolerance is relative to each expected value.
#[track_caller]
pub(crate) fn assert_close(
    found: impl IntoIterator<Item = Option<f64>>,
    expected: &[f64],
    tolerance: f64,
) {
    let found: Vec<f64> = found.into_iter().flatten().collect();
    assert_eq!(found.len(), expected.len());
    for (found, expected) in found.iter().zip(expected) {
        assert!(
            (found - expected).abs() <= tolerance * expected.abs(),
            "{found} against {expected}"
        );
    }
}
