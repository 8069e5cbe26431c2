//! The walk that both kernels make: a tile of the triangle stays in registers while rows stream by.
//!
//! A tile takes every register of AVX2, and one spilled sum halves its speed. Small changes to these
//! loops can cause that, so run `cargo bench` after any.

use pulp::Simd;

use super::rows::LINE;
use super::run::Run;
use super::triangle::PANEL;

/// The most vectors in a tile.
pub(super) const MOST_CELLS: usize = 24;

/// What is done with each tile, in the order of the triangle's cells.
pub(super) trait Kernel<S: Simd> {
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>);
}

/// `HEIGHT` rows of a panel, with the data rows that they meet. The `TOP` tile of a panel starts on
/// the diagonal, and widens from there.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, S, const HEIGHT: usize, const TOP: bool> {
    pub(super) simd: S,
    pub(super) run: &'a Run<'a>,
    pub(super) first_row: usize,
    pub(super) first_column: usize,
}

impl<'a, S: Simd, const HEIGHT: usize, const TOP: bool> Tile<'a, S, HEIGHT, TOP> {
    /// The vectors across the widest row.
    #[inline(always)]
    pub(super) fn vectors(self) -> usize {
        if TOP { HEIGHT.div_ceil(S::F64_LANES) } else { PANEL }
    }

    /// The first row that reaches vector `v`.
    #[inline(always)]
    pub(super) fn first_reaching(self, v: usize) -> usize {
        if TOP { v * S::F64_LANES } else { 0 }
    }

    /// The place of the first vector of row `j` among the tile's.
    #[inline(always)]
    fn place(self, j: usize) -> usize {
        j + j.saturating_sub(self.first_reaching(1)) + j.saturating_sub(self.first_reaching(2))
    }

    /// The vectors in all.
    #[inline(always)]
    pub(super) fn cells(self) -> usize {
        self.place(HEIGHT)
    }

    /// Hands `visit` the row, the vector across and the place of each cell.
    #[inline(always)]
    pub(super) fn for_each_cell(self, mut visit: impl FnMut(usize, usize, usize)) {
        // One loop for each width is short enough for the compiler to unroll.
        let [middle, wide] = [1, 2].map(|v| self.first_reaching(v).min(HEIGHT));
        for j in 0..middle {
            visit(j, 0, j);
        }
        for j in middle..wide {
            for v in 0..2 {
                visit(j, v, self.place(j) + v);
            }
        }
        for j in wide..HEIGHT {
            for v in 0..PANEL {
                visit(j, v, self.place(j) + v);
            }
        }
    }

    /// For each row of the run, its values down the tile and across it.
    #[inline(always)]
    pub(super) fn sides(self) -> impl Iterator<Item = (&'a [f64], &'a [S::f64s])> {
        let Self { run: Run { rows, upcoming }, first_row, first_column, .. } = self;
        // The first panel spans every column, so it alone loads what comes next.
        let starts_line = first_column == 0 && first_row % LINE == 0;
        // One check of each row then covers both of its slices.
        let end = (first_row + HEIGHT).max(first_column + self.vectors() * S::F64_LANES);
        rows.iter().zip(upcoming.rows).map(
            #[inline(always)]
            move |(row, &next)| {
                if starts_line {
                    (0..HEIGHT).step_by(LINE).for_each(|j| upcoming.prefetch(next, first_row + j));
                }
                let row = &row[..end];
                let across = &row[first_column..][..self.vectors() * S::F64_LANES];
                (if TOP { across } else { &row[first_row..][..HEIGHT] }, S::as_simd_f64s(across).0)
            },
        )
    }
}

/// Applies `kernel` to each tile of a triangle of this `side`.
#[inline(always)]
pub(super) fn walk<S: Simd>(simd: S, side: usize, run: &Run<'_>, kernel: &mut impl Kernel<S>) {
    let mut first_column = 0;
    while first_column < side {
        let mut first_row = first_column;
        macro_rules! apply {
            ($top:literal, $most:expr; $($height:literal)*) => {{
                let height = (side - first_row).min($most);
                match height {
                    $($height => {
                        kernel.apply(Tile::<S, $height, $top> { simd, run, first_row, first_column });
                    })*
                    _ => unreachable!("no processor has the registers for a taller tile"),
                }
                first_row += height;
            }};
        }
        apply!(true, (PANEL - 1) * S::F64_LANES; 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16);
        while first_row < side {
            apply!(false, S::REGISTER_COUNT / (PANEL + 1); 1 2 3 4 5 6 7 8);
        }
        first_column += PANEL * S::F64_LANES;
    }
}
