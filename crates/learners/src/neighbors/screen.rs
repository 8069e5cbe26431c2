//! A quick lower bound on distances, which spares most leaves the exact ones.
//!
//! |x|² - 2xy + |y|² in single precision takes a quarter of the operations. It loses small distances,
//! so the squares are shrunk by more than all rounding can add up to. It only ever rules leaves out.

use estimator::parallel::runs;
use pulp::Simd;

use super::tree::{LEAF, Lanes};

/// The queries whose sums share the registers.
pub(super) const TILE: usize = 4;
/// The vectors of sites that they meet at a time.
const VECTORS: usize = 2;
/// After a stage of about this many axes, sites that are already too far are given up.
const STAGE: usize = 24;
/// No sum of squares of such coordinates overflows. Clamping them only brings points nearer.
const FARTHEST: f64 = 1e15;
/// Far more than underflow can lose.
const SLACK: f32 = 1e-30;

/// One coordinate of a leaf's sites.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Singles([f32; LEAF]);

/// Some queries and one leaf. In both, each stage of axes is followed by its squared length.
pub(super) struct Screen<'a> {
    numbers: usize,
    stage: usize,
    /// The share of a squared length that is allowed for rounding.
    doubt: f32,
    /// For one tile of queries after another, each axis times -2.
    queries: Vec<[f32; TILE]>,
    /// The stages that some tile has needed so far, and the axes of the others.
    sites: Vec<Singles>,
    unread: &'a [Lanes],
}

impl<'a> Screen<'a> {
    /// Only the first `numbers` coordinates of the `points` count, since levels can only add to them.
    pub(super) fn new(points: &[&[f64]], numbers: usize) -> Self {
        let stage = numbers.div_ceil((numbers / STAGE).max(1)).max(1);
        let (doubt, mut queries) = (2.0 * (numbers + 8) as f32 * f32::EPSILON, Vec::new());
        for tile in points.chunks(TILE) {
            for axes in runs(0..numbers, stage) {
                let mut squares = [0.0; TILE];
                for axis in axes {
                    let x = std::array::from_fn(|at| single(tile[at.min(tile.len() - 1)][axis]));
                    squares.iter_mut().zip(x).for_each(|(sum, x)| *sum += x * x);
                    queries.push(x.map(|x| -2.0 * x));
                }
                queries.push(squares.map(|sum| (1.0 - doubt) * sum));
            }
        }
        Self { numbers, stage, doubt, queries, sites: Vec::new(), unread: &[] }
    }

    /// Turns to the leaf with these `axes`.
    pub(super) fn turn_to(&mut self, axes: &'a [Lanes]) {
        self.sites.clear();
        self.unread = &axes[..self.numbers];
    }

    /// For each query of `tile`, false if no site of the leaf can be within its squared radius.
    #[inline(always)]
    pub(super) fn may_reach<S: Simd>(
        &mut self,
        simd: S,
        tile: usize,
        radii: [f64; TILE],
    ) -> [bool; TILE] {
        let length = self.numbers + self.numbers.div_ceil(self.stage);
        // By how much each site is beyond each radius, at the least.
        let mut beyond = [Singles([0.0; LEAF]); TILE];
        for (Singles(beyond), radius) in beyond.iter_mut().zip(radii) {
            beyond.fill(-(1.0 + self.doubt) * radius as f32 - SLACK);
        }
        let (mut may_reach, mut first) = ([true; TILE], 0);
        while first < length && may_reach != [false; TILE] {
            if first == self.sites.len() {
                self.read_stage();
            }
            let sites = &self.sites[first..length.min(first + self.stage + 1)];
            may_reach = add_stage(simd, sites, &self.queries[tile * length + first..], &mut beyond);
            first += sites.len();
        }
        may_reach
    }

    #[inline(always)]
    fn read_stage(&mut self) {
        let (axes, later) = self.unread.split_at(self.stage.min(self.unread.len()));
        let mut squares = [0.0; LEAF];
        for Lanes(axis) in axes {
            let mut sites = [0.0; LEAF];
            for lane in 0..LEAF {
                sites[lane] = single(axis[lane]);
                squares[lane] += sites[lane] * sites[lane];
            }
            self.sites.push(Singles(sites));
        }
        squares.iter_mut().for_each(|sum| *sum *= 1.0 - self.doubt);
        self.sites.push(Singles(squares));
        self.unread = later;
    }
}

/// Adds one stage to `beyond`, and tells for each query whether any site is still within reach.
#[inline(always)]
fn add_stage<S: Simd>(
    simd: S,
    sites: &[Singles],
    queries: &[[f32; TILE]],
    beyond: &mut [Singles; TILE],
) -> [bool; TILE] {
    let (axes, mut least) = (sites.len() - 1, [simd.splat_f32s(f32::MAX); TILE]);
    for first in (0..LEAF / S::F32_LANES).step_by(VECTORS) {
        let mut sums = [[simd.splat_f32s(0.0); VECTORS]; TILE];
        for (Singles(sites), queries) in sites[..axes].iter().zip(queries) {
            let sites = &S::as_simd_f32s(sites).0[first..][..VECTORS];
            for (sums, &query) in sums.iter_mut().zip(queries) {
                for (sum, &site) in sums.iter_mut().zip(sites) {
                    *sum = simd.mul_add_e_f32s(simd.splat_f32s(query), site, *sum);
                }
            }
        }
        let squares = &S::as_simd_f32s(&sites[axes].0).0[first..][..VECTORS];
        for query in 0..TILE {
            let beyond = &mut S::as_mut_simd_f32s(&mut beyond[query].0).0[first..][..VECTORS];
            for v in 0..VECTORS {
                let both = simd.add_f32s(simd.splat_f32s(queries[axes][query]), squares[v]);
                beyond[v] = simd.add_f32s(simd.add_f32s(beyond[v], both), sums[query][v]);
                least[query] = simd.min_f32s(least[query], beyond[v]);
            }
        }
    }
    let mut may_reach = [true; TILE];
    for (may_reach, least) in may_reach.iter_mut().zip(least) {
        *may_reach = simd.reduce_min_f32s(least) <= 0.0;
    }
    may_reach
}

#[inline(always)]
fn single(coordinate: f64) -> f32 {
    coordinate.clamp(-FARTHEST, FARTHEST) as f32
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn a_site_at_the_radius_is_never_ruled_out_and_a_far_one_is() {
        let (mut rng, simd) = (estimator::Seed(1).rng(), pulp::Scalar::new());
        let scales =
            [(0.0, 1.0), (1e3, 1.0), (1.0, 1e-9), (0.0, 1e-25), (0.0, 1e15), (1e100, 1e90)];
        for (numbers, (offset, spread)) in
            [1, 23, 50, 301].into_iter().flat_map(|n| scales.map(|scale| (n, scale)))
        {
            let mut draw = || offset + spread * rng.random_range(-2.0..2.0);
            let axes: Vec<_> =
                (0..numbers).map(|_| Lanes(std::array::from_fn(|_| draw()))).collect();
            let points: Vec<Vec<f64>> =
                (0..40).map(|_| (0..numbers).map(|_| draw()).collect()).collect();
            let points: Vec<&[f64]> = points.iter().map(Vec::as_slice).collect();
            let nearest = |point: &[f64]| {
                let squared = |lane: usize| {
                    axes.iter().zip(point).map(|(axis, x)| (axis.0[lane] - x).powi(2)).sum()
                };
                (0..LEAF).map(squared).fold(f64::MAX, f64::min)
            };
            let mut screen = Screen::new(&points, numbers);
            screen.turn_to(&axes);
            for (tile, points) in points.chunks(TILE).enumerate() {
                let radii = std::array::from_fn(|at| nearest(points[at]));
                assert_eq!(
                    screen.may_reach(simd, tile, radii),
                    [true; TILE],
                    "{numbers}, {spread}"
                );
                if numbers > 1 && spread == 1.0 && offset == 0.0 {
                    assert_eq!(
                        screen.may_reach(simd, tile, radii.map(|r| 0.99 * r)),
                        [false; TILE]
                    );
                }
            }
        }
    }
}
