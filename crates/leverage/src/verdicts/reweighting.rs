//! From a core of rows to all the sound ones, and each row's score against those.

use estimator::parallel;

use super::calibration::{t_quantile, truncated_variance};
use super::whitened::Whitened;

/// A row rejoins the fit unless its score is rarer than this.
pub(super) const ADMISSION: f64 = 0.005;
const MOST_ROUNDS: usize = 10;
/// Past this variance, or this near to leverage 1, the other rows say nothing about a row.
const UNINFORMED: f64 = 1e6;

/// Scores against a fit to the rows that were kept.
pub(super) struct Scores {
    /// Each row's residual from the other kept rows, in standard errors.
    pub(super) scores: Vec<Option<f64>>,
    pub(super) residuals: Vec<f64>,
    /// Whether the kept rows fit to within `least_deviation`.
    pub(super) is_exact: bool,
}

impl Scores {
    /// `kept_variance` is the share of the noise's variance that the choice of `kept` has left.
    pub(super) fn new(
        design: &Whitened,
        kept: &[usize],
        response: &[f64],
        kept_variance: f64,
        least_deviation: f64,
    ) -> Self {
        let fit = design.fit(kept, response);
        let variances = design.variances(&fit);
        let residuals = fit.residuals;
        let squares: f64 = kept.iter().map(|&row| residuals[row].powi(2)).sum();
        let freedom = kept.len() as f64 - kept.iter().map(|&row| variances[row]).sum::<f64>();
        let deviation = |squares: f64, freedom: f64| {
            let deviation = (squares.max(0.0) / (freedom * kept_variance)).sqrt();
            (freedom > 0.5).then_some(deviation.max(least_deviation))
        };

        let overall = deviation(squares, freedom);
        let mut is_kept = vec![false; design.rows()];
        kept.iter().for_each(|&row| is_kept[row] = true);
        let scores = parallel::tabulate(design.rows(), |row| {
            let (residual, variance) = (residuals[row], variances[row]);
            if !is_kept[row] {
                return (variance < UNINFORMED)
                    .then_some(residual / (overall? * (1.0 + variance).sqrt()));
            }
            let complement = 1.0 - variance;
            let e = (complement * UNINFORMED > 1.0).then(|| residual / complement.sqrt())?;
            Some(e / deviation(squares - e * e, freedom - 1.0)?)
        });
        Self { scores, residuals, is_exact: overall == Some(least_deviation) }
    }

    /// Refits the rows that pass, starting from `core`, until they no longer change.
    pub(super) fn grown(
        design: &Whitened,
        core: Vec<usize>,
        response: &[f64],
        least_deviation: f64,
    ) -> Self {
        let trimmed = |kept: &[usize]| 1.0 - kept.len() as f64 / design.rows() as f64;
        let mut current =
            Self::new(design, &core, response, truncated_variance(trimmed(&core)), least_deviation);
        let mut kept = core;
        for round in 0..MOST_ROUNDS {
            let limit = t_quantile(ADMISSION, kept.len().saturating_sub(design.rank()));
            let passes =
                |&row: &usize| current.scores[row].is_none_or(|score| score.abs() <= limit);
            let passed: Vec<usize> = (0..design.rows()).filter(passes).collect();
            // Among very many rows some always change sides, to no effect.
            let is_large_and_steady =
                design.rows() > 2_000 && passed.len().abs_diff(kept.len()) * 500 < kept.len();
            if round > 0 && (passed == kept || is_large_and_steady) {
                break;
            }
            kept = passed;
            // With every row kept, the scores are then R's studentized residuals.
            let variance = truncated_variance(trimmed(&kept).min(ADMISSION));
            let mut next = Self::new(design, &kept, &current.residuals, variance, least_deviation);
            // Rows that contradict only each other, as the two of a level can, leave together. Nothing
            // is then left to judge them by, which must not acquit them.
            for (next, last) in next.scores.iter_mut().zip(current.scores) {
                *next = next.or(last.filter(|score| score.abs() > limit));
            }
            current = next;
        }
        current
    }

    /// The row with the largest absolute score, and that score.
    pub(super) fn worst(&self, rows: impl Iterator<Item = usize>) -> Option<(usize, f64)> {
        let scored = rows.filter_map(|row| Some((row, self.scores[row]?.abs())));
        scored.max_by(|a, b| a.1.total_cmp(&b.1))
    }
}
