//! Sums and products of rows with the row of another matrix that their group names.
//!
//! Both take `N` lists of weights, each with a matrix of its own, that share each load of a row.

use pulp::{Arch, Simd, WithSimd};

use super::rows::RowMatrix;

impl RowMatrix {
    /// Adds each row from `first` on, times its entry of `weights`, to the row of `sums` that its
    /// entry of `groups` names. All the matrices have the same columns.
    pub fn add_by_group<const N: usize>(
        &self,
        first: usize,
        groups: &[u32],
        weights: [&[f64]; N],
        sums: &mut [Self; N],
    ) {
        Arch::new().dispatch(Sums { rows: Grouped { matrix: self, first, groups, weights }, sums });
    }

    /// Adds to each entry of `out` the product of a row, from `first` on, with the row of `vectors`
    /// that its entry of `groups` names, times its entry of `weights`.
    pub fn add_products_by_group<const N: usize>(
        &self,
        first: usize,
        groups: &[u32],
        weights: [&[f64]; N],
        vectors: [&Self; N],
        out: &mut [f64],
    ) {
        let rows = Grouped { matrix: self, first, groups, weights };
        Arch::new().dispatch(Products { rows, vectors, out });
    }
}

struct Grouped<'a, const N: usize> {
    matrix: &'a RowMatrix,
    first: usize,
    groups: &'a [u32],
    weights: [&'a [f64]; N],
}

impl<const N: usize> Grouped<'_, N> {
    /// Hands `visit` each entry's index, its row, where its group's row starts, and its weights.
    #[inline(always)]
    fn for_each<S: Simd>(
        self,
        simd: S,
        mut visit: impl FnMut(usize, &[S::f64s], usize, [S::f64s; N]),
    ) {
        let Self { matrix: RowMatrix { values, stride, .. }, first, groups, mut weights } = self;
        weights.iter_mut().for_each(|weights| *weights = &weights[..groups.len()]);
        let rows = S::as_simd_f64s(&values[first * stride..]).0.chunks_exact(stride / S::F64_LANES);
        for (entry, row) in (0..groups.len()).zip(rows) {
            let mut own = [simd.splat_f64s(0.0); N];
            for k in 0..N {
                own[k] = simd.splat_f64s(weights[k][entry]);
            }
            visit(entry, row, groups[entry] as usize * row.len(), own);
        }
    }
}

struct Sums<'a, const N: usize> {
    rows: Grouped<'a, N>,
    sums: &'a mut [RowMatrix; N],
}

impl<const N: usize> WithSimd for Sums<'_, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        // With equal lengths, one check of an index serves all.
        let length = self.sums[0].values.len() / S::F64_LANES;
        let mut sums = self.sums.each_mut().map(|one| S::as_mut_simd_f64s(&mut one.values).0);
        sums.iter_mut().for_each(|sums| *sums = &mut std::mem::take(sums)[..length]);
        self.rows.for_each(
            simd,
            #[inline(always)]
            |_, row, start, weights| {
                for (at, &x) in (start..).zip(row) {
                    for k in 0..N {
                        sums[k][at] = simd.mul_add_e_f64s(weights[k], x, sums[k][at]);
                    }
                }
            },
        );
    }
}

struct Products<'a, const N: usize> {
    rows: Grouped<'a, N>,
    vectors: [&'a RowMatrix; N],
    out: &'a mut [f64],
}

impl<const N: usize> WithSimd for Products<'_, N> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let length = self.vectors[0].values.len() / S::F64_LANES;
        let mut vectors = self.vectors.map(|one| S::as_simd_f64s(&one.values).0);
        vectors.iter_mut().for_each(|vectors| *vectors = &vectors[..length]);
        self.rows.for_each(
            simd,
            #[inline(always)]
            |entry, row, start, weights| {
                let mut sum = simd.splat_f64s(0.0);
                for (at, &x) in (start..).zip(row) {
                    let mut pooled = simd.mul_f64s(weights[0], vectors[0][at]);
                    for k in 1..N {
                        pooled = simd.mul_add_e_f64s(weights[k], vectors[k][at], pooled);
                    }
                    sum = simd.mul_add_e_f64s(x, pooled, sum);
                }
                self.out[entry] += simd.reduce_sum_f64s(sum);
            },
        );
    }
}
