//! Absence probabilities and matched fractions.

use resample::{
    absence_with_replacement, absence_without_replacement, fraction_matching_absence,
    fraction_matching_variance,
};
use statrs::distribution::{Binomial, Discrete, Hypergeometric};

#[test]
fn absence_is_the_chance_of_no_success() {
    for (rows, size, cluster) in [(50, 32, 1), (50, 9, 7), (50, 50, 2), (60, 3, 57), (5, 3, 0)] {
        let with = Binomial::new(cluster as f64 / rows as f64, size as u64).unwrap();
        let without = Hypergeometric::new(rows as u64, cluster as u64, size as u64).unwrap();
        let found = absence_with_replacement(rows, size, cluster).unwrap();
        assert!((found - with.pmf(0)).abs() <= 1e-12 * found);
        let found = absence_without_replacement(rows, size, cluster).unwrap();
        assert!((found - without.pmf(0)).abs() <= 1e-12 * found);
    }
}

#[test]
fn absence_at_the_edges() {
    assert_eq!(absence_with_replacement(4, 0, 4), Some(1.0));
    assert_eq!(absence_with_replacement(4, 9, 4), Some(0.0));
    assert_eq!(absence_with_replacement(4, 2, 5), None);
    assert_eq!(absence_with_replacement(0, 0, 0), None);
    assert_eq!(absence_without_replacement(4, 3, 2), Some(0.0));
    assert_eq!(absence_without_replacement(4, 5, 1), None);
}

/// The sizes in the caption of the paper's Figure 8, and those of its Figure 10.
#[test]
fn matched_fractions_give_the_sizes_of_the_paper() {
    let sizes = [0.2, 0.4, 0.6, 0.8, 1.0].map(|p| (50.0 * fraction_matching_absence(p)).round());
    assert_eq!(sizes, [9.0, 16.0, 23.0, 28.0, 32.0]);
    let sizes = [0.2, 1.0].map(|p| (60.0 * fraction_matching_variance(p)).round());
    assert_eq!(sizes, [10.0, 30.0]);
}
