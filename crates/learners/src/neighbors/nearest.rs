//! Collects the nearest sites until they hold enough rows, with all that tie for the last place.

use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::tree::LEAF;

/// Squared distances within this factor are equal. Standardizing rounds them by less.
const TIE: f64 = 1.0 + 1e-9;

/// The most sites that a [`Neighbor`] can tell apart.
pub(super) const MAX_SITES: usize = 1 << 31;

/// An entry in a list of sites, nearest first.
#[derive(Debug, Clone, Copy)]
pub(super) struct Neighbor(u32);

impl Neighbor {
    #[inline]
    pub(super) fn site(self) -> usize {
        (self.0 >> 1) as usize
    }

    /// Whether no later site is as near.
    #[inline]
    pub(super) fn ends_tie(self) -> bool {
        self.0 & 1 == 1
    }
}

/// How far a search goes: until the `count`s of the sites found add up to `copies`.
#[derive(Clone, Copy)]
pub(super) struct Goal<'a> {
    pub(super) copies: f64,
    pub(super) count: &'a (dyn Fn(usize) -> f64 + Sync),
}

/// A squared distance above a site. Distances are not negative, so their bits sort as they do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Candidate(u128);

impl Candidate {
    fn new(distance: f64, site: usize) -> Self {
        Self(u128::from(distance.to_bits()) << 64 | site as u128)
    }

    fn distance(self) -> f64 {
        f64::from_bits((self.0 >> 64) as u64)
    }

    fn site(self) -> usize {
        self.0 as u32 as usize
    }
}

pub(super) struct Nearest<'a> {
    goal: Goal<'a>,
    /// The fewest nearest sites that reach the goal, or all so far.
    needed: BinaryHeap<Candidate>,
    held: f64,
    /// Sites that tied with the farthest needed one when they were last compared.
    tied: Vec<Candidate>,
    radius: f64,
}

impl<'a> Nearest<'a> {
    pub(super) fn new(goal: Goal<'a>) -> Self {
        let needed = BinaryHeap::new();
        Self { goal, needed, held: 0.0, tied: Vec::new(), radius: f64::MAX }
    }

    /// No site beyond this squared distance is wanted.
    #[inline]
    pub(super) fn radius(&self) -> f64 {
        self.radius
    }

    /// Considers the sites of `leaf`, in a tree of `sites`, at these squared `distances`.
    #[inline(always)]
    pub(super) fn offer_leaf(&mut self, leaf: usize, sites: usize, distances: &[f64; LEAF]) {
        let mut within = 0u32;
        for (lane, &distance) in distances.iter().enumerate() {
            within |= u32::from(distance <= self.radius) << lane;
        }
        while within != 0 {
            let lane = within.trailing_zeros() as usize;
            within &= within - 1;
            if distances[lane] <= self.radius && leaf * LEAF + lane < sites {
                self.offer(Candidate::new(distances[lane], leaf * LEAF + lane));
            }
        }
    }

    fn offer(&mut self, candidate: Candidate) {
        let count = (self.goal.count)(candidate.site());
        if count == 0.0 {
            return;
        }
        if self.held >= self.goal.copies && self.needed.peek() < Some(&candidate) {
            return self.tied.push(candidate);
        }
        self.held += count;
        // Swapping the candidate for the first site that it displaces saves a pass through the heap.
        let mut newcomer = Some(candidate);
        while let Some(mut farthest) = self.needed.peek_mut().filter(|top| newcomer < Some(**top)) {
            let without = self.held - (self.goal.count)(farthest.site());
            if without < self.goal.copies {
                break;
            }
            self.held = without;
            self.tied.push(match newcomer.take() {
                Some(newcomer) => std::mem::replace(&mut *farthest, newcomer),
                None => PeekMut::pop(farthest),
            });
        }
        self.needed.extend(newcomer);
        if let Some(farthest) = self.needed.peek().filter(|_| self.held >= self.goal.copies) {
            self.radius = farthest.distance() * TIE;
        }
        while self.tied.pop_if(|last| last.distance() > self.radius).is_some() {}
    }

    /// Appends the sites found to `list`, in whole ties, and starts afresh.
    pub(super) fn finish(&mut self, list: &mut Vec<Neighbor>) {
        let farthest = self.needed.peek().map_or(0.0, |farthest| farthest.distance());
        self.tied.retain(|candidate| candidate.distance() <= self.radius);
        self.tied.extend(self.needed.drain());
        self.tied.sort_unstable();
        let mut rest = self.tied.as_slice();
        while let Some(first) = rest.first().filter(|first| first.distance() <= farthest) {
            let size = rest.iter().take_while(|c| c.distance() <= first.distance() * TIE).count();
            let entry = |(c, place): (&Candidate, usize)| {
                Neighbor((c.site() as u32) << 1 | u32::from(place == size))
            };
            list.extend(rest.iter().zip(1..=size).map(entry));
            rest = &rest[size..];
        }
        self.tied.clear();
        (self.held, self.radius) = (0.0, f64::MAX);
    }
}
