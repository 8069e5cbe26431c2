//! Which levels of each factor a least-squares fit has rows for.

use estimator::Sample;

use super::basis::Term;
use super::solution::Solution;

/// A factor, with the rows of each level that are present in the sample.
pub(super) struct Factor<'a> {
    /// Its place among the terms.
    pub(super) index: usize,
    pub(super) term: &'a Term,
    pub(super) rows: Vec<Vec<usize>>,
}

impl<'a> Factor<'a> {
    /// Every factor, if the fit has an intercept, no penalty, and no singular direction but those of
    /// levels with no row. Any other dependence among the columns could be tangled with the levels.
    ///
    /// `sample` has the basis's expanded features.
    pub(super) fn all(solution: &'a Solution, sample: Sample<'_>) -> Option<Vec<Self>> {
        let basis = solution.model.basis();
        if solution.root.is_some() || !basis.has_intercept() {
            return None;
        }
        let terms = basis.terms().iter().enumerate().filter(|(_, term)| term.first_level.is_some());
        let factor = |(index, term): (usize, &'a Term)| {
            let (mut rows, codes) =
                (vec![Vec::new(); term.levels()], sample.features().columns()[index].values());
            sample.present_rows().for_each(|row| rows[codes[row] as usize].push(row));
            Self { index, term, rows }
        };
        let factors: Vec<Self> = terms.map(factor).collect();
        let unused = factors.iter().flat_map(|factor| &factor.rows).filter(|rows| rows.is_empty());
        (unused.count() == solution.deficiency).then_some(factors)
    }
}
