//! Finite numbers in the notation of programming languages, correctly rounded.

/// The number that is the whole of `text`.
pub(crate) fn parse(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}
