//! Σ w x xᵀ over listed rows x.

use pulp::Simd;

use super::rows::{LINE, Listed};
use super::triangle::{LowerTriangle, Step, panels};

impl LowerTriangle {
    /// Adds x xᵀ for each of the `rows` x.
    pub fn add_gram(&mut self, rows: Listed<'_>) {
        for (_, rows) in rows.runs() {
            self.arch.dispatch(AddGram { triangle: self, rows, weight: |_| None });
        }
    }

    /// Adds w x xᵀ for each of the `rows` x and its entry w of `weights`.
    pub fn add_weighted_gram(&mut self, rows: Listed<'_>, weights: &[f64]) {
        for (run, rows) in rows.runs() {
            let weights = &weights[run];
            let weight = |index: usize| Some(weights[index]);
            self.arch.dispatch(AddGram { triangle: self, rows, weight });
        }
    }
}

struct AddGram<'a, W> {
    triangle: &'a mut LowerTriangle,
    rows: Listed<'a>,
    weight: W,
}

impl<W: Fn(usize) -> Option<f64>> pulp::WithSimd for AddGram<'_, W> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, weight } = self;
        let cells = S::as_mut_simd_f64s(&mut triangle.cells).0;
        let mut tiles = Tiles { simd, cells, rows, weight };
        for [narrow, middle, wide] in panels(triangle.side, S::F64_LANES) {
            tiles.add_step::<1>(narrow);
            tiles.add_step::<2>(middle);
            tiles.add_step::<3>(wide);
        }
    }
}

/// Walks down the cells, in tiles whose sums stay in registers.
struct Tiles<'a, S: Simd, W> {
    simd: S,
    cells: &'a mut [S::f64s],
    rows: Listed<'a>,
    weight: W,
}

impl<S: Simd, W: Fn(usize) -> Option<f64>> Tiles<'_, S, W> {
    #[inline(always)]
    fn add_step<const VECTORS: usize>(&mut self, Step { rows, first_column, .. }: Step) {
        let mut j = rows.start;
        while j < rows.end {
            // A short tile waits on its own sums, so the last one takes all the rows that are left.
            j += match (rows.end - j).min(S::REGISTER_COUNT / 4) {
                1 => self.add_tile::<1, VECTORS>(j, first_column),
                2 => self.add_tile::<2, VECTORS>(j, first_column),
                3 => self.add_tile::<3, VECTORS>(j, first_column),
                4 => self.add_tile::<4, VECTORS>(j, first_column),
                5 => self.add_tile::<5, VECTORS>(j, first_column),
                6 => self.add_tile::<6, VECTORS>(j, first_column),
                7 => self.add_tile::<7, VECTORS>(j, first_column),
                _ => self.add_tile::<8, VECTORS>(j, first_column),
            };
        }
    }

    #[inline(always)]
    fn add_tile<const HEIGHT: usize, const VECTORS: usize>(&mut self, j: usize, k: usize) -> usize {
        let simd = self.simd;
        let mut sums = [[simd.splat_f64s(0.0); VECTORS]; HEIGHT];
        // The first panel spans every column, so it alone loads what comes next.
        let upcoming = if k == 0 && j.is_multiple_of(LINE) { self.rows.upcoming() } else { &[] };
        for (index, &row) in self.rows.rows.iter().enumerate() {
            if let Some(&row) = upcoming.get(index) {
                self.rows.prefetch(row, j);
            }
            let row = self.rows.row(row);
            let down = &row[j..][..HEIGHT];
            let across = S::as_simd_f64s(&row[k..][..VECTORS * S::F64_LANES]).0;
            for v in 0..VECTORS {
                let weighted = match (self.weight)(index) {
                    Some(weight) => simd.mul_f64s(across[v], simd.splat_f64s(weight)),
                    None => across[v],
                };
                for (sums, &x) in sums.iter_mut().zip(down) {
                    sums[v] = simd.mul_add_e_f64s(simd.splat_f64s(x), weighted, sums[v]);
                }
            }
        }
        let tile;
        (tile, self.cells) = std::mem::take(&mut self.cells).split_at_mut(HEIGHT * VECTORS);
        for (cell, &sum) in tile.iter_mut().zip(sums.as_flattened()) {
            *cell = simd.add_f64s(*cell, sum);
        }
        HEIGHT
    }
}
