//! The best cut of a numeric feature under each of many edits, by branch and bound.

use std::ops::Range;

use super::trial::Trial;
use crate::node::Node;
use crate::order::Entry;
use crate::scan::sweep;
use crate::split::{Rule, Side, Split};
use crate::splitter::cuts_to_try;
use crate::squares::{Mass, Squares};

/// So many neighboring cuts share a bound, and are tried one by one if it fails.
const BLOCK: usize = 8;

#[derive(Debug, Clone, Copy, Default)]
struct Cut {
    place: usize,
    /// The weights of the two sides.
    left: f64,
    right: f64,
    /// The sum of the weighted residuals on the left, and minus that on the right.
    sum: f64,
}

/// The cuts of one feature in one unedited node. An edit allows no others. The room is reused.
#[derive(Debug, Default)]
pub(super) struct Cuts {
    feature: usize,
    rows: usize,
    weight: f64,
    min_count: f64,
    /// The first `len` are in use.
    cuts: Vec<Cut>,
    len: usize,
    /// For each row, the index of the first cut that has the row on its left.
    first_above: Vec<u32>,
    /// The largest root of a gain in each block and each pair of those, up to the whole at index 1.
    peaks: Vec<f64>,
    /// The counts of the lowest 1, 2, ... rows and of the highest, as far as a deletion could leave
    /// too little.
    end_counts: [Vec<f64>; 2],
}

impl Cuts {
    /// Offers each trial the cuts of `feature` that could win under its edit.
    pub(super) fn offer(
        &mut self,
        node: &Node<'_>,
        squares: &Squares,
        feature: usize,
        trials: &mut [Trial],
    ) {
        let order = node.order(feature);
        let places = cuts_to_try(node, order);
        if places.is_empty() {
            return;
        }
        (self.feature, self.rows) = (feature, order.len());
        (self.weight, self.min_count) = (squares.weight, node.limits.min_count());
        self.list(squares, order, places);
        self.find_peaks();
        self.count_ends(node, order, trials);
        let blocks = self.peaks.len() / 2;
        for trial in trials {
            let first_above = self.first_above[trial.position] as usize;
            if self.could_win(trial, first_above, 1, 0..self.len) {
                self.search(trial, first_above, 1, 0..blocks * BLOCK);
            }
        }
    }

    fn list(&mut self, squares: &Squares, order: &[Entry], places: Range<usize>) {
        if self.cuts.len() < order.len() {
            self.cuts.resize(order.len(), Cut::default());
            self.first_above.resize(order.len(), 0);
        }
        self.len = order[places.clone()].iter().filter(|entry| entry.starts_run()).count();
        let (cuts, first_above) = (&mut self.cuts[..], &mut self.first_above[..]);
        let (mut rising, mut falling) = (0, self.len);
        order[..places.start].iter().for_each(|entry| first_above[entry.position()] = 0);
        order[places.end..].iter().for_each(|entry| first_above[entry.position()] = falling as u32);
        sweep(
            squares,
            order,
            places,
            #[inline(always)]
            |place, entry, side, Mass { weight, sum }| {
                // A place within a run is written too, and overwritten by the next cut.
                let (rest, is_cut) = (squares.weight - weight, usize::from(entry.starts_run()));
                if side == Side::Left {
                    cuts[rising] = Cut { place, left: weight, right: rest, sum };
                    rising += is_cut;
                    first_above[entry.position()] = rising as u32;
                } else {
                    first_above[entry.position()] = falling as u32;
                    if falling > rising {
                        cuts[falling - 1] = Cut { place, left: rest, right: weight, sum: -sum };
                    }
                    falling -= is_cut;
                }
            },
        );
    }

    fn find_peaks(&mut self) {
        let blocks = self.len.div_ceil(BLOCK).next_power_of_two();
        self.peaks.clear();
        self.peaks.resize(2 * blocks, 0.0);
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        for (peak, block) in
            self.peaks[blocks..].iter_mut().zip(self.cuts[..self.len].chunks(BLOCK))
        {
            let gain = |cut: &Cut| cut.sum * cut.sum / (cut.left * cut.right);
            *peak = (block.iter().map(gain).fold(0.0, larger) * self.weight).sqrt();
        }
        for pair in (1..blocks).rev() {
            self.peaks[pair] = larger(self.peaks[2 * pair], self.peaks[2 * pair + 1]);
        }
    }

    fn count_ends(&mut self, node: &Node<'_>, order: &[Entry], trials: &[Trial]) {
        let enough =
            self.min_count + trials.iter().map(|trial| trial.lost_count).fold(0.0, f64::max);
        let running = |total: &mut f64, entry: &Entry| {
            *total += node.rows[entry.position()].count;
            (*total < enough).then_some(*total)
        };
        let [lowest, highest] = &mut self.end_counts;
        lowest.clear();
        lowest.extend(order.iter().scan(0.0, running));
        highest.clear();
        highest.extend(order.iter().rev().scan(0.0, running));
    }

    /// Whether any of the cuts in `span`, whose peak has index `peak`, could win.
    #[inline]
    fn could_win(
        &self,
        trial: &Trial,
        first_above: usize,
        peak: usize,
        span: Range<usize>,
    ) -> bool {
        // The contrast at the row is largest where the row's side is lightest: in the nearest cuts.
        let mut odds = 0.0;
        if first_above < span.end {
            let cut = &self.cuts[first_above.max(span.start)];
            odds = cut.right / cut.left;
        }
        if first_above > span.start {
            let cut = &self.cuts[first_above.min(span.end) - 1];
            odds = f64::max(odds, cut.left / cut.right);
        }
        trial.could_win(self.peaks[peak], odds / self.weight)
    }

    /// Searches `span`, the more promising half first. It recurses at most 28 times.
    fn search(&self, trial: &mut Trial, first_above: usize, peak: usize, span: Range<usize>) {
        if span.len() == BLOCK {
            return self.try_each(trial, first_above, span.start..span.end.min(self.len));
        }
        let middle = span.start.midpoint(span.end);
        let mut halves = [(2 * peak, span.start..middle), (2 * peak + 1, middle..span.end)];
        if self.peaks[2 * peak + 1] > self.peaks[2 * peak] {
            halves.reverse();
        }
        for (peak, half) in halves {
            let used = half.start..half.end.min(self.len);
            if !used.is_empty() && self.could_win(trial, first_above, peak, used) {
                self.search(trial, first_above, peak, half);
            }
        }
    }

    fn try_each(&self, trial: &mut Trial, first_above: usize, span: Range<usize>) {
        for (index, cut) in span.clone().zip(&self.cuts[span]) {
            let (weight, sum, other, own_count) = if index >= first_above {
                (cut.left, cut.sum, cut.right, self.end_counts[0].get(cut.place - 1))
            } else {
                (cut.right, -cut.sum, cut.left, self.end_counts[1].get(self.rows - cut.place - 1))
            };
            if own_count.is_some_and(|count| count - trial.lost_count < self.min_count) {
                continue;
            }
            let own = trial.edited(Mass { weight, sum });
            let gain =
                (own.sum * other + sum * own.weight).powi(2) / (own.weight * other * trial.weight);
            trial.best.offer(gain, || Split { feature: self.feature, rule: Rule::Cut(cut.place) });
        }
    }
}
