//! The fitted value and the leverage of every point, for many members at once.

use std::collections::BTreeMap;
use std::ops::Range;

use estimator::parallel;

use super::atlas::Atlas;
use super::cells::Cells;
use super::series::Local;
use super::sums::{sum_points, sum_series};
use super::transform::{Expansion, Transform, stripes};
use crate::curve::Member;

pub(super) const BLOCK_POINTS: usize = 128;
/// With no more points than this in reach, a sum costs little more than looking up a patch.
const FEW_POINTS: usize = 512;

/// What the members say of a run of points: a value for each point, one member after another.
pub(super) struct Fits {
    pub(super) counts: Vec<f64>,
    pub(super) fitted: Vec<f64>,
    pub(super) leverage: Vec<f64>,
}

/// Hands `store` the fits of each run of [`BLOCK_POINTS`], with that run's entry of `blocks`.
pub(super) fn evaluate<B: Send>(
    cells: &Cells,
    members: &[Member],
    blocks: &mut [B],
    store: impl Fn(&mut B, Fits) + Sync,
) {
    let atlases = vec![Atlas::default(); members.len()];
    let mut blocks = cells.points.runs(BLOCK_POINTS).zip(blocks);
    for stripe in stripes(cells, BLOCK_POINTS) {
        let transform = Transform::new(cells, members, &stripe);
        let is_large = |&cell: &usize| cells.cells[cell].points.len() >= BLOCK_POINTS / 4;
        let large = cells.holding(&stripe).filter(is_large).collect();
        let expand = |cell| (cell, transform.expand(cell));
        let shared = parallel::map(large, transform.expansion_cost(), expand).into_iter().collect();
        let evaluator = Evaluator { transform, shared, atlases: &atlases };

        let blocks = blocks.by_ref().take(stripe.len().div_ceil(BLOCK_POINTS)).collect();
        let cost = BLOCK_POINTS * (50 + 20 * members.len());
        parallel::map(blocks, cost, |(run, block)| store(block, evaluator.fit(run)));
    }
}

struct Evaluator<'a> {
    transform: Transform<'a>,
    /// The series of the cells that are likely to serve several runs.
    shared: BTreeMap<usize, Expansion>,
    atlases: &'a [Atlas],
}

impl Evaluator<'_> {
    fn fit(&self, run: Range<usize>) -> Fits {
        let Transform { cells, members, .. } = self.transform;
        let mut by_point = vec![Local::default(); run.len() * members.len()];
        let held = cells.holding(&run);
        let reach = cells.points_of(&cells.within_reach(held.clone()));
        // A line takes five sums, and a constant two.
        let is_sparse =
            reach.len() <= if cells.window.is_linear { FEW_POINTS / 2 } else { FEW_POINTS };
        if is_sparse && self.shared.range(held).next().is_none() {
            sum_points(cells, members, &run, reach, &mut by_point);
        } else {
            for (cell, part) in cells.parts(&run) {
                let out = &mut by_point[(part.start - run.start) * members.len()..];
                match self.shared.get(&cell) {
                    Some(expansion) => sum_series(cells, cell, expansion, part, out),
                    None => sum_series(cells, cell, &self.transform.expand(cell), part, out),
                }
            }
        }

        let zeros = || vec![0.0; by_point.len()];
        let mut fits = Fits { counts: zeros(), fitted: zeros(), leverage: zeros() };
        let (x, weights) = (&cells.points.x[run.clone()], &cells.points.weight[run.clone()]);
        for (index, (member, atlas)) in members.iter().zip(self.atlases).enumerate() {
            let own = index * run.len()..(index + 1) * run.len();
            let (counts, fitted) = (&mut fits.counts[own.clone()], &mut fits.fitted[own.clone()]);
            let leverage = &mut fits.leverage[own];
            member.copy_to(run.clone(), counts.iter_mut());
            let mut local = Local::default();
            for (point, by_series) in by_point[index..].iter().step_by(members.len()).enumerate() {
                if !by_series.value.is_nan() {
                    local = *by_series;
                } else if point == 0 || x[point] != x[point - 1] {
                    local = atlas.fit(cells.source(member), x[point], FEW_POINTS);
                }
                fitted[point] = local.value;
                // The unit leverage of an absent point may have overflowed.
                leverage[point] =
                    counts[point] * weights[point] * local.unit_leverage.min(f64::MAX);
            }
        }
        fits
    }
}
