//! Equation 6 for all resamples from one factorization.
//!
//! In the whitened columns Q of the plain fit, the plain Gram matrix is the identity and a
//! resample's is near it, so Cholesky is accurate. A guard sends the other resamples to a plain
//! refit. `docs/methods/linear.md` has the algebra.

mod absent_levels;
mod batched;
mod member;
mod one_by_one;
mod rows;
mod whitened;

use std::ops::Range;

use estimator::{Error, Resamples, parallel};

use self::member::{Member, MemberSolver};
use self::rows::RowTallies;
use self::whitened::Whitened;
use super::fit::{LinearFit, row_blocks};
use super::model::LinearModel;
use crate::smoother::BaggedSmooth;

/// Members are solved in groups whose inverses take about this many bytes.
const GROUP_BYTES: usize = 24 << 20;

/// A bagged linear model, at the rows of its sample.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct BaggedLinear {
    /// Fitted values, leverages and out-of-bag predictions.
    pub smooth: BaggedSmooth,
    /// The mean of the members' coefficients (equation 2).
    pub coefficients: Vec<f64>,
    /// How many resamples have a lower rank than the whole sample, as when a rare level is absent.
    /// They take the minimum-norm solution; none is skipped or redrawn.
    pub rank_deficient: usize,
    /// With no penalty, how many resamples have fewer distinct rows than the rank plus two. Such a
    /// fit amplifies noise without bound, and ridge is the cure.
    pub saturated: usize,
}

impl BaggedLinear {
    /// Bags `fit`, at a cost of about 2 × bags × rows × columns² operations on all cores.
    ///
    /// # Errors
    /// If the resamples are for another number of rows, or one of them leaves no row to fit.
    pub fn new(fit: &LinearFit<'_>, resamples: &Resamples) -> Result<Self, Error> {
        let whitened = Whitened::new(fit, resamples)?;
        let solver = MemberSolver::new(&whitened);
        let mut tallies = RowTallies::new(&whitened);
        let mut coefficients = vec![0.0; fit.model().basis().width()];
        let mut rank_deficient = 0;
        for group in groups(&whitened) {
            let members = solver.solve(group.clone())?;
            tallies.add(group.start, &members);
            for member in &members {
                rank_deficient += usize::from(member.deficiency > fit.solution.deficiency);
                let own = member.model.coefficients();
                coefficients.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            }
        }
        coefficients.iter_mut().for_each(|sum| *sum /= resamples.bags() as f64);
        let saturated = if fit.is_penalized() { 0 } else { count_saturated(&whitened) };
        Ok(Self { smooth: tallies.finish(), coefficients, rank_deficient, saturated })
    }
}

/// The model of each resample.
pub(super) fn members(
    fit: &LinearFit<'_>,
    resamples: &Resamples,
) -> Result<Vec<LinearModel>, Error> {
    let whitened = Whitened::new(fit, resamples)?;
    let solver = MemberSolver::new(&whitened);
    let mut models = Vec::with_capacity(resamples.bags());
    for group in groups(&whitened) {
        models.extend(solver.solve(group)?.into_iter().map(|member: Member| member.model));
    }
    Ok(models)
}

fn groups(whitened: &Whitened<'_>) -> impl Iterator<Item = Range<usize>> {
    let (columns, rank) = whitened.fit.solution.whitening.shape();
    let size = (GROUP_BYTES / (8 * columns * rank).max(1)).clamp(8, 4096);
    row_blocks(whitened.resamples.bags(), size)
}

fn count_saturated(whitened: &Whitened<'_>) -> usize {
    let enough = whitened.rank() + 2;
    let is_saturated = |counts: resample::Counts<'_>| {
        let present = counts.iter().zip(&whitened.weights).filter(|(c, w)| c * *w > 0.0);
        present.take(enough).count() < enough
    };
    let saturated = parallel::map(whitened.resamples.iter().collect(), 4 * enough, is_saturated);
    saturated.into_iter().filter(|&saturated| saturated).count()
}
