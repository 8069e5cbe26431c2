//! xᵀ L x for listed rows x and a lower triangle L.

use pulp::Simd;

use super::rows::{LINE, Listed, RUN};
use super::tiles::{Kernel, MOST_CELLS, Tile, walk};
use super::triangle::{LowerTriangle, PANEL};
use crate::Buffer;
use crate::vector::prefetch;

/// Work space for quadratic forms.
#[derive(Debug)]
pub struct Forms(Buffer<f64>);

impl Default for Forms {
    fn default() -> Self {
        Self(Buffer::zeros(RUN * PANEL * LINE))
    }
}

impl Forms {
    /// For each of the `rows` x, adds Σ Lⱼₖ xⱼ xₖ to the entry of `sums` that the list names it by.
    /// Any `weights`, one for each entry of the list, multiply the forms.
    pub fn add(
        &mut self,
        triangle: &LowerTriangle,
        rows: Listed<'_>,
        weights: Option<&[f64]>,
        sums: &mut [f64],
    ) {
        triangle.arch.dispatch(AddForms { triangle, rows, weights, sums, work: &mut self.0 });
    }
}

struct AddForms<'a> {
    triangle: &'a LowerTriangle,
    rows: Listed<'a>,
    weights: Option<&'a [f64]>,
    sums: &'a mut [f64],
    work: &'a mut [f64],
}

impl pulp::WithSimd for AddForms<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, weights, sums, work } = self;
        let (side, cells) = (triangle.side, S::as_simd_f64s(&triangle.cells).0);
        let products = S::as_mut_simd_f64s(work).0.as_chunks_mut().0;
        for (run, rows) in rows.runs() {
            let weights = weights.map_or(&[1.0; RUN][..], |weights| &weights[run]);
            walk(simd, side, rows, &mut Products::<S> { side, cells, products, weights, sums });
        }
    }
}

struct Products<'a, S: Simd> {
    side: usize,
    /// Those of the tiles still to come.
    cells: &'a [S::f64s],
    /// For each row x, what the panel's tiles so far give of xᵀ L.
    products: &'a mut [[S::f64s; PANEL]],
    weights: &'a [f64],
    sums: &'a mut [f64],
}

impl<S: Simd> Kernel<S> for Products<'_, S> {
    #[inline(always)]
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>) {
        let (cells, later) = self.cells.split_at(tile.cells());
        self.cells = later;
        let (simd, zero) = (tile.simd, tile.simd.splat_f64s(0.0));
        let mut held = [zero; MOST_CELLS];
        held[..tile.cells()].copy_from_slice(cells);
        let (rows, sums) = (tile.rows.rows, &mut *self.sums);
        let (products, weights) = (&mut self.products[..rows.len()], &self.weights[..rows.len()]);
        let ends_panel = tile.first_row + HEIGHT == self.side;
        for (entry, (down, across)) in tile.sides().enumerate() {
            let kept = &mut products[entry];
            let mut product = if TOP { [zero; PANEL] } else { *kept };
            for j in tile.narrow()..HEIGHT {
                for v in 0..tile.vectors() {
                    let cell = held[tile.place(j) + v];
                    product[v] = simd.mul_add_e_f64s(simd.splat_f64s(down[j]), cell, product[v]);
                }
            }
            if TOP {
                // One long sum would wait on itself.
                let mut narrow = zero;
                for j in 0..tile.narrow() {
                    narrow = simd.mul_add_e_f64s(simd.splat_f64s(down[j]), held[j], narrow);
                }
                product[0] = simd.add_f64s(product[0], narrow);
                prefetch(sums.as_ptr().wrapping_add(rows[entry] as usize));
            }
            if ends_panel {
                let mut form = simd.mul_f64s(product[0], across[0]);
                for v in 1..tile.vectors() {
                    form = simd.mul_add_e_f64s(product[v], across[v], form);
                }
                kept[0] = form;
            } else {
                *kept = product;
            }
        }
        if ends_panel {
            for ((&row, [form, ..]), weight) in rows.iter().zip(products).zip(weights) {
                sums[row as usize] += weight * simd.reduce_sum_f64s(*form);
            }
        }
    }
}
