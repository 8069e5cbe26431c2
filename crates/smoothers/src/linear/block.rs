//! The standardized basis at a few hundred rows.

use std::ops::Range;

use estimator::{Features, Sample};
use faer::{Mat, MatMut, MatRef};
use numeric::matrix::{add_product, set_trapezoid_product};
use numeric::vector::{prefetch_start, vectorized};

use super::basis::{Basis, Term};
use super::scaling::{Scaling, Standardizer};

/// Rows of the basis, each times a factor. The [absorbed](Basis::absorbed) term is kept as levels.
pub(super) struct Block {
    /// The other columns, and then the target if the block is weighted.
    pub(super) dense: Mat<f64>,
    pub(super) factors: Vec<f64>,
    absorbed: Option<Term>,
    pub(super) levels: Vec<usize>,
}

impl Block {
    pub(super) fn new() -> Self {
        Self { dense: Mat::new(), factors: Vec::new(), absorbed: None, levels: Vec::new() }
    }

    /// Becomes the basis at `rows` of the expanded `features`.
    pub(super) fn fill(
        &mut self,
        basis: &Basis,
        scaling: &Scaling,
        features: &Features,
        rows: Rows<'_>,
    ) {
        self.factors.clear();
        self.factors.resize(rows.len(), 1.0);
        self.dense.resize_with(rows.len(), basis.dense_width(), |_, _| 0.0);
        vectorized(
            #[inline(always)]
            || self.write_basis(basis, scaling, features, rows),
        );
    }

    /// Becomes the basis and then the target at `rows` of `sample`, each row times the root of its
    /// entry of `weights`.
    pub(super) fn fill_weighted(
        &mut self,
        basis: &Basis,
        scaling: &Scaling,
        sample: Sample<'_>,
        rows: Rows<'_>,
        weights: Vec<f64>,
    ) {
        self.dense.resize_with(weights.len(), basis.dense_width() + 1, |_, _| 0.0);
        self.factors = weights;
        vectorized(
            #[inline(always)]
            || {
                if self.factors.iter().fold(false, |any, &weight| any | (weight != 1.0)) {
                    self.factors.iter_mut().for_each(|weight| *weight = weight.sqrt());
                }
                self.write_basis(basis, scaling, sample.features(), rows);
                let target = self.dense.col_as_slice_mut(basis.dense_width());
                rows.standardize(sample.target(), scaling.target, &self.factors, target);
            },
        );
    }

    /// As [`fill_weighted`](Self::fill_weighted), for those of `rows` that have a loss weight.
    pub(super) fn fill_present(
        &mut self,
        basis: &Basis,
        scaling: &Scaling,
        sample: Sample<'_>,
        rows: Range<usize>,
    ) {
        let mut weights = sample.loss_weights_at(rows.clone());
        if weights.iter().fold(true, |all, &weight| all & (weight > 0.0)) {
            return self.fill_weighted(basis, scaling, sample, rows.into(), weights);
        }
        let present = rows.zip(&weights).filter(|(_, weight)| **weight > 0.0);
        let present: Vec<usize> = present.map(|(row, _)| row).collect();
        weights.retain(|&weight| weight > 0.0);
        self.fill_weighted(basis, scaling, sample, Rows::Listed(&present), weights);
    }

    #[inline(always)]
    fn write_basis(
        &mut self,
        basis: &Basis,
        scaling: &Scaling,
        features: &Features,
        rows: Rows<'_>,
    ) {
        let Self { dense, factors, absorbed, levels } = self;
        *absorbed = basis.absorbed().map(|(_, term)| term.clone());
        if basis.has_intercept() {
            dense.col_as_slice_mut(0).copy_from_slice(factors);
        }
        let mut skipped = 0;
        for (term, column) in basis.terms().iter().zip(features.columns()) {
            let level = |index: usize| column.values()[rows.get(index)] as usize;
            if term.first_level.is_none() {
                let (j, by) = (term.columns.start - skipped, scaling.columns[term.columns.start]);
                rows.standardize(column.values(), by, factors, dense.col_as_slice_mut(j));
            } else if absorbed.as_ref() == Some(term) {
                levels.clear();
                levels.extend((0..factors.len()).map(level));
                skipped = term.columns.len();
            } else {
                term.columns.clone().for_each(|j| dense.col_as_slice_mut(j - skipped).fill(0.0));
                for (index, &factor) in factors.iter().enumerate() {
                    if let Some(j) = term.column_of(level(index)) {
                        dense[(index, j - skipped)] = factor;
                    }
                }
            }
        }
    }

    /// Overwrites `out` with the block times `matrix`, which has a row for each of its columns.
    pub(super) fn multiply(&self, matrix: MatRef<'_, f64>, mut out: MatMut<'_, f64>) {
        let Some(term) = &self.absorbed else {
            return set_trapezoid_product(out, self.dense.as_ref(), matrix);
        };
        let (before, after) = self.dense.split_at_col(term.columns.start);
        set_trapezoid_product(out.as_mut(), before, matrix.get(..term.columns.start, ..));
        add_product(out.as_mut(), after, matrix.get(term.columns.end.., ..), 1.0);
        let indicators: Vec<_> = self.indicators(term).collect();
        for (mut out, by_column) in out.col_iter_mut().zip(matrix.col_iter()) {
            indicators.iter().for_each(|&(i, j, factor)| out[i] += factor * by_column[j]);
        }
    }

    /// The block with a column for every level.
    pub(super) fn into_matrix(self) -> Mat<f64> {
        let Some(term) = &self.absorbed else { return self.dense };
        let (before, after) = self.dense.split_at_col(term.columns.start);
        let mut matrix = Mat::zeros(self.dense.nrows(), self.dense.ncols() + term.columns.len());
        matrix.get_mut(.., ..term.columns.start).copy_from(before);
        matrix.get_mut(.., term.columns.end..).copy_from(after);
        self.indicators(term).for_each(|(i, j, factor)| matrix[(i, j)] = factor);
        matrix
    }

    /// The row, column and value of each cell of the absorbed `term` that is not zero.
    fn indicators(&self, term: &Term) -> impl Iterator<Item = (usize, usize, f64)> {
        let rows = self.levels.iter().zip(&self.factors).enumerate();
        rows.filter_map(|(i, (&level, &factor))| Some((i, term.column_of(level)?, factor)))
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
    fn len(self) -> usize {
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
    fn standardize(self, values: &[f64], by: Standardizer, factors: &[f64], out: &mut [f64]) {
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
