//! One member's fit at one x, from plain sums over the few points in reach.

use numeric::vector::vectorized;

use super::cells::Cells;
use super::series::{Doubt, LANES, Local, Scatter};
use super::window::fade;
use crate::curve::Member;

const CHUNK_POINTS: usize = 16 * LANES;

/// `None` if more than `most_points` are in reach, or the sums have lost digits.
pub(super) fn fit(cells: &Cells, member: &Member, at: f64, most_points: usize) -> Option<Local> {
    let (points, per_bandwidth) = (&cells.points, 1.0 / cells.window.bandwidth);
    let start = points.x.partition_point(|x| at - x > cells.reach);
    let candidates = &points.x[start..points.len().min(start + most_points + 1)];
    let end = start + candidates.partition_point(|x| x - at <= cells.reach);
    if end - start > most_points {
        return None;
    }

    let mut sums = [[0.0; LANES]; 5];
    vectorized(
        #[inline(always)]
        || {
            for first in (start..end).step_by(CHUNK_POINTS) {
                let chunk = first..end.min(first + CHUNK_POINTS);
                let len = chunk.len();
                let (x, precision) = (&points.x[chunk.clone()], &points.weight[chunk.clone()]);
                let [mut weights, mut z, mut y] = [[0.0; CHUNK_POINTS]; 3];
                y[..len].copy_from_slice(&points.y[chunk.clone()]);
                member.copy_to(chunk, weights[..len].iter_mut());
                for (((weight, z), x), precision) in
                    weights.iter_mut().zip(&mut z).zip(x).zip(precision)
                {
                    *z = (x - at) * per_bandwidth;
                    *weight *= precision;
                }
                // Whole vectors only: the points past the end weigh nothing.
                let padded = len.next_multiple_of(LANES);
                weights[..padded]
                    .iter_mut()
                    .zip(&z)
                    .for_each(|(weight, z)| *weight *= fade(z * z / 2.0));
                let [weights, z, y] =
                    [&weights, &z, &y].map(|all| all[..padded].as_chunks::<LANES>().0);
                for ((weight, z), y) in weights.iter().zip(z).zip(y) {
                    let moment = times(weight, z);
                    add(&mut sums[0], *weight);
                    add(&mut sums[1], times(weight, y));
                    add(&mut sums[2], moment);
                    add(&mut sums[3], times(&moment, y));
                    add(&mut sums[4], times(&moment, z));
                }
            }
        },
    );
    let sums = sums.map(|lanes| lanes.iter().sum());
    let below = points.x[..start].last().map(|x| at - x);
    let beyond = cells.farther_than([below, points.x.get(end).map(|x| x - at)]);
    Scatter::new(sums).fit(0.0, cells.window.is_linear, Doubt::of_sums(sums, beyond))
}

#[inline(always)]
fn times(left: &[f64; LANES], right: &[f64; LANES]) -> [f64; LANES] {
    std::array::from_fn(|lane| left[lane] * right[lane])
}

#[inline(always)]
fn add(sums: &mut [f64; LANES], terms: [f64; LANES]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
