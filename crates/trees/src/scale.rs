//! Exact rescaling, so that squares and products neither overflow nor vanish.

use crate::node::Row;

/// Gives the weight of each of `rows` on a scale where the largest is near 1.
pub(crate) fn weight_scaler(rows: &[Row]) -> impl Fn(&Row) -> f64 + use<> {
    let scale = unit_scale(rows.iter().map(|row| row.weight));
    move |row| (row.weight * scale).max(1e-120)
}

/// A power of two that brings the largest of `values` near 1.
pub(crate) fn unit_scale(values: impl Iterator<Item = f64>) -> f64 {
    match values.map(|value| value.abs().to_bits()).max() {
        None | Some(0) => 1.0,
        Some(bits) => f64::from_bits((2046 - (bits >> 52).clamp(1, 2045)) << 52),
    }
}
