//! The local fit at one x, summed point by point.
//!
//! Kernel weights are taken relative to the nearest x, and those of the others relative to the
//! second nearest. So the fit is right however far away the data is, where every weight underflows.

use crate::curve::{Member, Points};

/// Points are left out when together they weigh less than e to the minus this, about 1e-18.
pub(super) const NEGLIGIBLE: f64 = 41.0;

/// The Gaussian kernel, and the polynomial that is fitted under it.
#[derive(Debug, Clone, Copy)]
pub(super) struct Window {
    pub(super) bandwidth: f64,
    pub(super) is_linear: bool,
}

impl Window {
    /// The log of the kernel about `at`: its value at `near` less its value at `far`.
    #[inline]
    pub(super) fn decay(self, at: f64, near: f64, far: f64) -> f64 {
        let (apart, beyond) = (far - near, (far - at).midpoint(near - at));
        // An overflow times zero is NaN, which `max` turns into the right answer.
        (apart / self.bandwidth * (beyond / self.bandwidth)).max(0.0)
    }
}

/// The local fit at one x.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Local {
    pub(super) value: f64,
    /// The leverage of a point at this x, divided by its weight.
    pub(super) unit_leverage: f64,
}

/// One member's view of the points. At least one must weigh something.
#[derive(Debug, Clone, Copy)]
pub(super) struct Source<'a> {
    pub(super) points: &'a Points,
    pub(super) member: &'a Member,
    pub(super) window: Window,
}

/// The points at one x, pooled.
#[derive(Debug, Clone, Copy)]
pub(super) struct Knot {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) weight: f64,
}

impl Source<'_> {
    /// The distinct x that are present, in order of distance from `at`.
    pub(super) fn knots_around(self, at: f64) -> impl Iterator<Item = Knot> {
        let split = self.points.x.partition_point(|&x| x < at);
        let mut left = self.knots((0..split).rev()).peekable();
        let mut right = self.knots(split..self.points.len()).peekable();
        std::iter::from_fn(move || match (left.peek(), right.peek()) {
            (Some(below), Some(above)) if at - below.x < above.x - at => left.next(),
            (_, Some(_)) => right.next(),
            (_, None) => left.next(),
        })
    }

    fn knots(self, indices: impl Iterator<Item = usize>) -> impl Iterator<Item = Knot> {
        let Points { x, y, weight } = self.points;
        let knot =
            move |i: usize| Knot { x: x[i], y: y[i], weight: self.member.count(i) * weight[i] };
        let mut present = indices.map(knot).filter(|knot| knot.weight > 0.0).peekable();
        std::iter::from_fn(move || {
            let mut pooled = present.next()?;
            let mut excess = 0.0;
            while let Some(tie) = present.next_if(|next| next.x == pooled.x) {
                pooled.weight += tie.weight;
                excess += tie.weight * (tie.y - pooled.y);
            }
            pooled.y += excess / pooled.weight;
            Some(pooled)
        })
    }

    /// The [`decay`](Window::decay) past `second` beyond which no point can change the fit.
    /// No weight is above 1, and counts are taken to average no more.
    pub(super) fn horizon(self, nearest: Knot, second: Knot) -> f64 {
        let outweighed = (self.points.len() as f64 / nearest.weight.min(second.weight)).ln();
        // Two close points say little about the slope, so distant ones matter for longer.
        let closeness = (self.window.bandwidth / (second.x - nearest.x).abs()).ln().max(0.0);
        NEGLIGIBLE + outweighed.max(0.0) + if self.window.is_linear { 2.0 * closeness } else { 0.0 }
    }

    pub(super) fn fit_directly(self, at: f64) -> Local {
        let mut knots = self.knots_around(at);
        let Some(nearest) = knots.next() else { return Local::default() };
        let Some(second) = knots.next() else {
            return Local { value: nearest.y, unit_leverage: 1.0 / nearest.weight };
        };
        let x_unit = (second.x - nearest.x).abs().max(self.window.bandwidth * 1e-100);
        let horizon = self.horizon(nearest, second);
        let mut rest = Scatter::default();
        for knot in std::iter::once(second).chain(knots) {
            let decay = self.window.decay(at, second.x, knot.x);
            if decay > horizon {
                break;
            }
            rest.add(
                (knot.x - nearest.x) / x_unit,
                knot.y - nearest.y,
                knot.weight * (-decay).exp(),
            );
        }

        let fade = (-self.window.decay(at, nearest.x, second.x)).exp();
        let total = nearest.weight + fade * rest.weight;
        let share = fade * rest.weight / total;
        let mut local = Local { value: nearest.y + share * rest.y, unit_leverage: 1.0 / total };
        // These sums of squares and products lack a factor of `fade`, which cancels in the slope.
        let between = rest.weight * (nearest.weight / total) * rest.x;
        let (xx, xy) = (rest.xx + between * rest.x, rest.xy + between * rest.y);
        if self.window.is_linear && xx > 0.0 {
            local.value += xy / xx * ((at - nearest.x) / x_unit - share * rest.x);
            local.unit_leverage += share * rest.x * (rest.weight / total * rest.x / xx);
        }
        local
    }
}

/// Weighted means, and sums of squares and products about them, by West's updates.
#[derive(Debug, Default)]
struct Scatter {
    weight: f64,
    x: f64,
    y: f64,
    xx: f64,
    xy: f64,
}

impl Scatter {
    fn add(&mut self, x: f64, y: f64, weight: f64) {
        let (dx, dy) = (x - self.x, y - self.y);
        let share = weight / (self.weight + weight);
        self.xx += self.weight * share * dx * dx;
        self.xy += self.weight * share * dx * dy;
        self.x += share * dx;
        self.y += share * dy;
        self.weight += weight;
    }
}
