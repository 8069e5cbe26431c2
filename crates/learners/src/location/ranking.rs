//! Weighted medians from running totals, before and after one row changes.

use estimator::Error;

/// A running total this close to half of the whole, relative to the whole, is exactly half.
const TIE: f64 = 1e-10;

/// Sorted values and the running total of their weights, some of which may be zero.
pub(super) struct Ranking {
    values: Vec<f64>,
    totals: Vec<f64>,
    total: f64,
}

impl Ranking {
    pub(super) fn new(values: Vec<f64>, weights: impl Iterator<Item = f64>) -> Result<Self, Error> {
        let mut total = 0.0;
        let running = weights.map(|weight| {
            total += weight;
            total
        });
        let totals = running.collect();
        Ok(Self { values, totals, total: check_total(total)? })
    }

    pub(super) fn total(&self) -> f64 {
        self.total
    }

    /// The two ranks whose midpoint is the median. They differ if the weight splits evenly.
    fn middle_ranks(&self) -> [usize; 2] {
        halves(self.total).map(|level| self.rank_reaching(level))
    }

    pub(super) fn median(&self) -> f64 {
        midpoint(self.middle_ranks().map(|rank| self.values[rank]))
    }

    /// The median once `rank`, which has `weight`, is deleted.
    pub(super) fn median_without(&self, rank: usize, weight: f64) -> f64 {
        let levels = halves(self.total - weight);
        midpoint(levels.map(|level| self.quantile_without(rank, weight, level)))
    }

    /// The median once `rank`, which has `weight`, moves to `value`.
    pub(super) fn median_moving(&self, rank: usize, weight: f64, value: f64) -> f64 {
        let of_others = |level| self.quantile_without(rank, weight, level);
        let levels = halves(self.total);
        midpoint(levels.map(|level| value.max(of_others(level - weight)).min(of_others(level))))
    }

    /// The slope of the median in a response of this `value`, per unit of its weight.
    ///
    /// Equal values share their place in the middle, so that the order of rows does not matter.
    pub(super) fn slope_per_weight(&self) -> impl Fn(f64) -> f64 + use<> {
        let before = |rank: usize| rank.checked_sub(1).map_or(0.0, |last| self.totals[last]);
        let middles = self.middle_ranks().map(|rank| {
            let middle = self.values[rank];
            let first = self.values.partition_point(|&value| value < middle);
            let end = self.values.partition_point(|&value| value <= middle);
            (middle, 0.5 / (before(end) - before(first)))
        });
        move |value| middles.iter().map(|&(at, slope)| if at == value { slope } else { 0.0 }).sum()
    }

    fn rank_reaching(&self, level: f64) -> usize {
        self.totals.partition_point(|&total| total < level)
    }

    /// The first value at which the weights of the other ranks add up to `level`.
    fn quantile_without(&self, rank: usize, weight: f64, level: f64) -> f64 {
        if level <= 0.0 {
            return f64::NEG_INFINITY;
        }
        let mut found = self.rank_reaching(level);
        if found >= rank {
            found = self.rank_reaching(level + weight).max(rank + 1);
        }
        self.values.get(found).copied().unwrap_or(f64::INFINITY)
    }
}

pub(super) fn check_total(total: f64) -> Result<f64, Error> {
    match total {
        0.0 => Err(Error::NoRows),
        _ if total.is_finite() => Ok(total),
        _ => Err(Error::Overflow { what: "the total weight" }),
    }
}

/// Just under and just over half of `total`.
pub(super) fn halves(total: f64) -> [f64; 2] {
    [(0.5 - TIE) * total, (0.5 + TIE) * total]
}

pub(super) fn midpoint([low, high]: [f64; 2]) -> f64 {
    low.midpoint(high)
}
