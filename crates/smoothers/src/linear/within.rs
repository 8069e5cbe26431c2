//! Reducing rows about the means of their levels, so that a large factor costs nothing per row.
//!
//! The rows of a level have the same Gram matrix as their deviations from their mean, together with
//! that mean at their total weight. The deviations are zero in all of the factor's columns.

use std::ops::Range;

use estimator::parallel::{self, even_runs, runs};
use faer::Mat;
use numeric::matrix::BLOCK_ROWS;
use numeric::quadratic::RowMatrix;
use numeric::vector::vectorized;

use super::basis::Term;
use super::block::Block;
use super::triangle::{Triangle, triangle_of};

const PARTS: usize = 8;

/// The triangle of all `rows`, which `fill` writes with `width` dense columns, the target among them.
pub(super) fn triangle(
    absorbed: &Term,
    rows: usize,
    width: usize,
    fill: impl Fn(Range<usize>, &mut Block) + Sync,
) -> Mat<f64> {
    let fill_centred = |means: &Mat<f64>, rows: Range<usize>, block: &mut Block| {
        fill(rows, block);
        for j in 0..width {
            let (means, cells) = (means.col_as_slice(j), block.dense.col_as_slice_mut(j));
            for (cell, (&level, root)) in
                cells.iter_mut().zip(block.levels.iter().zip(&block.factors))
            {
                *cell -= root * means[level];
            }
        }
    };

    // The last column holds each level's total weight. A second round takes out the first's rounding.
    let mut means = Mat::zeros(absorbed.levels(), width + 1);
    for _ in 0..2 {
        let sums = level_sums(means.shape(), rows, |rows, block| fill_centred(&means, rows, block));
        for (level, &total) in sums.col(width).iter().enumerate().filter(|(_, total)| **total > 0.0)
        {
            (0..width).for_each(|j| means[(level, j)] += sums[(level, j)] / total);
            means[(level, width)] = total;
        }
    }
    let deviations = triangle_of(rows, width, |rows, block| fill_centred(&means, rows, block));

    // With the factor's columns first, the means and the deviations already make a triangle.
    let (before, count) = (absorbed.columns.start, absorbed.columns.len());
    let place = |j: usize| if j < before { j } else { j + count };
    let mut others = Triangle::of(deviations.as_ref());
    let mut triangle = RowMatrix::zeros(count + width, count + width);
    for level in 0..absorbed.levels() {
        let root = means[(level, width)].sqrt();
        let mean = Mat::from_fn(1, width, |_, j| root * means[(level, j)]);
        let Some(column) = absorbed.column_of(level) else {
            others.absorb_rows(mean.as_ref());
            continue;
        };
        let row = triangle.row_mut(column - before);
        (0..width).for_each(|j| row[place(j)] = mean[(0, j)]);
        row[column] = root;
    }
    for (i, equation) in others.into_matrix().row_iter().enumerate() {
        (i..width).for_each(|j| triangle.row_mut(count + i)[place(j)] = equation[j]);
    }
    (0..before).for_each(|column| rotate_up(&mut triangle, column, count));
    triangle.as_ref().to_owned()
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
