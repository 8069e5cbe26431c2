//! A least-squares problem in columns that are orthonormal over its bulk, and fits to subsets of it.

use std::convert::Infallible;

use estimator::{Error, parallel};
use faer::{ColRef, Mat, MatRef};
use numeric::matrix::{BLOCK_ROWS, columns_mut, inverse_cholesky, product, set_trapezoid_product};
use numeric::quadratic::{Kernels, LowerTriangle, RowMatrix, packed_length, unpack};
use numeric::vector::{self, sum_pairs};
use smoothers::LinearFit;

use crate::spread::norm;

/// Added to a subset's Gram matrix. A direction that the subset lacks, such as a rare level, then
/// keeps its coefficient, and the prediction along it has a vast variance.
const RIDGE: f64 = 1e-10;
/// Rows are scaled down to this length, so that a far one leaves digits for the others.
const LONGEST_ROW: f64 = 100.0;
/// The rows that a thread takes at a time.
const TASK_ROWS: usize = 16 * BLOCK_ROWS;

/// The rows qᵢ √wᵢ.
pub(super) struct Whitened(RowMatrix);

/// Least squares on some of the rows.
pub(super) struct SubsetFit {
    /// A lower triangle F such that FᵀF is the inverse Gram matrix.
    factor: Mat<f64>,
    /// The residual of every row, in the subset or not.
    pub(super) residuals: Vec<f64>,
}

impl Whitened {
    /// The given `rows` in the coordinates of `bulk`, with their residuals from it.
    pub(super) fn new(
        bulk: &LinearFit<'_>,
        rows: &[usize],
        weights: &[f64],
    ) -> Result<(Self, Vec<f64>), Error> {
        let (mut whitened, plain) = (RowMatrix::zeros(rows.len(), bulk.rank()), bulk.residuals());
        let mut residuals = vec![0.0; rows.len()];
        let outputs = residuals.chunks_mut(TASK_ROWS).zip(whitened.blocks_mut(TASK_ROWS));
        let tasks = rows.chunks(TASK_ROWS).zip(outputs).collect();
        let filled =
            parallel::map(tasks, task_cost(bulk.rank()), |(rows, (residuals, mut out))| {
                for block in parallel::runs(0..rows.len(), BLOCK_ROWS) {
                    let mut out = out.as_mut().get_mut(block.clone(), ..);
                    bulk.whiten_rows(&rows[block.clone()], out.as_mut())?;
                    for (index, q) in block.zip(columns_mut(out.transpose_mut())) {
                        residuals[index] = plain[rows[index]] * weigh(q, weights[rows[index]]);
                    }
                }
                Ok(())
            });
        filled.into_iter().collect::<Result<(), Error>>()?;
        Ok((Self(whitened), residuals))
    }

    pub(super) fn rows(&self) -> usize {
        self.matrix().nrows()
    }

    pub(super) fn rank(&self) -> usize {
        self.matrix().ncols()
    }

    /// The design, with a row for each data row.
    pub(super) fn matrix(&self) -> MatRef<'_, f64> {
        self.0.as_ref()
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = RowMatrix::zeros(rows.len(), self.rank());
        for (index, &row) in rows.iter().enumerate() {
            selected.row_mut(index).copy_from_slice(self.0.row(row));
        }
        Self(selected)
    }

    /// The matrix that takes the responses of `rows` to the coefficients of their fit.
    pub(super) fn solver(&self, rows: &[usize]) -> Mat<f64> {
        let chosen = self.select(rows);
        let chosen = chosen.matrix();
        let factor = inverse_factor(product(chosen.transpose(), chosen));
        product(factor.transpose(), product(factor.as_ref(), chosen.transpose()).as_ref())
    }

    /// Fits `rows`. The `residuals` of any earlier fit serve as the response.
    pub(super) fn fit(&self, rows: &[usize], residuals: &[f64]) -> SubsetFit {
        let (rank, tasks) = (self.rank(), rows.len().div_ceil(TASK_ROWS));
        let sum_over_task = |task: usize| {
            let rows = rows[task * TASK_ROWS..].iter().take(TASK_ROWS);
            let rows: Vec<u32> = rows.map(|&row| row as u32).collect();
            let (mut gram, mut moments) = (LowerTriangle::zeros(rank), vec![0.0; rank]);
            Kernels::default().add_gram(&mut gram, self.0.listed(0, &rows), None);
            self.0.listed(0, &rows).add_weighted_sum(residuals, &mut moments);
            Ok::<_, Infallible>((gram, moments))
        };
        let (mut gram, mut moments) = (vec![0.0; packed_length(rank)], vec![0.0; rank]);
        let Ok(()) =
            parallel::try_for_each(tasks, task_cost(rank), sum_over_task, |(part, more)| {
                part.add_to_packed(&mut gram);
                vector::add(&mut moments, 1.0, &more);
            });

        let factor = inverse_factor(unpack(&gram, rank));
        let half_solved = product(factor.as_ref(), ColRef::from_slice(&moments).as_mat());
        let step = product(factor.transpose(), half_solved.as_ref());
        SubsetFit { factor, residuals: self.residuals(residuals, step.col_as_slice(0)) }
    }

    /// `response` less the fit with these coefficients.
    pub(super) fn residuals(&self, response: &[f64], coefficients: &[f64]) -> Vec<f64> {
        let mut residuals = vec![0.0; self.rows()];
        let tasks = residuals.chunks_mut(TASK_ROWS).enumerate().collect();
        parallel::map(
            tasks,
            TASK_ROWS * (4 + self.rank() / 2),
            |(task, out): (usize, &mut [f64])| {
                self.0.write_products(task * TASK_ROWS, coefficients, out);
                out.iter_mut()
                    .zip(&response[task * TASK_ROWS..])
                    .for_each(|(fit, y)| *fit = y - *fit);
            },
        );
        residuals
    }

    /// The variance of each row's fitted value in units of the noise: its leverage, if it was fitted.
    pub(super) fn variances(&self, fit: &SubsetFit) -> Vec<f64> {
        let mut variances = vec![0.0; self.rows()];
        let tasks = variances.chunks_mut(TASK_ROWS).enumerate().collect();
        parallel::map(tasks, task_cost(self.rank()), |(task, out): (usize, &mut [f64])| {
            let mut solved = RowMatrix::zeros(BLOCK_ROWS.min(out.len()), self.rank());
            for (block, out) in out.chunks_mut(BLOCK_ROWS).enumerate() {
                let rows = self.matrix().subrows(task * TASK_ROWS + block * BLOCK_ROWS, out.len());
                set_trapezoid_product(
                    solved.as_mut().subrows_mut(0, out.len()),
                    rows,
                    fit.factor.transpose(),
                );
                solved.write_squared_norms(out);
            }
        });
        variances
    }

    /// The coefficients that take `response` to the `residuals` of some fit to these rows.
    pub(super) fn coefficients(&self, response: &[f64], residuals: &[f64]) -> Vec<f64> {
        let fitted = Mat::from_fn(self.rows(), 1, |row, _| response[row] - residuals[row]);
        let solver = self.solver(&(0..self.rows()).collect::<Vec<_>>());
        product(solver.as_ref(), fitted.as_ref()).col_as_slice(0).to_vec()
    }
}

/// Scales a row by the root of its weight or down to the longest length, and gives the factor.
fn weigh(q: &mut [f64], weight: f64) -> f64 {
    let is_short = weight * sum_pairs(q, q, |a, b| a * b) <= LONGEST_ROW * LONGEST_ROW;
    let scale = if is_short { weight.sqrt() } else { weight.sqrt().min(LONGEST_ROW / norm(q)) };
    q.iter_mut().for_each(|x| *x *= scale);
    scale
}

fn task_cost(rank: usize) -> usize {
    TASK_ROWS * (rank + 16) * (rank + 16) / 40
}

fn inverse_factor(mut gram: Mat<f64>) -> Mat<f64> {
    let rank = gram.nrows();
    // Rounding in the Gram matrix grows with its largest rows, and the ridge must stay above it.
    let ridge = RIDGE + 1e-14 * gram.diagonal().column_vector().sum();
    (0..rank).for_each(|j| gram[(j, j)] += ridge);
    // With the ridge only non-finite data can fail here, and the zero factor then moves nothing.
    inverse_cholesky(gram).unwrap_or_else(|| Mat::zeros(rank, rank))
}
