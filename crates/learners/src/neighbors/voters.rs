//! The rows of one resample, and their average over a list of neighbors.

use std::ops::Range;
use std::sync::Arc;

use estimator::resample::Counts;
use estimator::{Error, Resamples, Sample};

use super::index::Index;
use super::nearest::{Goal, Neighbor};
use super::search;
use super::shared::{Lists, Search, SharedIndex};
use crate::outputs;

/// A sample in the order of an index's places. The members of a bag share it.
#[derive(Debug)]
pub(super) struct Training {
    pub(super) shared: Arc<SharedIndex>,
    pub(super) cells: Vec<Cell>,
    pub(super) is_classification: bool,
    pub(super) outputs: usize,
    /// The members' counts, which multiply those of the cells.
    resamples: Option<Resamples>,
    /// Sites with at least `crowd` rows are summed once, and not for each query.
    crowd: usize,
    crowded_sites: Vec<usize>,
    /// The mean count of a row in the first member.
    density: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Cell {
    /// 0 if the weight is: such a row takes no place among the neighbors.
    pub(super) count: f64,
    pub(super) weight: f64,
    pub(super) target: f64,
}

impl Training {
    pub(super) fn new(
        shared: Arc<SharedIndex>,
        sample: Sample<'_>,
        resamples: Option<&Resamples>,
    ) -> Result<Self, Error> {
        let index = &shared.index;
        let cell = |&row: &usize| Cell {
            count: if sample.loss_weight(row) > 0.0 { sample.count(row) } else { 0.0 },
            weight: sample.weight(row),
            target: sample.target()[row],
        };
        let outputs = outputs::count(sample);
        let crowd = 4 * (outputs + 2);
        let is_crowded = |&site: &usize| index.places(site).len() >= crowd;
        let mut training = Self {
            cells: index.rows.iter().map(cell).collect(),
            is_classification: sample.classes().is_some(),
            outputs,
            resamples: resamples.map(|resamples| resamples.select_rows(&index.rows)).transpose()?,
            crowd,
            crowded_sites: (0..index.tree.sites).filter(is_crowded).collect(),
            density: 0.0,
            shared,
        };
        let copies = Voters::new(&training, &Member::default()).count_rows(0..sample.rows());
        training.density = copies / sample.rows() as f64;
        Ok(training)
    }

    /// The rows that each member sums in advance.
    pub(super) fn crowded_rows(&self) -> usize {
        self.crowded_sites.iter().map(|&site| self.shared.index.places(site).len()).sum()
    }

    /// How many of all rows nearly always hold `neighbors` of a member's copies, and one spare.
    pub(super) fn depth(&self, neighbors: f64) -> usize {
        ((neighbors + 4.0 * neighbors.sqrt() + 6.0) / self.density.clamp(0.05, 1.0)) as usize
    }
}

/// What one member knows beyond the [`Training`] that it shares.
#[derive(Debug, Clone, Default)]
pub(super) struct Member {
    bag: usize,
    /// For each crowded site: its count, its weight, and its weighted sum of each output.
    crowds: Vec<f64>,
}

impl Member {
    pub(super) fn new(training: &Training, bag: usize) -> Result<Self, Error> {
        let unsummed = Self { bag, crowds: Vec::new() };
        let voters = Voters::new(training, &unsummed);
        if (0..training.cells.len()).all(|place| voters.own_count(place) == 0.0) {
            return Err(Error::NoRows);
        }
        let mut crowds = vec![0.0; training.crowded_sites.len() * (training.outputs + 2)];
        for (&site, sums) in
            training.crowded_sites.iter().zip(crowds.chunks_mut(training.outputs + 2))
        {
            sums[0] = voters.count_rows(voters.index.places(site));
            sums[1] = voters.add_rows(voters.index.places(site), 1.0, &mut sums[2..]);
        }
        Ok(Self { bag, crowds })
    }
}

/// What a walk down a list of neighbors found.
#[derive(Debug, Clone, Copy)]
pub(super) struct Vote {
    /// Whether the list held enough copies.
    pub(super) is_full: bool,
    /// The total weight of the neighbors.
    pub(super) weight: f64,
    /// The share of their counts that the nearest sites got: under 1 if they alone overfill.
    pub(super) nearest_share: f64,
}

/// A view of one member's rows, of which one may be left out.
#[derive(Clone, Copy)]
pub(super) struct Voters<'a> {
    pub(super) training: &'a Training,
    pub(super) index: &'a Index,
    pub(super) counts: Option<Counts<'a>>,
    crowds: &'a [f64],
    left_out: usize,
}

impl<'a> Voters<'a> {
    pub(super) fn new(training: &'a Training, member: &'a Member) -> Self {
        let counts = training.resamples.as_ref().and_then(|resamples| resamples.get(member.bag));
        let index = &training.shared.index;
        Self { training, index, counts, crowds: &member.crowds, left_out: usize::MAX }
    }

    /// The same rows, less the one at `place`.
    pub(super) fn without(self, place: usize) -> Self {
        Self { left_out: place, ..self }
    }

    /// Writes to `out` the mean outputs of the first `neighbors` copies in `list`.
    ///
    /// Rows that tie for the last places share them in proportion to their counts.
    pub(super) fn vote(&self, list: &[Neighbor], neighbors: f64, out: &mut [f64]) -> Vote {
        out.fill(0.0);
        let (mut free, mut weight, mut nearest_share) = (neighbors, 0.0, 1.0);
        let mut rest = list;
        while let ([first, later @ ..], true) = (rest, free > 0.0) {
            let places = self.index.places(first.site());
            // Nearly always one row, with no tie.
            if first.ends_tie() && places.len() == 1 && places.start != self.left_out {
                let count = self.own_count(places.start);
                weight += self.add_row(places.start, count.min(free), out);
                if free == neighbors && count > free {
                    nearest_share = free / count;
                }
                (rest, free) = (later, free - count);
                continue;
            }
            let size = rest.iter().take_while(|neighbor| !neighbor.ends_tie()).count() + 1;
            let (tie, later) = rest.split_at(size);
            let count: f64 = tie.iter().map(|neighbor| self.count(neighbor.site())).sum();
            let share = (free / count).min(1.0);
            if free == neighbors {
                nearest_share = share;
            }
            tie.iter().for_each(|neighbor| weight += self.add(neighbor.site(), share, out));
            (rest, free) = (later, free - count);
        }
        out.iter_mut().for_each(|sum| *sum /= weight);
        Vote { is_full: free <= 0.0, weight, nearest_share }
    }

    /// A [`vote`](Self::vote) for `query`, on the shortest list that holds enough copies.
    pub(super) fn vote_shared(
        &self,
        (search, query, lists): (&Search, usize, &Lists),
        neighbors: f64,
        out: &mut [f64],
    ) -> Vote {
        let mut vote = self.vote(&lists.near, neighbors, out);
        if !vote.is_full {
            vote = self.vote(search.far(self.index, query, lists), neighbors, out);
        }
        if !vote.is_full {
            let goal = Goal { copies: neighbors, count: &|site| self.count(site) };
            let own = search::search_one(&self.index.tree, search.queries.point(query), goal);
            vote = self.vote(&own, neighbors, out);
        }
        vote
    }

    /// The copies at `site`.
    #[inline]
    pub(super) fn count(&self, site: usize) -> f64 {
        let places = self.index.places(site);
        match self.crowd_at(site, &places) {
            Some((sums, None)) => sums[0],
            Some((sums, Some(left_out))) => sums[0] - self.own_count(left_out),
            None => self.count_rows(places),
        }
    }

    /// Adds `share` of the weighted outputs at `site` to `out`, and returns the weight added.
    #[inline]
    fn add(&self, site: usize, share: f64, out: &mut [f64]) -> f64 {
        let places = self.index.places(site);
        let Some((sums, left_out)) = self.crowd_at(site, &places) else {
            return self.add_rows(places, share, out);
        };
        out.iter_mut().zip(&sums[2..]).for_each(|(out, sum)| *out += share * sum);
        share * sums[1]
            + left_out.map_or(0.0, |place| self.add_row(place, -share * self.own_count(place), out))
    }

    /// The sums of a crowded `site`, and the place to subtract from them if it is left out.
    ///
    /// `None` also if that row so outweighs the rest that the difference would cancel.
    #[inline]
    fn crowd_at(&self, site: usize, places: &Range<usize>) -> Option<(&'a [f64], Option<usize>)> {
        if places.len() < self.training.crowd {
            return None;
        }
        let (at, width) =
            (self.training.crowded_sites.binary_search(&site).ok()?, self.training.outputs + 2);
        let sums = &self.crowds[at * width..][..width];
        if !places.contains(&self.left_out) {
            return Some((sums, None));
        }
        let count = self.own_count(self.left_out);
        let weight = count * self.training.cells[self.left_out].weight;
        (2.0 * count <= sums[0] && 2.0 * weight <= sums[1]).then_some((sums, Some(self.left_out)))
    }

    #[inline(always)]
    fn count_rows(&self, places: Range<usize>) -> f64 {
        let mut count = 0.0;
        for place in places {
            count += if place == self.left_out { 0.0 } else { self.own_count(place) };
        }
        count
    }

    #[inline]
    fn add_rows(&self, places: Range<usize>, share: f64, out: &mut [f64]) -> f64 {
        let kept = places.filter(|&place| place != self.left_out);
        kept.map(|place| self.add_row(place, share * self.own_count(place), out)).sum()
    }

    #[inline(always)]
    fn add_row(&self, place: usize, copies: f64, out: &mut [f64]) -> f64 {
        let cell = self.training.cells[place];
        let weight = copies * cell.weight;
        if self.training.is_classification {
            out[cell.target as usize] += weight;
        } else {
            out[0] += weight * cell.target;
        }
        weight
    }

    #[inline(always)]
    fn own_count(&self, place: usize) -> f64 {
        self.training.cells[place].count * self.counts.map_or(1.0, |counts| counts.get(place))
    }
}
