//! Appendix B: a leverage for any learner.

use estimator::{Change, Edit, Error, Learner, Reaction, Sample, Seed, validate};

use crate::spread::Bulk;

/// A jackknife residual below this share of the target's spread counts as zero.
const NEGLIGIBLE: f64 = 1e-8;
/// So does one below this share of the values that it is the difference of.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// Appendix B's result for one row.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct GeneralizedLeverage {
    /// The prediction at the row.
    pub fitted: f64,
    /// The prediction there when the row is left out.
    pub leave_one_out: f64,
    /// The statistic, which can truly lie below 0 or above 1. Where the row's response equals
    /// `leave_one_out` it would be 0/0, so it is the learner's frozen slope, or `None`.
    pub leverage: Option<f64>,
    /// For a bag, the Monte Carlo standard error of `leverage`, with its denominator taken as fixed.
    pub leverage_error: Option<f64>,
    /// For a bag, the mean prediction of the members that lack the row, if any do.
    pub out_of_bag: Option<f64>,
}

/// The share of the way from its leave-one-out prediction to its response that each of `rows` pulls
/// the fit: the paper's Appendix B.
///
/// For a linear smoother this is Sᵢᵢ. For an [`ensemble::Bag`] it treats the whole bag as one
/// function of the data, which is not the same as averaging its members' leverages.
///
/// It costs two refits per row, unless the learner overrides [`Learner::react`].
///
/// # Errors
/// If the target is categorical, a row does not exist, or a refit fails.
pub fn generalized_leverage(
    learner: &impl Learner,
    sample: Sample<'_>,
    rows: &[usize],
    seed: Seed,
) -> Result<Vec<GeneralizedLeverage>, Error> {
    let deletions: Vec<Edit> =
        rows.iter().map(|&row| Edit { row, change: Change::Delete }).collect();
    Edit::check_all(&deletions, sample)?;
    let react = |edits: &[Edit]| {
        let reactions = learner.react(sample, edits, seed)?;
        validate::length("the list of reactions", edits.len(), reactions.len()).map(|()| reactions)
    };
    let deleted = react(&deletions)?;

    let replace = |(&row, deleted): (&usize, &Reaction)| Edit {
        row,
        change: Change::Replace(deleted.fitted + deleted.shift),
    };
    let replacements: Vec<Edit> = rows.iter().zip(&deleted).map(replace).collect();
    let replaced = react(&replacements)?;

    let negligible = NEGLIGIBLE * Bulk::of(sample.target()).width;
    let ratio = |((&row, deleted), replaced): ((&usize, &Reaction), &Reaction)| {
        let (response, fitted) = (sample.target()[row], deleted.fitted);
        let leave_one_out = fitted + deleted.shift;
        let residual = response - leave_one_out;
        let is_zero = residual.abs() <= negligible + ROUNDING * response.abs().max(fitted.abs());
        let (leverage, leverage_error) = if is_zero {
            (deleted.frozen_slope, None)
        } else {
            // Adding zero turns -0 into 0.
            let leverage = -replaced.shift / residual + 0.0;
            (Some(leverage), replaced.shift_error.map(|error| error / residual.abs()))
        };
        GeneralizedLeverage {
            fitted,
            leave_one_out,
            leverage,
            leverage_error,
            out_of_bag: deleted.out_of_bag,
        }
    };
    Ok(rows.iter().zip(&deleted).zip(&replaced).map(ratio).collect())
}
