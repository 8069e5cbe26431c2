//! The draws themselves, on units laid out one stratum after another.

use std::ops::Range;

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::Exp1;

use crate::cells::{Cell, Cells, Shape};
use crate::error::Error;
use crate::seed::{Generator, Seed};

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

/// A checked plan. The rows of `shape` are units.
#[derive(Debug)]
pub(crate) struct Design {
    pub(crate) shape: Shape,
    pub(crate) strata: Vec<Stratum>,
    pub(crate) seed: Seed,
}

impl Design {
    fn independent<T: Cell>(
        &self,
        fill: impl Fn(&mut Generator, &mut [T], usize) + Sync,
    ) -> Result<Vec<T>, Error> {
        self.shape.build(|bag, counts| {
            let mut rng = self.seed.child(bag as u64).rng();
            for stratum in &self.strata {
                fill(&mut rng, &mut counts[stratum.units.clone()], stratum.size);
            }
        })
    }

    fn whole(
        &self,
        bytes: Vec<u8>,
        floats: impl Fn() -> Result<Vec<f64>, Error>,
    ) -> Result<Cells, Error> {
        let draws = self.strata.iter().map(|stratum| stratum.size).sum::<usize>() * self.shape.bags;
        if bytes.iter().map(|&count| usize::from(count)).sum::<usize>() == draws {
            Ok(Cells::Bytes(bytes))
        } else {
            floats().map(Cells::Floats)
        }
    }

    pub(crate) fn bootstrap(&self) -> Result<Cells, Error> {
        fn fill<T: Cell>(rng: &mut Generator, counts: &mut [T], size: usize) {
            for _ in 0..size {
                counts[rng.random_range(0..counts.len())].increment();
            }
        }
        self.whole(self.independent(fill)?, || self.independent(fill))
    }

    pub(crate) fn subsample(&self) -> Result<Vec<u8>, Error> {
        self.independent(|rng, counts, size| {
            counts[..size].fill(1);
            counts.shuffle(rng);
        })
    }

    pub(crate) fn bayesian(&self) -> Result<Vec<f64>, Error> {
        self.independent(|rng, counts: &mut [f64], size| {
            counts.fill_with(|| rng.sample(Exp1));
            let scale = size as f64 / counts.iter().sum::<f64>();
            counts.iter_mut().for_each(|count| *count *= scale);
        })
    }

    pub(crate) fn balanced_bootstrap(&self) -> Result<Cells, Error> {
        self.whole(self.dealt(true)?, || self.dealt(true))
    }

    pub(crate) fn balanced_subsample(&self) -> Result<Vec<u8>, Error> {
        self.dealt(false)
    }

    fn dealt<T: Cell>(&self, replace: bool) -> Result<Vec<T>, Error> {
        let mut cells = self.shape.zeros::<T>()?;
        let mut rng = self.seed.rng();
        for stratum in &self.strata {
            let mut units: Vec<u32> = stratum.units.clone().map(|unit| unit as u32).collect();
            units.shuffle(&mut rng);
            let mut deck: Vec<u32> =
                units.iter().copied().cycle().take(stratum.size * self.shape.bags).collect();
            if replace {
                deck.shuffle(&mut rng);
            }
            for (counts, hand) in cells.chunks_mut(self.shape.rows).zip(deck.chunks(stratum.size)) {
                hand.iter().for_each(|&unit| counts[unit as usize].increment());
            }
        }
        Ok(cells)
    }

    pub(crate) fn leave_one_out(&self) -> Result<Vec<u8>, Error> {
        self.shape.build(|bag, counts| {
            counts.fill(1);
            counts[bag] = 0;
        })
    }

    pub(crate) fn k_fold(&self) -> Result<Vec<u8>, Error> {
        let mut rng = self.seed.rng();
        let mut folds: Vec<usize> =
            (0..self.shape.rows).map(|unit| unit % self.shape.bags).collect();
        for stratum in &self.strata {
            folds[stratum.units.clone()].shuffle(&mut rng);
        }
        self.shape.build(|bag, counts| {
            for (count, &fold) in counts.iter_mut().zip(&folds) {
                *count = u8::from(fold != bag);
            }
        })
    }
}
