//! A column whose meaning is known, over all rows of its file.

use std::borrow::Cow;

use estimator::Column;

use crate::cell::is_missing_number;
use crate::column::Numbers;
use crate::error::{Cell, Error};
use crate::factor::{self, Factor, Matching};
use crate::kind::Kind;
use crate::number::{Evidence, Mark, is_number};
use crate::texts::Texts;
use crate::{Assumption, date};

/// How a column was read, so that another file's can be read alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Coding {
    Numbers { mark: Mark, is_percent: bool },
    Dates(&'static str),
    Levels(Matching),
}

#[derive(Debug, Clone)]
pub(crate) enum Values {
    Numbers(Numbers),
    Dates(Vec<f64>, &'static str),
    Levels(Factor),
}

#[derive(Debug, Clone)]
pub(crate) struct Variable {
    pub name: String,
    pub values: Values,
}

impl Variable {
    /// Reads text of the given `kind` as dates or levels, or says why it is neither.
    pub(crate) fn from_text(
        name: &str,
        cells: Texts,
        kind: Kind,
        mark: Mark,
    ) -> Result<Self, Error> {
        let first_word = || {
            let index = cells.iter().position(|cell| !is_missing_number(cell) && !is_number(cell));
            Cell::new(index.unwrap_or(0), name, cells.get(index.unwrap_or(0)))
        };
        let values = match kind {
            Kind::Empty => return Err(Error::EmptyColumn { column: name.to_owned() }),
            Kind::Numbers => return Err(Error::WordAmongNumbers(first_word())),
            Kind::Measures => return Err(Error::NumberWithText(first_word())),
            Kind::Dates(formats) => {
                let (days, format) = date::read(name, &cells, &formats)?;
                Values::Dates(days, format)
            }
            Kind::Levels => Values::Levels(Factor::new(cells, mark)),
            Kind::Names | Kind::Unclear => {
                let (rows, factor) = (cells.present(), Factor::new(cells, mark));
                match factor.levels.len() {
                    ..=2 => Values::Levels(factor),
                    distinct => {
                        return Err(Error::MostlyDistinct {
                            column: name.to_owned(),
                            distinct,
                            rows,
                        });
                    }
                }
            }
        };
        Ok(Self { name: name.to_owned(), values })
    }

    pub(crate) fn numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(numbers) = &self.values { Some(&numbers.values) } else { None }
    }

    pub(crate) fn factor(&self) -> Option<&Factor> {
        if let Values::Levels(factor) = &self.values { Some(factor) } else { None }
    }

    /// The indices of the rows that have no value.
    pub(crate) fn missing(&self) -> Cow<'_, [u32]> {
        fn indices<T>(cells: &[T], is_missing: impl Fn(&T) -> bool) -> Cow<'static, [u32]> {
            (0..).zip(cells).filter(|(_, cell)| is_missing(cell)).map(|(index, _)| index).collect()
        }
        match &self.values {
            Values::Numbers(numbers) => numbers.missing.as_slice().into(),
            Values::Dates(values, _) => indices(values, |value| value.is_nan()),
            Values::Levels(factor) => indices(&factor.codes, |&code| code == factor::MISSING),
        }
    }

    /// Keeps the given rows, which are counted from 1 and ascend.
    pub(crate) fn keep(&mut self, rows: &[usize]) {
        fn compact<T: Copy>(cells: &mut Vec<T>, rows: &[usize]) {
            if rows.len() < cells.len() {
                rows.iter().enumerate().for_each(|(index, row)| cells[index] = cells[row - 1]);
                cells.truncate(rows.len());
            }
            cells.shrink_to_fit();
        }
        match &mut self.values {
            Values::Numbers(Numbers { values, .. }) | Values::Dates(values, _) => {
                compact(values, rows)
            }
            Values::Levels(factor) => compact(&mut factor.codes, rows),
        }
    }

    pub(crate) fn coding(&self) -> Coding {
        match &self.values {
            Values::Numbers(numbers) => {
                Coding::Numbers { mark: numbers.mark, is_percent: numbers.forms.is_percent() }
            }
            Values::Dates(_, format) => Coding::Dates(format),
            Values::Levels(factor) => Coding::Levels(factor.matching),
        }
    }

    pub(crate) fn into_column(self) -> Result<Column, estimator::Error> {
        match self.values {
            Values::Numbers(Numbers { values, .. }) | Values::Dates(values, _) => {
                Column::numeric(&self.name, values)
            }
            Values::Levels(factor) => Column::categorical(&self.name, &factor.codes, factor.levels),
        }
    }
}

/// What was inferred about the notation and types of `variables`.
pub(crate) fn assumptions(variables: &[&Variable]) -> Vec<Assumption> {
    let (mut commas, mut thousands, mut percent, mut types) = (vec![], vec![], vec![], vec![]);
    for variable in variables {
        let column = || variable.name.clone();
        match &variable.values {
            Values::Numbers(Numbers { mark, forms, .. }) => {
                let has_marks = forms.first(|form| form.evidence != Evidence::Silent).is_some();
                commas.extend((has_marks && *mark == Mark::Comma).then(column));
                thousands.extend(forms.first(|form| form.grouped).map(|_| column()));
                percent.extend(forms.is_percent().then(column));
            }
            Values::Dates(_, format) => types.push(Assumption::Dates { column: column(), format }),
            Values::Levels(factor) => {
                types.push(Assumption::Factor { column: column(), levels: factor.levels.len() });
            }
        }
    }
    let notation = [
        (!commas.is_empty()).then_some(Assumption::DecimalComma { columns: commas }),
        (!thousands.is_empty()).then_some(Assumption::Thousands { columns: thousands }),
        (!percent.is_empty()).then_some(Assumption::Percent { columns: percent }),
    ];
    notation.into_iter().flatten().chain(types).collect()
}
