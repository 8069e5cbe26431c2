//! Schemes that draw each resample on its own.

use rand::{Rng, RngExt};
use rand_distr::{Binomial, Exp1};

use super::design::Design;
use super::uniform::indices;
use crate::buffer::Buffer;
use crate::cell::Cell;
use crate::error::Error;
use crate::matrix::Cells;
use crate::seed::Generator;

/// Cells drawn into at a time. They stay in the first cache, and five indices fit in a word.
const BLOCK: usize = 4096;
const DRAWS_PER_WORD: usize = 5;

pub(crate) fn bootstrap(design: &Design) -> Result<Cells, Error> {
    design.narrowest(
        |design| each_resample(design, with_replacement),
        |design| each_resample(design, with_replacement),
    )
}

pub(crate) fn subsample(design: &Design) -> Result<Cells, Error> {
    each_resample(design, without_replacement).map(Cells::Bytes)
}

pub(crate) fn bayesian(design: &Design) -> Result<Cells, Error> {
    each_resample(design, flat_dirichlet).map(Cells::Floats)
}

fn each_resample<T: Cell>(
    design: &Design,
    draw: impl Fn(&mut Generator, &mut [T], usize) + Sync,
) -> Result<Buffer<T>, Error> {
    design.shape.build(|bag, counts| {
        let mut rng = design.seed.child(bag as u64).rng();
        for stratum in &design.strata {
            draw(&mut rng, &mut counts[stratum.units.clone()], stratum.size);
        }
    })
}

/// Overwrites `counts` with a uniform multinomial of total `size`.
#[inline]
pub(super) fn with_replacement<T: Cell>(rng: &mut Generator, counts: &mut [T], mut size: usize) {
    let mut cells_left = counts.len();
    for block in counts.chunks_mut(BLOCK) {
        let share = if block.len() == cells_left {
            size
        } else {
            let law = Binomial::new(size as u64, BLOCK as f64 / cells_left as f64);
            rng.sample(law.expect("a block is a part of the cells left")) as usize
        };
        scatter(rng, block, share);
        size -= share;
        cells_left -= block.len();
    }
}

fn scatter<T: Cell>(shared: &mut Generator, block: &mut [T], draws: usize) {
    // A local copy of the state stays in registers across the stores.
    let mut rng = shared.clone();
    let bounds = [block.len(); DRAWS_PER_WORD];
    block.fill(0.into());
    for _ in 0..draws / DRAWS_PER_WORD {
        for index in indices(&mut rng, bounds) {
            block[index].increment();
        }
    }
    for &index in &indices(&mut rng, bounds)[..draws % DRAWS_PER_WORD] {
        block[index].increment();
    }
    *shared = rng;
}

/// Overwrites `present` with a uniform choice of `size` ones among zeros.
///
/// A coin per cell comes close to `size`; flipping uniformly chosen cells makes up the rest. No
/// step favours a cell, so every subset is equally likely whatever the coin's bias.
pub(super) fn without_replacement(rng: &mut Generator, present: &mut [u8], size: usize) {
    let cells = present.len();
    if size == cells {
        return present.fill(1);
    }
    let threshold = (256.0 * size as f64 / cells as f64).round() as u8;
    let mut ones = 0;
    for block in present.chunks_mut(BLOCK) {
        rng.fill_bytes(block);
        for cell in &mut *block {
            *cell = u8::from(*cell < threshold);
        }
        ones += u8::total(block);
    }
    let wanted = u8::from(ones < size);
    let mut flips = ones.abs_diff(size);
    while flips > 0 {
        let [index] = indices(rng, [cells]);
        flips -= usize::from(present[index] != wanted);
        present[index] = wanted;
    }
}

fn flat_dirichlet(rng: &mut Generator, counts: &mut [f64], size: usize) {
    let mut total = 0.0;
    for count in &mut *counts {
        *count = rng.sample(Exp1);
        total += *count;
    }
    let mean = total / size as f64;
    for count in counts {
        *count /= mean;
    }
}
