//! The sweep over all cuts of one ordering, for any impurity.
//!
//! Cut `k` puts the first `k` entries on the left. Each side is summed from its own end, never
//! taken as the total less the other, so that a light side keeps its digits beside a heavy one.

use std::ops::{AddAssign, Range};

use crate::best::Best;
use crate::node::Entry;

/// What a criterion needs to know of a set of rows.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Mass {
    pub(crate) weight: f64,
    /// The criterion's own statistic.
    pub(crate) sum: f64,
}

impl AddAssign for Mass {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        self.weight += other.weight;
        self.sum += other.sum;
    }
}

/// A measure of impurity that can be updated one row at a time.
pub(crate) trait Criterion {
    /// Starts an empty set. The closure adds the row at a position, and gives the set's mass.
    fn accumulator(&self) -> impl FnMut(usize) -> Mass;

    /// The impurity that a split removes, times the weights of both sides.
    fn scaled_gain(&self, left: Mass, right: Mass) -> f64;
}

/// The cuts that leave `min_count` on each side, given the counts in order.
pub(crate) fn admissible_cuts(
    counts: impl DoubleEndedIterator<Item = f64> + ExactSizeIterator + Clone,
    min_count: f64,
) -> Range<usize> {
    fn needed(mut counts: impl Iterator<Item = f64>, min_count: f64) -> Option<usize> {
        let mut total = 0.0;
        let last = counts.position(|count| {
            total += count;
            total >= min_count
        });
        last.map(|last| last + 1)
    }
    match (needed(counts.clone(), min_count), needed(counts.clone().rev(), min_count)) {
        (Some(left), Some(right)) if left + right <= counts.len() => left..counts.len() - right + 1,
        _ => 0..0,
    }
}

/// Room for a sweep, kept between nodes.
#[derive(Debug, Default)]
pub(crate) struct Scanner {
    rights: Vec<Mass>,
}

impl Scanner {
    /// Hands `visit` each of `cuts` in turn, with the entry after it and the masses of its sides.
    #[inline]
    pub(crate) fn sweep(
        &mut self,
        criterion: &impl Criterion,
        order: &[Entry],
        cuts: Range<usize>,
        mut visit: impl FnMut(usize, Entry, Mass, Mass),
    ) {
        if cuts.is_empty() {
            return;
        }
        if self.rights.len() < order.len() {
            self.rights.resize(order.len(), Mass::default());
        }
        let mut add = criterion.accumulator();
        for (right, entry) in self.rights.iter_mut().zip(order).skip(cuts.start).rev() {
            *right = add(entry.position());
        }
        let mut add = criterion.accumulator();
        let mut left = order[..cuts.start].iter().fold(Mass::default(), |_, e| add(e.position()));
        let after = order[cuts.clone()].iter().zip(&self.rights[cuts.clone()]);
        for (cut, (&entry, &right)) in cuts.zip(after) {
            visit(cut, entry, left, right);
            left = add(entry.position());
        }
    }

    /// Offers `best` each of `cuts` that falls between distinct values.
    pub(crate) fn offer_cuts<T: Ord>(
        &mut self,
        criterion: &impl Criterion,
        order: &[Entry],
        cuts: Range<usize>,
        best: &mut Best<T>,
        candidate: impl Fn(usize) -> T,
    ) {
        let mut to_beat = best.gain();
        self.sweep(criterion, order, cuts, |cut, entry, left, right| {
            // Candidates come in order, so only a new leader matters, and pays for a division.
            let (scaled, scale) = (criterion.scaled_gain(left, right), left.weight * right.weight);
            if scaled > to_beat * scale && entry.starts_run() {
                best.offer(scaled / scale, || candidate(cut));
                to_beat = best.gain();
            }
        });
    }
}
