//! A fitted kernel smoother.

use std::sync::Arc;

use estimator::{Error, Features, Model, Predictions, parallel};

use super::atlas::Atlas;
use super::cells::Cells;
use super::direct::Reach;
use super::series::Series;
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
/// Models share the kernel's values but not their patches, so more of them can sum more points.
const SUMMED_PER_MODEL: usize = 128;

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

    /// Which of the expanded cells holds `x`, and how many bandwidths from its centre.
    fn expanded_at(&self, x: f64) -> Option<(usize, f64)> {
        let index = self.lows.partition_point(|&low| low <= x).checked_sub(1)?;
        let cell = Some(&self.cells.cells[self.expanded[index].0]).filter(|cell| x <= cell.high)?;
        Some((index, (x - cell.centre()) / self.cells.window.bandwidth))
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
    /// The values at `x` of each of `models`, which share a layout.
    fn values(models: &[Self], x: &[f64]) -> Vec<Vec<f64>> {
        let layout = &models[0].layout;
        let (cells, few) = (&layout.cells, CELLS_IN_REACH * layout.fewest_points);
        let most = few.max(SUMMED_PER_MODEL * models.len());
        let (mut reach, mut all) = (Reach::new(cells), vec![vec![0.0; x.len()]; models.len()]);
        for (row, &x) in x.iter().enumerate() {
            let expanded = layout.expanded_at(x);
            for (model, values) in models.iter().zip(&mut all) {
                let by_series = expanded.and_then(|(index, shift)| {
                    let series = &model.series[index];
                    series.at(shift).fit(shift, layout.expanded[index].1, series.doubt)
                });
                let local = by_series.or_else(|| reach.fit(&model.member, x, most));
                values[row] = local
                    .unwrap_or_else(|| model.atlas.fit(cells.source(&model.member), x, few))
                    .value;
            }
        }
        all
    }
}

impl Model for KernelModel {
    fn predict(&self, features: &Features) -> Result<Predictions, Error> {
        let chunks = new_x(features)?.values().chunks(4096).collect();
        let predict = |chunk| Self::values(std::slice::from_ref(self), chunk).swap_remove(0);
        Ok(all_finite(parallel::map(chunks, 4096 * 50, predict).concat())?.into())
    }

    fn predict_together(models: &[Self], features: &Features) -> Result<Vec<Predictions>, Error> {
        let x = new_x(features)?.values();
        let runs = models.chunk_by(|a, b| Arc::ptr_eq(&a.layout, &b.layout));
        runs.flat_map(|run| Self::values(run, x))
            .map(|values| Ok(all_finite(values)?.into()))
            .collect()
    }
}
