//! The cells of one column, as they are collected.

use std::collections::TryReserveError;

use numeric::vector::vectorized;

use crate::cell;
use crate::decimal::{Forms, Witness};
use crate::grid::Grid;
use crate::lanes::{LANES, Lanes, Shape};
use crate::number::{self, Evidence, Mark};
use crate::plain;
use crate::texts::Texts;

#[derive(Debug, Clone)]
pub(crate) enum Cells {
    Numbers(Numbers),
    Text(Texts),
}

impl Cells {
    pub(crate) fn push(&mut self, field: &[u8]) {
        match self {
            Self::Numbers(numbers) => numbers.push(cell::text(field)),
            Self::Text(texts) => texts.push(cell::text(field)),
        }
    }

    /// Adds a whole column of a grid.
    pub(crate) fn extend(&mut self, grid: &Grid, column: usize, lanes: &mut Lanes) {
        match self {
            Self::Numbers(numbers) => vectorized(
                #[inline(always)]
                || numbers.extend(grid, column, lanes),
            ),
            Self::Text(texts) => texts.extend(grid, column),
        }
    }

    /// Makes room for later rows, once these have been appended to the earlier ones.
    pub(crate) fn clear(&mut self) {
        match self {
            Self::Numbers(numbers) => numbers.clear(),
            Self::Text(texts) => texts.clear(),
        }
    }

    /// Adds the cells of later rows. Numbers that need room take it for `expected_rows` at once.
    pub(crate) fn append(
        &mut self,
        later: &Self,
        expected_rows: usize,
    ) -> Result<(), TryReserveError> {
        match (self, later) {
            (Self::Numbers(numbers), Self::Numbers(later)) => numbers.append(later, expected_rows),
            (Self::Text(texts), Self::Text(later)) => texts.append(later),
            _ => unreachable!("every chunk starts from the same empty columns"),
        }
    }
}

/// A column of numbers, in which a missing value or a word is NaN.
#[derive(Debug, Clone)]
pub(crate) struct Numbers {
    /// The decimal mark with which ambiguous numbers are read.
    pub mark: Mark,
    pub values: Vec<f64>,
    /// The indices of the values that are NaN.
    pub missing: Vec<u32>,
    pub forms: Forms,
    pub first_word: Option<Witness>,
    /// Numbers up to this shape can add nothing to the forms of the column.
    known: Shape,
}

impl Numbers {
    pub(crate) fn new(mark: Mark) -> Self {
        Self {
            mark,
            values: Vec::new(),
            missing: Vec::new(),
            forms: Forms::default(),
            first_word: None,
            known: Shape::Zero,
        }
    }

    #[inline(always)]
    fn extend(&mut self, grid: &Grid, column: usize, lanes: &mut Lanes) {
        self.values.reserve(grid.rows());
        for row in (0..grid.rows()).step_by(LANES) {
            let (index, count) = (self.values.len(), LANES.min(grid.rows() - row));
            lanes.read(grid, column, row..row + count, self.mark.symbol() as u8);
            self.values.extend_from_slice(&lanes.values[..count]);
            let mut unknown = lanes.beyond(self.known) & (u64::MAX >> (64 - count));
            while unknown != 0 {
                let lane = unknown.trailing_zeros() as usize;
                unknown &= unknown - 1;
                if lanes.shapes[lane] > self.known {
                    let text = grid.content(grid.places(column)(row + lane));
                    self.values[index + lane] = self.study(index + lane, &text);
                }
            }
        }
    }

    /// What is known stays, since the earlier rows have shown it.
    fn clear(&mut self) {
        self.values.clear();
        self.missing.clear();
        (self.forms, self.first_word) = Default::default();
    }

    fn push(&mut self, text: &str) {
        let value = self.study(self.values.len(), text);
        self.values.push(value);
    }

    /// The value of any trimmed cell, after noting what it shows about the column.
    #[inline(never)]
    fn study(&mut self, index: usize, text: &str) -> f64 {
        if self.known == Shape::Decimal
            && self.mark == Mark::Point
            && let Some(value) = plain::parse(text.as_bytes())
        {
            return value;
        }
        let number = if cell::is_missing(text) { None } else { number::parse(text, self.mark) };
        let Some((value, form)) = number else {
            if self.first_word.is_none() && !cell::is_missing_number(text) {
                self.first_word = Some(Witness { index, text: text.to_owned() });
            }
            self.missing.push(index as u32);
            return f64::NAN;
        };
        // A bare 0 is at home among percentages and under either mark.
        if value != 0.0 {
            self.forms.record(form, index, text);
        }
        self.known = self.known.max(match form.evidence {
            _ if value == 0.0 || form.unit.is_some() => Shape::Zero,
            Evidence::Proves(mark) if mark == self.mark => Shape::Decimal,
            Evidence::Ambiguous(mark) if mark == self.mark => Shape::Ambiguous,
            _ => Shape::Integer,
        });
        value
    }

    fn append(&mut self, later: &Self, expected_rows: usize) -> Result<(), TryReserveError> {
        let offset = self.values.len();
        if self.values.capacity() < offset + later.values.len() {
            self.values
                .try_reserve_exact(later.values.len().max(expected_rows.saturating_sub(offset)))?;
        }
        self.values.extend_from_slice(&later.values);
        self.missing.extend(later.missing.iter().map(|index| offset as u32 + index));
        self.forms.append(&later.forms, offset);
        if let (None, Some(word)) = (&self.first_word, &later.first_word) {
            self.first_word = Some(Witness { index: offset + word.index, text: word.text.clone() });
        }
        Ok(())
    }
}
