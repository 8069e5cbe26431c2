//! A fitted kernel smoother.

use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions, parallel};

use super::atlas::Atlas;
use super::cells::Cells;
use super::direct;
use super::series::{Local, Series};
use super::transform::{Transform, stripes};
use super::window::Window;
use crate::curve::{Member, Points, all_finite, new_x};

const SERIES_BYTES: usize = 500;
/// The series of a bag may take this much, and one byte for each row and member.
const SPARE_BYTES: usize = 128 << 20;
/// A cell with fewer points is summed as quickly without a series.
const FEWEST_POINTS: usize = 8;
/// About 25 cells are in reach of one. The rest allows for their being fuller than it.
const CELLS_IN_REACH: usize = 40;

/// What the models of a bag share.
#[derive(Debug)]
pub(super) struct Layout {
    cells: Cells,
    /// The cells for which each model holds a series, and whether each is fitted with a line.
    expanded: Vec<(usize, bool)>,
    /// Where each of those begins.
    lows: Vec<f64>,
    fewest_points: usize,
}

impl Layout {
    pub(super) fn new(points: Points, window: Window, bags: usize) -> Arc<Self> {
        let counts = points.len().saturating_mul(bags);
        let affordable_series = (SPARE_BYTES + counts) / SERIES_BYTES;
        let fewest_points = (counts / affordable_series).max(FEWEST_POINTS);
        let cells = Cells::new(points, window);
        let is_worth = |&cell: &usize| cells.cells[cell].points.len() >= fewest_points;
        let expanded = (0..cells.cells.len()).filter(is_worth);
        let expanded: Vec<_> = expanded.map(|cell| (cell, cells.needs_slope(cell))).collect();
        let lows = expanded.iter().map(|&(cell, _)| cells.cells[cell].low).collect();
        Arc::new(Self { cells, expanded, lows, fewest_points })
    }

    /// One model for each of `members`.
    pub(super) fn fit(self: &Arc<Self>, members: Vec<Member>) -> impl Iterator<Item = KernelModel> {
        let room = |_| Vec::with_capacity(self.expanded.len());
        let mut series: Vec<Vec<Series>> = members.iter().map(room).collect();
        let mut expanded = self.expanded.iter().map(|&(cell, _)| cell).peekable();
        for stripe in stripes(&self.cells, 1) {
            let transform = Transform::new(&self.cells, &members, &stripe);
            let is_inside = |&cell: &usize| self.cells.cells[cell].points.start < stripe.end;
            let inside: Vec<usize> = std::iter::from_fn(|| expanded.next_if(is_inside)).collect();
            for few in inside.chunks(256) {
                let expand = |cell| transform.expand(cell);
                let expansions = parallel::map(few.to_vec(), transform.expansion_cost(), expand);
                for (member, series) in series.iter_mut().enumerate() {
                    series.extend(expansions.iter().map(|expansion| expansion.series(member)));
                }
            }
        }
        members.into_iter().zip(series).map(|(member, series)| KernelModel {
            layout: Arc::clone(self),
            member,
            series,
            atlas: Atlas::default(),
        })
    }
}

/// A fitted [`Kernel`](crate::Kernel). The members of a bag share one copy of the data.
#[derive(Debug, Clone)]
pub struct KernelModel {
    layout: Arc<Layout>,
    member: Member,
    series: Vec<Series>,
    atlas: Atlas,
}

impl KernelModel {
    fn value(&self, x: f64) -> f64 {
        let (cells, few) = (&self.layout.cells, CELLS_IN_REACH * self.layout.fewest_points);
        self.fit_by_series(x)
            .or_else(|| direct::fit(cells, &self.member, x, few))
            .unwrap_or_else(|| self.atlas.fit(cells.source(&self.member), x, few))
            .value
    }

    fn fit_by_series(&self, x: f64) -> Option<Local> {
        let Layout { cells, expanded, lows, .. } = &*self.layout;
        let index = lows.partition_point(|&low| low <= x).checked_sub(1)?;
        let ((cell, is_linear), series) = (expanded[index], &self.series[index]);
        let cell = Some(&cells.cells[cell]).filter(|cell| x <= cell.high)?;
        let shift = (x - cell.centre()) / cells.window.bandwidth;
        series.at(shift).fit(shift, is_linear, series.doubt)
    }
}

impl Model for KernelModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let chunks = new_x(features)?.values().chunks(4096).collect();
        let predict = |chunk: &[f64]| chunk.iter().map(|&x| self.value(x)).collect::<Vec<_>>();
        Ok(all_finite(parallel::map(chunks, 4096 * 50, predict).concat())?.into())
    }
}
