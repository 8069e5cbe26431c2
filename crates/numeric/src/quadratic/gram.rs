//! Σ w x xᵀ over listed rows x.

use pulp::Simd;

use super::rows::{Listed, Ones, Weights};
use super::tiles::{Kernel, MOST_CELLS, Tile, walk};
use super::triangle::{LowerTriangle, PANEL};

impl LowerTriangle {
    /// Adds x xᵀ for each of the `rows` x.
    pub fn add_gram(&mut self, rows: Listed<'_>) {
        self.arch.dispatch(AddGram { triangle: self, rows, weights: Ones });
    }

    /// Adds w x xᵀ for each of the `rows` x and its entry w of `weights`.
    pub fn add_weighted_gram(&mut self, rows: Listed<'_>, weights: &[f64]) {
        self.arch.dispatch(AddGram { triangle: self, rows, weights });
    }
}

struct AddGram<'a, W> {
    triangle: &'a mut LowerTriangle,
    rows: Listed<'a>,
    weights: W,
}

impl<W: Weights> pulp::WithSimd for AddGram<'_, W> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, weights } = self;
        let (side, cells) = (triangle.side, S::as_mut_simd_f64s(&mut triangle.cells).0);
        for (run, rows) in rows.runs() {
            walk(simd, side, rows, &mut Sums::<S, W> { cells, weights: weights.part(run) });
        }
    }
}

struct Sums<'a, S: Simd, W> {
    /// Those of the tiles still to come.
    cells: &'a mut [S::f64s],
    weights: W,
}

impl<S: Simd, W: Weights> Kernel<S> for Sums<'_, S, W> {
    #[inline(always)]
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>) {
        let (cells, later) = std::mem::take(&mut self.cells).split_at_mut(tile.cells());
        self.cells = later;
        let simd = tile.simd;
        let mut sums = [simd.splat_f64s(0.0); MOST_CELLS];
        for (entry, (down, across)) in tile.sides().enumerate() {
            let mut weighted = [across[0]; PANEL];
            for v in 0..tile.vectors() {
                weighted[v] = match self.weights.get(entry) {
                    Some(weight) => simd.mul_f64s(across[v], simd.splat_f64s(weight)),
                    None => across[v],
                };
            }
            for j in 0..tile.narrow() {
                sums[j] = simd.mul_add_e_f64s(simd.splat_f64s(down[j]), weighted[0], sums[j]);
            }
            for j in tile.narrow()..HEIGHT {
                for v in 0..tile.vectors() {
                    let sum = &mut sums[tile.place(j) + v];
                    *sum = simd.mul_add_e_f64s(simd.splat_f64s(down[j]), weighted[v], *sum);
                }
            }
        }
        for cell in 0..tile.cells() {
            cells[cell] = simd.add_f64s(cells[cell], sums[cell]);
        }
    }
}
