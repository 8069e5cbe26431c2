//! The minimum-norm rule in closed form, for the commonest singular resample: a level is absent.
//!
//! The level's indicator is then the only free direction. Pinning it makes the Gram matrix
//! invertible and changes no fitted value of a present row.

use std::sync::OnceLock;

use faer::Mat;
use numeric::matrix::{BLOCK_ROWS, add_product};
use numeric::quadratic::packed_length;
use numeric::vector;
use resample::Counts;

use super::absorbed::LevelMeans;
use super::whitened::Whitened;
use crate::linear::block::Block;
use crate::linear::factor::Factor;

/// For each factor of which a member lacks a level, the total loss weight of every level.
pub(super) type Totals = Vec<Option<Vec<f64>>>;

/// The factors of a least-squares model with an intercept.
pub(super) struct Factors<'a> {
    whitened: &'a Whitened<'a>,
    /// With each level's indicator in the coordinates of Q, at length 1.
    factors: Vec<(&'a Factor<'a>, Vec<OnceLock<Vec<f64>>>)>,
}

impl<'a> Factors<'a> {
    /// With none where the closed form does not apply.
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let factors = whitened.factors.iter().flatten();
        let factors = factors.map(|factor| (factor, vec![OnceLock::new(); factor.rows.len()]));
        Self { whitened, factors: factors.collect() }
    }

    /// Adds to a member's packed `gram` a row of this `weight` along the indicator of each level that
    /// its `counts` lack.
    pub(super) fn pin_absent(
        &self,
        counts: Counts<'_>,
        means: Option<&LevelMeans>,
        weight: f64,
        gram: &mut [f64],
    ) -> Totals {
        let pin = |(factor, directions): &(&Factor<'_>, Vec<OnceLock<Vec<f64>>>)| {
            let absorbed = self.whitened.split.filter(|one| one.term == factor.index);
            let summed = absorbed.and(means).map(|means| &means.totals);
            let absent = factor.rows.iter().enumerate().filter(|&(level, rows)| match summed {
                Some(totals) => totals[level] == 0.0,
                None => rows.iter().all(|&row| counts.get(row) == 0.0),
            });
            let mut absent = absent.peekable();
            absent.peek()?;
            for (level, rows) in absent {
                // An absorbed level has no direction in Q, nor has one that the whole sample lacks.
                if rows.is_empty() || absorbed.is_some_and(|split| split.levels[level].is_some()) {
                    continue;
                }
                let direction = directions[level].get_or_init(|| self.direction(rows));
                for (j, along) in direction.iter().enumerate() {
                    vector::add(&mut gram[packed_length(j)..], weight * along, &direction[..=j]);
                }
            }
            let totals = || factor.rows.iter().map(|rows| self.total(rows, counts)).collect();
            Some(summed.map_or_else(totals, Vec::clone))
        };
        self.factors.iter().map(pin).collect()
    }

    fn total(&self, rows: &[usize], counts: Counts<'_>) -> f64 {
        rows.iter().map(|&row| counts.get(row) * self.whitened.sample.loss_weight(row)).sum()
    }

    fn direction(&self, rows: &[usize]) -> Vec<f64> {
        let Whitened { fit, sample, .. } = self.whitened;
        let whitening = self.whitened.whitening();
        let (mut sum, mut q, mut block) =
            (Mat::zeros(self.whitened.rank(), 1), Mat::new(), Block::new());
        for rows in rows.chunks(BLOCK_ROWS) {
            q.resize_with(rows.len(), sum.nrows(), |_, _| 0.0);
            fit.model().multiply(sample.features(), rows.into(), whitening, q.as_mut(), &mut block);
            let weights = Mat::from_fn(rows.len(), 1, |index, _| sample.loss_weight(rows[index]));
            add_product(sum.as_mut(), q.transpose(), weights.as_ref(), 1.0);
        }
        let length = sum.norm_l2();
        sum.col(0).iter().map(|along| along / length).collect()
    }

    /// Gives each absent level the effect that the shortest solution gives it: the mean of the
    /// others' effects, weighted by the variances of their indicators. Counts those levels.
    ///
    /// `change` is the member's standardized coefficients less those of the plain fit.
    pub(super) fn settle(&self, totals: &Totals, change: &mut [f64]) -> usize {
        let plain = &self.whitened.fit.model().standardized;
        for ((Factor { term, .. }, _), totals) in self.factors.iter().zip(totals) {
            let Some(totals) = totals else { continue };
            let effect = |level: usize| term.column_of(level).map_or(0.0, |j| plain[j] + change[j]);
            let all: f64 = totals.iter().sum();
            let shares = || totals.iter().map(|total| total / all);
            let is_alone = shares().any(|share| share == 1.0);
            let variances =
                || shares().map(|share| if is_alone { share } else { share * (1.0 - share) });
            let weighted: f64 = variances().enumerate().map(|(level, v)| v * effect(level)).sum();
            let mean = weighted / variances().sum::<f64>();

            for (j, _) in term.columns.clone().zip(&totals[1..]).filter(|(_, total)| **total == 0.0)
            {
                change[j] = mean - plain[j];
            }
            if totals[0] == 0.0 {
                change[0] += mean;
                change[term.columns.clone()].iter_mut().for_each(|effect| *effect -= mean);
            }
        }
        totals.iter().flatten().flatten().filter(|&&total| total == 0.0).count()
    }
}
