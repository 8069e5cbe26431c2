//! xᵀ L x for listed rows x and a lower triangle L.

use pulp::Simd;

use super::rows::{LINE, Listed};
use super::triangle::{LowerTriangle, PANEL, panels};

/// The rows that share each load of the triangle.
const TOGETHER: usize = 4;

impl LowerTriangle {
    /// Writes Σ Lⱼₖ xⱼ xₖ for each of the `rows` x, with this triangle as L.
    pub fn forms(&self, rows: Listed<'_>, forms: &mut [f64]) {
        if self.side == 0 {
            return forms.fill(0.0);
        }
        for (run, rows) in rows.runs() {
            self.arch.dispatch(Forms { triangle: self, rows, forms: &mut forms[run] });
        }
    }
}

struct Forms<'a> {
    triangle: &'a LowerTriangle,
    rows: Listed<'a>,
    forms: &'a mut [f64],
}

impl pulp::WithSimd for Forms<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let Self { triangle, rows, forms } = self;
        let mut cells = S::as_simd_f64s(&triangle.cells).0;
        // The first panel spans every column, so it alone loads what comes next.
        let mut upcoming = rows.upcoming().as_chunks::<TOGETHER>().0.iter();
        for steps in panels(triangle.side, S::F64_LANES) {
            let [narrow, middle, wide] = steps.each_ref().map(|step| {
                let taken;
                (taken, cells) = cells.split_at(step.rows.len() * step.vectors);
                taken
            });
            for (some, forms) in rows.rows.chunks(TOGETHER).zip(forms.chunks_mut(TOGETHER)) {
                let row = |index: usize| rows.row(some[index.min(some.len() - 1)]);
                let mut tile = Tile {
                    simd,
                    x: [row(0), row(1), row(2), row(3)],
                    sums: [[simd.splat_f64s(0.0); PANEL]; TOGETHER],
                    upcoming: upcoming.next().map(|next| (rows, next)),
                };
                tile.add_step::<1>(steps[0].rows.start, narrow);
                tile.add_step::<2>(steps[1].rows.start, middle);
                tile.add_step::<3>(steps[2].rows.start, wide);
                for index in 0..TOGETHER {
                    let x = S::as_simd_f64s(&tile.x[index][steps[0].first_column..]).0;
                    let mut form = simd.mul_f64s(tile.sums[index][0], x[0]);
                    for v in 1..PANEL {
                        if !steps[v].rows.is_empty() {
                            form = simd.mul_add_e_f64s(tile.sums[index][v], x[v], form);
                        }
                    }
                    if let Some(sum) = forms.get_mut(index) {
                        let earlier = if steps[0].first_column == 0 { 0.0 } else { *sum };
                        *sum = earlier + simd.reduce_sum_f64s(form);
                    }
                }
            }
            upcoming = [].iter();
        }
    }
}

/// The part of xᵀ L that lies in one panel, for a few rows x. It stays in registers.
struct Tile<'a, S: Simd> {
    simd: S,
    x: [&'a [f64]; TOGETHER],
    sums: [[S::f64s; PANEL]; TOGETHER],
    upcoming: Option<(Listed<'a>, &'a [u32; TOGETHER])>,
}

impl<S: Simd> Tile<'_, S> {
    /// Adds the `cells` of a step whose rows start at `first`.
    #[inline(always)]
    fn add_step<const VECTORS: usize>(&mut self, mut first: usize, cells: &[S::f64s]) {
        let simd = self.simd;
        let (whole, rest) = cells.as_chunks::<VECTORS>().0.as_chunks::<LINE>();
        for cells in whole {
            self.add_rows(simd, first, cells);
            first += LINE;
        }
        if !rest.is_empty() {
            self.add_rows(simd, first, rest);
        }
    }

    #[inline(always)]
    fn add_rows<const VECTORS: usize>(
        &mut self,
        simd: S,
        first: usize,
        cells: &[[S::f64s; VECTORS]],
    ) {
        if let Some((matrix, rows)) = self.upcoming {
            rows.iter().for_each(|&row| matrix.prefetch(row, first));
        }
        let column = |index: usize| &self.x[index][first..][..cells.len()];
        let x = [column(0), column(1), column(2), column(3)];
        for j in 0..cells.len() {
            for (sums, x) in self.sums.iter_mut().zip(x) {
                for v in 0..VECTORS {
                    sums[v] = simd.mul_add_e_f64s(simd.splat_f64s(x[j]), cells[j][v], sums[v]);
                }
            }
        }
    }
}
