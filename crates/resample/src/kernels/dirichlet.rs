//! The Bayesian bootstrap: exponential variates, scaled to the size of each stratum.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use numeric::vector::sum_pairs;
use pulp::{Simd, WithSimd};

use super::design::Design;
use super::lanes::{LINE_BYTES, LaneGenerator};
use crate::error::Error;
use crate::matrix::Cells;

const LINE: usize = LINE_BYTES / size_of::<f64>();
/// Cells that are filled with random bits, and turned into variates while in the first cache.
const BLOCK: usize = 512;
const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

pub(crate) fn bayesian(design: &Design) -> Result<Cells, Error> {
    let draw = |bag, counts: &mut [f64]| pulp::Arch::new().dispatch(Draw { design, bag, counts });
    design.shape.build(draw).map(Cells::Floats)
}

struct Draw<'a> {
    design: &'a Design,
    bag: usize,
    counts: &'a mut [f64],
}

impl WithSimd for Draw<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { design, bag, counts } = self;
        let mut rng = LaneGenerator::new(&mut design.seed.child(bag as u64).rng());
        for block in counts[..design.units()].chunks_mut(BLOCK) {
            let (lines, rest) = block.as_chunks_mut::<LINE>();
            for line in lines {
                *line = bytemuck::cast(rng.next_bytes(simd));
            }
            let last: [f64; LINE] = bytemuck::cast(rng.next_bytes(simd));
            rest.copy_from_slice(&last[..rest.len()]);
            for cell in block {
                *cell = exponential(u64::from_le(cell.to_bits()));
            }
        }
        for stratum in &design.strata {
            let counts = &mut counts[stratum.units.clone()];
            let mean = sum_pairs(counts, counts, |count, _| count) / stratum.size as f64;
            counts.iter_mut().for_each(|count| *count /= mean);
        }
    }
}

/// −ln u, where the high bits of `word` choose u among the midpoints of 2⁵² equal parts of (0, 1).
#[inline(always)]
fn exponential(word: u64) -> f64 {
    let one_to_two = f64::from_bits(1f64.to_bits() | word >> (u64::BITS - MANTISSA_BITS));
    -ln(one_to_two - (1.0 - f64::EPSILON / 2.0))
}

/// The logarithm of a positive normal number. Unlike the system's, it compiles to vector code and
/// has the same last bit everywhere.
#[inline(always)]
fn ln(x: f64) -> f64 {
    // x = 2ᵉ m with √½ ≤ m < √2, and ln m = 2 atanh s. Ten terms of that series leave under 2⁻⁵⁵.
    let offset = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits());
    let e = (offset >> 32) as i32 >> (MANTISSA_BITS - 32);
    let m = f64::from_bits(FRAC_1_SQRT_2.to_bits() + offset % (1 << MANTISSA_BITS));
    let s = (m - 1.0) / (m + 1.0);
    // Three short chains of operations run side by side.
    let z = s * s;
    let z3 = z * z * z;
    let term = |k: u8| 2.0 / f64::from(2 * k + 1);
    let three = |k: u8| term(k) + z * (term(k + 1) + z * term(k + 2));
    let tail = z * (three(1) + z3 * (three(4) + z3 * three(7)));
    f64::from(e) * LN_2 + (2.0 * s + s * tail)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::Seed;

    #[test]
    fn variates_agree_with_the_system_logarithm() {
        let mut rng = Seed(1).rng();
        for shift in (0..64).cycle().take(100_000) {
            let small = rng.random::<u64>() >> shift;
            for word in [small, !small] {
                let expected = -(((word >> 12) as f64 + 0.5) * f64::EPSILON).ln();
                assert!((exponential(word) - expected).abs() <= 2.0 * f64::EPSILON * expected);
            }
        }
    }
}
