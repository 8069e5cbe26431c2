//! The cells of one column, as they are collected.

use std::collections::TryReserveError;

use crate::cell;
use crate::decimal::{Forms, Witness};
use crate::number::{self, Evidence, Mark};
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
            forms: Forms::default(),
            first_word: None,
            known: Known::None,
        }
    }

    /// Whether a plain number, spelled with a point for this column's mark, tells nothing new.
    #[inline]
    pub(crate) fn knows(&self, plain: &[u8]) -> bool {
        match self.known {
            Known::All => true,
            Known::Ambiguous => number::proves_nothing(plain),
            Known::Integers => plain.iter().all(|&byte| byte != b'.'),
            Known::None => false,
        }
    }

    fn push(&mut self, text: &str) {
        let index = self.values.len();
        let Some((value, form)) = number::parse(text, self.mark) else {
            if self.first_word.is_none() && !cell::is_missing_number(text) {
                self.first_word = Some(Witness { index, text: text.to_owned() });
            }
            return self.values.push(f64::NAN);
        };
        self.values.push(value);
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
    }

    fn append(&mut self, later: &Self, expected_rows: usize) -> Result<(), TryReserveError> {
        let offset = self.values.len();
        if self.values.capacity() < offset + later.values.len() {
            self.values
                .try_reserve_exact(later.values.len().max(expected_rows.saturating_sub(offset)))?;
        }
        self.values.extend_from_slice(&later.values);
        self.forms.append(&later.forms, offset);
        if let (None, Some(word)) = (&self.first_word, &later.first_word) {
            self.first_word = Some(Witness { index: offset + word.index, text: word.text.clone() });
        }
        Ok(())
    }
}
