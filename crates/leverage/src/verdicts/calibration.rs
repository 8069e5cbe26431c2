//! Quantiles of the scores under Gaussian noise.

use estimator::parallel;
use statrs::distribution::{Continuous, ContinuousCDF, Normal, StudentsT};

/// The share of clean Gaussian data sets in which some row is called bad.
pub(super) const FALSE_ALARMS: f64 = 0.05;

/// The size that Student's t exceeds with probability `tails`.
pub(super) fn t_quantile(tails: f64, freedom: usize) -> f64 {
    let normal = -Normal::standard().inverse_cdf(tails / 2.0);
    let freedom = freedom as f64;
    if freedom > 5.0 * normal * normal {
        // Fisher's expansion is good to three digits here, and far cheaper than inverting.
        let square = normal * normal;
        let second = (5.0 * square * square + 16.0 * square + 3.0) / (96.0 * freedom);
        return normal * (1.0 + ((square + 1.0) / 4.0 + second) / freedom);
    }
    StudentsT::new(0.0, 1.0, freedom).map_or(f64::INFINITY, |t| -t.inverse_cdf(tails / 2.0))
}

/// The size that the largest of `rows` independent scores exceeds with probability `rate`.
pub(super) fn largest_score(rate: f64, rows: usize, freedom: usize) -> f64 {
    t_quantile(-((-rate).ln_1p() / rows as f64).exp_m1(), freedom)
}

/// The size that a simulated largest score exceeds at `rate`. Runs that give `None` do not count.
///
/// It stops short of `most` runs once no more of them could move the cut past an `observed` score.
pub(super) fn simulated_cut(
    rate: f64,
    most: usize,
    observed: &[f64],
    simulate: impl Fn(usize) -> Option<f64> + Sync,
) -> f64 {
    const BATCH: usize = 100;
    let (mut largest, mut cut) = (Vec::new(), f64::INFINITY);
    for first in (0..most).step_by(BATCH) {
        let batch = parallel::map((first..first + BATCH).collect(), 200_000, &simulate);
        largest.extend(batch.into_iter().flatten());
        largest.sort_unstable_by(|a: &f64, b| b.total_cmp(a));
        let at_rank = |rank: f64| largest.get(rank.round().max(1.0) as usize - 1).copied();
        let rank = rate * (largest.len() + 1) as f64;
        let margin = 2.5 * rank.sqrt() + 1.0;
        let (Some(low), Some(middle), Some(high)) =
            (at_rank(rank + margin), at_rank(rank), at_rank(rank - margin))
        else {
            continue;
        };
        // With too few runs to bound the cut from above, allow for a long tail.
        let high = if rank > margin { high } else { 2.0 * high };
        cut = middle;
        if !observed.iter().any(|score| (low..=high).contains(score)) {
            break;
        }
    }
    cut
}

/// The variance of a standard normal whose two tails, of total probability `tails`, are cut off.
pub(super) fn truncated_variance(tails: f64) -> f64 {
    if tails <= 0.0 {
        return 1.0;
    }
    let normal = Normal::standard();
    let edge = normal.inverse_cdf(1.0 - tails / 2.0);
    1.0 - 2.0 * edge * normal.pdf(edge) / (1.0 - tails)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_simulation_goes_on_only_while_a_score_is_in_doubt() {
        let runs = std::sync::atomic::AtomicUsize::new(0);
        let uniform = |run: usize| {
            runs.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
            Some((run as f64 * 0.618_034).fract())
        };
        assert!((simulated_cut(0.05, 1_000, &[0.95], uniform) - 0.95).abs() < 0.003);
        assert!((simulated_cut(0.05, 1_000, &[0.5, 9.0], uniform) - 0.95).abs() < 0.02);
        assert_eq!(runs.into_inner(), 1_100);
    }

    #[test]
    fn quantiles_equal_rs() {
        // qt(1 - tails / 2, df)
        let cases = [(0.005, 5, 4.773_341), (0.005, 40, 2.971_171), (1e-6, 1_000, 4.922_289)];
        for (tails, freedom, expected) in cases {
            assert!((t_quantile(tails, freedom) / expected - 1.0).abs() < 1e-3, "{freedom}");
        }
        // pchisq(qchisq(0.5, 1), 3) / 0.5
        assert!((truncated_variance(0.5) - 0.142_651_8).abs() < 1e-6);
    }
}
