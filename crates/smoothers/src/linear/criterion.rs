//! What is minimized, and the choice between the two ways of doing so.

use std::sync::Arc;

use estimator::{Error, Sample};

use super::basis::Basis;
use super::elimination::Elimination;
use super::penalty::Root;
use super::reduced::Reduced;
use super::scaling::Scaling;
use super::solution::Solution;
use super::solved::Solved;

/// A basis with its penalty: all that stays fixed from one resample to the next.
#[derive(Debug, Clone)]
pub(super) struct Criterion {
    pub(super) basis: Arc<Basis>,
    /// The root of Ω, and a positive λ.
    pub(super) penalty: Option<(Root, f64)>,
}

impl Criterion {
    /// `sample` has the basis's expanded features.
    pub(super) fn solve(&self, sample: Sample<'_>) -> Result<Solution, Error> {
        let (basis, scaling) = (&self.basis, Scaling::new(&self.basis, sample)?);
        let root = self.root(&scaling);
        if let Some(elimination) = Elimination::new(basis, &scaling, sample, root.as_ref())
            && let Some((solved, split)) = elimination.solve(root.as_ref())
        {
            return Solution::new(basis, scaling, solved, root, Some(split));
        }
        self.solve_reduced(Reduced::new(basis, scaling, sample)?)
    }

    pub(super) fn solve_reduced(&self, reduced: Reduced) -> Result<Solution, Error> {
        let root = self.root(&reduced.scaling);
        let mut solved = Solved::new(&self.basis, &reduced, root.as_ref())?;
        if let Some(row) = &reduced.intercept_row {
            solved = solved.with_intercept(row.as_ref(), reduced.scaling.target);
        }
        Solution::new(&self.basis, reduced.scaling, solved, root, None)
    }

    /// The root of λΩ.
    fn root(&self, scaling: &Scaling) -> Option<Root> {
        let (root, lambda) = self.penalty.as_ref()?;
        Some(root.standardized(*lambda, &self.basis, scaling))
    }
}
