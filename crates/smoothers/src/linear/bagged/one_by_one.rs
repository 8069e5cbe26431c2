//! One member at a time, on only the rows that it holds. This wins for wide models.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::{Accum, Mat, MatMut, MatRef, Par};
use numeric::vector::vectorized;

use super::whitened::{Block, Whitened};

/// Gathers a member's rows of a block, each times the root of its loss weight.
#[derive(Default)]
pub(super) struct PresentRows {
    weights: Vec<f64>,
    /// One column per row that the member holds, and maybe stale ones after.
    gathered: Option<Mat<f64>>,
    solved: Option<Mat<f64>>,
}

impl PresentRows {
    fn gather(&mut self, whitened: &Whitened<'_>, bag: usize, block: &Block) -> MatRef<'_, f64> {
        self.weights.resize(block.rows.len(), 0.0);
        let gathered = self.gathered.get_or_insert_with(|| largest_block(whitened));
        let mut present = 0;
        vectorized(
            #[inline(always)]
            || {
                whitened.loss_weights(bag, block.rows.start, &mut self.weights);
                for (row, weight) in self.weights.iter().enumerate().filter(|(_, w)| **w > 0.0) {
                    let (root, out) = (weight.sqrt(), gathered.col_as_slice_mut(present));
                    out.iter_mut()
                        .zip(block.stored.col_as_slice(row))
                        .for_each(|(o, q)| *o = root * q);
                    present += 1;
                }
            },
        );
        gathered.subcols(0, present)
    }

    /// The lower triangle of the Gram matrix of Q and the residual.
    pub(super) fn gram(&mut self, whitened: &Whitened<'_>, bag: usize) -> Mat<f64> {
        let mut gram = Mat::zeros(whitened.rank() + 1, whitened.rank() + 1);
        for block in &whitened.blocks {
            let rows = self.gather(whitened, bag, &whitened.block(block));
            let lower = (gram.as_mut(), BlockStructure::TriangularLower);
            multiply(lower, Accum::Add, (rows, BlockStructure::Rectangular), rows.transpose());
        }
        gram
    }

    /// Writes ‖F qᵢ‖² for each present row of `block`, where FᵀF is the inverse Gram matrix.
    pub(super) fn quadratic_forms(
        &mut self,
        whitened: &Whitened<'_>,
        (bag, block): (usize, &Block),
        factor: &Mat<f64>,
        out: &mut [f64],
    ) {
        let mut solved = self.solved.take().unwrap_or_else(|| largest_block(whitened));
        let rows = self.gather(whitened, bag, block).subrows(0, factor.nrows());
        let mut columns = solved.get_mut(..rows.nrows(), ..rows.ncols());
        let lower = (factor.as_ref(), BlockStructure::TriangularLower);
        multiply((columns.as_mut(), BlockStructure::Rectangular), Accum::Replace, lower, rows);
        let present = out.iter_mut().zip(&self.weights).filter(|(_, weight)| **weight > 0.0);
        for ((out, weight), column) in present.zip(columns.as_ref().col_iter()) {
            *out = column.squared_norm_l2() / weight;
        }
        self.solved = Some(solved);
    }
}

fn largest_block(whitened: &Whitened<'_>) -> Mat<f64> {
    Mat::zeros(whitened.rank() + 1, whitened.blocks.first().map_or(0, |rows| rows.len()))
}

fn multiply(
    (result, result_shape): (MatMut<'_, f64>, BlockStructure),
    accumulate: Accum,
    (left, left_shape): (MatRef<'_, f64>, BlockStructure),
    right: MatRef<'_, f64>,
) {
    let full = BlockStructure::Rectangular;
    matmul(result, result_shape, accumulate, left, left_shape, right, full, 1.0, Par::Seq);
}
