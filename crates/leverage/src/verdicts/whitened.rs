//! A least-squares problem in columns that are orthonormal over its bulk, and fits to subsets of it.

use std::convert::Infallible;

use estimator::{Error, parallel};
use faer::{Col, ColMut, ColRef, Mat, MatRef};
use numeric::matrix::{add_product, inverse_cholesky, product};
use smoothers::LinearFit;

/// Added to a subset's Gram matrix. A direction that the subset lacks, such as a rare level, then
/// keeps its coefficient, and the prediction along it has a vast variance.
const RIDGE: f64 = 1e-10;
/// Rows are scaled down to this length, so that a far one leaves digits for the others.
const LONGEST_ROW: f64 = 100.0;
const BLOCK_ROWS: usize = 512;

/// The rows qᵢ √wᵢ, one in each column.
pub(super) struct Whitened(Mat<f64>);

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
        let mut whitened = Mat::zeros(bulk.rank(), rows.len());
        let mut residuals = vec![0.0; rows.len()];
        let (mut blocks, mut rest) = (Vec::new(), whitened.as_mut());
        for (rows, residuals) in rows.chunks(BLOCK_ROWS).zip(residuals.chunks_mut(BLOCK_ROWS)) {
            let block;
            (block, rest) = rest.split_at_col_mut(rows.len());
            blocks.push((rows, residuals, block));
        }
        let cost = block_cost(bulk.rank());
        let filled = parallel::map(blocks, cost, |(rows, residuals, mut block)| {
            block.copy_from(bulk.whiten(&bulk.sample().features().select_rows(rows)?)?.transpose());
            for ((&row, residual), mut q) in rows.iter().zip(residuals).zip(block.col_iter_mut()) {
                let scale = weights[row].sqrt().min(LONGEST_ROW / q.norm_l2());
                q *= scale;
                *residual = scale * bulk.residuals()[row];
            }
            Ok(())
        });
        filled.into_iter().collect::<Result<(), Error>>()?;
        Ok((Self(whitened), residuals))
    }

    pub(super) fn rows(&self) -> usize {
        self.0.ncols()
    }

    pub(super) fn rank(&self) -> usize {
        self.0.nrows()
    }

    /// The design, with a row for each data row.
    pub(super) fn matrix(&self) -> MatRef<'_, f64> {
        self.0.transpose()
    }

    pub(super) fn select(&self, rows: &[usize]) -> Self {
        let mut selected = Mat::zeros(self.rank(), rows.len());
        for (index, &row) in rows.iter().enumerate() {
            selected.col_as_slice_mut(index).copy_from_slice(self.0.col_as_slice(row));
        }
        Self(selected)
    }

    /// The matrix that takes the responses of `rows` to the coefficients of their fit.
    pub(super) fn solver(&self, rows: &[usize]) -> Mat<f64> {
        let chosen = self.select(rows).0;
        let factor = inverse_factor(product(chosen.as_ref(), chosen.transpose()));
        product(factor.transpose(), product(factor.as_ref(), chosen.as_ref()).as_ref())
    }

    /// Fits `rows`. The `residuals` of any earlier fit serve as the response.
    pub(super) fn fit(&self, rows: &[usize], residuals: &[f64]) -> SubsetFit {
        let rank = self.rank();
        let tasks: Vec<&[usize]> = rows.chunks(16 * BLOCK_ROWS).collect();
        let sum_over_task = |task: usize| {
            let mut gram = Mat::zeros(rank, rank + 1);
            let mut gathered = Mat::zeros(rank + 1, BLOCK_ROWS.min(rows.len()));
            for rows in tasks[task].chunks(BLOCK_ROWS) {
                for (index, &row) in rows.iter().enumerate() {
                    let column = gathered.col_as_slice_mut(index);
                    column[..rank].copy_from_slice(self.0.col_as_slice(row));
                    column[rank] = residuals[row];
                }
                let block = gathered.subcols(0, rows.len());
                add_product(gram.as_mut(), block.subrows(0, rank), block.transpose(), 1.0);
            }
            Ok::<_, Infallible>(gram)
        };
        let mut gram = Mat::zeros(rank, rank + 1);
        let Ok(()) =
            parallel::try_for_each(tasks.len(), 16 * block_cost(rank), sum_over_task, |part| {
                gram += part
            });

        let moments = gram.subcols(rank, 1).to_owned();
        gram.truncate(rank, rank);
        let factor = inverse_factor(gram);
        let step = product(factor.transpose(), product(factor.as_ref(), moments.as_ref()).as_ref());
        SubsetFit { factor, residuals: self.residuals(residuals, step.col(0)) }
    }

    /// `response` less the fit with these coefficients.
    pub(super) fn residuals(&self, response: &[f64], coefficients: ColRef<'_, f64>) -> Vec<f64> {
        let mut residuals = response.to_vec();
        let blocks = residuals.chunks_mut(16 * BLOCK_ROWS).enumerate().collect();
        parallel::map(
            blocks,
            8 * BLOCK_ROWS * self.rank(),
            |(block, residuals): (usize, &mut [f64])| {
                let rows = self.matrix().subrows(block * 16 * BLOCK_ROWS, residuals.len());
                let residuals = ColMut::from_slice_mut(residuals).as_mat_mut();
                add_product(residuals, rows, coefficients.as_mat(), -1.0);
            },
        );
        residuals
    }

    /// The variance of each row's fitted value in units of the noise: its leverage, if it was fitted.
    pub(super) fn variances(&self, fit: &SubsetFit) -> Vec<f64> {
        let mut variances = vec![0.0; self.rows()];
        let blocks = variances.chunks_mut(BLOCK_ROWS).enumerate().collect();
        parallel::map(
            blocks,
            block_cost(self.rank()),
            |(block, variances): (usize, &mut [f64])| {
                let solved = product(
                    fit.factor.as_ref(),
                    self.0.subcols(block * BLOCK_ROWS, variances.len()),
                );
                for (index, variance) in variances.iter_mut().enumerate() {
                    *variance = solved.col_as_slice(index).iter().map(|x| x * x).sum();
                }
            },
        );
        variances
    }

    /// The coefficients that take `response` to the `residuals` of some fit to these rows.
    pub(super) fn coefficients(&self, response: &[f64], residuals: &[f64]) -> Col<f64> {
        let fitted = Mat::from_fn(self.rows(), 1, |row, _| response[row] - residuals[row]);
        let solver = self.solver(&(0..self.rows()).collect::<Vec<_>>());
        product(solver.as_ref(), fitted.as_ref()).col(0).to_owned()
    }
}

fn block_cost(rank: usize) -> usize {
    BLOCK_ROWS * (rank + 8) * (rank + 8) / 16
}

fn inverse_factor(mut gram: Mat<f64>) -> Mat<f64> {
    let rank = gram.nrows();
    // Rounding in the Gram matrix grows with its largest rows, and the ridge must stay above it.
    let ridge = RIDGE + 1e-14 * gram.diagonal().column_vector().sum();
    (0..rank).for_each(|j| gram[(j, j)] += ridge);
    // With the ridge only non-finite data can fail here, and the zero factor then moves nothing.
    inverse_cholesky(gram).unwrap_or_else(|| Mat::zeros(rank, rank))
}
