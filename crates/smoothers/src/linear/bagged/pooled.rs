//! One product for each row and pattern, shared by all the members of that pattern.
//!
//! A member's Gram matrix is a sum over patterns of its count times the pattern's own Gram matrix.
//! Likewise all rows of a pattern have the same Σ w G⁻¹. With k members in a pattern, both passes
//! over the rows take about a k-th of the work. This wins for all but narrow models.

use std::ops::Range;

use estimator::parallel::{self, even_runs, runs};
use faer::{Mat, MatRef};
use numeric::matrix::BLOCK_ROWS;
use numeric::quadratic::{Listed, LowerTriangle, RowMatrix, packed_length};

use super::excess::Excess;
use super::patterns::{Coding, Sorted};
use super::whitened::{Task, Whitened};
use crate::linear::block::Block;

/// Rows are sorted in spans of about this many bytes, which stay in the last-level cache.
const SPAN_BYTES: usize = 12 << 20;
const SPAN_ROWS: Range<usize> = 1 << 13..1 << 15;
/// The parts of a span that threads whiten.
const PARTS: usize = 16;

#[derive(Clone)]
pub(super) struct Pooled {
    pub(super) coding: Coding,
    /// The most rows that are sorted together.
    pub(super) span: usize,
    /// What a pass takes for each row and member.
    pub(super) cycles: f64,
    /// The rows that `matrix` holds, as [`Whitened::write`] gives them.
    loaded: Range<usize>,
    matrix: RowMatrix,
}

impl Pooled {
    pub(super) fn new(whitened: &Whitened<'_>) -> Self {
        let (side, rows) = (whitened.rank() + 1, whitened.sample.rows());
        let most_rows = SPAN_BYTES / (8 * side.next_multiple_of(8));
        let span = rows.div_ceil(rows.div_ceil(most_rows.clamp(SPAN_ROWS.start, SPAN_ROWS.end)));
        // A cycle for each line of the triangle, and a little more.
        let product = 7.0 + 1.1 * (1..=side).map(|length| length.div_ceil(8)).sum::<usize>() as f64;
        let bags = whitened.groups().next().map_or(1, |bags| bags.len());
        let (coding, cycles) = Coding::cheapest(whitened.resamples, span, bags, product);
        // The members share the cost of writing Q by rows.
        let cycles = cycles + (side + 8) as f64 / bags as f64;
        Self { coding, span, cycles, loaded: 0..0, matrix: RowMatrix::zeros(0, side) }
    }

    /// Gets ready for tasks within `span`.
    pub(super) fn load(&mut self, whitened: &Whitened<'_>, span: &Range<usize>) {
        if self.loaded == *span {
            return;
        }
        if self.loaded.is_empty() {
            self.matrix = RowMatrix::zeros(self.span, whitened.rank() + 1);
        }
        self.loaded = span.clone();
        let length = span.len().div_ceil(PARTS).next_multiple_of(BLOCK_ROWS);
        let parts = runs(span.clone(), length).zip(self.matrix.blocks_mut(length)).collect();
        let cost =
            length * (whitened.fit.model().basis().dense_width() + 5) * (whitened.rank() + 32) / 32;
        parallel::map(parts, cost, |(part, mut out)| {
            let mut work = Block::new();
            for rows in runs(part.clone(), BLOCK_ROWS) {
                let out = out.as_mut().subrows_mut(rows.start - part.start, rows.len());
                whitened.write(rows, out, &mut work);
            }
        });
    }

    /// The packed Gram matrix of Q and the residual, in one column for each member.
    pub(super) fn grams(&self, whitened: &Whitened<'_>, Task { rows, bags }: &Task) -> Mat<f64> {
        let (side, first) = (whitened.rank() + 1, rows.start - self.loaded.start);
        let mut packed = Mat::zeros(packed_length(side), bags.len());
        let mut grams = vec![LowerTriangle::zeros(side); self.coding.members];
        let (mut spare, mut sorted, mut excess) = self.work_space(side);
        for set in even_runs(bags.clone(), self.coding.members) {
            if let [total, spare @ ..] = &mut spare[..] {
                sorted.sort(whitened.counts(&set), rows);
                let tree = Tree { rows: self.matrix.listed(first, &sorted.rows), sorted: &sorted };
                tree.add_grams(sorted.root(), total, &mut grams[..set.len()], spare);
            }
            for ((member, bag), gram) in whitened.counts(&set).zip(set).zip(&mut grams) {
                excess.list(self.coding.cap, member, rows);
                excess.add_gram(&self.matrix, first, gram);
                gram.add_to_packed(packed.col_as_slice_mut(bag - bags.start));
                gram.clear();
            }
        }
        packed
    }

    /// The sum of the members' leverages at each row, given their `inverses`.
    pub(super) fn leverage_sums(
        &self,
        whitened: &Whitened<'_>,
        Task { rows, bags }: &Task,
        inverses: &[LowerTriangle],
    ) -> Vec<f64> {
        let (mut sums, first) = (vec![0.0; rows.len()], rows.start - self.loaded.start);
        let (mut spare, mut sorted, mut excess) = self.work_space(whitened.rank());
        for set in even_runs(bags.clone(), self.coding.members) {
            let inverses = &inverses[set.start - bags.start..][..set.len()];
            if let [zero, spare @ ..] = &mut spare[..] {
                sorted.sort(whitened.counts(&set), rows);
                let tree = Tree { rows: self.matrix.listed(first, &sorted.rows), sorted: &sorted };
                let mut add = |pooled: &LowerTriangle, rows: Listed<'_>| {
                    pooled.add_forms(rows, None, &mut sums)
                };
                tree.for_each_pattern(sorted.root(), zero, inverses, spare, &mut add);
            }
            for (member, inverse) in whitened.counts(&set).zip(inverses) {
                excess.list(self.coding.cap, member, rows);
                excess.add_leverages(&self.matrix, first, inverse, &mut sums);
            }
        }
        sums
    }

    /// With a triangle for each level of the tree, if there is a tree.
    fn work_space(&self, side: usize) -> (Vec<LowerTriangle>, Sorted, Excess) {
        let Coding { cap, members } = self.coding;
        let levels = if cap > 0 { 0..members + 1 } else { 0..0 };
        (levels.map(|_| LowerTriangle::zeros(side)).collect(), Sorted::new(cap), Excess::default())
    }
}

/// The packed `inverses` as the kernels want them.
pub(super) fn triangles(inverses: MatRef<'_, f64>, rank: usize) -> Vec<LowerTriangle> {
    parallel::map(inverses.col_iter().collect(), inverses.nrows(), |inverse| {
        let mut triangle = LowerTriangle::zeros(rank);
        triangle.set_packed(&Vec::from_iter(inverse.iter().copied()));
        triangle
    })
}

/// The sorted rows as a tree, which branches on one member's count at each level.
struct Tree<'a> {
    sorted: &'a Sorted,
    rows: Listed<'a>,
}

impl Tree<'_> {
    /// Adds the rows of `branch` once to `total`, and as often as they count to the `grams` of the
    /// members that it has yet to branch on.
    fn add_grams(
        &self,
        branch: Range<usize>,
        total: &mut LowerTriangle,
        grams: &mut [LowerTriangle],
        spare: &mut [LowerTriangle],
    ) {
        let entries = self.sorted.entries(&branch);
        match (grams, spare) {
            _ if entries.is_empty() => {}
            ([gram, grams @ ..], [running, spare @ ..]) => {
                // Counts fall from branch to branch, so a row of count w is in w running sums.
                running.clear();
                for (count, branch) in self.sorted.branches(branch) {
                    self.add_grams(branch, running, grams, spare);
                    if count > 0 { gram.add(running) } else { total.add(running) }
                }
            }
            _ => total.add_gram(self.rows.part(entries)),
        }
    }

    /// Hands `visit` the rows of each pattern in `branch`, with `base` plus their counts times the
    /// `inverses` of the members that it has yet to branch on.
    fn for_each_pattern(
        &self,
        branch: Range<usize>,
        base: &LowerTriangle,
        inverses: &[LowerTriangle],
        spare: &mut [LowerTriangle],
        visit: &mut impl FnMut(&LowerTriangle, Listed<'_>),
    ) {
        let ([inverse, inverses @ ..], [pooled, spare @ ..]) = (inverses, spare) else {
            return visit(base, self.rows.part(self.sorted.entries(&branch)));
        };
        for (count, branch) in self.sorted.branches(branch) {
            if self.sorted.entries(&branch).is_empty() {
                continue;
            }
            if count > 0 {
                pooled.set_sum(base, count.into(), inverse);
            }
            self.for_each_pattern(
                branch,
                if count > 0 { pooled } else { base },
                inverses,
                spare,
                visit,
            );
        }
    }
}
