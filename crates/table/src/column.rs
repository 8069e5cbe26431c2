//! The cells of one column, as they are collected.

use std::collections::TryReserveError;

use crate::cell;
use crate::decimal::{Forms, Witness};
use crate::grid::Grid;
use crate::number::{self, Evidence, Mark};
use crate::plain::{self, Decimal};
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

    /// Fills empty cells with a whole column of a grid.
    pub(crate) fn fill(&mut self, grid: &Grid, column: usize) {
        match self {
            Self::Numbers(numbers) => numbers.fill(grid, column),
            Self::Text(texts) => *texts = Texts::shared(grid.text, grid.cells(column)),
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

    /// Takes two short passes, because a processor overlaps the cells of a short loop better.
    fn fill(&mut self, grid: &Grid, column: usize) {
        let (mark, bytes) = (self.mark.symbol() as u8, grid.text.as_bytes());
        let mut decimals = vec![None; grid.rows()];
        for (decimal, place) in decimals.iter_mut().zip(grid.cells(column)) {
            let window = bytes[place.start..].first_chunk();
            *decimal =
                window.and_then(|window| Decimal::read(window, place.end - place.start, mark));
        }
        let value = |(row, decimal): (usize, &Option<Decimal>)| {
            let value = decimal.filter(|&decimal| self.knows(decimal)).and_then(Decimal::value);
            value.unwrap_or_else(|| self.study(row, &grid.text[grid.cell(row, column)]))
        };
        self.values = decimals.iter().enumerate().map(value).collect();
    }

    /// Whether a number with this column's mark, or with none, tells nothing new.
    #[inline]
    fn knows(&self, decimal: Decimal) -> bool {
        self.known == Known::All
            || self.known >= Known::Integers && decimal.places == 0
            || self.known == Known::Ambiguous && decimal.may_be_thousands
            || decimal.mantissa == 0
    }

    fn push(&mut self, text: &str) {
        let value = self.study(self.values.len(), text);
        self.values.push(value);
    }

    /// The value of any cell, after noting what it shows about the column.
    #[inline(never)]
    fn study(&mut self, index: usize, text: &str) -> f64 {
        let text = cell::trim(text);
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
