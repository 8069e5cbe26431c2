//! The chance that a resample misses a cluster of rows, and fractions that make schemes alike.

/// `1 - exp(-P)`: the fraction without replacement that misses a cluster as often as a fraction
/// `P` with replacement does, in a large sample.
pub fn fraction_matching_absence(with_replacement: f64) -> f64 {
    -(-with_replacement).exp_m1()
}

/// `P / (P + 1)`: the fraction without replacement whose sample mean varies as much as that of a
/// fraction `P` with replacement.
pub fn fraction_matching_variance(with_replacement: f64) -> f64 {
    with_replacement / (with_replacement + 1.0)
}

/// The chance that `size` independent draws from `rows` rows all miss `cluster` given rows:
/// `(1 - cluster / rows)^size`. `None` if there are no rows, or fewer than the cluster.
pub fn absence_with_replacement(rows: usize, size: usize, cluster: usize) -> Option<f64> {
    (rows > 0 && cluster <= rows).then(|| match size {
        0 => 1.0,
        _ => (size as f64 * (-(cluster as f64) / rows as f64).ln_1p()).exp(),
    })
}

/// The chance that `size` distinct rows out of `rows` include none of `cluster` given rows:
/// `C(rows - cluster, size) / C(rows, size)`. `None` if there are no rows, or fewer than the
/// cluster or the size. Costs O(min(`size`, `cluster`)).
pub fn absence_without_replacement(rows: usize, size: usize, cluster: usize) -> Option<f64> {
    let (fewer, more) = (size.min(cluster), size.max(cluster));
    (rows > 0 && more <= rows).then(|| {
        (0..fewer)
            .map(|taken| (rows - more).saturating_sub(taken) as f64 / (rows - taken) as f64)
            .product()
    })
}
