//! The classical deletion diagnostics of least squares.

use estimator::{Error, parallel};
use numeric::vector::vectorized;
use smoothers::LinearFit;

use crate::left_out::{BLOCK_ROWS, LeaveOneOut, LeftOut};

/// R's `rstudent`, `cooks.distance` and `dffits`, with one entry per row.
///
/// A value is `None` where it is undefined: for a row of leverage 1 or weight 0, and where the
/// residual variance that it divides by is zero up to rounding.
#[derive(Debug, Clone, PartialEq, Default)]
#[non_exhaustive]
pub struct Deletion {
    /// The residual over its standard error, as estimated from the other rows.
    pub studentized: Vec<Option<f64>>,
    /// How far all fitted values move when the row is left out.
    pub cooks_distance: Vec<Option<f64>>,
    /// How far the row's own fitted value moves, in standard errors.
    pub dffits: Vec<Option<f64>>,
}

impl Deletion {
    /// Costs O(rows), and a refit for each row so extreme that the closed forms would cancel.
    ///
    /// # Errors
    /// If `fit` has a penalty.
    pub fn new(fit: &LinearFit<'_>) -> Result<Self, Error> {
        let all = leave_one_out(fit)?;
        let (deviation, rank) = (all.deviation(), fit.rank() as f64);
        let leverages = fit.leverage();
        let mut columns = [(); 3].map(|()| parallel::tabulate(leverages.len(), |_| None));
        let [first, second, third] = columns.each_mut().map(|column| column.chunks_mut(BLOCK_ROWS));
        let blocks = first.zip(second).zip(third).enumerate().collect();
        parallel::map(blocks, 15 * BLOCK_ROWS, |(block, ((first, second), third))| {
            let rows = block * BLOCK_ROWS..block * BLOCK_ROWS + first.len();
            let (left_out, leverages) = (all.at(rows.clone()), &leverages[rows]);
            let cells = first.iter_mut().zip(second).zip(third).zip(left_out.iter().zip(leverages));
            vectorized(
                #[inline(always)]
                move || {
                    for (((studentized, cooks_distance), dffits), (out, leverage)) in cells {
                        let scaled = out.residual / out.deviation;
                        *studentized = defined(scaled * out.complement.sqrt());
                        *cooks_distance =
                            defined((out.residual / deviation).powi(2) * leverage / rank);
                        *dffits = defined(scaled * leverage.sqrt());
                    }
                },
            );
        });
        let [studentized, cooks_distance, dffits] = columns;
        Ok(Self { studentized, cooks_distance, dffits })
    }
}

/// R's `dfbetas`: for each row, how far each coefficient falls when the row is left out, in
/// standard errors. `None` is as in [`Deletion`], and for a column that the model could not use.
///
/// # Errors
/// If `fit` has a penalty.
pub fn dfbetas(fit: &LinearFit<'_>) -> Result<Vec<Vec<Option<f64>>>, Error> {
    let (all, sample) = (leave_one_out(fit)?, fit.sample());
    let whitening = fit.whitening();
    let errors: Vec<f64> = whitening.row_iter().map(|row| row.norm_l2()).collect();
    let slopes = &whitening * fit.whiten(sample.features())?.transpose();
    let of_row = |(row, out): (usize, LeftOut)| {
        let pull = defined(out.residual / out.deviation * sample.loss_weight(row).sqrt());
        let in_errors =
            |(slope, &error): (&f64, &f64)| (error > 0.0).then_some(slope / error * pull?);
        slopes.col_as_slice(row).iter().zip(&errors).map(in_errors).collect()
    };
    Ok(all.at(0..sample.rows()).into_iter().enumerate().map(of_row).collect())
}

#[inline(always)]
fn defined(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

fn leave_one_out<'a>(fit: &'a LinearFit<'a>) -> Result<LeaveOneOut<'a>, Error> {
    if fit.is_penalized() {
        let needs = "least squares with no penalty".to_owned();
        return Err(Error::Unsuitable { method: "a deletion diagnostic", needs });
    }
    LeaveOneOut::new(fit)
}
