//! From a table and the roles of its columns to a design.

use crate::cast::{Cast, cast};
use crate::design::{self, Design, Recipe};
use crate::factor::Factor;
use crate::limits::{self, MAX_LEVELS};
use crate::parallel::{find_row, map_columns};
use crate::quoted::Quoted;
use crate::totals::{self, Sum, Summed};
use crate::variable::{self, Values, Variable};
use crate::{Error, Reason, Roles, Source, Table, Warning};

/// More warnings about one column's spellings would bury the result.
const SIMILAR_PAIRS: usize = 10;

impl Table {
    /// Reads the columns that `roles` use, and drops the rows that lack a value or have weight 0.
    ///
    /// The time is linear in the size of the file, on all cores if it is large. What the unused
    /// columns hold does not matter.
    ///
    /// # Errors
    /// If a name is unknown or has two roles, a row has the wrong number of cells, a cell does not
    /// fit its column or can be read in two ways, a weight is negative, no row is left, the target
    /// is constant, or one of the [`limits`] is exceeded.
    pub fn select(&self, roles: &Roles) -> Result<Design, Error> {
        let Cast { rows, mut target, mut features, mut weights, mut groups, labels, warnings } =
            cast(self, &roles.resolve(&self.names)?)?;
        let used: Vec<&Variable> =
            [&target].into_iter().chain(&features).chain(&weights).chain(&groups).collect();
        let mut source = Source::new(self, rows, &used, weights.as_ref(), labels)?;
        source.warnings.extend(warnings);
        source.require_rows()?;
        find_totals(&mut source, &used[..=features.len()]);

        let used =
            [&mut target].into_iter().chain(&mut features).chain(&mut weights).chain(&mut groups);
        map_columns(source.rows.len(), used.collect(), |variable| {
            variable.keep(&source.rows);
            if let Values::Levels(factor) = &mut variable.values
                && !source.dropped.is_empty()
            {
                factor.drop_unused_levels();
            }
        });
        let modelled: Vec<&Variable> =
            [&target].into_iter().chain(&features).chain(&weights).collect();
        source.assumptions.extend(variable::assumptions(&modelled));
        modelled.iter().copied().try_for_each(check_levels)?;
        source.warnings.extend(modelled.into_iter().chain(&groups).flat_map(similar_levels));

        let recipe = Recipe {
            target: target.coding(),
            features: features.iter().map(Variable::coding).collect(),
            weights: weights.as_ref().map(|weights| weights.name.clone()),
            delimiter: self.convention.delimiter,
        };
        let groups = groups.and_then(|groups| Some(groups.factor()?.codes.clone()));
        let dataset =
            design::dataset(design::features(source.rows.len(), features)?, target, weights)?;
        refuse_constant(dataset.target())?;
        Ok(Design { dataset, groups, source, recipe })
    }
}

/// Drops a first or last row that is the sum of the others, and warns of one that may be totals.
fn find_totals(source: &mut Source, variables: &[&Variable]) {
    let numbers = variables.iter().filter_map(|variable| variable.numbers()).collect();
    let columns = map_columns(source.rows.len(), numbers, Summed::new);
    let mut suspect = None;
    for position in [source.rows.len() - 1, 0] {
        let row = source.rows[position];
        match totals::is_sum(&columns, row - 1) {
            Sum::Certainly if source.rows.len() > 1 => {
                source.drop_kept(position, Reason::Totals);
                source.warnings.push(Warning::SumDropped { row });
                break;
            }
            Sum::Certainly | Sum::Possibly => suspect = Some(row),
            Sum::No => {}
        }
    }
    let by_label = || {
        source.label_column()?;
        find_row(&source.rows, |row| source.label(row).is_some_and(totals::names_total))
    };
    let by_level = |variable: &&Variable| {
        let factor = variable.factor()?;
        let code = factor.levels.iter().position(|level| totals::names_total(level))?;
        find_row(&source.rows, |row| factor.codes[row - 1] as usize == code)
    };
    let suspect = suspect.or_else(by_label).or_else(|| variables.iter().find_map(by_level));
    source.warnings.extend(suspect.map(|row| Warning::PossibleTotals { row }));
}

fn check_levels(variable: &Variable) -> Result<(), Error> {
    let levels = variable.factor().map_or(0, |factor| factor.levels.len());
    let what = format!("levels in column {}", Quoted(&variable.name));
    limits::check(levels as u64, MAX_LEVELS, what, "give it to --id, --groups or --drop")
}

fn similar_levels(variable: &Variable) -> impl Iterator<Item = Warning> {
    let pairs = variable.factor().into_iter().flat_map(Factor::similar_levels);
    pairs.take(SIMILAR_PAIRS).map(|(first, second)| Warning::SimilarLevels {
        column: variable.name.clone(),
        first: first.to_owned(),
        second: second.to_owned(),
    })
}

fn refuse_constant(target: &estimator::Column) -> Result<(), Error> {
    let values = target.values();
    if values.iter().any(|&value| value != values[0]) {
        return Ok(());
    }
    let value = target.levels().map_or_else(|| values[0].to_string(), |levels| levels[0].clone());
    Err(Error::ConstantTarget { column: target.name().to_owned(), value, rows: values.len() })
}
