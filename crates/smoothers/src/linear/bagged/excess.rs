//! The rows whose count in one resample is above a cap. With a cap of 0, those that it holds.

use std::ops::Range;

use numeric::Buffer;
use numeric::quadratic::{LowerTriangle, RowMatrix};
use numeric::vector::{bits_above, push_set_bits, vectorized};
use resample::Counts;

#[derive(Default)]
pub(super) struct Excess {
    /// From the first row.
    offsets: Vec<u32>,
    /// How far each row is above the cap.
    counts: Vec<f64>,
    weighted_rows: Buffer<f64>,
}

impl Excess {
    pub(super) fn list(&mut self, cap: u8, member: Counts<'_>, rows: &Range<usize>) {
        let Self { offsets, counts, .. } = self;
        offsets.clear();
        counts.clear();
        if let Some(bytes) = member.as_bytes().map(|bytes| &bytes[rows.clone()]) {
            vectorized(
                #[inline(always)]
                || push_offsets_above(cap, bytes, offsets),
            );
            counts.extend(offsets.iter().map(|&at| f64::from(bytes[at as usize] - cap)));
        } else {
            let excess = |&offset: &u32| member.get(rows.start + offset as usize) - f64::from(cap);
            offsets.extend((0..rows.len() as u32).filter(|offset| excess(offset) > 0.0));
            counts.extend(offsets.iter().map(excess));
        }
    }

    /// Adds the rows to `gram`. They start at row `first` of `matrix`.
    pub(super) fn add_gram(&mut self, matrix: &RowMatrix, first: usize, gram: &mut LowerTriangle) {
        let rows = matrix.listed(first, &self.offsets);
        gram.add_weighted_gram(rows, &self.counts, &mut self.weighted_rows);
    }

    /// Adds each row's excess times its quadratic form to its entry of `sums`.
    pub(super) fn add_leverages(
        &self,
        matrix: &RowMatrix,
        first: usize,
        inverse: &LowerTriangle,
        sums: &mut [f64],
    ) {
        inverse.add_forms(matrix.listed(first, &self.offsets), Some(&self.counts), sums);
    }
}

/// Compares a line of counts at a time, since a branch on each would often be mispredicted.
#[inline(always)]
fn push_offsets_above(cap: u8, counts: &[u8], offsets: &mut Vec<u32>) {
    let (lines, rest) = counts.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    for index in 0..=lines.len() {
        let above = bits_above(lines.get(index).unwrap_or(&last), cap);
        push_set_bits::<4>(offsets, 64 * index as u32, above);
    }
}
