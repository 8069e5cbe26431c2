//! A few dozen listed rows, looked up once for all the passes that a kernel makes over them.

use super::rows::{LINE, Listed, RUN};
use crate::Buffer;

pub(super) struct Run<'a> {
    /// The values from the start of each row on.
    pub(super) rows: &'a [&'a [f64]],
    /// As many rows as there are in this run, from further on in the list.
    pub(super) upcoming: Listed<'a>,
}

/// Room for the rows of a run.
pub(super) type Starts<'a> = [&'a [f64]; RUN];

impl<'a> Run<'a> {
    /// The `listed` rows, where they lie.
    #[inline(always)]
    pub(super) fn new<'b>(listed: Listed<'b>, starts: &'a mut Starts<'b>) -> Self {
        for (start, &row) in starts.iter_mut().zip(listed.rows) {
            *start = listed.onward(row);
        }
        Self { rows: &starts[..listed.rows.len()], upcoming: listed.upcoming() }
    }

    /// The first `side` columns of the `listed` rows, copied into `room` times the roots of their
    /// `weights`. Weighing within a tile would take more registers than AVX2 has.
    #[inline(always)]
    pub(super) fn weighted<'b>(
        listed: Listed<'b>,
        side: usize,
        weights: &[f64],
        room: &'b mut Buffer<f64>,
        starts: &'a mut Starts<'b>,
    ) -> Self {
        let stride = side.next_multiple_of(LINE);
        let mut room = room.at_least(RUN * stride);
        for ((start, &row), weight) in starts.iter_mut().zip(listed.rows).zip(weights) {
            let (root, copy) = (weight.sqrt(), room.split_off_mut(..stride).unwrap_or_default());
            let lines = listed.start(row, stride).as_chunks::<LINE>().0;
            for (copy, line) in copy.as_chunks_mut::<LINE>().0.iter_mut().zip(lines) {
                *copy = line.map(|x| root * x);
            }
            *start = copy;
        }
        Self { rows: &starts[..listed.rows.len()], upcoming: listed.upcoming() }
    }
}
