//! Reducing rows about the means of their levels, so that a large factor costs nothing per row.
//!
//! The rows of a level have the same Gram matrix as their deviations from their mean, together with
//! that mean at their total weight. The deviations are zero in all of the factor's columns.

use std::ops::Range;

use estimator::parallel::{self, even_runs, runs};
use faer::Mat;
use numeric::matrix::BLOCK_ROWS;

use super::basis::Term;
use super::block::Block;
use super::triangle::{Triangle, triangle_of};

const PARTS: usize = 8;

/// The triangle of all `rows`, which `fill` writes with `width` dense columns.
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

    let root = |level: usize| means[(level, width)].sqrt();
    let between = Mat::from_fn(means.nrows(), width, |level, j| root(level) * means[(level, j)]);
    let mut between = absorbed.insert_zeros(between.as_ref());
    for level in 0..means.nrows() {
        absorbed.column_of(level).into_iter().for_each(|j| between[(level, j)] = root(level));
    }
    let mut triangle = Triangle::of(absorbed.insert_zeros(deviations.as_ref()).as_ref());
    triangle.absorb_rows(between.as_ref());
    triangle.into_matrix()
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
