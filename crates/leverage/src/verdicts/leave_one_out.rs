//! Verdicts for any regression model, from its leave-one-out residuals.

use estimator::{Dataset, Error};

use super::calibration::{FALSE_ALARMS, largest_score, t_quantile, truncated_variance};
use super::reweighting::ADMISSION;
use super::verdict::{Method, Scored, Verdicts};
use crate::influence::Influence;
use crate::spread::{Bulk, norm};

/// With fewer residuals than this, their spread is too uncertain to judge by.
const FEWEST_ROWS: usize = 8;
/// Neighbors share their errors, so the residuals are worth about this share of their number.
const INDEPENDENT_SHARE: f64 = 0.7;

impl Verdicts {
    /// Judges each row by its leverage and its leave-one-out residual.
    ///
    /// Unlike [`of_least_squares`](Self::of_least_squares), this cannot see bad rows that vouch for
    /// each other, and it takes the model's own errors for noise.
    ///
    /// # Errors
    /// Unless `influence` covers every row of `data`, in order.
    pub fn of_leave_one_out(influence: &Influence, data: &Dataset) -> Result<Self, Error> {
        let (sample, rows) = (data.sample(), data.rows());
        let lengths =
            [influence.leverage.len(), influence.leave_one_out.len(), influence.fitted.len()];
        if lengths != [rows; 3] || !influence.rows.iter().copied().eq(0..rows) {
            let needs = "the influence of every row".to_owned();
            return Err(Error::Unsuitable { method: "a verdict", needs });
        }
        let standardized = |row: usize| {
            let residual = sample.target()[row] - influence.leave_one_out[row]?;
            // A smoother's residual has variance σ²/(1 - Sᵢᵢ). A leverage of 1 or more means that
            // the model changed its structure, and says nothing of the variance.
            let leverage = influence.leverage[row].filter(|h| (0.0..1.0 - 1e-9).contains(h));
            let precision = sample.weight(row) * (1.0 - leverage.unwrap_or(0.0));
            (precision > 0.0).then(|| residual * precision.sqrt())
        };
        let residuals: Vec<Option<f64>> = (0..rows).map(standardized).collect();
        let known: Vec<f64> = residuals.iter().flatten().copied().collect();

        let freedom = (INDEPENDENT_SHARE * known.len() as f64) as usize;
        let mean_weight = sample.loss_weights().iter().sum::<f64>() / rows as f64;
        let rounding = 1e-13 * norm(sample.target()) * (mean_weight / rows as f64).sqrt();
        let deviation = (known.len() >= FEWEST_ROWS).then(|| trimmed_deviation(&known, freedom));
        let deviation = deviation.map(|found| found.max(rounding)).filter(|&found| found > 0.0);
        let predicted = influence.leave_one_out.iter().zip(&influence.fitted);
        let mut scored = Scored {
            scores: residuals.into_iter().map(|residual| Some(residual? / deviation?)).collect(),
            score_cut: deviation.map(|_| largest_score(FALSE_ALARMS, known.len(), freedom)),
            fitted: predicted.map(|(left_out, &fitted)| left_out.unwrap_or(fitted)).collect(),
            method: Method::LeaveOneOut,
            misfits: Vec::new(),
        };
        let excused = scored.question_model(sample);
        let leverages = influence.leverage.iter().flatten();
        let mean =
            leverages.clone().map(|h| h.abs()).sum::<f64>() / leverages.count().max(1) as f64;
        Ok(scored.into_verdicts(influence.leverage.clone(), mean, excused))
    }
}

/// The standard deviation of the residuals that are not far out, consistent for Gaussian ones.
fn trimmed_deviation(residuals: &[f64], freedom: usize) -> f64 {
    let limit = t_quantile(ADMISSION, freedom);
    let bulk = Bulk::of(residuals);
    let mut deviation = bulk.width + bulk.median.abs();
    for _ in 0..3 {
        let kept: Vec<f64> =
            residuals.iter().copied().filter(|e| e.abs() <= limit * deviation).collect();
        deviation = norm(&kept) / (kept.len().max(1) as f64 * truncated_variance(ADMISSION)).sqrt();
    }
    deviation
}
