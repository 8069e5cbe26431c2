//! Solving each resample from its Gram matrix, under a guard.

use std::ops::Range;

use estimator::{Error, parallel};
use faer::{Col, ColRef, Mat};
use numeric::matrix::{inverse_cholesky, product};

use super::absent_levels::Factors;
use super::batched;
use super::one_by_one::PresentRows;
use super::whitened::Whitened;
use crate::linear::model::LinearModel;
use crate::linear::solution::Solution;

/// The most that the Gram matrix may magnify rounding before the resample is refitted instead.
const GUARD: f64 = 1e4;

pub(super) struct Member {
    pub(super) model: LinearModel,
    pub(super) deficiency: usize,
    pub(super) inverse: Inverse,
    /// The c for which the member's fit is the plain fit plus Q c, if there is one.
    pub(super) step: Option<Col<f64>>,
}

/// What a member's leverages are computed from.
pub(super) enum Inverse {
    /// The inverse Gram matrix, as [`batched`] wants it.
    Packed(Vec<f64>),
    /// The inverse of the Gram matrix's Cholesky factor.
    Factor(Mat<f64>),
    /// A refit from the raw rows.
    Refit(Box<Solution>),
}

pub(super) struct MemberSolver<'a> {
    whitened: &'a Whitened<'a>,
    /// What the penalty adds to every Gram matrix.
    penalty: Option<Mat<f64>>,
    factors: Option<Factors<'a>>,
}

impl<'a> MemberSolver<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>) -> Self {
        let plain = &whitened.fit.solution;
        let penalty = plain.root.as_ref().map(|root| {
            // The penalty is more rows, whose target is 0 and whose residual is minus their fit.
            let mut columns = plain.whitening.clone();
            columns.push_col((-ColRef::from_slice(&plain.model.standardized)).as_ref());
            let rows = root.times(columns.get(plain.model.basis.first_slope().., ..));
            product(rows.transpose(), rows.as_ref())
        });
        Self { whitened, penalty, factors: Factors::new(whitened) }
    }

    pub(super) fn solve(&self, members: Range<usize>) -> Result<Vec<Member>, Error> {
        let whitened = self.whitened;
        let size = whitened.rank() + 1;
        let solve_cost = 2_000 + size.pow(3) / 10;
        let cost = whitened.cost(whitened.weights.len()) + solve_cost;
        if !whitened.is_batched {
            return parallel::try_map(members.len(), cost, |index| {
                let bag = members.start + index;
                self.solve_member(bag, PresentRows::default().gram(whitened, bag))
            });
        }
        let batches: Vec<Range<usize>> = batched::batches(members).collect();
        let solved = parallel::try_map(batches.len(), batches[0].len() * cost, |batch| {
            let members = batches[batch].clone();
            let grams = batched::packed_grams(whitened, members.clone());
            // Any member may need a refit. With many batches the threads are busy anyway.
            let cost = if batches.len() < 4 { cost } else { 0 };
            parallel::try_map(members.len(), cost, |index| {
                self.solve_member(members.start + index, batched::unpack(&grams, index, size))
            })
        })?;
        Ok(solved.into_iter().flatten().collect())
    }

    /// `gram` is the lower triangle of the Gram matrix of Q and the plain residual.
    fn solve_member(&self, bag: usize, mut gram: Mat<f64>) -> Result<Member, Error> {
        if let Some(penalty) = &self.penalty {
            gram += penalty;
        }
        if let Some(member) = self.solve_from_gram(bag, gram) {
            return Ok(member);
        }
        let fit = self.whitened.fit;
        let counts = fit.sample().member_counts(self.whitened.resamples, bag)?;
        let sample = fit.sample().with_features(&fit.expanded)?.with_counts(&counts)?;
        let refit = fit.criterion.solve(sample)?;
        let (model, deficiency) = (refit.model.clone(), refit.deficiency);
        Ok(Member { model, deficiency, inverse: Inverse::Refit(Box::new(refit)), step: None })
    }

    fn solve_from_gram(&self, bag: usize, mut gram: Mat<f64>) -> Option<Member> {
        let (plain, rank) = (&self.whitened.fit.solution, self.whitened.rank());
        let mut factor = inverse_factor(&gram, rank);
        let may_lack_levels = factor.is_none() || plain.deficiency > 0;
        let levels = self.factors.as_ref().filter(|_| may_lack_levels).map(|all| all.weigh(bag));
        if let (None, Some(levels)) = (&factor, &levels) {
            levels.pin_absent(&mut gram);
            factor = inverse_factor(&gram, rank);
        }
        let factor = factor?;

        let half_solved = product(factor.as_ref(), gram.get(rank.., ..rank).transpose());
        let step = product(factor.transpose(), half_solved.as_ref());
        // If the step undoes nearly all of the plain fit, an absent response was wild.
        if (&plain.coordinates + step.col(0)).norm_l2() * GUARD < step.norm_l2() {
            return None;
        }
        let change = product(plain.whitening.as_ref(), step.as_ref());
        let mut model = plain.model.clone();
        model.standardized.iter_mut().zip(change.col_as_slice(0)).for_each(|(b, d)| *b += d);

        let absent = levels.map_or(0, |levels| levels.settle_absent(&mut model.standardized));
        let inverse = if self.whitened.is_batched {
            Inverse::Packed(batched::pack_inverse(&factor))
        } else {
            Inverse::Factor(factor)
        };
        let step = (absent == 0).then(|| step.col(0).to_owned());
        Some(Member { model, deficiency: absent.max(plain.deficiency), inverse, step })
    }
}

/// L⁻¹ for the leading `rank` by `rank` part LLᵀ of `gram`, unless the guard refuses it.
fn inverse_factor(gram: &Mat<f64>, rank: usize) -> Option<Mat<f64>> {
    let lower = gram.get(..rank, ..rank).to_owned();
    let mean_diagonal = lower.diagonal().column_vector().sum() / rank as f64;
    let inverse = inverse_cholesky(lower)?;
    // The trace of the inverse is about the rank even when all is well.
    let magnification = mean_diagonal * inverse.squared_norm_l2();
    (magnification <= GUARD + 10.0 * rank as f64).then_some(inverse)
}
