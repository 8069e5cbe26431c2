//! The cells of one column, as they are collected.

use std::collections::TryReserveError;
use std::ops::Range;

use crate::decimal::{Forms, Witness};
use crate::grid::Grid;
use crate::number::{self, Evidence, Mark};
use crate::texts::Texts;
use crate::{cell, plain};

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
    pub(crate) fn extend(&mut self, grid: &Grid, column: usize) {
        let places = grid.cells(column);
        match self {
            Self::Numbers(numbers) => numbers.extend(grid.text, places),
            Self::Text(texts) => places.for_each(|place| texts.push(cell::trim(&grid.text[place]))),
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
    /// The number of NaN among the values.
    pub missing: usize,
    pub forms: Forms,
    pub first_word: Option<Witness>,
    known: Known,
}

/// The plain numbers that can add nothing to a column's forms. Each kind includes the ones before.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Known {
    None,
    Integers,
    Ambiguous,
    All,
}

impl Numbers {
    pub(crate) fn new(mark: Mark) -> Self {
        Self {
            mark,
            values: Vec::new(),
            missing: 0,
            forms: Forms::default(),
            first_word: None,
            known: Known::None,
        }
    }

    fn extend(&mut self, text: &str, places: impl ExactSizeIterator<Item = Range<usize>>) {
        let (mark, offset) = (self.mark.symbol() as u8, self.values.len());
        let mut values = std::mem::take(&mut self.values);
        values.resize(offset + places.len(), 0.0);
        for (index, (value, place)) in values[offset..].iter_mut().zip(places).enumerate() {
            let rest = &text.as_bytes()[place.start..];
            let length = place.end - place.start;
            *value = match rest
                .first_chunk()
                .and_then(|window| plain::decimal(window, length, mark))
            {
                Some((value, has_mark)) if self.knows(has_mark, rest, length) || value == 0.0 => {
                    value
                }
                _ => self.study(offset + index, cell::trim(&text[place])),
            };
        }
        self.values = values;
    }

    /// Whether a plain number with this column's mark, or with none, tells nothing new.
    #[inline]
    fn knows(&self, has_mark: bool, text: &[u8], length: usize) -> bool {
        self.known >= if has_mark { Known::All } else { Known::Integers }
            || self.known == Known::Ambiguous && number::proves_nothing(&text[..length])
    }

    fn push(&mut self, text: &str) {
        let value = self.study(self.values.len(), text);
        self.values.push(value);
    }

    /// The value of any cell, after noting what it shows about the column.
    #[inline(never)]
    fn study(&mut self, index: usize, text: &str) -> f64 {
        if self.known == Known::All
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
            self.missing += 1;
            return f64::NAN;
        };
        // A bare 0 is at home among percentages and under either mark.
        if value != 0.0 {
            self.forms.record(form, index, text);
        }
        self.known = self.known.max(match form.evidence {
            _ if value == 0.0 || form.unit.is_some() => Known::None,
            Evidence::Proves(mark) if mark == self.mark => Known::All,
            Evidence::Ambiguous(mark) if mark == self.mark => Known::Ambiguous,
            _ => Known::Integers,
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
        self.missing += later.missing;
        self.forms.append(&later.forms, offset);
        if let (None, Some(word)) = (&self.first_word, &later.first_word) {
            self.first_word = Some(Witness { index: offset + word.index, text: word.text.clone() });
        }
        Ok(())
    }
}
