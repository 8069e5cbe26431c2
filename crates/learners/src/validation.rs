//! What choosing a tuning value by cross-validation needs.

use std::collections::HashSet;

use estimator::resample::{Plan, Scheme};
use estimator::{Dataset, Error, Seed};

use crate::scale;

/// Cross-validation predicts about this many rows at most.
pub(crate) const HELD_OUT_ROWS: usize = 2_000;

/// Losses this close, relative to their size, differ only by rounding.
const DRAW: f64 = 1e-10;

/// One split of the data.
pub(crate) struct Fold {
    /// 1 for the rows to fit, and 0 for the others.
    pub(crate) counts: Vec<f64>,
    /// The rows to predict.
    pub(crate) held_out: Vec<usize>,
}

/// Up to `folds` random splits that keep `groups` whole. There are none for a single row.
pub(crate) fn folds(
    data: &Dataset,
    folds: usize,
    groups: Option<&[u32]>,
    seed: Seed,
) -> Result<Vec<Fold>, Error> {
    if data.rows() == 1 {
        return Ok(Vec::new());
    }
    let units = groups.map_or(data.rows(), |groups| groups.iter().collect::<HashSet<_>>().len());
    let bags = folds.min(units);
    let plan = Plan { scheme: Scheme::KFold, bags, seed, groups, ..Plan::default() };
    let present: Vec<usize> = data.sample().present_rows().collect();
    let splits = plan.draw(data.rows())?;
    let usable = splits.iter().filter_map(|counts| {
        let held_out: Vec<_> =
            present.iter().copied().filter(|&row| counts.get(row) == 0.0).collect();
        let has_both = (1..present.len()).contains(&held_out.len());
        has_both.then(|| Fold { counts: counts.to_vec(), held_out })
    });
    Ok(usable.collect())
}

/// At most `most` of `rows`, evenly spaced.
pub(crate) fn thin(rows: &[usize], most: usize) -> Vec<usize> {
    let kept = rows.len().min(most);
    (0..kept).map(|index| rows[index * rows.len() / kept]).collect()
}

/// The weighted loss of a row's outputs: the squared error, or for classes the Brier score.
pub(crate) fn loss(data: &Dataset) -> impl Fn(usize, &[f64]) -> f64 + Sync {
    let sample = data.sample();
    let unit = scale::unit(data, data.target());
    move |row, outputs| {
        let y = sample.target()[row];
        let miss = |(class, output): (usize, &f64)| match sample.classes() {
            Some(_) => output - f64::from(class == y as usize),
            None => output * unit - y * unit,
        };
        sample.weight(row) * outputs.iter().enumerate().map(|o| miss(o).powi(2)).sum::<f64>()
    }
}

/// The first of `candidates` whose loss is least. Those past the end of `losses` were not tried.
pub(crate) fn best<T: Copy>(candidates: &[T], losses: &[f64]) -> T {
    let least = losses.iter().copied().fold(f64::INFINITY, f64::min);
    let first = losses.iter().position(|&loss| loss <= least * (1.0 + DRAW));
    candidates[first.unwrap_or_default()]
}
