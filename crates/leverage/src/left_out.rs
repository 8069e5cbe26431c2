//! A linear fit with each row left out in turn: by algebra, or by a refit where that would cancel.

use std::collections::BTreeMap;

use estimator::{Change, Edit, Error, Sample, parallel};
use smoothers::LinearFit;

use crate::spread::norm;

/// A difference that is less than this share of its terms has lost too many digits.
const CANCELLED: f64 = 1e-6;

/// What becomes of a fit without one row. Residuals carry the root of the row's weight.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LeftOut {
    /// The response minus the prediction of the other rows.
    pub(crate) residual: f64,
    /// 1 - Sᵢᵢ.
    pub(crate) complement: f64,
    /// The other rows' residual standard deviation; `None` if they fit exactly.
    pub(crate) deviation: Option<f64>,
}

pub(crate) struct LeaveOneOut<'a> {
    fit: &'a LinearFit<'a>,
    residuals: Vec<f64>,
    noise: Noise,
    refitted: BTreeMap<usize, Option<LeftOut>>,
}

impl<'a> LeaveOneOut<'a> {
    pub(crate) fn new(fit: &'a LinearFit<'a>) -> Result<Self, Error> {
        let residuals = weighted_residuals(fit);
        let mut all =
            Self { fit, noise: Noise::of(fit, &residuals), residuals, refitted: BTreeMap::new() };
        let sample = fit.sample();
        let cancels = |&row: &usize| {
            let (complement, remainder) = all.shares_left(row);
            complement < CANCELLED || (remainder < CANCELLED && all.noise.freedom > 1.0)
        };
        let doubtful: Vec<usize> = sample.present_rows().filter(cancels).collect();
        if !doubtful.is_empty() {
            let is_alone = alone_in_a_level(sample);
            let is_needed = |row| !fit.is_penalized() && (is_alone[row] || all.noise.freedom < 1.0);
            let outcomes =
                parallel::try_map(doubtful.len(), parallel::fit_cost(sample), |index| {
                    let row = doubtful[index];
                    if is_needed(row) { Ok(None) } else { refit_without(fit, row) }
                })?;
            all.refitted = doubtful.into_iter().zip(outcomes).collect();
        }
        Ok(all)
    }

    /// The residual standard deviation of the whole fit; `None` if it is exact.
    pub(crate) fn deviation(&self) -> Option<f64> {
        self.noise.deviation()
    }

    /// `None` for an absent row, and for one that alone fixes a coefficient.
    pub(crate) fn get(&self, row: usize) -> Option<LeftOut> {
        if let Some(refitted) = self.refitted.get(&row) {
            return *refitted;
        }
        let (complement, remainder) = self.shares_left(row);
        let others = Noise {
            length: self.noise.length * remainder.sqrt(),
            freedom: self.noise.freedom - 1.0,
            ..self.noise
        };
        let residual = self.residuals[row] / complement;
        let is_present = self.fit.sample().loss_weight(row) > 0.0;
        is_present.then(|| LeftOut { residual, complement, deviation: others.deviation() })
    }

    /// 1 - Sᵢᵢ, and the share of the residual sum of squares that stays without the row.
    fn shares_left(&self, row: usize) -> (f64, f64) {
        let complement = 1.0 - self.fit.leverage()[row];
        if self.noise.length <= self.noise.rounding {
            return (complement, 1.0);
        }
        let share = self.residuals[row] / self.noise.length;
        (complement, 1.0 - share * share / complement)
    }
}

#[derive(Clone, Copy)]
struct Noise {
    /// The root of the residual sum of squares.
    length: f64,
    /// The length that rounding alone could give.
    rounding: f64,
    freedom: f64,
}

impl Noise {
    fn of(fit: &LinearFit<'_>, weighted_residuals: &[f64]) -> Self {
        let sample = fit.sample();
        let add = |(rows, total): (f64, f64), row| (rows + 1.0, total + sample.loss_weight(row));
        let (rows, total_weight) = sample.present_rows().fold((0.0, 0.0), add);
        Self {
            length: norm(weighted_residuals),
            rounding: fit.rounding() * total_weight.sqrt(),
            freedom: rows - fit.rank() as f64,
        }
    }

    fn deviation(self) -> Option<f64> {
        (self.freedom >= 1.0 && self.length > self.rounding)
            .then(|| self.length / self.freedom.sqrt())
    }
}

/// Each residual times the root of its row's weight; 0 for an absent row, whatever it holds.
fn weighted_residuals(fit: &LinearFit<'_>) -> Vec<f64> {
    let mut weighted = fit.sample().loss_weights();
    for (weight, residual) in weighted.iter_mut().zip(fit.residuals()) {
        *weight = if *weight > 0.0 { weight.sqrt() * residual } else { 0.0 };
    }
    weighted
}

fn refit_without(fit: &LinearFit<'_>, row: usize) -> Result<Option<LeftOut>, Error> {
    let sample = fit.sample();
    if sample.present_rows().nth(1).is_none() {
        return Ok(None);
    }
    Edit { row, change: Change::Delete }.apply(sample, |others| {
        let refit = fit.refit(others)?;
        if refit.rank() < fit.rank() {
            return Ok(None);
        }
        let weight = sample.loss_weight(row);
        let whitened = refit.whiten(&sample.features().select_rows(&[row])?)?;
        Ok(Some(LeftOut {
            residual: weight.sqrt() * refit.residuals()[row],
            complement: 1.0 / (1.0 + weight * whitened.squared_norm_l2()),
            deviation: Noise::of(&refit, &weighted_residuals(&refit)).deviation(),
        }))
    })
}

/// Whether each row is the only present one of some level, which takes no refit to see.
fn alone_in_a_level(sample: Sample<'_>) -> Vec<bool> {
    let mut is_alone = vec![false; sample.rows()];
    for column in sample.features().columns() {
        let Some(levels) = column.levels() else { continue };
        let level = |row: usize| column.values()[row] as usize;
        let mut sizes = vec![0_usize; levels.len()];
        sample.present_rows().for_each(|row| sizes[level(row)] += 1);
        sample.present_rows().for_each(|row| is_alone[row] |= sizes[level(row)] == 1);
    }
    is_alone
}
