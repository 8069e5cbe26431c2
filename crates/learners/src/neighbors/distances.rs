//! The squared distances from a few queries to the sites of one leaf.

use std::ops::Range;

use pulp::Simd;

use super::metric::MISMATCH;
use super::tree::{LEAF, Lanes, Tree};

/// After this many axes at a time, sites that are already too far are given up.
const AXES_PER_CHECK: usize = 16;

/// Fills `out`, and tells whether any site is within a query's squared radius. The distances of
/// sites beyond it may be understated, but stay beyond it.
///
/// It works on `VECTORS` vectors of sites at a time. Every pair is summed in the same order whatever
/// the shape, and from differences, since |x|² - 2xy + |y|² would lose small distances.
#[inline(always)]
pub(super) fn to_leaf<S: Simd, const QUERIES: usize, const VECTORS: usize>(
    simd: S,
    tree: &Tree,
    leaf: usize,
    queries: [&[f64]; QUERIES],
    radii: [f64; QUERIES],
    out: &mut [[f64; LEAF]; QUERIES],
) -> bool {
    let (axes, numbers) = (tree.leaf(leaf), tree.space.numbers);
    let mut is_any_near = false;
    for first in (0..LEAF / S::F64_LANES).step_by(VECTORS) {
        let mut sums = Sums { simd, first, held: [[simd.splat_f64s(0.0); VECTORS]; QUERIES] };
        let (mut done, mut is_near) = (0, true);
        while is_near && done < axes.len() {
            let end = axes.len().min(done + AXES_PER_CHECK);
            sums.add::<false>(axes, queries, done..end.min(numbers).max(done));
            sums.add::<true>(axes, queries, numbers.clamp(done, end)..end);
            (done, is_near) = (end, sums.is_any_within(radii));
        }
        is_any_near |= is_near;
        for (out, held) in out.iter_mut().zip(&sums.held) {
            S::as_mut_simd_f64s(out).0[first..][..VECTORS].copy_from_slice(held);
        }
    }
    is_any_near
}

/// Partial distances to a leaf's sites, from its `first` vector on. They stay in registers.
struct Sums<S: Simd, const QUERIES: usize, const VECTORS: usize> {
    simd: S,
    first: usize,
    held: [[S::f64s; VECTORS]; QUERIES],
}

impl<S: Simd, const QUERIES: usize, const VECTORS: usize> Sums<S, QUERIES, VECTORS> {
    #[inline(always)]
    fn add<const FACTORS: bool>(
        &mut self,
        axes: &[Lanes],
        mut queries: [&[f64]; QUERIES],
        span: Range<usize>,
    ) {
        let simd = self.simd;
        let axes = &axes[span.clone()];
        for query in &mut queries {
            *query = &query[span.start..][..axes.len()];
        }
        for (axis, lanes) in axes.iter().enumerate() {
            let sites = &S::as_simd_f64s(&lanes.0).0[self.first..][..VECTORS];
            for (sums, query) in self.held.iter_mut().zip(&queries) {
                let at = simd.splat_f64s(query[axis]);
                for (sum, &site) in sums.iter_mut().zip(sites) {
                    let gap = simd.sub_f64s(site, at);
                    *sum = if FACTORS {
                        let square = simd.mul_f64s(gap, gap);
                        simd.add_f64s(*sum, simd.min_f64s(square, simd.splat_f64s(MISMATCH)))
                    } else {
                        simd.mul_add_e_f64s(gap, gap, *sum)
                    };
                }
            }
        }
    }

    #[inline(always)]
    fn is_any_within(&self, radii: [f64; QUERIES]) -> bool {
        let simd = self.simd;
        let mut excess = simd.splat_f64s(f64::MAX);
        for (sums, radius) in self.held.iter().zip(radii) {
            let mut least = sums[0];
            for &sum in &sums[1..] {
                least = simd.min_f64s(least, sum);
            }
            excess = simd.min_f64s(excess, simd.sub_f64s(least, simd.splat_f64s(radius)));
        }
        simd.reduce_min_f64s(excess) <= 0.0
    }
}
