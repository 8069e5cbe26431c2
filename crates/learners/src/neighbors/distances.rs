//! The squared distances from a few queries to the sites of one leaf.

use pulp::Simd;

use super::metric::MISMATCH;
use super::tree::{LEAF, Tree};

/// Fills `out`, and returns each query's least distance.
///
/// It works on `VECTORS` vectors of sites at a time. Every pair is summed in the same order whatever
/// the shape, and from differences, since |x|² - 2xy + |y|² would lose small distances.
#[inline(always)]
pub(super) fn to_leaf<S: Simd, const QUERIES: usize, const VECTORS: usize>(
    simd: S,
    tree: &Tree,
    leaf: usize,
    queries: [&[f64]; QUERIES],
    out: &mut [[f64; LEAF]; QUERIES],
) -> [f64; QUERIES] {
    let (axes, numbers) = (tree.leaf(leaf), tree.space.numbers);
    let (numeric, factors) = axes.split_at(numbers);
    let cap = simd.splat_f64s(MISMATCH);
    let mut least = [simd.splat_f64s(f64::INFINITY); QUERIES];
    for first in (0..LEAF / S::F64_LANES).step_by(VECTORS) {
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; QUERIES];
        for (axis, coordinates) in numeric.iter().enumerate() {
            let sites = &S::as_simd_f64s(coordinates).0[first..][..VECTORS];
            for query in 0..QUERIES {
                let at = simd.splat_f64s(queries[query][axis]);
                for (sum, &site) in sums[query].iter_mut().zip(sites) {
                    let gap = simd.sub_f64s(site, at);
                    *sum = simd.mul_add_e_f64s(gap, gap, *sum);
                }
            }
        }
        for (axis, coordinates) in (numbers..).zip(factors) {
            let sites = &S::as_simd_f64s(coordinates).0[first..][..VECTORS];
            for query in 0..QUERIES {
                let at = simd.splat_f64s(queries[query][axis]);
                for (sum, &site) in sums[query].iter_mut().zip(sites) {
                    let gap = simd.sub_f64s(site, at);
                    *sum = simd.add_f64s(*sum, simd.min_f64s(simd.mul_f64s(gap, gap), cap));
                }
            }
        }
        for query in 0..QUERIES {
            let out = &mut S::as_mut_simd_f64s(&mut out[query]).0[first..];
            for (out, &sum) in out.iter_mut().zip(&sums[query]) {
                *out = sum;
                least[query] = simd.min_f64s(least[query], sum);
            }
        }
    }
    let mut overall = [0.0; QUERIES];
    for (overall, least) in overall.iter_mut().zip(least) {
        *overall = simd.reduce_min_f64s(least);
    }
    overall
}
