//! Exact rescaling, so that squares and products neither overflow nor vanish.

use numeric::unit_scale;

use crate::node::Row;

/// Gives the weight of each of `rows` on a scale where the largest is near 1.
pub(crate) fn weight_scaler(rows: &[Row]) -> impl Fn(&Row) -> f64 + use<> {
    let scale = unit_scale(rows.iter().map(|row| row.weight));
    move |row| (row.weight * scale).max(1e-120)
}
