//! The columns of a large factor's levels. They do not overlap, so each is fitted by itself.

use faer::Mat;
use numeric::matrix::{add_product, product};
use numeric::quadratic::RowMatrix;
use numeric::vector::{self, sum_pairs};

/// Each row's level, and its cell in that level's column.
pub(super) struct Levels {
    pub(super) count: usize,
    pub(super) cells: Vec<(usize, f64)>,
}

/// Each level's column, fitted alone to some rows.
pub(super) struct LevelFit {
    /// The column's squared length.
    squares: Vec<f64>,
    /// Its coefficients for the dense columns and then the response.
    slopes: RowMatrix,
}

impl Levels {
    /// The sum of the squares of the cells of `rows`.
    pub(super) fn trace(&self, rows: &[usize]) -> f64 {
        rows.iter().map(|&row| self.cells[row].1.powi(2)).sum()
    }

    /// Fits each level's column to the `dense` ones and the `response` at `rows`, with this `ridge`.
    pub(super) fn fit(
        &self,
        dense: &RowMatrix,
        response: &[f64],
        rows: &[usize],
        ridge: f64,
    ) -> LevelFit {
        let width = dense.as_ref().ncols();
        let (mut squares, mut slopes) =
            (vec![ridge; self.count], RowMatrix::zeros(self.count, width + 1));
        for &row in rows {
            let (level, cell) = self.cells[row];
            squares[level] += cell * cell;
            vector::add(slopes.row_mut(level), cell, dense.row(row));
            slopes.row_mut(level)[width] += cell * response[row];
        }
        for (level, squares) in squares.iter().enumerate() {
            slopes.row_mut(level).iter_mut().for_each(|sum| *sum /= squares);
        }
        LevelFit { squares, slopes }
    }
}

impl LevelFit {
    /// Takes what the levels explain from the dense columns' `gram` matrix and their `moments`.
    pub(super) fn eliminate(&self, gram: &mut Mat<f64>, moments: &mut [f64]) {
        let (slopes, width) = (self.slopes.as_ref(), moments.len());
        let sums = Mat::from_fn(width, slopes.nrows(), |j, level| {
            slopes[(level, j)] * self.squares[level]
        });
        add_product(gram.as_mut(), sums.as_ref(), slopes.subcols(0, width), -1.0);
        let explained = product(sums.as_ref(), slopes.subcols(width, 1));
        vector::add(moments, -1.0, explained.col_as_slice(0));
    }

    /// Each level's coefficient, given those of the `dense` columns.
    pub(super) fn coefficients(&self, dense: &[f64]) -> Vec<f64> {
        let of_level = |level: usize| {
            let (slopes, response) = self.slopes.row(level).split_at(dense.len());
            response[0] - sum_pairs(slopes, dense, |a, b| a * b)
        };
        (0..self.squares.len()).map(of_level).collect()
    }

    /// Takes from a row's `dense` cells what its level explains, and gives the variance that the
    /// level's coefficient adds to its fitted value.
    pub(super) fn centre(&self, (level, cell): (usize, f64), dense: &mut [f64]) -> f64 {
        vector::add(dense, -cell, self.slopes.row(level));
        cell * cell / self.squares[level]
    }
}
