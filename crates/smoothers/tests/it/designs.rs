//! Seeded data sets, and a comparison of vectors.

use estimator::{Column, Dataset, Features, Seed};
use rand::RngExt;
use rand_distr::StandardNormal;

pub(crate) fn normals(seed: Seed, length: usize) -> Vec<f64> {
    let mut rng = seed.rng();
    (0..length).map(|_| rng.sample(StandardNormal)).collect()
}

/// Gaussian features, then a factor for each of `factors` levels. Levels get rarer towards both
/// ends, so resamples often lack some, the reference among them.
pub(crate) fn random(seed: Seed, rows: usize, numeric: usize, factors: &[usize]) -> Dataset {
    let mut columns: Vec<Column> = (0..numeric as u64)
        .map(|j| Column::numeric(&format!("x{j}"), normals(seed.child(j), rows)).unwrap())
        .collect();
    for (&levels, j) in factors.iter().zip(1000..) {
        let level =
            |z: &f64| (levels as f64 * (0.5 + z / 6.5)).clamp(0.0, levels as f64 - 1.0) as u32;
        let codes: Vec<u32> = normals(seed.child(j), rows).iter().map(level).collect();
        let names = (0..levels).map(|level| level.to_string()).collect();
        columns.push(Column::categorical(&format!("f{j}"), &codes, names).unwrap());
    }
    let mut y = normals(seed.child(u64::MAX), rows);
    for column in &columns {
        y.iter_mut().zip(column.values()).for_each(|(y, x)| *y += 0.5 * x);
    }
    Dataset::new(Features::new(rows, columns).unwrap(), Column::numeric("y", y).unwrap()).unwrap()
}

pub(crate) fn with_columns(data: &Dataset, columns: Vec<Column>) -> Dataset {
    Dataset::new(Features::new(data.rows(), columns).unwrap(), data.target().clone()).unwrap()
}

pub(crate) fn factor(name: &str, levels: u32, codes: impl Iterator<Item = u32>) -> Column {
    let names = (0..levels).map(|level| level.to_string()).collect();
    Column::categorical(name, &codes.collect::<Vec<_>>(), names).unwrap()
}

pub(crate) fn weighted(data: Dataset, seed: Seed) -> Dataset {
    let weights: Vec<f64> =
        normals(seed.child(77_777), data.rows()).iter().map(|z| z.exp()).collect();
    data.with_weights(weights).unwrap()
}

/// The tolerance is relative to the largest expected value.
#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    let allowed = tolerance * expected.iter().fold(0.0, |largest, x| x.abs().max(largest));
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= allowed, "{found} against {expected} at {index}");
    }
}
