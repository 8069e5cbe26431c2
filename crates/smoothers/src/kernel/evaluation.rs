//! The fitted value and the leverage of every point, for many members at once.

use std::collections::BTreeMap;
use std::ops::Range;

use estimator::parallel;
use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use numeric::vector::vectorized;

use super::atlas::Atlas;
use super::cells::Cells;
use super::series::{Local, Scatter};
use super::transform::{Expansion, Transform, fill_powers, stripes};
use super::window::{RECIPROCALS, fade};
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
        for cell in cells.holding(&run) {
            let held = &cells.cells[cell].points;
            let part = held.start.max(run.start)..held.end.min(run.end);
            let out = &mut by_point[(part.start - run.start) * members.len()..];
            match self.shared.get(&cell) {
                Some(expansion) => sum_series(cells, cell, expansion, part, out),
                None => sum_series(cells, cell, &self.transform.expand(cell), part, out),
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

/// Writes every member's fit at one of `points` after another; NaN where the series is in doubt.
fn sum_series(
    cells: &Cells,
    cell: usize,
    expansion: &Expansion,
    points: Range<usize>,
    out: &mut [Local],
) {
    const IN_DOUBT: Local = Local { value: f64::NAN, unit_leverage: f64::NAN };
    let (shape, is_linear) = (cells.shape(cell), cells.needs_slope(cell));
    let (len, members) = (points.len(), expansion.doubts.len());
    let shift = |x: &f64| (x - shape.centre) / cells.window.bandwidth;
    let shifts: Vec<f64> = cells.points.x[points].iter().map(shift).collect();
    let mut powers = vec![1.0; len * shape.terms];
    vectorized(
        #[inline(always)]
        || fill_powers(&mut powers, &shifts, |p| RECIPROCALS[p]),
    );
    let powers = MatRef::from_row_major_slice(&powers, shape.terms, len);

    // For each point, the five sums that a `Scatter` takes, each for all members.
    let mut sums = vec![0.0; 5 * members * len];
    let mut matrix = MatMut::from_column_major_slice_mut(&mut sums, 5 * members, len);
    for power in 0..if is_linear { 3 } else { 1 } {
        let rows = if power < 2 { 2 * members } else { members };
        let moments = expansion.moments.submatrix(0, power, rows, shape.terms);
        let sums = matrix.as_mut().subrows_mut(2 * members * power, rows);
        matmul(sums, Accum::Replace, moments, powers, 1.0, Par::Seq);
    }

    vectorized(
        #[inline(always)]
        || {
            let by_point = sums.chunks_exact(5 * members).zip(out.chunks_exact_mut(members));
            for ((sums, out), &shift) in by_point.zip(&shifts) {
                // The series leave out the kernel's factor exp(-shift²/2), which only leverage feels.
                let left_out = 1.0 / fade(shift * shift / 2.0);
                let each = |sum: usize| &sums[sum * members..][..members];
                let (weight, y, z, zy, zz) = (each(0), each(1), each(2), each(3), each(4));
                let (out, doubts) = (&mut out[..members], &expansion.doubts[..members]);
                for m in 0..members {
                    let scatter = Scatter::new([weight[m], y[m], z[m], zy[m], zz[m]]);
                    out[m] = scatter.fit(shift, is_linear, doubts[m]).unwrap_or(IN_DOUBT);
                    out[m].unit_leverage *= left_out;
                }
            }
        },
    );
}
