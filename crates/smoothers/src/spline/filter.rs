//! The information filter: the spline from one sweep of the sorted points in each direction.
//!
//! Lengths, weights and their products are only ever added, multiplied and divided, so near ties and
//! extreme λ cancel no digits. Nothing branches, so resamples can run side by side in vector lanes.

use crate::curve::Points;

/// λ, and the unit in which the filter measures x.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stiffness {
    pub(super) x_unit: f64,
    /// 1/λ, for x in that unit and the weights that the filter is given.
    pub(super) flexibility: f64,
}

impl Stiffness {
    /// The step from point `index - 1` to point `index`. It is empty before the first point and
    /// after the last.
    #[inline(always)]
    pub(super) fn step(self, x: &[f64], index: usize) -> Step {
        self.step_of(x[index.min(x.len() - 1)] - x[index.saturating_sub(1)])
    }

    /// A step of this length, in the units of the data.
    #[inline(always)]
    pub(super) fn step_of(self, length: f64) -> Step {
        let length = length / self.x_unit;
        Step { half: length / 2.0, give: self.flexibility * length, spread: length * length / 12.0 }
    }

    /// The spline at each point in turn.
    pub(super) fn solve(self, points: &Points) -> impl Iterator<Item = Solution> {
        let mut ahead = vec![State::default(); points.len()];
        let mut state = State::default();
        for index in (0..points.len()).rev() {
            ahead[index] = state;
            state = state.absorb(points.y[index], points.weight[index]);
            state = state.advance(self.step(&points.x, index));
        }
        let mut behind = State::default();
        ahead.into_iter().enumerate().map(move |(index, ahead)| {
            behind = behind.advance(self.step(&points.x, index));
            behind = behind.absorb(points.y[index], points.weight[index]);
            behind.join(ahead, points.weight[index])
        })
    }
}

/// What every resample shares of a step of length h: h/2, h/λ and h²/12.
#[derive(Debug, Clone, Copy)]
pub(super) struct Step {
    half: f64,
    give: f64,
    spread: f64,
}

/// The least cost of the points already passed, given the curve's value f and slope f′ here:
/// `weight (f - lag f′ - mean)² + slope_weight f′² - 2 slope_pull f′`.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct State {
    pub(super) weight: f64,
    pub(super) lag: f64,
    pub(super) mean: f64,
    pub(super) slope_weight: f64,
    pub(super) slope_pull: f64,
}

/// The spline at one point.
#[derive(Debug, Clone, Copy)]
pub(super) struct Solution {
    pub(super) value: f64,
    /// Per unit of the filter's x.
    pub(super) slope: f64,
    pub(super) leverage: f64,
}

impl State {
    /// Moves on by one step, along which the curve may bend at a price.
    #[inline(always)]
    pub(super) fn advance(self, Step { half, give, spread }: Step) -> Self {
        let lag = self.lag + half;
        let kept = 1.0 / (1.0 + give * self.slope_weight);
        Self {
            weight: self.weight / (1.0 + self.weight * give * (spread + lag * lag * kept)),
            lag: lag * kept + half,
            mean: self.mean + lag * (give * kept * self.slope_pull),
            slope_weight: self.slope_weight * kept,
            slope_pull: self.slope_pull * kept,
        }
    }

    /// Takes in a point at the present x. Its weight may be zero.
    #[inline(always)]
    pub(super) fn absorb(self, y: f64, weight: f64) -> Self {
        let total = self.weight + weight;
        let per_total = reciprocal_or_zero(total);
        let (share, surprise) = (weight * per_total, y - self.mean);
        let torque = self.weight * share * self.lag;
        Self {
            weight: total,
            lag: self.lag * (self.weight * per_total),
            mean: self.mean + share * surprise,
            slope_weight: self.slope_weight + torque * self.lag,
            slope_pull: self.slope_pull + torque * surprise,
        }
    }

    /// Minimizes the cost of all points. `self` includes the present one, of weight `own_weight`,
    /// and `ahead` has come from the other end. With only one x present, the slope is zero.
    #[inline(always)]
    pub(super) fn join(self, ahead: Self, own_weight: f64) -> Solution {
        let per_total = 1.0 / (self.weight + ahead.weight);
        let (share, share_ahead) = (self.weight * per_total, ahead.weight * per_total);
        let distance = self.lag + ahead.lag;
        let torque = self.weight * share_ahead * distance;
        let slope_variance =
            reciprocal_or_zero(self.slope_weight + ahead.slope_weight + torque * distance);
        let pull = self.slope_pull - ahead.slope_pull + torque * (ahead.mean - self.mean);
        let slope = pull * slope_variance;
        let lag = share * self.lag - share_ahead * ahead.lag;
        Solution {
            value: share * self.mean + share_ahead * ahead.mean + lag * slope,
            slope,
            leverage: own_weight * (per_total + lag * lag * slope_variance),
        }
    }
}

#[inline(always)]
fn reciprocal_or_zero(value: f64) -> f64 {
    if value == 0.0 { 0.0 } else { 1.0 / value }
}
