//! Data and comparisons for the tests of splines and kernels.

use estimator::{Dataset, Features, Learner, Model, Sample, Seed};
use rand::RngExt;

/// A column of the motorcycle fixture, which names them and their sources.
pub(crate) fn mcycle_column(column: usize) -> Vec<f64> {
    let lines = include_str!("../../tests/data/mcycle.csv").lines();
    let cell = |line: &str| line.split(',').nth(column).unwrap().parse().unwrap();
    lines.filter(|line| !line.starts_with('#')).map(cell).collect()
}

pub(crate) fn weighted_mcycle() -> Dataset {
    dataset(&mcycle_column(0), &mcycle_column(1)).with_weights(mcycle_column(2)).unwrap()
}

pub(crate) fn dataset(x: &[f64], y: &[f64]) -> Dataset {
    Dataset::from_columns(&[x], y).unwrap()
}

pub(crate) fn x_of(data: &Dataset) -> &[f64] {
    data.features().columns()[0].values()
}

/// A noisy wave at unsorted x = `place(u)` for uniform u, with uneven precision.
pub(crate) fn wave(rows: usize, seed: u64, place: impl Fn(f64) -> f64) -> Dataset {
    let mut rng = Seed::default().child(seed).rng();
    let u: Vec<f64> = (0..rows).map(|_| rng.random()).collect();
    let weights: Vec<f64> = (0..rows).map(|_| rng.random_range(0.5..2.0)).collect();
    let response =
        |(u, weight): (&f64, &f64)| (6.0 * u).sin() + rng.random_range(-0.5..0.5) / weight.sqrt();
    let y: Vec<f64> = u.iter().zip(&weights).map(response).collect();
    dataset(&u.into_iter().map(place).collect::<Vec<_>>(), &y).with_weights(weights).unwrap()
}

pub(crate) fn values(model: &impl Model, x: &[f64]) -> Vec<f64> {
    model.predict(&Features::from_columns(&[x]).unwrap()).unwrap().into_values()
}

pub(crate) fn predict(learner: &impl Learner, sample: Sample<'_>, x: &[f64]) -> Vec<f64> {
    values(&learner.fit(sample, Seed::default()).unwrap(), x)
}

/// The tolerance is relative for values above 1.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        let allowed = tolerance * expected.abs().max(1.0);
        assert!((found - expected).abs() <= allowed, "{found} against {expected} at {index}");
    }
}
