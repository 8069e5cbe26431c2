//! What a kernel is asked to draw.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::cell::Cell;
use crate::error::Error;
use crate::matrix::{Cells, Shape};
use crate::seed::Seed;
use crate::threads;

/// From this mean count on, bytes are not worth trying.
const CROWDED: usize = 230;

/// A run of units, and how many draws each resample takes from it.
#[derive(Debug)]
pub(crate) struct Stratum {
    pub(crate) units: Range<usize>,
    pub(crate) size: usize,
}

impl Stratum {
    /// Under balance, the total count of every unit, and how many units get one more.
    pub(crate) fn totals(&self, bags: usize) -> (usize, usize) {
        let draws = self.size * bags;
        (draws / self.units.len(), draws % self.units.len())
    }
}

/// A checked plan. A kernel writes the units' counts at the front of each resample.
#[derive(Debug)]
pub(crate) struct Design {
    pub(crate) shape: Shape,
    pub(crate) strata: Vec<Stratum>,
    pub(crate) seed: Seed,
}

impl Design {
    /// The number of units in all strata.
    pub(super) fn units(&self) -> usize {
        self.strata.last().map_or(0, |stratum| stratum.units.end)
    }

    /// The draw in bytes, or the same draw in floats if a byte wrapped around.
    pub(super) fn narrowest(
        &self,
        bytes: impl Fn(&Self) -> Result<Buffer<u8>, Error>,
        floats: impl Fn(&Self) -> Result<Buffer<f64>, Error>,
    ) -> Result<Cells, Error> {
        let crowded = |stratum: &Stratum| stratum.size / stratum.units.len() >= CROWDED;
        if self.strata.iter().any(crowded) {
            return floats(self).map(Cells::Floats);
        }
        let mut cells = bytes(self)?;
        let sizes = self.strata.iter().map(|stratum| stratum.size);
        let size: usize = sizes.clone().sum();
        let intact = |_, counts: &mut [u8]| u8::total(&counts[..self.units()]) == size;
        if sizes.max() <= Some(u8::MAX.into())
            || !threads::map_chunks(&mut cells, self.shape.rows, intact).contains(&false)
        {
            return Ok(Cells::Bytes(cells));
        }
        drop(cells);
        floats(self).map(Cells::Floats)
    }
}
