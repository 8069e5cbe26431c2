//! One edit in one node: what it does to the sums, and how far it can lift the gain of a split.
//!
//! Up to sign, the root of a split's gain is the product t of the responses with a contrast of unit
//! length. If that contrast is u at the edited row, the edit makes the gain (t + z u)² / (1 - h u²).
//! Replacing a response of weight w by one that is larger by δ has z = w δ and h = 0. Deleting a
//! row with residual r from a node of weight W has h = w W / (W - w) and z = -h r.

use estimator::Change;

use crate::best::{Best, TOLERANCE};
use crate::node::Node;
use crate::split::Split;
use crate::squares::{Mass, Mean, Squares};

/// An update that leaves less than this share of a sum has lost too many digits.
const LEAST_REMAINDER: f64 = 1e-3;
/// A sum of squares outside this range, on the scale of the unedited node, needs a new scale.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-100..1e100;

#[derive(Debug)]
pub(super) struct Trial {
    /// The index of the edit.
    pub(super) edit: usize,
    /// Where the row is in the node.
    pub(super) position: usize,
    /// What the edit adds to the mass of any set that holds the row.
    pub(super) change: Mass,
    /// What it takes from the count of such a set.
    pub(super) lost_count: f64,
    /// The node's weight after the edit.
    pub(super) weight: f64,
    /// The node's sum of squares after the edit.
    pub(super) impurity: f64,
    /// Whether some update lost too many digits, so that the sums must be taken afresh.
    pub(super) is_fragile: bool,
    pub(super) best: Best<Split>,
    /// |z| and h in the formula above.
    push: f64,
    stretch: f64,
}

impl Trial {
    /// `None` if the node's sums cannot be updated accurately, as when an outlier is deleted.
    pub(super) fn new(
        edit: usize,
        position: usize,
        change: Change,
        node: &Node<'_>,
        squares: &Squares,
        mean: Mean,
    ) -> Option<Self> {
        let (row, own) = (node.rows[position], squares.masses[position]);
        let residual = mean.residual(row.response);
        let others_share = 1.0 - own.weight / squares.weight;
        let (change, lost_count, push, stretch, growth) = match change {
            Change::Delete => {
                let stretch = own.weight / others_share;
                let change = Mass { weight: -own.weight, sum: -own.sum };
                (change, row.count, stretch * residual, stretch, -stretch * residual * residual)
            }
            Change::Replace(response) => {
                let step = mean.residual(response) - residual;
                let push = own.weight * step;
                let growth = push * (2.0 * residual + step * others_share);
                (Mass { weight: 0.0, sum: push }, 0.0, push, 0.0, growth)
            }
        };
        let impurity = squares.impurity + growth;
        let is_accurate = others_share > LEAST_REMAINDER
            && impurity > LEAST_REMAINDER * squares.impurity
            && SAFE_SQUARES.contains(&impurity);
        is_accurate.then(|| Self {
            edit,
            position,
            change,
            lost_count,
            weight: squares.weight + change.weight,
            impurity,
            is_fragile: false,
            best: Best::new(impurity),
            push: push.abs(),
            stretch,
        })
    }

    pub(super) fn is_deletion(&self) -> bool {
        self.lost_count > 0.0
    }

    /// The mass, after the edit, of a set that holds the row and some other.
    #[inline]
    pub(super) fn edited(&mut self, mut mass: Mass) -> Mass {
        let least = LEAST_REMAINDER * mass.weight;
        mass += self.change;
        self.is_fragile |= mass.weight < least;
        mass
    }

    /// Whether a split with |t| up to `root_gain` and u² up to `reach` could win after the edit.
    #[inline]
    pub(super) fn could_win(&self, root_gain: f64, reach: f64) -> bool {
        // The tolerances make room for rounding in the bound itself.
        let floor = (self.best.floor() - TOLERANCE * self.impurity).max(0.0);
        let lifted = root_gain + self.push * reach.sqrt();
        lifted * lifted >= floor * (1.0 - TOLERANCE - self.stretch * reach)
    }

    /// Ends the contest among the splits offered so far.
    pub(super) fn take_winner(&mut self) -> Option<Split> {
        std::mem::replace(&mut self.best, Best::new(self.impurity)).winner()
    }
}
