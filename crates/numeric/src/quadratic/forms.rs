//! xᵀ L x for listed rows x and a lower triangle L.

use pulp::Simd;

use super::Kernels;
use super::rows::{Listed, RUN};
use super::run::Run;
use super::tiles::{Kernel, MOST_CELLS, Tile, walk};
use super::triangle::{LowerTriangle, PANEL};
use crate::vector::prefetch;

impl Kernels {
    /// For each of the `rows` x, adds Σ Lⱼₖ xⱼ xₖ to the entry of `sums` that the list names it by.
    /// Any `weights`, one for each entry of the list, multiply the forms.
    pub fn add_forms(
        &mut self,
        triangle: &LowerTriangle,
        rows: Listed<'_>,
        weights: Option<&[f64]>,
        sums: &mut [f64],
    ) {
        triangle.arch.dispatch(AddForms { triangle, rows, weights, sums, work: self });
    }
}

struct AddForms<'a> {
    triangle: &'a LowerTriangle,
    rows: Listed<'a>,
    weights: Option<&'a [f64]>,
    sums: &'a mut [f64],
    work: &'a mut Kernels,
}

impl pulp::WithSimd for AddForms<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, weights, sums, work } = self;
        let (side, cells) = (triangle.side, S::as_simd_f64s(&triangle.cells).0);
        let partial = work.partial.at_least(RUN * (PANEL + 1) * S::F64_LANES);
        let partial = S::as_mut_simd_f64s(partial).0.as_chunks_mut().0;
        let mut starts = [&[][..]; RUN];
        for (entries, rows) in rows.runs() {
            rows.rows.iter().for_each(|&row| prefetch(sums.as_ptr().wrapping_add(row as usize)));
            let run = Run::new(rows, &mut starts);
            walk(simd, side, &run, &mut Products::<S> { side, cells, partial });
            for ((entry, &row), [.., form]) in entries.zip(rows.rows).zip(&mut *partial) {
                let form = simd.reduce_sum_f64s(std::mem::replace(form, simd.splat_f64s(0.0)));
                sums[row as usize] += weights.map_or(form, |weights| weights[entry] * form);
            }
        }
    }
}

struct Products<'a, S: Simd> {
    side: usize,
    /// Those of the tiles still to come.
    cells: &'a [S::f64s],
    /// For each row x, what the panel's tiles so far give of xᵀ L, and then what the earlier panels
    /// give of the form. That is zero between runs.
    partial: &'a mut [[S::f64s; PANEL + 1]],
}

impl<S: Simd> Kernel<S> for Products<'_, S> {
    #[inline(always)]
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>) {
        let (cells, later) = self.cells.split_at(tile.cells());
        self.cells = later;
        let (simd, zero) = (tile.simd, tile.simd.splat_f64s(0.0));
        let mut held = [zero; MOST_CELLS];
        held[..tile.cells()].copy_from_slice(cells);
        let ends_panel = tile.first_row + HEIGHT == self.side;
        for ((down, across), [kept @ .., form]) in tile.sides().zip(&mut *self.partial) {
            let mut product = if TOP { [zero; PANEL] } else { *kept };
            tile.for_each_cell(
                #[inline(always)]
                |j, v, cell| {
                    let x = simd.splat_f64s(down[j]);
                    // Adding to zero would take a register that the top tile cannot spare.
                    product[v] = if TOP && j == tile.first_reaching(v) {
                        simd.mul_f64s(x, held[cell])
                    } else {
                        simd.mul_add_e_f64s(x, held[cell], product[v])
                    };
                },
            );
            if ends_panel {
                let mut sum = *form;
                for v in 0..tile.vectors() {
                    sum = simd.mul_add_e_f64s(product[v], across[v], sum);
                }
                *form = sum;
            } else {
                *kept = product;
            }
        }
    }
}
