//! Storage for a matrix of counts, one resample after another.

use rayon::prelude::*;

use crate::error::Error;
use crate::limits::{MAX_BAGS, MAX_BYTES, MAX_ROWS};

/// Below this many steps of work, rayon is never touched.
const PARALLEL_WORK: usize = 1 << 18;

/// A type that a count is stored in.
pub(crate) trait Cell: bytemuck::Pod + Send + Sync + From<u8> + Into<f64> {
    /// Adds one. A byte wraps around, which the caller detects from the total.
    fn increment(&mut self);
}

impl Cell for u8 {
    #[inline(always)]
    fn increment(&mut self) {
        *self = self.wrapping_add(1);
    }
}

impl Cell for f64 {
    #[inline(always)]
    fn increment(&mut self) {
        *self += 1.0;
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Cells {
    Bytes(Vec<u8>),
    Floats(Vec<f64>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) rows: usize,
    pub(crate) bags: usize,
}

impl Shape {
    /// Refuses a matrix that is empty, or past the limits at `cost` bytes or draws a cell.
    pub(crate) fn check(self, cost: f64) -> Result<(), Error> {
        let Self { rows, bags } = self;
        let most = (MAX_BYTES as f64 / (rows as f64 * cost)) as u64;
        match () {
            () if rows == 0 => Err(Error::NoRows),
            () if rows > MAX_ROWS => Err(Error::TooManyRows(rows)),
            () if bags == 0 || bags > MAX_BAGS => Err(Error::Bags(bags)),
            () if bags as u64 > most => Err(Error::TooLarge { rows, bags, most }),
            () => Ok(()),
        }
    }

    /// A matrix of zeros, or an error where `vec!` would abort.
    pub(crate) fn zeros<T: Cell>(self) -> Result<Vec<T>, Error> {
        self.check(size_of::<T>() as f64)?;
        let Self { rows, bags } = self;
        rows.checked_mul(bags)
            .and_then(|cells| bytemuck::try_zeroed_vec(cells).ok())
            .ok_or(Error::OutOfMemory { rows, bags })
    }

    /// A matrix whose resamples start at zero and are each written by `fill(bag, counts)`.
    pub(crate) fn build<T: Cell>(
        self,
        fill: impl Fn(usize, &mut [T]) + Sync,
    ) -> Result<Vec<T>, Error> {
        let mut cells = self.zeros()?;
        let fill = |(bag, counts)| fill(bag, counts);
        if cells.len() < PARALLEL_WORK {
            cells.chunks_mut(self.rows).enumerate().for_each(fill);
        } else {
            cells.par_chunks_mut(self.rows).enumerate().for_each(fill);
        }
        Ok(cells)
    }
}

impl Cells {
    /// The counts of `picked` rows out of `shape.rows`. Every index must be in range.
    pub(crate) fn gather(&self, shape: Shape, picked: &[u32]) -> Result<Self, Error> {
        fn gather<T: Cell>(cells: &[T], shape: Shape, picked: &[u32]) -> Result<Vec<T>, Error> {
            let rows = picked.len();
            Shape { rows, ..shape }.build(|bag, counts| {
                let source = &cells[bag * shape.rows..][..shape.rows];
                for (count, &row) in counts.iter_mut().zip(picked) {
                    *count = source[row as usize];
                }
            })
        }
        match self {
            Self::Bytes(cells) => gather(cells, shape, picked).map(Self::Bytes),
            Self::Floats(cells) => gather(cells, shape, picked).map(Self::Floats),
        }
    }
}
