//! Order statistics in linear time.

/// The value that has `rank` smaller ones. Reorders `values`.
///
/// # Panics
/// If `values` is not longer than `rank`.
pub fn order_statistic(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// The middle value, or the midpoint of the middle two. Reorders `values`.
pub fn median(values: &mut [f64]) -> Option<f64> {
    if values.is_empty() {
        return None;
    }
    let is_even = values.len().is_multiple_of(2);
    let (below, &mut high, _) = values.select_nth_unstable_by(values.len() / 2, f64::total_cmp);
    let low = is_even.then(|| below.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    Some(low.map_or(high, |low| low.midpoint(high)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians_of_odd_even_and_empty_lists() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), Some(4.0));
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), Some(3.0));
        assert_eq!(median(&mut [f64::MAX; 2]), Some(f64::MAX));
        assert_eq!(median(&mut []), None);
    }
}
