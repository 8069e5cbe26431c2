//! A linear fit with each row left out in turn: by algebra, or by a refit where that would cancel.

use std::collections::BTreeMap;
use std::ops::Range;

use estimator::{Change, Edit, Error, Sample, parallel};
use numeric::vector::sum_pairs;
use smoothers::LinearFit;

use crate::spread::norm;

/// A difference that is less than this share of its terms has lost too many digits.
const CANCELLED: f64 = 1e-6;
pub(crate) const BLOCK_ROWS: usize = 4_096;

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
    sample: Sample<'a>,
    residuals: &'a [f64],
    leverage: &'a [f64],
    noise: Noise,
    /// The same with one row fewer, but for its length.
    others: Noise,
    per_length: f64,
    refitted: BTreeMap<usize, Option<LeftOut>>,
}

impl<'a> LeaveOneOut<'a> {
    pub(crate) fn new(fit: &'a LinearFit<'a>) -> Result<Self, Error> {
        let (sample, residuals, leverage) = (fit.sample(), fit.residuals(), fit.leverage());
        let noise = Noise::of(fit);
        let others = Noise::new(noise.length, noise.rounding, noise.freedom - 1.0);
        let (per_length, refitted) = (noise.length.recip(), BTreeMap::new());
        let mut all = Self { sample, residuals, leverage, noise, others, per_length, refitted };
        let cancels = |&row: &usize| {
            let Some((_, complement, remainder)) = all.shares_left(row) else { return false };
            complement < CANCELLED || (remainder < CANCELLED && all.noise.freedom > 1.0)
        };
        let doubtful = map_blocks(sample, |rows| rows.filter(cancels).collect::<Vec<_>>()).concat();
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
    #[inline]
    pub(crate) fn get(&self, row: usize) -> Option<LeftOut> {
        if let Some(refitted) = self.refitted.get(&row) {
            return *refitted;
        }
        let (residual, complement, remainder) = self.shares_left(row)?;
        let others = Noise { length: self.noise.length * remainder.sqrt(), ..self.others };
        Some(LeftOut { residual, complement, deviation: others.deviation() })
    }

    /// For a present row: its residual from the others, 1 - Sᵢᵢ, and the share of the residual sum
    /// of squares that stays without it.
    #[inline]
    fn shares_left(&self, row: usize) -> Option<(f64, f64, f64)> {
        let weight = Some(self.sample.loss_weight(row)).filter(|&weight| weight > 0.0)?;
        let (residual, complement) =
            (weight.sqrt() * self.residuals[row], 1.0 - self.leverage[row]);
        let (left_out, scale) = (residual / complement, self.per_length);
        let is_exact = self.noise.length <= self.noise.rounding;
        let remainder = if is_exact { 1.0 } else { 1.0 - (residual * scale) * (left_out * scale) };
        Some((left_out, complement, remainder))
    }
}

fn map_blocks<T: Send>(sample: Sample<'_>, task: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
    parallel::map(parallel::runs(0..sample.rows(), BLOCK_ROWS).collect(), 4 * BLOCK_ROWS, task)
}

#[derive(Clone, Copy)]
struct Noise {
    /// The root of the residual sum of squares.
    length: f64,
    /// The length that rounding alone could give.
    rounding: f64,
    freedom: f64,
    per_root_freedom: f64,
}

impl Noise {
    fn new(length: f64, rounding: f64, freedom: f64) -> Self {
        Self { length, rounding, freedom, per_root_freedom: freedom.sqrt().recip() }
    }

    fn of(fit: &LinearFit<'_>) -> Self {
        let (sample, residuals) = (fit.sample(), fit.residuals());
        let blocks = map_blocks(sample, |rows| {
            let mut weights = sample.loss_weights_at(rows.clone());
            let present = weights.iter().filter(|&&weight| weight > 0.0).count();
            let total_weight = sum_pairs(&weights, &weights, |weight, _| weight);
            // An absent row's residual may be anything.
            for (weight, residual) in weights.iter_mut().zip(&residuals[rows]) {
                *weight = if *weight > 0.0 { weight.sqrt() * residual } else { 0.0 };
            }
            [present as f64, total_weight, norm(&weights)]
        });
        let [rows, total_weight] =
            [0, 1].map(|sum| blocks.iter().map(|block| block[sum]).sum::<f64>());
        let length = blocks.iter().map(|block| block[2]).fold(0.0, f64::hypot);
        Self::new(length, fit.rounding() * total_weight.sqrt(), rows - fit.rank() as f64)
    }

    fn deviation(self) -> Option<f64> {
        (self.freedom >= 1.0 && self.length > self.rounding)
            .then_some(self.length * self.per_root_freedom)
    }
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
            deviation: Noise::of(&refit).deviation(),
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
