use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;

use crate::error::{Cell, Error};
use crate::parallel::map_columns;
use crate::quoted::{Counted, Quoted};
use crate::texts::Texts;
use crate::variable::Variable;
use crate::{Assumption, Table, Warning};

/// Where the rows of a data set came from, and how their file was read.
///
/// Rows are numbered as in the file: data rows count from 1, dropped ones included.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Source {
    /// The number of each row that was kept, in ascending order.
    pub rows: Vec<usize>,
    /// The rows that were not kept, in ascending order.
    pub dropped: Vec<Dropped>,
    /// What missing values cost, if there are any.
    pub missing: Option<MissingValues>,
    /// What was inferred about the file.
    pub assumptions: Vec<Assumption>,
    /// What the user should check.
    pub warnings: Vec<Warning>,
    pub(crate) labels: Option<(String, Texts)>,
}

/// A row that is not in the data set.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Its number in the file.
    pub row: usize,
    /// Why it was dropped.
    pub reason: Reason,
}

/// Why a row was dropped.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// It has no value in this column, and perhaps in others.
    Missing(Arc<str>),
    /// Its weight is 0.
    ZeroWeight,
    /// It is the sum of the other rows.
    Totals,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing(column) => write!(f, "missing value in {}", Quoted(column)),
            Self::ZeroWeight => f.write_str("weight 0"),
            Self::Totals => f.write_str("totals of the other rows"),
        }
    }
}

/// How many rows were lost to missing values, and to which column most.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingValues {
    /// The number of rows that lack some value.
    pub rows: usize,
    /// The column that lacks the most.
    pub column: String,
    /// The number of values that it lacks.
    pub in_column: usize,
}

impl fmt::Display for MissingValues {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, column) = (Counted(self.rows, "row"), Quoted(&self.column));
        write!(
            f,
            "missing values cost {rows}, and column {column} lacks the most ({})",
            self.in_column
        )
    }
}

impl Source {
    /// The number of data rows in the file, kept or dropped.
    pub fn total_rows(&self) -> usize {
        self.rows.len() + self.dropped.len()
    }

    /// The name of the column that labels the rows.
    pub fn label_column(&self) -> Option<&str> {
        self.labels.as_ref().map(|(name, _)| name.as_str())
    }

    /// The label of a kept or dropped `row`, given by its number in the file. It is not escaped.
    pub fn label(&self, row: usize) -> Option<&str> {
        Some(self.labels.as_ref()?.1.get(row.checked_sub(1)?)).filter(|label| !label.is_empty())
    }

    /// Sorts the rows of `table` into kept and dropped.
    ///
    /// A row needs a value in each of `variables`, which include the `weights`.
    pub(crate) fn new(
        table: &Table,
        total_rows: usize,
        variables: &[&Variable],
        weights: Option<&Variable>,
        labels: Option<(String, Texts)>,
    ) -> Result<Self, Error> {
        // Each row's first reason to be dropped, as its place in `reasons` counted from 1.
        let (mut causes, mut reasons) = (vec![0_u32; total_rows], Vec::new());
        let mut drop = |indices: &[u32], reason| {
            reasons.push(reason);
            for &index in indices {
                let cause = &mut causes[index as usize];
                *cause = if *cause == 0 { reasons.len() as u32 } else { *cause };
            }
        };
        let mut costs = Vec::new();
        let missing = map_columns(total_rows, variables.to_vec(), Variable::missing);
        for (variable, missing) in variables.iter().zip(missing) {
            drop(&missing, Reason::Missing(variable.name.as_str().into()));
            costs.push((missing.len(), &variable.name));
        }
        if let Some((name, weights)) = weights.and_then(|w| Some((&w.name, w.numbers()?))) {
            if let Some(index) = weights.iter().position(|&weight| weight < 0.0) {
                let cell = Cell::new(index, name, &weights[index].to_string());
                return Err(Error::NegativeWeight(cell));
            }
            let zeros = (0..).zip(weights).filter(|(_, weight)| **weight == 0.0);
            drop(&zeros.map(|(index, _)| index).collect::<Vec<_>>(), Reason::ZeroWeight);
        }
        let (mut rows, mut dropped) = (Vec::with_capacity(total_rows), Vec::new());
        for (row, cause) in (1..).zip(causes) {
            match cause.checked_sub(1) {
                None => rows.push(row),
                Some(place) => {
                    dropped.push(Dropped { row, reason: reasons[place as usize].clone() })
                }
            }
        }
        let incomplete = dropped.iter().filter(|d| matches!(d.reason, Reason::Missing(_))).count();
        let costliest =
            costs.into_iter().min_by_key(|cost| Reverse(cost.0)).filter(|cost| cost.0 > 0);
        let mut assumptions = table.assumptions().to_vec();
        assumptions
            .extend(labels.as_ref().map(|(name, _)| Assumption::Labels { column: name.clone() }));
        Ok(Self {
            rows,
            dropped,
            missing: costliest.map(|(in_column, column)| MissingValues {
                rows: incomplete,
                column: column.clone(),
                in_column,
            }),
            assumptions,
            warnings: table.warnings.clone(),
            labels,
        })
    }

    /// Drops the kept row at `position`.
    pub(crate) fn drop_kept(&mut self, position: usize, reason: Reason) {
        let row = self.rows.remove(position);
        let place = self.dropped.partition_point(|dropped| dropped.row < row);
        self.dropped.insert(place, Dropped { row, reason });
    }

    pub(crate) fn require_rows(&self) -> Result<(), Error> {
        let cause = match &self.missing {
            _ if !self.rows.is_empty() => return Ok(()),
            None => "every weight is 0".to_owned(),
            Some(missing) if missing.rows == self.dropped.len() => missing.to_string(),
            Some(missing) => format!("{missing}; the other rows have weight 0"),
        };
        Err(Error::NoUsableRows { cause })
    }
}
