//! The centred and scaled columns in which one sample is solved.

use estimator::{Features, Sample, parallel};
use faer::Mat;
use numeric::unit_scale;
use numeric::vector::vectorized;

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
    pub(super) fn new(values: &[f64], weights: &[f64], centred: bool) -> Self {
        const LANES: usize = 8;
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
                let ((values, last), (weights, last_weights)) =
                    (values.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
                for (values, weights) in values.iter().zip(weights) {
                    (0..LANES).for_each(|lane| add(lane, values[lane], weights[lane]));
                }
                last.iter().zip(last_weights).for_each(|(&x, &weight)| add(0, x, weight));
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
    /// `sample` has the basis's expanded features, and `weights` are its loss weights.
    pub(super) fn new(basis: &Basis, sample: Sample<'_>, weights: &[f64]) -> Self {
        let standardizer = |values| Standardizer::new(values, weights, basis.has_intercept());
        let terms = basis.terms().iter().zip(sample.features().columns());
        let numeric = terms.filter(|(term, _)| term.first_level.is_none()).collect();
        let mut columns = vec![Standardizer::IDENTITY; basis.width()];
        let found = parallel::map(numeric, sample.rows(), |(term, column)| {
            (term.columns.start, standardizer(column.values()))
        });
        for (j, found) in found {
            columns[j] = found;
        }
        Self { columns, target: standardizer(sample.target()) }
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
    /// Consecutive rows from this one.
    From(usize),
    Listed(&'a [usize]),
}

impl<'a> Rows<'a> {
    /// `rows` must increase.
    pub(super) fn of(rows: &'a [usize]) -> Self {
        match rows {
            &[first, .., last] if last - first == rows.len() - 1 => Self::From(first),
            _ => Self::Listed(rows),
        }
    }

    #[inline(always)]
    fn get(self, index: usize) -> usize {
        match self {
            Self::From(first) => first + index,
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
            Self::From(first) => {
                for ((out, factor), &x) in cells.zip(&values[first..]) {
                    *out = factor * by.apply(x);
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
