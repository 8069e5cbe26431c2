//! Σ w x xᵀ over listed rows x.

use pulp::Simd;

use super::Kernels;
use super::rows::{Listed, RUN};
use super::run::Run;
use super::tiles::{Kernel, MOST_CELLS, Tile, walk};
use super::triangle::LowerTriangle;

impl Kernels {
    /// Adds x xᵀ to `triangle` for each of the `rows` x. Any `weights`, one for each entry of the
    /// list and none negative, multiply the terms.
    pub fn add_gram(
        &mut self,
        triangle: &mut LowerTriangle,
        rows: Listed<'_>,
        weights: Option<&[f64]>,
    ) {
        triangle.arch.dispatch(AddGram { triangle, rows, weights, work: self });
    }
}

struct AddGram<'a> {
    triangle: &'a mut LowerTriangle,
    rows: Listed<'a>,
    weights: Option<&'a [f64]>,
    work: &'a mut Kernels,
}

impl pulp::WithSimd for AddGram<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, weights, work } = self;
        let (side, cells) = (triangle.side, S::as_mut_simd_f64s(&mut triangle.cells).0);
        let mut starts = [&[][..]; RUN];
        for (entries, rows) in rows.runs() {
            let mut copies;
            let run = match weights {
                None => Run::new(rows, &mut starts),
                Some(weights) => {
                    copies = [&[][..]; RUN];
                    Run::weighted(rows, side, &weights[entries], &mut work.weighted, &mut copies)
                }
            };
            walk(simd, side, &run, &mut Sums::<S> { cells });
        }
    }
}

struct Sums<'a, S: Simd> {
    /// Those of the tiles still to come.
    cells: &'a mut [S::f64s],
}

impl<S: Simd> Kernel<S> for Sums<'_, S> {
    #[inline(always)]
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>) {
        let (cells, later) = std::mem::take(&mut self.cells).split_at_mut(tile.cells());
        self.cells = later;
        let simd = tile.simd;
        let mut sums = [simd.splat_f64s(0.0); MOST_CELLS];
        for (down, across) in tile.sides() {
            tile.for_each_cell(
                #[inline(always)]
                |j, v, cell| {
                    sums[cell] =
                        simd.mul_add_e_f64s(simd.splat_f64s(down[j]), across[v], sums[cell]);
                },
            );
        }
        for cell in 0..tile.cells() {
            cells[cell] = simd.add_f64s(cells[cell], sums[cell]);
        }
    }
}
