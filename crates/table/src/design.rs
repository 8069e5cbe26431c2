use estimator::{Dataset, Features};

use crate::parallel::map_columns;
use crate::variable::{Coding, Values, Variable};
use crate::{Error, Source};

/// A data set, and where its rows came from. Made by [`Table::select`](crate::Table::select).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Design {
    /// The usable rows. A factor's levels are sorted, and each is held by some training row.
    pub dataset: Dataset,
    /// Each usable row's group, numbered from 0 without gaps, if a column of groups was named.
    pub groups: Option<Vec<u32>>,
    /// The rows' numbers and labels, the dropped rows, and what was inferred.
    pub source: Source,
    pub(crate) recipe: Recipe,
}

/// Another file's rows with the features of a [`Design`]. Made by [`Design::align`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Aligned {
    /// The rows that have every feature, of which there may be none.
    pub features: Features,
    /// The rows' numbers and labels, the dropped rows, and what was inferred.
    pub source: Source,
}

/// How the columns of the training file were read.
#[derive(Debug, Clone)]
pub(crate) struct Recipe {
    pub target: Coding,
    pub features: Vec<Coding>,
    pub weights: Option<String>,
    pub delimiter: Option<char>,
}

pub(crate) fn features(rows: usize, variables: Vec<Variable>) -> Result<Features, Error> {
    let columns = map_columns(rows, variables, Variable::into_column);
    Ok(Features::new(rows, columns.into_iter().collect::<Result<_, _>>()?)?)
}

pub(crate) fn dataset(
    features: Features,
    target: Variable,
    weights: Option<Variable>,
) -> Result<Dataset, Error> {
    let dataset = Dataset::new(features, target.into_column()?)?;
    match weights.map(|weights| weights.values) {
        Some(Values::Numbers(weights)) => Ok(dataset.with_weights(weights.values)?),
        _ => Ok(dataset),
    }
}
