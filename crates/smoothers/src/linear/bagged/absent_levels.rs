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

use super::inversion::trace;
use super::whitened::Whitened;
use crate::linear::basis::Term;

/// The factors of a least-squares model with an intercept.
pub(super) struct Factors<'a> {
    whitened: &'a Whitened<'a>,
    factors: Vec<(&'a Term, Vec<Level>)>,
}

#[derive(Clone, Default)]
struct Level {
    /// Those that are present in the sample.
    rows: Vec<usize>,
    /// The level's indicator in the coordinates of Q, at length 1.
    direction: OnceLock<Vec<f64>>,
}

impl<'a> Factors<'a> {
    /// `None` where the closed form does not apply.
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Option<Self> {
        let (fit, basis) = (whitened.fit, whitened.fit.model().basis());
        if fit.is_penalized() || !basis.has_intercept() {
            return None;
        }
        let terms = basis.terms().iter().zip(fit.expanded.columns());
        let factors = terms.filter(|(term, _)| term.first_level.is_some()).map(|(term, column)| {
            let mut levels = vec![Level::default(); term.columns.len() + 1];
            for row in fit.sample().present_rows() {
                levels[column.values()[row] as usize].rows.push(row);
            }
            (term, levels)
        });
        let factors = Self { whitened, factors: factors.collect() };
        // Any other dependence among the columns could be tangled with the levels.
        let unused = factors.levels().filter(|level| level.rows.is_empty()).count();
        (!factors.factors.is_empty() && unused == fit.solution.deficiency).then_some(factors)
    }

    fn levels(&self) -> impl Iterator<Item = &Level> {
        self.factors.iter().flat_map(|(_, levels)| levels)
    }

    /// Adds to member `bag`'s packed `gram` a row of ordinary weight along the indicator of each
    /// level that it lacks. If there is one, gives the total loss weight of every level.
    pub(super) fn pin_absent(&self, bag: usize, gram: &mut [f64]) -> Option<Vec<Vec<f64>>> {
        let (counts, rank) = (self.whitened.resamples.get(bag)?, self.whitened.rank());
        let is_absent = |level: &&Level| level.rows.iter().all(|&row| counts.get(row) == 0.0);
        let mut absent = self.levels().filter(is_absent).peekable();
        absent.peek()?;
        let weight = trace(gram, rank) / rank as f64;
        // A level that the whole sample lacks has no direction in Q.
        for level in absent.filter(|level| !level.rows.is_empty()) {
            let direction = level.direction.get_or_init(|| self.direction(level));
            for (j, along) in direction.iter().enumerate() {
                vector::add(&mut gram[packed_length(j)..], weight * along, &direction[..=j]);
            }
        }
        let totals =
            |levels: &[Level]| levels.iter().map(|level| self.total(level, counts)).collect();
        Some(self.factors.iter().map(|(_, levels)| totals(levels)).collect())
    }

    fn total(&self, level: &Level, counts: Counts<'_>) -> f64 {
        level.rows.iter().map(|&row| counts.get(row) * self.whitened.sample.loss_weight(row)).sum()
    }

    fn direction(&self, level: &Level) -> Vec<f64> {
        let Whitened { fit, sample, .. } = self.whitened;
        let (mut sum, mut q, mut work) =
            (Mat::zeros(self.whitened.rank(), 1), Mat::new(), Mat::new());
        for rows in level.rows.chunks(BLOCK_ROWS) {
            q.resize_with(rows.len(), sum.nrows(), |_, _| 0.0);
            fit.solution.whiten(sample.features(), rows.into(), q.as_mut(), &mut work);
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
    pub(super) fn settle(&self, totals: &[Vec<f64>], change: &mut [f64]) -> usize {
        let plain = &self.whitened.fit.model().standardized;
        for ((term, _), totals) in self.factors.iter().zip(totals) {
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
        totals.iter().flatten().filter(|&&total| total == 0.0).count()
    }
}
