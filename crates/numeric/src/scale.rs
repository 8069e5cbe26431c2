//! Exact rescaling, so that squares and products neither overflow nor vanish.

/// A power of two that brings the largest magnitude among `values` near 1, or 1 if all are zero.
///
/// Multiplying by it changes no digit. It and its reciprocal are both normal numbers.
#[inline]
pub fn unit_scale(values: impl IntoIterator<Item = f64>) -> f64 {
    // Every processor has a vector maximum of 16-bit integers.
    let exponent = |value: f64| ((value.abs().to_bits() >> 52) as i16).max((value != 0.0).into());
    match values.into_iter().map(exponent).fold(0, i16::max) {
        0 => 1.0,
        largest => f64::from_bits((2046 - largest.min(2045) as u64) << 52),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_magnitude_sets_the_scale() {
        assert_eq!(unit_scale([0.1, -5.0, 3.0]), 0.25);
        assert_eq!(unit_scale([0.25]), 4.0);
        assert_eq!([unit_scale([0.0, -0.0]), unit_scale([])], [1.0; 2]);
    }

    #[test]
    fn the_ends_of_the_range_have_normal_scales() {
        assert_eq!(unit_scale([f64::MAX]), f64::MIN_POSITIVE);
        assert_eq!(unit_scale([5e-324]), f64::MIN_POSITIVE.recip());
    }
}
