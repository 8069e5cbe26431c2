//! Schemes that fix each unit's total as well as each resample's size.
//!
//! Picture a deck with one card per draw, each bearing a unit. A small deck is shuffled and dealt.
//! In a large one, every unit *spreads* its cards over the resamples on its own, in cache and in
//! parallel; the few cards by which resamples overshoot are then moved to *level* them. Neither
//! step favours a card, so with replacement every deal is equally likely, as after a shuffle.

use std::iter::repeat_n;

use rand::seq::SliceRandom;

use super::design::{Design, Stratum};
use super::independent::{with_replacement, without_replacement};
use super::uniform::indices;
use crate::buffer::Buffer;
use crate::cell::Cell;
use crate::error::Error;
use crate::matrix::Cells;
use crate::seed::{Generator, Seed};
use crate::threads;

/// The largest deck that is shuffled outright. It stays in the second cache.
const DECK_CARDS: usize = 1 << 18;
/// A card is a byte.
const DECK_UNITS: usize = 256;
/// Units spread before their counts are copied out: a cache line of each resample.
const TILE: usize = 64;
/// The most pieces of parallel work in a stratum.
const BANDS: usize = 64;

pub(crate) fn balanced_bootstrap(design: &Design) -> Result<Cells, Error> {
    fn draw<T: Cell>(design: &Design) -> Result<Buffer<T>, Error> {
        each_stratum(design, |mut table| {
            if table.extra.len() <= DECK_UNITS && table.cards() <= DECK_CARDS {
                table.deal();
            } else {
                table.spread(with_replacement);
                table.level(pick_card);
            }
        })
    }
    design.narrowest(draw, draw)
}

pub(crate) fn balanced_subsample(design: &Design) -> Result<Cells, Error> {
    let cells = each_stratum(design, |mut table| {
        table.spread(without_replacement);
        table.level(pick_missing_unit);
    });
    cells.map(Cells::Bytes)
}

/// One stratum's part of the matrix, and the margins that it must meet.
struct Table<'a, T> {
    resamples: Vec<&'a mut [T]>,
    /// The sum of each resample.
    size: usize,
    /// The sum of each unit, before `extra`.
    total: usize,
    /// 1 for the units, chosen at random, that take the remainder of the cards.
    extra: Vec<u8>,
    seed: Seed,
    rng: Generator,
}

fn each_stratum<T: Cell>(design: &Design, draw: impl Fn(Table<T>)) -> Result<Buffer<T>, Error> {
    let mut cells = design.shape.zeros()?;
    for (index, stratum) in design.strata.iter().enumerate() {
        let resamples = cells.chunks_mut(design.shape.rows);
        let resamples = resamples.map(|counts| &mut counts[stratum.units.clone()]);
        draw(Table::new(resamples.collect(), stratum, design.seed.child(index as u64)));
    }
    Ok(cells)
}

impl<'a, T: Cell> Table<'a, T> {
    fn new(resamples: Vec<&'a mut [T]>, stratum: &Stratum, seed: Seed) -> Self {
        let mut rng = seed.rng();
        let (total, remainder) = stratum.totals(resamples.len());
        let mut extra = vec![0; stratum.units.len()];
        without_replacement(&mut rng, &mut extra, remainder);
        Self { resamples, size: stratum.size, total, extra, seed, rng }
    }

    fn cards(&self) -> usize {
        self.size * self.resamples.len()
    }

    /// A Fisher-Yates shuffle that counts each card as it leaves the deck.
    fn deal(&mut self) {
        let mut deck = Vec::with_capacity(self.cards());
        for (unit, &extra) in self.extra.iter().enumerate() {
            deck.extend(repeat_n(unit as u8, self.total + usize::from(extra)));
        }
        let (deck, mut rng) = (deck.as_mut_slice(), self.rng.clone());
        let mut left = deck.len();
        for counts in &mut self.resamples {
            let (counts, end) = (&mut **counts, left - self.size);
            let mut take = |index: usize, left: &mut usize| {
                *left -= 1;
                let card = deck[index];
                deck[index] = deck[*left];
                counts[usize::from(card)].increment();
            };
            while left >= end + 3 {
                for index in indices(&mut rng, [left, left - 1, left - 2]) {
                    take(index, &mut left);
                }
            }
            while left > end {
                take(indices(&mut rng, [left])[0], &mut left);
            }
        }
    }

    /// Gives every unit its total, by running an independent kernel across the resamples.
    fn spread(&mut self, draw: impl Fn(&mut Generator, &mut [T], usize) + Sync) {
        let (units, bags) = (self.extra.len(), self.resamples.len());
        let width = units.div_ceil(BANDS).next_multiple_of(2 * TILE);
        let mut bands: Vec<_> =
            (self.extra.chunks(width)).map(|extra| (extra, Vec::with_capacity(bags))).collect();
        for counts in &mut self.resamples {
            for ((_, band), piece) in bands.iter_mut().zip(counts.chunks_mut(width)) {
                band.push(piece);
            }
        }
        threads::map(&mut bands, units * bags, |index, (extra, band)| {
            let mut rng = self.seed.child(index as u64).rng();
            let mut tile = vec![T::from(0); TILE.min(extra.len()) * bags];
            for (step, extra) in extra.chunks(TILE).enumerate() {
                for (across, &extra) in tile.chunks_exact_mut(bags).zip(extra) {
                    draw(&mut rng, across, self.total + usize::from(extra));
                }
                transpose(&tile[..extra.len() * bags], band, step * TILE);
            }
        });
    }

    /// Gives every resample its size. `pick(rng, from, largest, to)` chooses the unit to move, where
    /// `largest` bounds the counts of `from`.
    fn level(&mut self, pick: impl Fn(&mut Generator, &[T], usize, &[T]) -> usize) {
        let (size, work) = (self.size, self.extra.len() * self.resamples.len());
        let summaries = threads::map(&mut self.resamples, work, |_, counts| {
            let total = T::total(counts);
            (total, if total > size { T::largest(counts) } else { 0 })
        });
        let mut vacancies: Vec<u32> = Vec::new();
        for (bag, &(total, _)) in summaries.iter().enumerate() {
            vacancies.extend(repeat_n(bag as u32, size.saturating_sub(total)));
        }
        vacancies.shuffle(&mut self.rng);
        let mut vacancies = vacancies.into_iter().map(|bag| bag as usize);
        for (from, &(total, largest)) in summaries.iter().enumerate() {
            for to in vacancies.by_ref().take(total.saturating_sub(size)) {
                let unit = pick(&mut self.rng, self.resamples[from], largest, self.resamples[to]);
                self.resamples[from][unit].decrement();
                self.resamples[to][unit].increment();
            }
        }
    }
}

/// Copies `tile`, which holds one unit after another, into `resamples` from unit `first` on.
fn transpose<T: Cell>(tile: &[T], resamples: &mut [&mut [T]], first: usize) {
    let bags = resamples.len();
    for (bag, counts) in resamples.iter_mut().enumerate() {
        for (count, across) in counts[first..].iter_mut().zip(tile.chunks_exact(bags)) {
            *count = across[bag];
        }
    }
}

/// The unit on a uniformly chosen card of `from`.
fn pick_card<T: Cell>(rng: &mut Generator, from: &[T], largest: usize, _to: &[T]) -> usize {
    loop {
        let [unit, height] = indices(rng, [from.len(), largest]);
        if height < from[unit].whole() {
            return unit;
        }
    }
}

/// A uniformly chosen unit that `from` holds and `to` lacks. There is one, as `from` holds more.
fn pick_missing_unit(rng: &mut Generator, from: &[u8], _largest: usize, to: &[u8]) -> usize {
    loop {
        let [unit] = indices(rng, [from.len()]);
        if from[unit] > to[unit] {
            return unit;
        }
    }
}
