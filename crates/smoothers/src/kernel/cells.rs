//! The sorted points, cut into runs that are narrow enough for one series each.

use std::ops::Range;

use super::patch::Source;
use super::series::Doubt;
use super::window::{NEGLIGIBLE, Window};
use crate::curve::{Member, Points};

/// A cell spans the gap to the next if it is no more than this share of a bandwidth.
const SPANNED_GAP: f64 = 1.0 / 8.0;
/// The size, for a point of weight 1 at the worst distance, of the last term of a series.
const LAST_TERM: f64 = 1e-18;

/// A run of points, and an interval of at most one bandwidth that holds them.
#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub(super) points: Range<usize>,
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Cell {
    pub(super) fn centre(&self) -> f64 {
        self.low.midpoint(self.high)
    }
}

/// A cell's centre, its radius in bandwidths, and the length of its series.
#[derive(Debug, Clone, Copy)]
pub(super) struct Shape {
    pub(super) centre: f64,
    pub(super) radius: f64,
    pub(super) terms: usize,
}

/// Points, a kernel, and their cells: all that the members of a bag share.
#[derive(Debug)]
pub(super) struct Cells {
    pub(super) points: Points,
    pub(super) window: Window,
    pub(super) cells: Vec<Cell>,
    total_weight: f64,
    /// How far from a cell its sums go, in the units of x.
    pub(super) reach: f64,
}

impl Cells {
    pub(super) fn new(points: Points, window: Window) -> Self {
        let (x, bandwidth) = (&points.x, window.bandwidth);
        // Even a very wide kernel should leave the threads something to share.
        let most_points = (x.len() / 16).max(4096);
        let mut cells = Vec::new();
        let mut start = 0;
        while let Some(&low) = x.get(start) {
            let fits = |&&x: &&f64| (x - low) / bandwidth <= 1.0 - SPANNED_GAP;
            let end = start + x[start..].iter().take(most_points).take_while(fits).count();
            let next = x.get(end).filter(|&next| (next - x[end - 1]) / bandwidth <= SPANNED_GAP);
            cells.push(Cell { points: start..end, low, high: *next.unwrap_or(&x[end - 1]) });
            start = end;
        }
        let reach = bandwidth * (2.0 * (NEGLIGIBLE + (x.len() as f64).ln())).sqrt();
        Self { total_weight: points.weight.iter().sum(), points, window, cells, reach }
    }

    pub(super) fn source<'a>(&'a self, member: &'a Member) -> Source<'a> {
        let Self { points, total_weight, window, .. } = self;
        Source { points, total_weight: *total_weight, member, window: *window }
    }

    pub(super) fn shape(&self, cell: usize) -> Shape {
        let Cell { low, high, .. } = self.cells[cell];
        let centre = self.cells[cell].centre();
        let radius = (high - centre).max(centre - low) / self.window.bandwidth;
        // Whatever z is, exp(-z²/2) (z radius)ᵖ/p! is below radiusᵖ/√p!.
        let (mut last, mut bound) = (0, f64::from(radius > 0.0));
        while bound > LAST_TERM {
            last += 2;
            bound *= radius * radius / ((last * (last - 1)) as f64).sqrt();
        }
        Shape { centre, radius, terms: last + 1 }
    }

    /// The cells that hold any of `points`.
    pub(super) fn holding(&self, points: &Range<usize>) -> Range<usize> {
        self.cells.partition_point(|cell| cell.points.end <= points.start)
            ..self.cells.partition_point(|cell| cell.points.start < points.end)
    }

    /// Each cell that holds any of `points`, with those that it holds.
    pub(super) fn parts(
        &self,
        points: &Range<usize>,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.holding(points).map(|cell| {
            let held = &self.cells[cell].points;
            (cell, held.start.max(points.start)..held.end.min(points.end))
        })
    }

    /// The cells whose points enter the sums of `cells`.
    pub(super) fn within_reach(&self, cells: Range<usize>) -> Range<usize> {
        let (low, high) = (self.cells[cells.start].low, self.cells[cells.end - 1].high);
        self.cells.partition_point(|cell| low - cell.high > self.reach)
            ..self.cells.partition_point(|cell| cell.low - high <= self.reach)
    }

    /// The points of `cells`, of which there is at least one.
    pub(super) fn points_of(&self, cells: &Range<usize>) -> Range<usize> {
        self.cells[cells.start].points.start..self.cells[cells.end - 1].points.end
    }

    /// Whether a line is fitted in `cell`. At an x that has no other in reach, it equals the mean.
    pub(super) fn needs_slope(&self, cell: usize) -> bool {
        let Cell { low, high, .. } = self.cells[cell];
        let is_alone = || {
            let near = self.within_reach(cell..cell + 1);
            self.cells[near.start].low == self.cells[near.end - 1].high
        };
        self.window.is_linear && !(low == high && is_alone())
    }

    /// The most that the points outside `near` could add to the sums of `cell`, at a count of 1.
    pub(super) fn beyond(&self, cell: usize, near: &Range<usize>) -> Doubt {
        let Cell { low, high, .. } = self.cells[cell];
        let below = self.cells[..near.start].last().map(|far| low - far.high);
        let above = self.cells.get(near.end).map(|far| far.low - high);
        self.farther_than([below, above])
    }

    /// The same for points that begin at these distances, on each side that has any.
    pub(super) fn farther_than(&self, gaps: [Option<f64>; 2]) -> Doubt {
        let gap = gaps.into_iter().flatten().fold(f64::INFINITY, f64::min);
        let distance = (gap / self.window.bandwidth).min(40.0);
        let weight = self.total_weight * (-distance * distance / 2.0).exp() / f64::EPSILON;
        Doubt { weight, zz: weight * (distance + 1.0).powi(2) }
    }
}
