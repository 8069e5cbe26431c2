//! The walk that both kernels make: a tile of the triangle stays in registers while rows stream by.

use pulp::Simd;

use super::rows::{LINE, Listed};
use super::triangle::PANEL;

/// The most vectors in a tile.
pub(super) const MOST_CELLS: usize = 24;

/// What is done with each tile, in the order of the triangle's cells.
pub(super) trait Kernel<S: Simd> {
    fn apply<const HEIGHT: usize, const TOP: bool>(&mut self, tile: Tile<'_, S, HEIGHT, TOP>);
}

/// `HEIGHT` rows of a panel, with the data rows that they meet. The `TOP` tile of a panel is the
/// part that has not yet reached its full width.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a, S, const HEIGHT: usize, const TOP: bool> {
    pub(super) simd: S,
    pub(super) rows: Listed<'a>,
    pub(super) first_row: usize,
    pub(super) first_column: usize,
}

impl<'a, S: Simd, const HEIGHT: usize, const TOP: bool> Tile<'a, S, HEIGHT, TOP> {
    /// The vectors across the widest row.
    #[inline(always)]
    pub(super) fn vectors(self) -> usize {
        if TOP { HEIGHT.div_ceil(S::F64_LANES) } else { PANEL }
    }

    /// How many of its rows are only one vector wide.
    #[inline(always)]
    pub(super) fn narrow(self) -> usize {
        if TOP { HEIGHT.min(S::F64_LANES) } else { 0 }
    }

    /// The place of the first vector of row `j`, which is not narrow, among the tile's.
    #[inline(always)]
    pub(super) fn place(self, j: usize) -> usize {
        self.narrow() + (j - self.narrow()) * self.vectors()
    }

    /// The vectors in all.
    #[inline(always)]
    pub(super) fn cells(self) -> usize {
        self.place(HEIGHT)
    }

    /// For each listed row, its values down the tile and across it.
    #[inline(always)]
    pub(super) fn sides(self) -> impl Iterator<Item = (&'a [f64], &'a [S::f64s])> {
        let rows = self.rows;
        let (down, across) =
            (rows.skip_columns(self.first_row), rows.skip_columns(self.first_column));
        // The first panel spans every column, so it alone loads what comes next.
        let upcoming = if self.first_column == 0 { rows.upcoming() } else { &[] };
        let down = if TOP { across } else { down };
        rows.rows.iter().enumerate().map(
            #[inline(always)]
            move |(entry, &row)| {
                if let Some(&row) = upcoming.get(entry) {
                    (0..HEIGHT).step_by(LINE).for_each(|column| down.prefetch(row, column));
                }
                let across = across.start(row, self.vectors() * S::F64_LANES);
                (if TOP { across } else { down.start(row, HEIGHT) }, S::as_simd_f64s(across).0)
            },
        )
    }
}

/// Applies `kernel` to each tile of a triangle of this `side`.
#[inline(always)]
pub(super) fn walk<S: Simd>(simd: S, side: usize, rows: Listed<'_>, kernel: &mut impl Kernel<S>) {
    let mut first_column = 0;
    while first_column < side {
        let mut first_row = first_column;
        macro_rules! apply {
            ($top:literal, $most:expr; $($height:literal)*) => {{
                let height = (side - first_row).min($most);
                match height {
                    $($height => {
                        kernel.apply(Tile::<S, $height, $top> { simd, rows, first_row, first_column });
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
