//! The members of a bag, with all their Gram matrices from one pass over the rows.
//!
//! The products of pairs of columns are formed once per block of rows. The Gram matrices of a batch
//! of members are then one matrix product with their counts.

use std::ops::Range;

use estimator::{Error, Resamples, Sample, parallel};
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, Par};

use crate::design::Design;
use crate::qr::Qr;
use crate::reduce::{BLOCK_ROWS, cholesky_rows, criterion, reduce, sum_over_stripes};
use crate::standardized::Standardized;

/// Sharing pays for enough members and rows, and not too many columns.
const MIN_BAGS: usize = 8;
const MIN_ROWS_PER_COLUMN: usize = 6;
const MAX_COLUMNS: usize = 100;
const BATCH_BAGS: usize = 144;
/// This many products of columns stay in cache.
const PAIRS: usize = 96;
/// A member shares the whole sample's units only if each of its variances is this share of the
/// second moment about their centre. A wild cell that the member lacks would break that.
const LEAST_VARIANCE: f64 = 1e-3;

/// Hands `finish` each member's sample with its [`reduce`]d criterion.
pub(crate) fn fit_members<M: Send>(
    design: &Design,
    sample: Sample<'_>,
    resamples: &Resamples,
    finish: impl Fn(Standardized<'_>, Qr) -> Result<M, Error> + Sync,
) -> Result<Vec<M>, Error> {
    sample.check_resamples(resamples)?;
    let (whole, width, bags) =
        (Standardized::new(design, sample)?, design.width(), resamples.bags());
    let shares_products = bags >= MIN_BAGS
        && width <= MAX_COLUMNS
        && whole.present.len() >= MIN_ROWS_PER_COLUMN * (width + 1);

    let batch_bags = if shares_products { BATCH_BAGS } else { bags };
    let mut members = Vec::with_capacity(bags);
    for first in (0..bags).step_by(batch_bags) {
        let batch = first..bags.min(first + batch_bags);
        let packed = shares_products.then(|| packed_grams(&whole, resamples, batch.clone()));
        members.extend(parallel::try_map(batch.len(), parallel::fit_cost(sample), |index| {
            let counts = sample.member_counts(resamples, first + index)?;
            let member = sample.with_counts(&counts)?;
            if let Some(packed) = &packed {
                let data = whole.reweighted(member)?;
                let gram = unpack(packed, index, whole.total_weight / data.total_weight, width + 1);
                if keeps_its_digits(design, &gram)
                    && let Some(rows) = cholesky_rows(&gram)
                {
                    let qr = criterion(&data, &rows)?;
                    return finish(data, qr);
                }
            }
            let data = Standardized::new(design, member)?;
            let qr = reduce(&data)?;
            finish(data, qr)
        })?);
    }
    Ok(members)
}

/// For each member of `batch` a row, with the lower half of its Gram matrix row by row.
fn packed_grams(whole: &Standardized<'_>, resamples: &Resamples, batch: Range<usize>) -> Mat<f64> {
    let order = whole.design.width() + 1;
    let pairs: Vec<(usize, usize)> =
        (0..order).flat_map(|i| (0..=i).map(move |j| (i, j))).collect();
    let row_cost = pairs.len() * batch.len() / 30;
    sum_over_stripes(&whole.present, (batch.len(), pairs.len()), row_cost, |stripe, sum| {
        let mut counts = Mat::zeros(batch.len(), BLOCK_ROWS);
        let mut products = Mat::zeros(BLOCK_ROWS, PAIRS);
        for rows in stripe.chunks(BLOCK_ROWS) {
            let block = whole.block(rows);
            for (index, drawn) in batch.clone().filter_map(|bag| resamples.get(bag)).enumerate() {
                let cells = counts.row_mut(index).iter_mut().zip(rows);
                cells.for_each(|(count, &row)| *count = drawn.get(row));
            }
            for (chunk, pairs) in pairs.chunks(PAIRS).enumerate() {
                multiply_pairs(&block, pairs, &mut products);
                let (left, right) =
                    (counts.subcols(0, rows.len()), products.get(..rows.len(), ..pairs.len()));
                matmul(
                    sum.subcols_mut(chunk * PAIRS, pairs.len()),
                    Accum::Add,
                    left,
                    right,
                    1.0,
                    Par::Seq,
                );
            }
        }
    })
}

fn multiply_pairs(block: &Mat<f64>, pairs: &[(usize, usize)], products: &mut Mat<f64>) {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            for (k, &(i, j)) in pairs.iter().enumerate() {
                let factors = block.col_as_slice(i).iter().zip(block.col_as_slice(j));
                for (product, (a, b)) in products.col_as_slice_mut(k).iter_mut().zip(factors) {
                    *product = a * b;
                }
            }
        },
    );
}

fn unpack(packed: &Mat<f64>, member: usize, factor: f64, order: usize) -> Mat<f64> {
    let lower = |i: usize, j: usize| factor * packed[(member, i * (i + 1) / 2 + j)];
    Mat::from_fn(order, order, |i, j| if j <= i { lower(i, j) } else { 0.0 })
}

/// Whether the whole sample's centres and scales suit the member with this Gram matrix.
fn keeps_its_digits(design: &Design, gram: &Mat<f64>) -> bool {
    let numbers = design.terms.iter().filter(|term| term.references.is_none());
    numbers.map(|term| term.columns.start).chain([design.width()]).all(|j| {
        let mean = if design.basis.has_intercept() { gram[(j, 0)] } else { 0.0 };
        let (moment, variance) = (gram[(j, j)], gram[(j, j)] - mean * mean);
        // A large offset leaves a small moment, which is harmless short of underflow.
        variance >= LEAST_VARIANCE * moment && moment > 1e-100
    })
}
