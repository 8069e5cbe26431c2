//! The centred and scaled columns in which one sample is solved.

use std::ops::Range;

use estimator::{Features, Sample, parallel};
use faer::Mat;
use numeric::unit_scale;
use numeric::vector::{prefetch_start, vectorized};

use super::basis::Basis;

/// The map x → (x - centre) × scale. The scale is a power of two, so it rounds nothing.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Standardizer {
    pub(super) centre: f64,
    pub(super) scale: f64,
}

impl Standardizer {
    const IDENTITY: Self = Self { centre: 0.0, scale: 1.0 };

    /// Looks only at rows with a positive weight: a mean that an absent row had moved would cost the
    /// others their digits. The centre need not be exact, as the intercept takes up the rest.
    pub(super) fn new(values: &[f64], weights: Option<&[f64]>, centred: bool) -> Self {
        const LANES: usize = 32;
        let [mut sums, mut totals, mut largest] = [[0.0; LANES]; 3];
        vectorized(
            #[inline(always)]
            || {
                let mut add = |lane: usize, x: f64, weight: f64| {
                    sums[lane] += weight * x;
                    totals[lane] += weight;
                    let size = if weight > 0.0 { x.abs() } else { 0.0 };
                    largest[lane] = if size > largest[lane] { size } else { largest[lane] };
                };
                let (lines, last) = values.as_chunks::<LANES>();
                let weights_from =
                    |first: usize| weights.map_or(&[1.0; LANES][..], |all| &all[first..]);
                for (line, values) in lines.iter().enumerate() {
                    let weights = &weights_from(line * LANES)[..LANES];
                    (0..LANES).for_each(|lane| add(lane, values[lane], weights[lane]));
                }
                let last = last.iter().zip(weights_from(lines.len() * LANES));
                last.for_each(|(&x, &weight)| add(0, x, weight));
            },
        );
        let largest = largest.into_iter().fold(0.0, f64::max);
        let mean = sums.iter().sum::<f64>() / totals.iter().sum::<f64>();
        Self { centre: if centred { mean } else { 0.0 }, scale: unit_scale([largest]) }
    }

    #[inline(always)]
    pub(super) fn apply(self, x: f64) -> f64 {
        (x - self.centre) * self.scale
    }

    #[inline(always)]
    pub(super) fn undo(self, standardized: f64) -> f64 {
        // The reciprocal is exact, and a loop computes it once.
        standardized * self.scale.recip() + self.centre
    }
}

/// A [`Standardizer`] for each column of the basis, and for the target. Indicators stay 0 and 1.
#[derive(Debug)]
pub(super) struct Scaling {
    pub(super) columns: Vec<Standardizer>,
    pub(super) target: Standardizer,
}

impl Scaling {
    /// `sample` has the basis's expanded features.
    pub(super) fn new(basis: &Basis, sample: Sample<'_>) -> Self {
        let terms = basis.terms().iter().zip(sample.features().columns());
        let numeric = terms.filter(|(term, _)| term.first_level.is_none());
        let numeric = numeric.map(|(term, column)| (Some(term.columns.start), column.values()));
        let weights = sample.explicit_loss_weights();
        let all = numeric.chain([(None, sample.target())]).collect();
        let found = parallel::map(all, sample.rows() / 3, |(j, values)| {
            (j, Standardizer::new(values, weights.as_deref(), basis.has_intercept()))
        });
        let columns = vec![Standardizer::IDENTITY; basis.width()];
        let mut scaling = Self { columns, target: Standardizer::IDENTITY };
        for (j, found) in found {
            *j.map_or(&mut scaling.target, |j| &mut scaling.columns[j]) = found;
        }
        scaling
    }

    /// Makes `block` the standardized basis and then the target at `rows` of `sample`, each row times
    /// the root of its entry of `weights`.
    pub(super) fn fill_weighted(
        &self,
        basis: &Basis,
        sample: Sample<'_>,
        rows: Rows<'_>,
        mut weights: Vec<f64>,
        block: &mut Mat<f64>,
    ) {
        block.resize_with(weights.len(), basis.width() + 1, |_, _| 0.0);
        vectorized(
            #[inline(always)]
            || {
                if weights.iter().fold(false, |any, &weight| any | (weight != 1.0)) {
                    weights.iter_mut().for_each(|weight| *weight = weight.sqrt());
                }
                self.fill(basis, sample.features(), rows, &weights, block);
                let target = block.col_as_slice_mut(basis.width());
                rows.standardize(sample.target(), self.target, &weights, target);
            },
        );
    }

    /// Writes the standardized basis at `rows` of the expanded `features` into the first columns of
    /// `block`, each row times its entry of `factors`.
    #[inline(always)]
    pub(super) fn fill(
        &self,
        basis: &Basis,
        features: &Features,
        rows: Rows<'_>,
        factors: &[f64],
        block: &mut Mat<f64>,
    ) {
        if basis.has_intercept() {
            block.col_as_slice_mut(0).copy_from_slice(factors);
        }
        for (term, column) in basis.terms().iter().zip(features.columns()) {
            if term.first_level.is_none() {
                let j = term.columns.start;
                rows.standardize(
                    column.values(),
                    self.columns[j],
                    factors,
                    block.col_as_slice_mut(j),
                );
                continue;
            }
            term.columns.clone().for_each(|j| block.col_as_slice_mut(j).fill(0.0));
            for (index, &factor) in factors.iter().enumerate() {
                if let Some(j) = term.column_of(column.values()[rows.get(index)] as usize) {
                    block[(index, j)] = factor;
                }
            }
        }
    }
}

/// The rows that make up a block.
#[derive(Clone, Copy)]
pub(super) enum Rows<'a> {
    Consecutive { first: usize, length: usize },
    Listed(&'a [usize]),
}

impl From<Range<usize>> for Rows<'_> {
    fn from(rows: Range<usize>) -> Self {
        Self::Consecutive { first: rows.start, length: rows.len() }
    }
}

impl<'a> From<&'a [usize]> for Rows<'a> {
    fn from(rows: &'a [usize]) -> Self {
        let are_consecutive =
            rows.windows(2).fold(true, |all, pair| all & (pair[0] + 1 == pair[1]));
        match rows.first() {
            Some(&first) if are_consecutive => Self::Consecutive { first, length: rows.len() },
            _ => Self::Listed(rows),
        }
    }
}

impl Rows<'_> {
    pub(super) fn len(self) -> usize {
        match self {
            Self::Consecutive { length, .. } => length,
            Self::Listed(rows) => rows.len(),
        }
    }

    #[inline(always)]
    fn get(self, index: usize) -> usize {
        match self {
            Self::Consecutive { first, .. } => first + index,
            Self::Listed(rows) => rows[index],
        }
    }

    #[inline(always)]
    pub(super) fn standardize(
        self,
        values: &[f64],
        by: Standardizer,
        factors: &[f64],
        out: &mut [f64],
    ) {
        let cells = out.iter_mut().zip(factors);
        match self {
            Self::Consecutive { first, length } => {
                prefetch_start(&values[first + length..], length);
                for ((out, &factor), &x) in cells.zip(&values[first..]) {
                    // An absent row may hold anything, and overflow.
                    *out = if factor > 0.0 { factor * by.apply(x) } else { 0.0 };
                }
            }
            Self::Listed(rows) => {
                for ((out, factor), &row) in cells.zip(rows) {
                    *out = factor * by.apply(values[row]);
                }
            }
        }
    }
}
