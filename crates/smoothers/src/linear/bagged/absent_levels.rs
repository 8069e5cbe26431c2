//! The minimum-norm rule in closed form, for the commonest singular resample: a level is absent.
//!
//! The level's indicator is then the only free direction. Pinning it makes the Gram matrix
//! invertible and changes no fitted value of a present row.

use std::sync::OnceLock;

use faer::Mat;

use super::whitened::Whitened;
use crate::linear::basis::Term;

/// The factors of a least-squares model with an intercept.
pub(super) struct Factors<'a> {
    whitened: &'a Whitened<'a>,
    /// Each factor, with the level of each row.
    factors: Vec<(&'a Term, &'a [f64])>,
    /// For each factor, a column per level with its indicator in the coordinates of Q.
    indicators: OnceLock<Vec<Mat<f64>>>,
}

/// The total loss weight of each level of each factor in one resample.
pub(super) struct LevelWeights<'a> {
    of: &'a Factors<'a>,
    totals: Vec<Vec<f64>>,
}

impl<'a> Factors<'a> {
    /// `None` where the closed form does not apply.
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Option<Self> {
        let fit = whitened.fit;
        let basis = fit.model().basis();
        let terms = basis.terms().iter().zip(fit.expanded.columns());
        let factors = terms.filter(|(term, _)| term.first_level.is_some());
        let factors: Vec<_> = factors.map(|(term, column)| (term, column.values())).collect();
        if factors.is_empty() || fit.is_penalized() || !basis.has_intercept() {
            return None;
        }
        let factors = Self { whitened, factors, indicators: OnceLock::new() };
        // Any other dependence among the columns could be tangled with the levels.
        (factors.total(&whitened.weights).absent() == fit.solution.deficiency).then_some(factors)
    }

    pub(super) fn weigh(&self, bag: usize) -> LevelWeights<'_> {
        let mut weights = vec![0.0; self.whitened.weights.len()];
        self.whitened.loss_weights(bag, 0, &mut weights);
        self.total(&weights)
    }

    fn total(&self, weights: &[f64]) -> LevelWeights<'_> {
        let totals = self.factors.iter().map(|(term, levels)| {
            let mut totals = vec![0.0; term.columns.len() + 1];
            levels
                .iter()
                .zip(weights)
                .for_each(|(&level, weight)| totals[level as usize] += weight);
            totals
        });
        LevelWeights { of: self, totals: totals.collect() }
    }

    fn indicators(&self) -> &[Mat<f64>] {
        let whitened = self.whitened;
        let indicators_of = |(term, levels): &(&Term, &[f64])| {
            let mut sums = Mat::zeros(whitened.rank(), term.columns.len() + 1);
            for block in whitened.blocks.iter().map(|rows| whitened.block(rows)) {
                let rows = block.rows.clone().zip(whitened.q(&block).row_iter());
                for (row, q) in rows.filter(|(row, _)| whitened.weights[*row] > 0.0) {
                    let sum = sums.col_as_slice_mut(levels[row] as usize);
                    sum.iter_mut()
                        .zip(q.iter())
                        .for_each(|(sum, q)| *sum += whitened.weights[row] * q);
                }
            }
            sums
        };
        self.indicators.get_or_init(|| self.factors.iter().map(indicators_of).collect())
    }
}

impl LevelWeights<'_> {
    fn absent(&self) -> usize {
        self.totals.iter().flatten().filter(|&&total| total == 0.0).count()
    }

    /// Adds to `gram` a row of ordinary weight along the indicator of each absent level.
    pub(super) fn pin_absent(&self, gram: &mut Mat<f64>) {
        if self.absent() == 0 {
            return;
        }
        let rank = gram.nrows() - 1;
        let weight = gram.get(..rank, ..rank).diagonal().column_vector().sum() / rank as f64;
        for (indicators, totals) in self.of.indicators().iter().zip(&self.totals) {
            for level in (0..totals.len()).filter(|&level| totals[level] == 0.0) {
                let (indicator, length) =
                    (indicators.col_as_slice(level), indicators.col(level).norm_l2());
                // A level that the whole sample lacks has no direction in Q.
                for k in (0..rank).filter(|_| length > 0.0) {
                    let factor = weight * (indicator[k] / length) / length;
                    let cells = gram.col_as_slice_mut(k)[k..].iter_mut().zip(&indicator[k..]);
                    cells.for_each(|(cell, u)| *cell += factor * u);
                }
            }
        }
    }

    /// Gives each absent level the effect that the shortest solution gives it: the mean of the
    /// others' effects, weighted by the variances of their indicators. Counts those levels.
    pub(super) fn settle_absent(&self, coefficients: &mut [f64]) -> usize {
        for ((term, _), totals) in self.of.factors.iter().zip(&self.totals) {
            let effect = |level: usize| term.column_of(level).map_or(0.0, |j| coefficients[j]);
            let all: f64 = totals.iter().sum();
            let shares = || totals.iter().map(|total| total / all);
            let is_alone = shares().any(|share| share == 1.0);
            let variances =
                || shares().map(|share| if is_alone { share } else { share * (1.0 - share) });
            let weighted: f64 = variances().enumerate().map(|(level, v)| v * effect(level)).sum();
            let mean = weighted / variances().sum::<f64>();

            for (j, _) in term.columns.clone().zip(&totals[1..]).filter(|(_, total)| **total == 0.0)
            {
                coefficients[j] = mean;
            }
            if totals[0] == 0.0 {
                coefficients[0] += mean;
                coefficients[term.columns.clone()].iter_mut().for_each(|effect| *effect -= mean);
            }
        }
        self.absent()
    }
}
