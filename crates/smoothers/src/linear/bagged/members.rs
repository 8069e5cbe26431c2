//! Each resample's model: from its Gram matrix or, where the guard refuses that, by a refit.

use std::collections::BTreeMap;
use std::ops::Range;

use estimator::parallel::runs;
use estimator::{Error, parallel};
use faer::{Mat, MatRef};
use numeric::matrix::{columns_mut, product};
use numeric::quadratic::{packed_length, pairs};
use numeric::vector;

use super::absent_levels::Factors;
use super::inversion::{self, GUARD};
use super::whitened::Whitened;
use crate::linear::model::LinearModel;
use crate::linear::solution::Solution;

/// Consecutive members. The matrices have a column for each, of zeros for a refit.
pub(super) struct Members<'a> {
    whitened: &'a Whitened<'a>,
    pub(super) bags: Range<usize>,
    /// What [`inversion`] leaves.
    solved: Mat<f64>,
    /// The standardized coefficients, less those of the plain fit.
    pub(super) changes: Mat<f64>,
    /// By the index of the resample.
    pub(super) refits: BTreeMap<usize, Solution>,
    /// How many have a lower rank than the plain fit.
    pub(super) rank_deficient: usize,
}

impl Members<'_> {
    /// The packed inverse Gram matrices, as quadratic forms.
    pub(super) fn inverses(&self) -> MatRef<'_, f64> {
        self.solved.subrows(0, packed_length(self.whitened.rank()))
    }

    pub(super) fn models(&self) -> impl Iterator<Item = LinearModel> {
        self.bags.clone().enumerate().map(|(index, bag)| match self.refits.get(&bag) {
            Some(refit) => refit.model.clone(),
            None => self.changed(1.0, self.changes.col_as_slice(index)),
        })
    }

    /// A few models, each with its share of the whole bag, whose sum is that of these members.
    pub(super) fn mixture(&self) -> Vec<(f64, LinearModel)> {
        let share = self.whitened.share();
        let refits = self.refits.values().map(|refit| (share, refit.model.clone()));
        let mut mixture: Vec<_> = refits.collect();
        let others = (self.bags.len() - self.refits.len()) as f64;
        if others > 0.0 {
            let mut sums = vec![0.0; self.changes.nrows()];
            (0..self.bags.len())
                .for_each(|k| vector::add(&mut sums, 1.0, self.changes.col_as_slice(k)));
            mixture.push((
                others / self.whitened.resamples.bags() as f64,
                self.changed(1.0 / others, &sums),
            ));
        }
        mixture
    }

    fn changed(&self, factor: f64, change: &[f64]) -> LinearModel {
        let mut model = self.whitened.fit.model().clone();
        vector::add(&mut model.standardized, factor, change);
        model
    }
}

pub(super) struct Solver<'a> {
    whitened: &'a Whitened<'a>,
    /// What the penalty adds to every packed Gram matrix.
    penalty: Vec<f64>,
    factors: Option<Factors<'a>>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let plain = &whitened.fit.solution;
        let penalty = plain.root.as_ref().map(|root| {
            // The penalty is more rows, whose target is 0.
            let slopes = plain.model.basis.first_slope()..plain.model.basis.width();
            let rows = root.times(whitened.map.get(slopes, ..));
            let gram = product(rows.transpose(), rows.as_ref());
            pairs(gram.nrows()).map(|(j, k)| gram[(k, j)]).collect()
        });
        Self { whitened, penalty: penalty.unwrap_or_default(), factors: Factors::new(whitened) }
    }

    /// `solved` starts as the members' packed Gram matrices.
    pub(super) fn solve(
        &self,
        bags: Range<usize>,
        mut solved: Mat<f64>,
    ) -> Result<Members<'a>, Error> {
        let whitened = self.whitened;
        let (plain, rank) = (&whitened.fit.solution, whitened.rank());
        let mut grams: Vec<&mut [f64]> = columns_mut(solved.as_mut()).collect();
        let size = inversion::batch_size(rank);
        let batches = runs(bags.clone(), size).zip(grams.chunks_mut(size)).collect();
        let cost = size * (rank + 6).pow(3) / 25;
        let outcomes = parallel::map(batches, cost, |(bags, grams)| self.solve_batch(bags, grams));
        let outcomes: Vec<Outcome> = outcomes.into_iter().flatten().collect();

        let steps = solved.subrows(packed_length(rank), rank);
        let mut changes = product(plain.whitening.as_ref(), steps);
        let (mut refused, mut rank_deficient) = (Vec::new(), 0);
        for ((index, bag), outcome) in bags.clone().enumerate().zip(outcomes) {
            match (outcome, &self.factors) {
                (Outcome::Refused, _) => refused.push(bag),
                (Outcome::LacksLevels(levels), Some(factors)) => {
                    let absent = factors.settle(&levels, changes.col_as_slice_mut(index));
                    rank_deficient += usize::from(absent > plain.deficiency);
                }
                _ => {}
            }
        }
        let cost = parallel::fit_cost(whitened.sample);
        let refits = parallel::try_map(refused.len(), cost, |index| {
            let counts = whitened.sample.member_counts(whitened.resamples, refused[index])?;
            whitened.fit.criterion.solve(whitened.sample.with_counts(&counts)?)
        })?;
        rank_deficient += refits.iter().filter(|refit| refit.deficiency > plain.deficiency).count();
        let refits = refused.into_iter().zip(refits).collect();
        Ok(Members { whitened, bags, solved, changes, refits, rank_deficient })
    }

    fn solve_batch(&self, bags: Range<usize>, grams: &mut [&mut [f64]]) -> Vec<Outcome> {
        let whitened = self.whitened;
        let (plain, rank) = (&whitened.fit.solution, whitened.rank());
        let prepare = |(bag, gram): (usize, &mut &mut [f64])| {
            vector::add(gram, 1.0, &self.penalty);
            self.factors.as_ref()?.pin_absent(bag, gram)
        };
        let levels: Vec<_> = bags.zip(grams.iter_mut()).map(prepare).collect();
        let is_inverted = inversion::invert(grams, rank);
        let judge = |((solved, levels), is_inverted): ((&mut &mut [f64], Option<_>), bool)| {
            // If the step undoes nearly all of the plain fit, an absent response was wild.
            let step = &solved[packed_length(rank)..][..rank];
            let left: f64 = plain.coordinates.iter().zip(step).map(|(c, s)| (c + s).abs()).sum();
            if is_inverted && step.iter().map(|s| s.abs()).sum::<f64>() <= GUARD * left {
                return levels.map_or(Outcome::Solved, Outcome::LacksLevels);
            }
            solved.fill(0.0);
            Outcome::Refused
        };
        grams.iter_mut().zip(levels).zip(is_inverted).map(judge).collect()
    }
}

enum Outcome {
    Solved,
    /// With the total loss weight of each level of each factor.
    LacksLevels(Vec<Vec<f64>>),
    Refused,
}
