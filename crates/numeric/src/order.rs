//! Order statistics in linear time, and the order of all values.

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

/// The indices of finite `values` in increasing order of value, with ties in their own order. There
/// must be no more than a `u32` can count.
pub fn sorted_indices(values: &[f64]) -> Vec<u32> {
    let key = |index: usize| ordered_bits(values[index]);
    let (least, most) = (0..values.len())
        .fold((u64::MAX, 0), |(least, most), index| (key(index).min(least), key(index).max(most)));
    // An index shares a word with the leading bits of its key, which nearly always decide.
    let (spare, index_bits) = (
        most.saturating_sub(least).leading_zeros().min(63),
        (values.len() as u64).next_power_of_two() - 1,
    );
    let word = |index: usize| ((key(index) - least) << spare) & !index_bits | index as u64;
    let mut words: Vec<u64> = (0..values.len()).map(word).collect();
    words.sort_unstable();
    for alike in words.chunk_by_mut(|a, b| (a ^ b) <= index_bits).filter(|alike| alike.len() > 1) {
        alike.sort_by_key(|word| key((word & index_bits) as usize));
    }
    words.iter().map(|word| (word & index_bits) as u32).collect()
}

/// Bits that sort as the numbers do, with -0 and 0 equal.
fn ordered_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_are_those_of_a_stable_sort() {
        // Neighbors in the last bit, beside values that use up the range of a key.
        let near = (0..300_u64).map(|index| f64::from_bits(1.0_f64.to_bits() + index * 37 % 101));
        let all: Vec<f64> = near.chain([0.0, f64::MIN, -0.0, f64::MAX, -3.0]).collect();
        for values in [&all[..0], &all[..1], &all[..256], &all] {
            let mut expected = Vec::from_iter(0..values.len() as u32);
            expected.sort_by(|&a, &b| values[a as usize].partial_cmp(&values[b as usize]).unwrap());
            assert_eq!(sorted_indices(values), expected);
        }
    }

    #[test]
    fn medians_of_odd_even_and_empty_lists() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), Some(4.0));
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), Some(3.0));
        assert_eq!(median(&mut [f64::MAX; 2]), Some(f64::MAX));
        assert_eq!(median(&mut []), None);
    }
}
