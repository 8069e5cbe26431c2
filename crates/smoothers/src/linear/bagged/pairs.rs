//! Many members at once, by matrix products with the products of pairs of columns.
//!
//! With P holding qᵢⱼ qᵢₖ for each row i and pair j ≥ k, all Gram matrices are Pᵀ W, and all
//! quadratic forms qᵢᵀ G⁻¹ qᵢ are P times the packed inverses. This wins for narrow models.

use std::ops::Range;

use estimator::parallel::runs;
use faer::{Mat, MatMut, MatRef};
use numeric::Buffer;
use numeric::matrix::{BLOCK_ROWS, add_product, set_product};
use numeric::quadratic::{packed_length, pairs};
use numeric::vector::vectorized;

use super::whitened::{Task, Whitened};
use crate::linear::block::Block;

/// The most members in one product.
pub(super) const MOST_MEMBERS: usize = 128;
/// Past this rank the pairs of a block do not stay in the second-level cache.
pub(super) const MOST_RANK: usize = 32;

/// The measured cycles of a pass, for each row and member: a product and a share in forming it for
/// each pair, and the conversion of the count.
pub(super) fn cycles(rank: usize, bags: usize) -> f64 {
    packed_length(rank + 1) as f64 * (0.14 + 0.8 / bags.min(MOST_MEMBERS) as f64) + 0.5
}

/// The pair products of one block of rows after another.
pub(super) struct Pairs<'a> {
    whitened: &'a Whitened<'a>,
    /// How many columns are paired: those of Q, and maybe the residual.
    side: usize,
    standardized: Block,
    columns: Mat<f64>,
    products: Buffer<f64>,
}

impl<'a> Pairs<'a> {
    pub(super) fn new(whitened: &'a Whitened<'a>, side: usize) -> Self {
        let products = whitened.block_buffer(packed_length(side));
        Self { whitened, side, standardized: Block::new(), columns: Mat::new(), products }
    }

    pub(super) fn load(&mut self, rows: &Range<usize>) {
        let Self { whitened, side, standardized, columns, products } = self;
        columns.resize_with(rows.len(), whitened.rank() + 1, |_, _| 0.0);
        whitened.write(rows.clone(), columns.as_mut(), standardized);
        let products = &mut products[..rows.len() * packed_length(*side)];
        vectorized(
            #[inline(always)]
            || {
                for (out, (j, k)) in products.chunks_exact_mut(rows.len()).zip(pairs(*side)) {
                    let factors = columns.col_as_slice(j).iter().zip(columns.col_as_slice(k));
                    out.iter_mut().zip(factors).for_each(|(out, (a, b))| *out = a * b);
                }
            },
        );
    }

    /// A row for each of the loaded rows, and a column for each pair.
    pub(super) fn products(&self) -> MatRef<'_, f64> {
        let (rows, pairs) = (self.columns.nrows(), packed_length(self.side));
        MatRef::from_column_major_slice(&self.products[..rows * pairs], rows, pairs)
    }
}

/// The packed Gram matrix of Q and the residual, in one column for each member.
pub(super) fn grams(whitened: &Whitened<'_>, Task { rows, bags }: &Task) -> Mat<f64> {
    let mut pairs = Pairs::new(whitened, whitened.rank() + 1);
    let mut grams = Mat::zeros(packed_length(pairs.side), bags.len());
    let mut counts = whitened.block_buffer(bags.len());
    for rows in runs(rows.clone(), BLOCK_ROWS) {
        let counts = &mut counts[..rows.len() * bags.len()];
        whitened.write_counts(bags, &rows, counts);
        let counts = MatRef::from_column_major_slice(counts, rows.len(), bags.len());
        pairs.load(&rows);
        add_product(grams.as_mut(), pairs.products().transpose(), counts, 1.0);
    }
    grams
}

/// The sum of the members' leverages at each row, given their packed `inverses`.
pub(super) fn leverage_sums(
    whitened: &Whitened<'_>,
    Task { rows, bags }: &Task,
    inverses: MatRef<'_, f64>,
) -> Vec<f64> {
    let mut pairs = Pairs::new(whitened, whitened.rank());
    let mut counts = whitened.block_buffer(bags.len());
    let mut pooled = whitened.block_buffer(inverses.nrows());
    let mut all_sums = vec![0.0; rows.len()];
    for (rows, sums) in runs(rows.clone(), BLOCK_ROWS).zip(all_sums.chunks_mut(BLOCK_ROWS)) {
        let counts = &mut counts[..rows.len() * bags.len()];
        whitened.write_counts(bags, &rows, counts);
        // Each row's Σ w G⁻¹ needs only one quadratic form.
        let pooled = &mut pooled[..rows.len() * inverses.nrows()];
        set_product(
            MatMut::from_column_major_slice_mut(pooled, rows.len(), inverses.nrows()),
            MatRef::from_column_major_slice(counts, rows.len(), bags.len()),
            inverses.transpose(),
        );
        pairs.load(&rows);
        let columns = pooled.chunks_exact(rows.len()).zip(pairs.products.chunks_exact(rows.len()));
        vectorized(
            #[inline(always)]
            || {
                for (pooled, products) in columns {
                    let terms = pooled.iter().zip(products);
                    sums.iter_mut().zip(terms).for_each(|(sum, (a, b))| *sum += a * b);
                }
            },
        );
    }
    all_sums
}
