//! The best grouping of a factor's levels under each of many edits.

use std::collections::BTreeSet;

use super::trial::Trial;
use crate::levels::{group_by_mean, levels, pool};
use crate::node::Node;
use crate::split::{LevelSet, Rule, Split};
use crate::squares::Squares;

/// Levels with tied means are ordered by code, which may miss the best gain by a hair. This share
/// of the root of the impurity covers that.
const TIE_ALLOWANCE: f64 = 1e-6;

/// Offers each trial its best grouping of `feature`, unless a bound shows that none could win.
///
/// An edit changes the sums of one level, so regrouping costs O(levels) and touches no row.
pub(super) fn offer_groupings(
    node: &Node<'_>,
    squares: &Squares,
    feature: usize,
    trials: &mut [Trial],
) {
    let mut levels = levels(node, feature);
    let pooled = pool(squares, &levels);
    // With no limit on the counts, the best cut of the order is the best of all groupings.
    let all = (0..levels.len()).collect();
    let Some(unlimited) = group_by_mean(&pooled, &levels, all, 0.0) else { return };
    let peak = unlimited.gain.sqrt() + TIE_ALLOWANCE * squares.impurity.sqrt();

    let mut level_of = vec![0; node.rows.len()];
    for (index, level) in levels.iter().enumerate() {
        level.rows.iter().for_each(|entry| level_of[entry.position()] = index);
    }
    let mut known = BTreeSet::new();
    for trial in trials {
        let own = level_of[trial.position];
        let (level, mass) = (levels[own], pooled.masses[own]);
        if !trial.could_win(peak, (mass.weight.recip() - squares.weight.recip()).abs()) {
            continue;
        }
        let mut order = unlimited.order.clone();
        let (weight, impurity) = (trial.weight, trial.impurity);
        let mut edited = Squares { masses: pooled.masses.clone(), weight, impurity };
        if trial.is_deletion() && level.rows.len() == 1 {
            order.retain(|&other| other != own);
        } else {
            edited.masses[own] = trial.edited(mass);
            levels[own].count -= trial.lost_count;
        }
        let shift = trial.change.sum / weight;
        edited.masses.iter_mut().for_each(|mass| mass.sum -= mass.weight * shift);
        if let Some(grouping) = group_by_mean(&edited, &levels, order, node.limits.min_count()) {
            let mut left = || shared(&mut known, grouping.left(&levels));
            trial.best.offer(grouping.gain, || Split { feature, rule: Rule::Among(left()) });
        }
        levels[own] = level;
    }
}

/// One copy of each set, as most edits choose the same one and it may hold many levels.
fn shared(known: &mut BTreeSet<LevelSet>, set: LevelSet) -> LevelSet {
    known.get(&set).cloned().unwrap_or_else(|| {
        known.insert(set.clone());
        set
    })
}
