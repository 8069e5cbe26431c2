//! The rows whose count in one resample is above a cap. With a cap of 0, those that it holds.

use std::ops::Range;

use numeric::quadratic::{RowMatrix, Triangle};
use numeric::vector::vectorized;
use resample::Counts;

/// Offsets are written this many at a time, needed or not: a branch on each would be mispredicted.
const WRITTEN: usize = 4;

#[derive(Default)]
pub(super) struct Excess {
    /// Offsets from the first row: one for each of `counts`, and then stale ones.
    offsets: Vec<u32>,
    /// How far each row is above the cap.
    counts: Vec<f64>,
    forms: Vec<f64>,
}

impl Excess {
    pub(super) fn list(&mut self, cap: u8, member: Counts<'_>, rows: &Range<usize>) {
        let Self { offsets, counts, .. } = self;
        offsets.resize(offsets.len().max(rows.len() + WRITTEN), 0);
        counts.clear();
        if let Some(bytes) = member.as_bytes().map(|bytes| &bytes[rows.clone()]) {
            let found = vectorized(
                #[inline(always)]
                || write_offsets_above(cap, bytes, offsets),
            );
            counts.extend(offsets[..found].iter().map(|&at| f64::from(bytes[at as usize] - cap)));
            return;
        }
        for (offset, row) in
            (0..).zip(rows.clone()).filter(|&(_, row)| member.get(row) > cap.into())
        {
            offsets[counts.len()] = offset;
            counts.push(member.get(row) - f64::from(cap));
        }
    }

    /// Adds the rows to `gram`. They start at row `first` of `matrix`.
    pub(super) fn add_gram(&self, matrix: &RowMatrix, first: usize, gram: &mut Triangle) {
        gram.add_weighted_gram(
            matrix.listed(first, &self.offsets[..self.counts.len()]),
            &self.counts,
        );
    }

    /// Adds each row's excess times its quadratic form to its entry of `sums`.
    pub(super) fn add_leverages(
        &mut self,
        matrix: &RowMatrix,
        first: usize,
        inverse: &Triangle,
        sums: &mut [f64],
    ) {
        let offsets = &self.offsets[..self.counts.len()];
        self.forms.resize(offsets.len(), 0.0);
        inverse.forms(matrix.listed(first, offsets), &mut self.forms);
        for ((&offset, count), form) in offsets.iter().zip(&self.counts).zip(&self.forms) {
            sums[offset as usize] += count * form;
        }
    }
}

/// Gives how many there are.
#[inline(always)]
fn write_offsets_above(cap: u8, counts: &[u8], offsets: &mut [u32]) -> usize {
    let (lines, rest) = counts.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut found = 0;
    for index in 0..=lines.len() {
        let mut above = 0_u64;
        for (bit, &count) in lines.get(index).unwrap_or(&last).iter().enumerate() {
            above |= u64::from(count > cap) << bit;
        }
        let mut at = found;
        found += above.count_ones() as usize;
        loop {
            for offset in &mut offsets[at..at + WRITTEN] {
                *offset = 64 * index as u32 + above.trailing_zeros();
                above &= above.wrapping_sub(1);
            }
            at += WRITTEN;
            if above == 0 {
                break;
            }
        }
    }
    found
}
