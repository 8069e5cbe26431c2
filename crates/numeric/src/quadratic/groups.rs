//! Sums and products of rows with the row of another matrix that their group names.

use super::rows::{LINE, RowMatrix};
use crate::vector::{self, vectorized};

impl RowMatrix {
    /// Adds each row from `first` on, times its entry of `weights`, to the row of `sums` that its
    /// entry of `groups` names. Both matrices have the same columns.
    pub fn add_by_group(&self, first: usize, groups: &[u32], weights: &[f64], sums: &mut Self) {
        let (lines, rows) =
            (self.stride / LINE, self.values[first * self.stride..].as_chunks::<LINE>().0);
        let sums = sums.values.as_chunks_mut::<LINE>().0;
        vectorized(
            #[inline(always)]
            || {
                for line in 0..lines {
                    for (entry, (&group, &weight)) in groups.iter().zip(weights).enumerate() {
                        let row = rows[entry * lines + line];
                        vector::add(&mut sums[group as usize * lines + line], weight, &row);
                    }
                }
            },
        );
    }

    /// Adds to each entry of `out` the product of a row, from `first` on, with the row of `vectors`
    /// that its entry of `groups` names, times its entry of `weights`.
    pub fn add_products_by_group(
        &self,
        first: usize,
        groups: &[u32],
        weights: &[f64],
        vectors: &Self,
        out: &mut [f64],
    ) {
        let (lines, rows) =
            (self.stride / LINE, self.values[first * self.stride..].as_chunks::<LINE>().0);
        let vectors = vectors.values.as_chunks::<LINE>().0;
        pulp::Arch::new().dispatch(Products { lines, rows, vectors, groups, weights, out });
    }
}

struct Products<'a> {
    lines: usize,
    rows: &'a [[f64; LINE]],
    vectors: &'a [[f64; LINE]],
    groups: &'a [u32],
    weights: &'a [f64],
    out: &'a mut [f64],
}

impl pulp::WithSimd for Products<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, simd: S) {
        let Self { lines, rows, vectors, groups, weights, out } = self;
        for (entry, (out, (&group, weight))) in
            out.iter_mut().zip(groups.iter().zip(weights)).enumerate()
        {
            let mut sum = simd.splat_f64s(0.0);
            for line in 0..lines {
                let (row, vector) =
                    (&rows[entry * lines + line], &vectors[group as usize * lines + line]);
                for (&x, &y) in S::as_simd_f64s(row).0.iter().zip(S::as_simd_f64s(vector).0) {
                    sum = simd.mul_add_e_f64s(x, y, sum);
                }
            }
            *out += weight * simd.reduce_sum_f64s(sum);
        }
    }
}
