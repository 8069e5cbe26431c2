//! The centre and scale of each column in one sample.

use numeric::unit_scale;

/// The map x → (x - centre) × scale. The scale is a power of two, so it rounds nothing.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Units {
    pub(crate) centre: f64,
    pub(crate) scale: f64,
}

impl Units {
    pub(crate) const INDICATOR: Self = Self { centre: 0.0, scale: 1.0 };

    /// `shares` sum to 1, and are 0 at absent rows, whose values thus play no part. The intercept
    /// takes up the rounding of the centre.
    pub(crate) fn new(values: &[f64], shares: &[f64], centred: bool) -> Self {
        let [mean, magnitude] = pulp::Arch::new().dispatch(Means { values, shares });
        Self { centre: if centred { mean } else { 0.0 }, scale: unit_scale([magnitude]) }
    }

    #[inline]
    pub(crate) fn apply(self, x: f64) -> f64 {
        (x - self.centre) * self.scale
    }
}

/// The weighted means of x and of |x|.
struct Means<'a> {
    values: &'a [f64],
    shares: &'a [f64],
}

impl pulp::WithSimd for Means<'_> {
    type Output = [f64; 2];

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, simd: S) -> [f64; 2] {
        let (values, last_values) = S::as_simd_f64s(self.values);
        let (shares, last_shares) = S::as_simd_f64s(self.shares);
        let [mut signed, mut absolute] = [simd.splat_f64s(0.0); 2];
        for (&x, &share) in values.iter().zip(shares) {
            let part = simd.mul_f64s(x, share);
            signed = simd.add_f64s(signed, part);
            absolute = simd.add_f64s(absolute, simd.abs_f64s(part));
        }
        let sums = [simd.reduce_sum_f64s(signed), simd.reduce_sum_f64s(absolute)];
        let rest = last_values.iter().zip(last_shares).map(|(x, share)| x * share);
        rest.fold(sums, |[signed, absolute], part| [signed + part, absolute + part.abs()])
    }
}

/// The [`Units`] of each term and of the target.
#[derive(Debug, Clone)]
pub(crate) struct Scaling {
    pub(crate) terms: Vec<Units>,
    pub(crate) target: Units,
}
