//! Every member's fit at some of the points, from a cell's series or from the points in reach.
//!
//! Both write all members' fits at one point after another, and NaN where the sums are in doubt.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use numeric::vector::vectorized;

use super::cells::Cells;
use super::series::{Doubt, Local, Scatter};
use super::transform::{Expansion, fill_loads, fill_powers};
use super::window::{RECIPROCALS, fade};
use crate::curve::Member;

/// The fits at `points` of `cell`, from its series.
pub(super) fn sum_series(
    cells: &Cells,
    cell: usize,
    expansion: &Expansion,
    points: Range<usize>,
    out: &mut [Local],
) {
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
    let sums = Sums::new(members, len, is_linear, |power| {
        (expansion.moments.subcols(power, shape.terms), powers)
    });
    let doubts = &expansion.doubts[..members];
    vectorized(
        #[inline(always)]
        || {
            for (point, (out, &shift)) in out.chunks_exact_mut(members).zip(&shifts).enumerate() {
                sums.fit(point, shift, is_linear, |member, _| doubts[member], out);
            }
        },
    );
}

/// The fits at the points of `run`, from the kernel between them and the points in `reach`.
///
/// Where points are sparse, this takes fewer operations than making a series for each cell.
pub(super) fn sum_points(
    cells: &Cells,
    members: &[Member],
    run: &Range<usize>,
    reach: Range<usize>,
    out: &mut [Local],
) {
    let (all, window) = (&cells.points, cells.window);
    let mut loads = vec![0.0; 2 * members.len() * reach.len()];
    // The kernel times 1, z and z². It has a column for each point of the run.
    let size = reach.len() * run.len();
    let mut kernels = vec![0.0; if window.is_linear { 3 * size } else { size }];
    let mut offsets = vec![0.0; size];
    vectorized(
        #[inline(always)]
        || {
            fill_loads(&mut loads, members, &all.y, reach.clone());
            for (cell, part) in cells.parts(run) {
                let near = cells.points_of(&cells.within_reach(cell..cell + 1));
                for point in part {
                    let first = (point - run.start) * reach.len() + (near.start - reach.start);
                    let entries = kernels[first..].iter_mut().zip(&mut offsets[first..]);
                    let others = all.x[near.clone()].iter().zip(&all.weight[near.clone()]);
                    let at = all.x[point];
                    for ((kernel, z), (x, weight)) in entries.zip(others) {
                        *z = (x - at) / window.bandwidth;
                        *kernel = weight * fade(*z * *z / 2.0);
                    }
                }
            }
            fill_powers(&mut kernels, &offsets, |_| 1.0);
        },
    );
    let loads = MatRef::from_row_major_slice(&loads, 2 * members.len(), reach.len());
    let sums = Sums::new(members.len(), run.len(), window.is_linear, |power| {
        let kernel = &kernels[power * size..][..size];
        (loads, MatRef::from_column_major_slice(kernel, reach.len(), run.len()))
    });
    vectorized(
        #[inline(always)]
        || {
            for (cell, part) in cells.parts(run) {
                let beyond = cells.beyond(cell, &cells.within_reach(cell..cell + 1));
                let is_linear = cells.needs_slope(cell);
                for point in part.start - run.start..part.end - run.start {
                    let out = &mut out[point * members.len()..];
                    sums.fit(point, 0.0, is_linear, |_, sums| Doubt::of_sums(sums, beyond), out);
                }
            }
        },
    );
}

/// For each point, the sums that a [`Scatter`] takes, each for all members.
struct Sums {
    /// Five for a line, and two for a constant.
    count: usize,
    values: Vec<f64>,
    /// A zero for each member, in place of the sums that a constant does without.
    zeros: Vec<f64>,
}

impl Sums {
    /// `factors(p)` multiply to the sums of zᵖ: a row for each member's weights and then for each
    /// one's responses, and a column for each point.
    fn new<'a>(
        members: usize,
        points: usize,
        is_linear: bool,
        factors: impl Fn(usize) -> (MatRef<'a, f64>, MatRef<'a, f64>),
    ) -> Self {
        let count: usize = if is_linear { 5 } else { 2 };
        let mut values = vec![0.0; count * members * points];
        let mut matrix = MatMut::from_column_major_slice_mut(&mut values, count * members, points);
        for power in 0..count.div_ceil(2) {
            let (left, right) = factors(power);
            let rows = if power < 2 { 2 * members } else { members };
            let sums = matrix.as_mut().subrows_mut(2 * members * power, rows);
            matmul(sums, Accum::Replace, left.subrows(0, rows), right, 1.0, Par::Seq);
        }
        Self { count, values, zeros: vec![0.0; members] }
    }

    /// Every member's fit at `point`, which is `shift` bandwidths from the origin of z.
    #[inline(always)]
    fn fit(
        &self,
        point: usize,
        shift: f64,
        is_linear: bool,
        doubt: impl Fn(usize, [f64; 5]) -> Doubt,
        out: &mut [Local],
    ) {
        const IN_DOUBT: Local = Local { value: f64::NAN, unit_leverage: f64::NAN };
        // The sums leave out the kernel's factor exp(-shift²/2), which only leverage feels.
        let (left_out, members) = (1.0 / fade(shift * shift / 2.0), self.zeros.len());
        let own = &self.values[self.count * members * point..][..self.count * members];
        let each = |sum: usize| {
            &own.get(sum * members..(sum + 1) * members).unwrap_or(&self.zeros)[..members]
        };
        let (weight, y, z, zy, zz) = (each(0), each(1), each(2), each(3), each(4));
        let out = &mut out[..members];
        for m in 0..members {
            let sums = [weight[m], y[m], z[m], zy[m], zz[m]];
            out[m] = Scatter::new(sums).fit(shift, is_linear, doubt(m, sums)).unwrap_or(IN_DOUBT);
            out[m].unit_leverage *= left_out;
        }
    }
}
