//! The fast Gauss transform: the series of each cell, for many members at once.
//!
//! Every step is a matrix product in which one factor is shared by all members. A matrix of moments
//! has a column for each power, and a row for each member's weights and then for each one's responses.

use std::collections::BTreeMap;
use std::ops::Range;

use estimator::parallel;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use numeric::vector::vectorized;

use super::cells::{Cells, Shape};
use super::series::{Doubt, Series};
use super::window::{RECIPROCALS, fade};
use crate::curve::Member;

/// From this many points on, moving a cell's own moments is cheaper than summing its points again.
const CROWDED: usize = 24;
/// The moments of this many crowded cells, and of those in their reach, are held at once.
const STRIPE_CELLS: usize = 128;
/// Points are summed this many at a time, which keeps them in cache and the rounding error low.
const CHUNK_POINTS: usize = 256;

/// Every member's series for one cell.
#[derive(Debug, Clone)]
pub(super) struct Expansion {
    pub(super) moments: Mat<f64>,
    pub(super) doubts: Vec<Doubt>,
}

impl Expansion {
    pub(super) fn series(&self, member: usize) -> Series {
        let rows = [member, self.doubts.len() + member];
        let moments = self.moments.col_iter().map(|power| rows.map(|row| power[row])).collect();
        Series { moments, doubt: self.doubts[member] }
    }
}

/// Consecutive runs of points, each few enough for a [`Transform`]. They start at multiples of
/// `alignment`.
pub(super) fn stripes(cells: &Cells, alignment: usize) -> Vec<Range<usize>> {
    let crowded = cells.cells.iter().filter(|cell| cell.points.len() >= CROWDED);
    let cuts = crowded.step_by(STRIPE_CELLS).skip(1).map(|cell| cell.points.start);
    let mut bounds = vec![0];
    bounds.extend(cuts.map(|cut| cut - cut % alignment));
    bounds.push(cells.points.len());
    bounds.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// What is needed to expand the cells of one stripe.
pub(super) struct Transform<'a> {
    pub(super) cells: &'a Cells,
    pub(super) members: &'a [Member],
    /// The moments of each crowded cell's own points about its centre.
    own_moments: BTreeMap<usize, (Shape, Mat<f64>)>,
}

impl<'a> Transform<'a> {
    pub(super) fn new(cells: &'a Cells, members: &'a [Member], stripe: &Range<usize>) -> Self {
        let mut transform = Self { cells, members, own_moments: BTreeMap::new() };
        let near = cells.within_reach(cells.holding(stripe));
        let crowded: Vec<usize> =
            near.filter(|&cell| cells.cells[cell].points.len() >= CROWDED).collect();
        let cost = stripe.len() / crowded.len().max(1) * (20 + 3 * members.len());
        let own_moments = parallel::map(crowded, cost, |cell| {
            let shape = cells.shape(cell);
            let mut moments = Mat::zeros(2 * members.len(), shape.terms + 2);
            transform.add_points(&mut moments, shape.centre, cells.cells[cell].points.clone());
            (cell, (shape, moments))
        });
        transform.own_moments.extend(own_moments);
        transform
    }

    /// Nanoseconds for one call of [`expand`](Self::expand), roughly.
    pub(super) fn expansion_cost(&self) -> usize {
        1_000 * (10 + self.members.len())
    }

    /// The series of a cell that holds a point of the stripe.
    pub(super) fn expand(&self, cell: usize) -> Expansion {
        let (cells, target) = (&self.cells.cells, self.cells.shape(cell));
        let near = self.cells.within_reach(cell..cell + 1);
        let mut moments = Mat::zeros(2 * self.members.len(), target.terms + 2);
        let mut doubts = vec![self.cells.beyond(cell, &near); self.members.len()];

        let mut next_point = cells[near.start].points.start;
        for (&crowded, (source, own)) in self.own_moments.range(near.clone()) {
            self.add_points(&mut moments, target.centre, next_point..cells[crowded].points.start);
            next_point = cells[crowded].points.end;

            let offset = (source.centre - target.centre) / self.cells.window.bandwidth;
            let translation = translation(offset, own.ncols(), moments.ncols());
            matmul(moments.as_mut(), Accum::Add, own.as_ref(), translation.as_ref(), 1.0, Par::Seq);
            let per_weight = translation_doubt(offset.abs(), *source, target);
            for (doubt, &weight) in doubts.iter_mut().zip(own.col_as_slice(0)) {
                doubt.add(per_weight, weight);
            }
        }
        self.add_points(&mut moments, target.centre, next_point..cells[near.end - 1].points.end);

        for (member, doubt) in doubts.iter_mut().enumerate() {
            doubt.add(Doubt::of_series(|p| moments[(member, p)], target.terms, target.radius), 1.0);
        }
        Expansion { moments, doubts }
    }

    /// Adds the moments of `points` under the kernel at `centre`.
    fn add_points(&self, moments: &mut Mat<f64>, centre: f64, points: Range<usize>) {
        let (all, bandwidth) = (&self.cells.points, self.cells.window.bandwidth);
        let (rows, powers) = moments.shape();
        let mut room = vec![0.0; points.len().min(CHUNK_POINTS) * (1 + powers + rows)];
        for start in points.clone().step_by(CHUNK_POINTS) {
            let chunk = start..points.end.min(start + CHUNK_POINTS);
            let len = chunk.len();
            let (offsets, room) = room.split_at_mut(len);
            let (basis, loads) = room[..len * (powers + rows)].split_at_mut(len * powers);
            vectorized(
                #[inline(always)]
                || {
                    let points = all.x[chunk.clone()].iter().zip(&all.weight[chunk.clone()]);
                    for ((z, first), (x, weight)) in offsets.iter_mut().zip(&mut *basis).zip(points)
                    {
                        *z = (x - centre) / bandwidth;
                        *first = weight * fade(*z * *z / 2.0);
                    }
                    fill_powers(basis, offsets, |_| 1.0);
                    fill_loads(loads, self.members, &all.y, chunk.clone());
                },
            );
            let loads = MatRef::from_row_major_slice(loads, rows, len);
            let basis = MatRef::from_column_major_slice(basis, len, powers);
            matmul(moments.as_mut(), Accum::Add, loads, basis, 1.0, Par::Seq);
        }
    }
}

/// Writes a row of counts of `points` for each member, and then a row of counts times `y` for each.
#[inline(always)]
pub(super) fn fill_loads(loads: &mut [f64], members: &[Member], y: &[f64], points: Range<usize>) {
    let (counts, responses) = loads.split_at_mut(points.len() * members.len());
    let rows = counts.chunks_exact_mut(points.len()).zip(responses.chunks_exact_mut(points.len()));
    for (member, (counts, responses)) in members.iter().zip(rows) {
        member.copy_to(points.clone(), counts.iter_mut());
        let terms = counts.iter().zip(&y[points.clone()]);
        responses.iter_mut().zip(terms).for_each(|(out, (count, y))| *out = count * y);
    }
}

/// Makes each column p of `columns` after the first the one before it, times `base` and `factor(p)`.
#[inline(always)]
pub(super) fn fill_powers(columns: &mut [f64], base: &[f64], factor: impl Fn(usize) -> f64) {
    let mut columns = columns.chunks_exact_mut(base.len());
    let Some(mut previous) = columns.next() else { return };
    for (column, p) in columns.zip(1..) {
        let factor = factor(p);
        for (power, (lower, base)) in column.iter_mut().zip(previous.iter().zip(base)) {
            *power = lower * (base * factor);
        }
        previous = column;
    }
}

/// Takes moments in u to moments in z = `offset` + u. Entry (q, p) is the coefficient of uᑫ in
/// zᵖ exp(-z²/2) / exp(-u²/2).
fn translation(offset: f64, source_powers: usize, target_powers: usize) -> Mat<f64> {
    let mut matrix = Mat::zeros(source_powers, target_powers);
    let mut coefficient = (-offset * offset / 2.0).exp();
    for (entry, reciprocal) in matrix.col_as_slice_mut(0).iter_mut().zip(&RECIPROCALS[1..]) {
        *entry = coefficient;
        coefficient *= -offset * reciprocal;
    }
    let mut previous = matrix.col_as_slice(0).to_vec();
    for p in 1..target_powers {
        let column = matrix.col_as_slice_mut(p);
        column[0] = offset * previous[0];
        for (entry, pair) in column[1..].iter_mut().zip(previous.windows(2)) {
            *entry = offset * pair[1] + pair[0];
        }
        previous.copy_from_slice(column);
    }
    matrix
}

/// The rounding and truncation error of a [`translation`], for each unit of the source's weight.
fn translation_doubt(distance: f64, source: Shape, target: Shape) -> Doubt {
    let argument = (distance + target.radius) * source.radius;
    let left_out: f64 = RECIPROCALS[1..=source.terms].iter().map(|r| argument * r).product();
    let largest = (argument + distance * (target.radius - distance / 2.0)).exp();
    let weight = largest * (1.0 + left_out / f64::EPSILON);
    Doubt { weight, zz: weight * (distance + source.radius).powi(2) }
}
