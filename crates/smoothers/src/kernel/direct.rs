//! Fits at one x, from plain sums over the few points in reach. Members share the kernel's values.

use std::ops::Range;

use numeric::vector::vectorized;

use super::cells::Cells;
use super::series::{Doubt, LANES, Local, Scatter};
use super::window::fade;
use crate::curve::Member;

/// The points in reach of one x.
pub(super) struct Reach<'a> {
    cells: &'a Cells,
    points: Range<usize>,
    /// Each point's term in the five sums of a [`Scatter`], for a count of 1, padded with zeros.
    terms: [Vec<f64>; 5],
    counts: Vec<f64>,
    at: f64,
}

impl<'a> Reach<'a> {
    pub(super) fn new(cells: &'a Cells) -> Self {
        Self { cells, points: 0..0, terms: Default::default(), counts: Vec::new(), at: f64::NAN }
    }

    /// The fit of `member` at `at`. `None` if more than `most_points` are in reach, or the sums have
    /// lost digits.
    pub(super) fn fit(&mut self, member: &Member, at: f64, most_points: usize) -> Option<Local> {
        if at != self.at {
            self.move_to(at, most_points)?;
        }
        let Self { cells, points, terms, counts, .. } = self;
        let sums = vectorized(
            #[inline(always)]
            || {
                member.copy_to(points.clone(), counts.iter_mut());
                if cells.window.is_linear {
                    sums::<5>(terms, counts)
                } else {
                    sums::<2>(terms, counts)
                }
            },
        );
        let x = &cells.points.x;
        let gaps = [x[..points.start].last().map(|x| at - x), x.get(points.end).map(|x| x - at)];
        Scatter::new(sums).fit(
            0.0,
            cells.window.is_linear,
            Doubt::of_sums(sums, cells.farther_than(gaps)),
        )
    }

    fn move_to(&mut self, at: f64, most_points: usize) -> Option<()> {
        let Cells { points: all, reach, window, .. } = self.cells;
        let start = all.x.partition_point(|x| at - x > *reach);
        let candidates = &all.x[start..all.len().min(start + most_points + 1)];
        let length =
            Some(candidates.partition_point(|x| x - at <= *reach)).filter(|&n| n <= most_points)?;
        (self.at, self.points) = (at, start..start + length);
        for values in self.terms.iter_mut().chain([&mut self.counts]) {
            values.resize(length.next_multiple_of(LANES), 0.0);
            values[length..].fill(0.0);
        }
        let [x, y, precision] =
            [&all.x, &all.y, &all.weight].map(|values| &values[start..][..length]);
        let [w, wy, wz, wzy, wzz] = self.terms.each_mut().map(|terms| &mut terms[..length]);
        let per_bandwidth = 1.0 / window.bandwidth;
        vectorized(
            #[inline(always)]
            || {
                for i in 0..length {
                    let z = (x[i] - at) * per_bandwidth;
                    (w[i], wzz[i]) = (precision[i] * fade(z * z / 2.0), z);
                }
                for i in 0..length {
                    (wy[i], wz[i]) = (w[i] * y[i], w[i] * wzz[i]);
                }
                for i in 0..length {
                    (wzy[i], wzz[i]) = (wz[i] * y[i], wz[i] * wzz[i]);
                }
            },
        );
        Some(())
    }
}

/// The first `N` sums, and zeros for the rest, which a constant does without.
#[inline(always)]
fn sums<const N: usize>(terms: &[Vec<f64>; 5], counts: &[f64]) -> [f64; 5] {
    let counts = counts.as_chunks::<LANES>().0;
    let terms: [_; N] =
        std::array::from_fn(|sum| &terms[sum].as_chunks::<LANES>().0[..counts.len()]);
    let mut sums = [[0.0; LANES]; N];
    for (line, counts) in counts.iter().enumerate() {
        for sum in 0..N {
            for lane in 0..LANES {
                sums[sum][lane] += counts[lane] * terms[sum][line][lane];
            }
        }
    }
    std::array::from_fn(|sum| sums.get(sum).map_or(0.0, |lanes| lanes.iter().sum()))
}
