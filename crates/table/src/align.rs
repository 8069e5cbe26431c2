//! Reads a second table with the column types and levels of a design.

use estimator::Column;
use foldhash::HashMap;

use crate::cell::is_missing_number;
use crate::column::Cells;
use crate::design::{self, Aligned, Design};
use crate::error::{Cell, Error};
use crate::factor::{self, Factor, Matching};
use crate::index::is_index;
use crate::load::{Want, load};
use crate::number::Mark;
use crate::rows::BlankRows;
use crate::texts::Texts;
use crate::variable::{self, Coding, Values, Variable};
use crate::{Source, Table, Warning, date};

/// The code of a level that the training rows lack. It is an error only in a row that is kept.
const UNSEEN: u32 = factor::MISSING - 1;

impl Design {
    /// Reads this design's features from `table`, to predict its rows.
    ///
    /// Columns are found by name and take their types and levels from this design. Any others,
    /// the target among them, are ignored. A row with a missing value is dropped but keeps its
    /// number.
    ///
    /// # Errors
    /// If a column is absent, a level is new, or a row or cell is refused as by [`Table::select`].
    pub fn align(&self, table: &Table) -> Result<Aligned, Error> {
        let (variables, _, source) = self.read_like(table, self.models().collect(), None)?;
        Ok(Aligned { features: design::features(source.rows.len(), variables)?, source })
    }

    /// Reads this design's features and target from `table`, to validate on its rows.
    ///
    /// Weights are read too if `table` has their column; groups are not. The target may be constant.
    ///
    /// # Errors
    /// As [`align`](Self::align), and if no row is left.
    pub fn align_with_target(&self, table: &Table) -> Result<Self, Error> {
        let models = [(self.dataset.target(), self.recipe.target)].into_iter().chain(self.models());
        let weights = self.recipe.weights.as_ref().and_then(|name| table.names.find(name).ok());
        let (mut variables, weights, source) = self.read_like(table, models.collect(), weights)?;
        source.require_rows()?;
        let target = variables.remove(0);
        let dataset =
            design::dataset(design::features(source.rows.len(), variables)?, target, weights)?;
        Ok(Self { dataset, groups: None, source, recipe: self.recipe.clone() })
    }

    fn models(&self) -> impl Iterator<Item = (&Column, Coding)> {
        self.dataset.features().columns().iter().zip(self.recipe.features.iter().copied())
    }

    /// The kept rows of a variable like each of `models`, and of the `weights` column.
    fn read_like(
        &self,
        table: &Table,
        models: Vec<(&Column, Coding)>,
        weights: Option<usize>,
    ) -> Result<(Vec<Variable>, Option<Variable>, Source), Error> {
        let is_alike =
            table.convention.delimiter == self.recipe.delimiter || table.columns().len() == 1;
        let want = |(model, coding): &(&Column, Coding)| {
            let want = match coding {
                Coding::Numbers { mark, .. } => Want::Numbers(is_alike.then_some(*mark)),
                Coding::Dates(_) | Coding::Levels(_) => Want::Text,
            };
            Ok((table.names.find(model.name())?, want))
        };
        let mut wanted = models.iter().map(want).collect::<Result<Vec<_>, Error>>()?;
        wanted.extend(weights.map(|column| (column, Want::Numbers(None))));
        let mut is_taken = vec![false; table.columns().len()];
        for &(column, _) in &wanted {
            // Names that differ only in case can both match one column.
            if std::mem::replace(&mut is_taken[column], true) {
                let column = table.columns()[column].clone();
                return Err(Error::SharedColumn { column });
            }
        }
        let by_name = self.source.label_column().and_then(|name| table.names.find(name).ok());
        let labels =
            by_name.or(is_index(table, 0).then_some(0)).filter(|&column| !is_taken[column]);
        wanted.extend(labels.map(|column| (column, Want::Text)));

        let (rows, mut columns) = load(table, &wanted, BlankRows::Counted)?;
        let name = |column: usize| table.columns()[column].clone();
        let labels = labels.and_then(|column| match columns.pop()? {
            Cells::Text(texts) => Some((name(column), texts)),
            Cells::Numbers(_) => None,
        });
        let mut weights = weights.and_then(|column| match columns.pop()? {
            Cells::Numbers(numbers) => {
                Some(Variable { name: name(column), values: Values::Numbers(numbers) })
            }
            Cells::Text(_) => None,
        });
        let mark = table.convention.likely();
        let recoded =
            columns.into_iter().zip(&models).map(|(cells, model)| recode(cells, *model, mark));
        let (mut variables, spellings): (Vec<Variable>, Vec<Texts>) =
            recoded.collect::<Result<_, _>>()?;

        let used: Vec<&Variable> = variables.iter().chain(&weights).collect();
        let mut source = Source::new(table, rows, &used, weights.as_ref(), labels)?;
        source.assumptions.extend(variable::assumptions(&used));
        for ((variable, spellings), (_, coding)) in variables.iter().zip(&spellings).zip(&models) {
            refuse_unseen(variable, spellings, &source.rows)?;
            if is_percent(variable.coding()) != is_percent(*coding) {
                source.warnings.push(Warning::PercentInOneFile { column: variable.name.clone() });
            }
        }
        variables.iter_mut().chain(&mut weights).for_each(|variable| variable.keep(&source.rows));
        Ok((variables, weights, source))
    }
}

fn is_percent(coding: Coding) -> bool {
    matches!(coding, Coding::Numbers { is_percent: true, .. })
}

/// A variable coded like `model`, and the text that it was made from.
fn recode(
    cells: Cells,
    (model, coding): (&Column, Coding),
    mark: Mark,
) -> Result<(Variable, Texts), Error> {
    let (values, texts) = match (cells, coding) {
        (Cells::Numbers(numbers), _) => (Values::Numbers(numbers), Texts::default()),
        (Cells::Text(texts), Coding::Dates(format)) => {
            (dates(model.name(), &texts, format)?, texts)
        }
        (Cells::Text(texts), Coding::Levels(matching)) => {
            (levels(model, &texts, matching, mark), texts)
        }
        (Cells::Text(_), Coding::Numbers { .. }) => {
            unreachable!("numbers are never loaded as text")
        }
    };
    Ok((Variable { name: model.name().to_owned(), values }, texts))
}

/// Dates in the training file's format if that fits, so that one row like 01/02/2024 is enough.
fn dates(name: &str, cells: &Texts, format: &'static str) -> Result<Values, Error> {
    if let Ok(days) = date::read_as(cells, format) {
        return Ok(Values::Dates(days, format));
    }
    let sample: Vec<&str> = cells.iter().filter(|cell| !is_missing_number(cell)).take(32).collect();
    let mut formats = date::formats(&sample);
    formats.retain(|&other| (other == date::TIME_ONLY) == (format == date::TIME_ONLY));
    let (days, format) = date::read(name, cells, &formats)?;
    Ok(Values::Dates(days, format))
}

fn levels(model: &Column, cells: &Texts, matching: Matching, mark: Mark) -> Values {
    let levels = model.levels().unwrap_or_default();
    let keys = levels.iter().map(|level| matching.key(level, Mark::Point));
    let code_of: HashMap<_, u32> = keys.zip(0..).collect();
    let code = |cell: &&str| match matching.key(cell, mark) {
        None => factor::MISSING,
        key => code_of.get(&key).copied().unwrap_or(UNSEEN),
    };
    let (indices, spellings) = factor::number_spellings(cells);
    let codes: Vec<u32> = spellings.iter().map(code).collect();
    let codes = cells.clone().into_codes(|stored| codes[indices[stored] as usize]);
    Values::Levels(Factor { codes, levels: levels.to_vec(), matching })
}

fn refuse_unseen(variable: &Variable, spellings: &Texts, rows: &[usize]) -> Result<(), Error> {
    let Some(factor) = variable.factor() else { return Ok(()) };
    match rows.iter().map(|row| row - 1).find(|&index| factor.codes[index] == UNSEEN) {
        Some(index) => {
            Err(Error::UnseenLevel(Cell::new(index, &variable.name, spellings.get(index))))
        }
        None => Ok(()),
    }
}
