//! Figure 8: the chance that a resample misses a cluster, with and without replacement.

use estimator::Error;
use resample::{
    absence_with_replacement, absence_without_replacement, fraction_matching_absence,
    fraction_matching_variance,
};
use statrs::statistics::Statistics;

use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::curve::ROWS;
use crate::run::Run;

/// Each size with replacement, and the size without that the paper matches to it.
const PRINTED: [(usize, usize); 5] = [(10, 9), (20, 16), (30, 23), (40, 28), (50, 32)];
const LARGEST_CLUSTER: usize = 10;

/// One way of drawing from 50 rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Absence {
    /// The number of rows drawn.
    pub size: usize,
    /// The chance of missing a cluster of 1, 2, ... rows.
    pub chances: Vec<f64>,
}

/// A fraction P with replacement, and its two matches without.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The fraction P, with replacement.
    pub with_replacement: Absence,
    /// The fraction 1 - exp(-P), without.
    pub exponential: Absence,
    /// The fraction P / (P + 1), without.
    pub ratio: Absence,
}

/// The curves for each of the five sizes.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure8(pub Vec<Match>);

/// Computes the exact chances. Nothing is random.
pub fn run(_: &Run<'_>) -> Result<Figure8, Error> {
    let absence = |fraction: f64, chance: fn(usize, usize, usize) -> Option<f64>| {
        let size = (fraction * ROWS as f64).round() as usize;
        let chances = (1..=LARGEST_CLUSTER).filter_map(|cluster| chance(ROWS, size, cluster));
        Absence { size, chances: chances.collect() }
    };
    let matches = PRINTED.map(|(size, _)| size as f64 / ROWS as f64).map(|fraction| Match {
        with_replacement: absence(fraction, absence_with_replacement),
        exponential: absence(fraction_matching_absence(fraction), absence_without_replacement),
        ratio: absence(fraction_matching_variance(fraction), absence_without_replacement),
    });
    Ok(Figure8(matches.into()))
}

impl Figure8 {
    fn largest_gap(&self, without: fn(&Match) -> &Absence) -> f64 {
        let pairs = self
            .0
            .iter()
            .flat_map(|one| one.with_replacement.chances.iter().zip(&without(one).chances));
        pairs.map(|(with, without)| with - without).abs_max()
    }

    /// The printed sizes follow from the formula, and match better than P / (P + 1).
    pub fn claims(&self) -> Vec<Claim> {
        let agree =
            self.0.iter().zip(PRINTED).filter(|(ours, (_, size))| ours.exponential.size == *size);
        vec![
            Claim::new(
                "fig8-sizes",
                "How many of the sizes 9, 16, 23, 28 and 32 the formula gives",
                Expected::Exactly(PRINTED.len() as f64),
                Estimate::exact(agree.count() as f64),
            ),
            Claim::new(
                "fig8-gap",
                "Largest gap between matched curves, against that of the rule P/(P + 1)",
                Expected::Below(self.largest_gap(|one| &one.ratio)),
                Estimate::exact(self.largest_gap(|one| &one.exponential)),
            ),
        ]
    }
}
