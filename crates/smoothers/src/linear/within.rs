//! Reducing rows about the means of their levels, so that a large factor costs nothing per row.
//!
//! The rows of a level have the same Gram matrix as their deviations from their mean, together with
//! that mean at their total weight. The deviations are zero in all of the factor's columns.

use std::ops::Range;

use estimator::Sample;
use estimator::parallel::{self, even_runs, runs};
use faer::{Col, Mat};
use numeric::matrix::BLOCK_ROWS;
use numeric::quadratic::RowMatrix;
use numeric::vector::{sum_pairs, vectorized};

use super::basis::{Basis, Term};
use super::block::Block;
use super::scaling::Scaling;
use super::triangle::{Triangle, triangle_of};

const PARTS: usize = 8;

/// A sample's standardized columns but the absorbed factor's, and then its target.
pub(super) struct Within {
    /// The loss weight of each level.
    pub(super) totals: Vec<f64>,
    /// A row for each level, of zeros if it is absent.
    pub(super) means: Mat<f64>,
    /// The triangle of the rows less their levels' means.
    pub(super) deviations: Mat<f64>,
}

impl Within {
    /// `sample` has the basis's expanded features.
    pub(super) fn new(
        basis: &Basis,
        absorbed: &Term,
        scaling: &Scaling,
        sample: Sample<'_>,
    ) -> Self {
        let (rows, width) = (sample.rows(), basis.dense_width() + 1);
        let fill_centred = |means: &Mat<f64>, rows: Range<usize>, block: &mut Block| {
            block.fill_present(basis, scaling, sample, rows);
            for j in 0..width {
                let (means, cells) = (means.col_as_slice(j), block.dense.col_as_slice_mut(j));
                for (cell, (&level, root)) in
                    cells.iter_mut().zip(block.levels.iter().zip(&block.factors))
                {
                    *cell -= root * means[level];
                }
            }
        };

        let (mut means, mut totals) = (Mat::zeros(absorbed.levels(), width), Vec::new());
        // A second round takes out the first's rounding.
        for _ in 0..2 {
            let sums = level_sums((means.nrows(), width + 1), rows, |rows, block| {
                fill_centred(&means, rows, block)
            });
            totals = sums.col_as_slice(width).to_vec();
            for (level, &total) in totals.iter().enumerate().filter(|(_, total)| **total > 0.0) {
                (0..width).for_each(|j| means[(level, j)] += sums[(level, j)] / total);
            }
        }
        let deviations = triangle_of(rows, width, |rows, block| fill_centred(&means, rows, block));
        Self { totals, means, deviations }
    }

    /// The mean of `column` over all rows.
    pub(super) fn mean(&self, column: usize) -> f64 {
        let sum =
            sum_pairs(&self.totals, self.means.col_as_slice(column), |total, mean| total * mean);
        sum / self.totals.iter().sum::<f64>()
    }

    /// The weighted length of `column` less a `centre`.
    pub(super) fn length_about(&self, column: usize, centre: f64) -> f64 {
        let levels = self.totals.iter().zip(self.means.col_as_slice(column));
        let between = Col::from_iter(levels.map(|(total, mean)| total.sqrt() * (mean - centre)));
        between.norm_l2().hypot(self.deviations.col(column).norm_l2())
    }

    /// The triangle of the whole basis and the target.
    pub(super) fn into_triangle(self, absorbed: &Term) -> Mat<f64> {
        // With the factor's columns first, the means and the deviations already make a triangle.
        let (before, count, width) =
            (absorbed.columns.start, absorbed.columns.len(), self.means.ncols());
        let mut others = Triangle::of(self.deviations.as_ref());
        let mut triangle = RowMatrix::zeros(count + width, count + width);
        for (level, total) in self.totals.iter().enumerate() {
            let mean = self.means.subrows(level, 1) * total.sqrt();
            let Some(column) = absorbed.column_of(level) else {
                others.absorb_rows(mean.as_ref());
                continue;
            };
            let row = triangle.row_mut(column - before);
            (0..width).for_each(|j| row[absorbed.column_beside(j)] = mean[(0, j)]);
            row[column] = total.sqrt();
        }
        for (i, equation) in others.into_matrix().row_iter().enumerate() {
            let row = triangle.row_mut(count + i);
            (i..width).for_each(|j| row[absorbed.column_beside(j)] = equation[j]);
        }
        (0..before).for_each(|column| rotate_up(&mut triangle, column, count));
        triangle.as_ref().to_owned()
    }
}

/// Clears `column` below the diagonal, in the `count` rows that it reaches, by Givens rotations from
/// the bottom up. Each later column then reaches one row further, until it meets its own diagonal.
fn rotate_up(rows: &mut RowMatrix, column: usize, count: usize) {
    for upper in (column..column + count).rev() {
        let (above, below) = rows.neighbors_mut(upper);
        if below[column] == 0.0 {
            continue;
        }
        let length = above[column].hypot(below[column]);
        let (cosine, sine) = (above[column] / length, below[column] / length);
        vectorized(
            #[inline(always)]
            || {
                for (a, b) in above[column..].iter_mut().zip(&mut below[column..]) {
                    (*a, *b) = (cosine * *a + sine * *b, cosine * *b - sine * *a);
                }
            },
        );
        below[column] = 0.0;
    }
}

/// For each level, the weighted sum of each dense column, and then of the weights.
fn level_sums(
    (levels, columns): (usize, usize),
    rows: usize,
    fill: impl Fn(Range<usize>, &mut Block) + Sync,
) -> Mat<f64> {
    let length = rows.div_ceil(PARTS).max(4 * levels);
    let parts = parallel::map(even_runs(0..rows, length).collect(), 3 * length * columns, |part| {
        let (mut sums, mut block) = (Mat::<f64>::zeros(levels, columns), Block::new());
        for rows in runs(part, BLOCK_ROWS) {
            fill(rows, &mut block);
            for j in 0..columns {
                let cells =
                    if j + 1 < columns { block.dense.col_as_slice(j) } else { &block.factors };
                let sums = sums.col_as_slice_mut(j);
                for (cell, (&level, root)) in
                    cells.iter().zip(block.levels.iter().zip(&block.factors))
                {
                    sums[level] += root * cell;
                }
            }
        }
        sums
    });
    parts.into_iter().fold(Mat::zeros(levels, columns), |sum, part| sum + part)
}
