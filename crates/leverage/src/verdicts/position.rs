//! How unusual each row's features are.

use estimator::{Error, Sample, parallel};
use smoothers::LinearFit;

use super::verdict::{Scored, leverage_cut};
use crate::spread::{Bulk, all_known};

/// A cell this many widths from its column's median would cost the other rows their digits.
const WILD: f64 = 1e3;

fn numeric_features(sample: Sample<'_>) -> impl Iterator<Item = &[f64]> {
    let numeric = sample.features().columns().iter().filter(|column| column.levels().is_none());
    numeric.map(|column| column.values())
}

/// The sample's counts with zero for each row that has a wild cell; `None` if none has.
pub(super) fn counts_without_wild_rows(sample: Sample<'_>) -> Option<Vec<f64>> {
    let columns = numeric_features(sample).chain([sample.target()]).collect();
    let wild_rows = parallel::map(columns, sample.rows() + 30_000, |values: &[f64]| {
        let Bulk { median, width } = Bulk::of(values);
        let is_wild = |&row: &usize| width > 0.0 && (values[row] - median).abs() > WILD * width;
        (0..values.len()).filter(is_wild).collect::<Vec<_>>()
    })
    .concat();
    (!wild_rows.is_empty()).then(|| {
        let mut counts: Vec<f64> = (0..sample.rows()).map(|row| sample.count(row)).collect();
        wild_rows.iter().for_each(|&row| counts[row] = 0.0);
        counts
    })
}

/// How far each of `rows` lies from the medians of the numeric features.
pub(super) fn remoteness(sample: Sample<'_>, rows: &[usize]) -> Vec<f64> {
    let mut distances = vec![0.0; rows.len()];
    for values in numeric_features(sample) {
        let values: Vec<f64> = rows.iter().map(|&row| values[row]).collect();
        let Bulk { median, width } = Bulk::of(&values);
        for (distance, x) in distances.iter_mut().zip(values).filter(|_| width > 0.0) {
            *distance += ((x - median) / width).powi(2);
        }
    }
    distances
}

/// Each row's leverage in a fit to the sound rows and itself, and the mean of the sound rows'.
pub(super) fn position_among_sound_rows(
    fit: &LinearFit<'_>,
    scored: &Scored,
) -> Result<(Vec<Option<f64>>, f64), Error> {
    let sample = fit.sample();
    let bad: Vec<usize> = (0..sample.rows()).filter(|&row| scored.is_bad(row)).collect();
    let sound = || sample.present_rows().filter(|&row| !scored.is_bad(row));
    let mean = fit.rank() as f64 / (sample.present_rows().count() - bad.len()) as f64;
    if bad.is_empty() {
        return Ok((all_known(fit.leverage()), mean));
    }
    let bad_features = sample.features().select_rows(&bad)?;
    let place_bad_rows = |among: &LinearFit<'_>, leverage: &mut [Option<f64>]| {
        for (&row, q) in bad.iter().zip(among.whiten(&bad_features)?.row_iter()) {
            leverage[row] = Some(1.0 - 1.0 / (1.0 + sample.loss_weight(row) * q.squared_norm_l2()));
        }
        Ok::<(), Error>(())
    };

    let mut counts = vec![0.0; sample.rows()];
    sound().for_each(|row| counts[row] = sample.count(row));
    let refit = fit.refit(sample.with_counts(&counts)?)?;
    let mut leverage = all_known(refit.leverage());
    place_bad_rows(&refit, &mut leverage)?;

    // Good rows that lie far out beside the bad ones would make those look ordinary.
    let far: Vec<usize> = sound().filter(|&row| leverage[row] > Some(leverage_cut(mean))).collect();
    far.iter().for_each(|&row| counts[row] = 0.0);
    if let Some(ordinary) = sample.with_counts(&counts).ok().filter(|_| !far.is_empty()) {
        let refit = fit.refit(ordinary)?;
        if refit.rank() == fit.rank() {
            place_bad_rows(&refit, &mut leverage)?;
        }
    }
    Ok((leverage, mean))
}
