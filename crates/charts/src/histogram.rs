//! Counting values into bins.

use crate::scale::{extent, widened};

/// Counts in adjacent bins.
#[derive(Debug, Clone, PartialEq)]
pub struct Histogram {
    /// The ends of the bins, ascending: one more than there are counts.
    pub edges: Vec<f64>,
    /// The number of values in each bin.
    pub counts: Vec<usize>,
}

impl Histogram {
    /// Counts each set of values into the same `bins` equal bins, which cover all finite values.
    pub fn shared<const N: usize>(sets: [&[f64]; N], bins: usize) -> [Self; N] {
        let bins = bins.max(1);
        let (low, high) = widened(extent(sets.into_iter().flatten().copied()), 0.0);
        let edge = |share: f64| low * (1.0 - share) + high * share;
        let edges: Vec<f64> = (0..=bins).map(|bin| edge(bin as f64 / bins as f64)).collect();
        sets.map(|values| {
            let mut counts = vec![0; bins];
            for value in values.iter().filter(|value| value.is_finite()) {
                counts[edges[1..bins].partition_point(|edge| edge <= value)] += 1;
            }
            Self { edges: edges.clone(), counts }
        })
    }

    /// The two ends and the count of each bin.
    pub fn bins(&self) -> impl Iterator<Item = (f64, f64, usize)> {
        self.edges.windows(2).zip(&self.counts).map(|(ends, &count)| (ends[0], ends[1], count))
    }
}
