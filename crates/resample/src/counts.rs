//! A view of one resample.

/// The counts of one resample, one per row.
#[derive(Clone, Copy, Debug)]
pub struct Counts<'a>(pub(crate) Slice<'a>);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Slice<'a> {
    Bytes(&'a [u8]),
    Floats(&'a [f64]),
}

impl<'a> Counts<'a> {
    /// The number of rows, absent ones included.
    #[inline]
    #[allow(clippy::len_without_is_empty, reason = "a resample always has a row")]
    pub fn len(self) -> usize {
        match self.0 {
            Slice::Bytes(counts) => counts.len(),
            Slice::Floats(counts) => counts.len(),
        }
    }

    /// The count of `row`, or 0 past the end.
    #[inline]
    pub fn get(self, row: usize) -> f64 {
        match self.0 {
            Slice::Bytes(counts) => counts.get(row).map_or(0.0, |&count| count.into()),
            Slice::Floats(counts) => counts.get(row).copied().unwrap_or(0.0),
        }
    }

    /// The counts in row order.
    #[inline]
    pub fn iter(self) -> impl ExactSizeIterator<Item = f64> + Clone + 'a {
        (0..self.len()).map(move |row| self.get(row))
    }

    /// A copy of the counts.
    pub fn to_vec(self) -> Vec<f64> {
        let mut counts = vec![0.0; self.len()];
        self.copy_to(0, &mut counts);
        counts
    }

    /// The counts as stored, if the whole matrix is stored in bytes.
    #[inline]
    pub fn as_bytes(self) -> Option<&'a [u8]> {
        match self.0 {
            Slice::Bytes(counts) => Some(counts),
            Slice::Floats(_) => None,
        }
    }

    /// Fills `out` with the counts from `first_row` on, and with zeros past the last row.
    // Always inlined, so that the loop takes the vector width of a caller's run-time dispatch.
    #[inline(always)]
    pub fn copy_to(self, first_row: usize, out: &mut [f64]) {
        let start = first_row.min(self.len());
        let (out, past_end) = out.split_at_mut(out.len().min(self.len() - start));
        match self.0 {
            Slice::Bytes(counts) => {
                for (out, &count) in out.iter_mut().zip(&counts[start..]) {
                    *out = count.into();
                }
            }
            Slice::Floats(counts) => out.copy_from_slice(&counts[start..start + out.len()]),
        }
        past_end.fill(0.0);
    }

    /// [`copy_to`](Self::copy_to) for a caller that takes one block of many resamples after another.
    /// It also starts to load the next block, which a processor foresees for only a few.
    #[inline(always)]
    pub fn copy_block_to(self, first_row: usize, out: &mut [f64]) {
        self.copy_to(first_row, out);
        let later = self.as_bytes().and_then(|bytes| bytes.get(first_row..)?.get(out.len()..));
        numeric::vector::prefetch_start(later.unwrap_or_default(), out.len());
    }
}
