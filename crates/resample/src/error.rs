//! Why a request for resamples is refused.

use crate::limits::{MAX_BAGS, MAX_ROWS};

/// A refused plan or matrix. Fields count from 0, and messages from 1.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("there are no rows to resample")]
    NoRows,
    #[error("{0} rows are too many to resample; the limit is {MAX_ROWS}")]
    TooManyRows(usize),
    #[error("the number of bags must be from 1 to {MAX_BAGS}, not {0}")]
    Bags(usize),
    #[error("{bags} bags of {rows} rows are past the limit; use at most {most} bags")]
    TooLarge { rows: usize, bags: usize, most: u64 },
    #[error("there is not enough memory for {bags} bags of {rows} rows; use fewer bags")]
    OutOfMemory { rows: usize, bags: usize },
    #[error("unknown scheme '{name}'; choose one of {known}")]
    UnknownScheme { name: String, known: String },
    #[error(
        "the fraction must be above 0 and at most {most} for the {scheme} scheme, not {fraction}"
    )]
    Fraction { scheme: &'static str, fraction: f64, most: f64 },
    #[error("a fraction does not apply to the {0} scheme")]
    FractionNotApplicable(&'static str),
    #[error("a fraction of {fraction} of {count} {units} is an empty resample; raise the fraction")]
    FractionTooSmall { fraction: f64, count: usize, units: &'static str },
    #[error("the {scheme} scheme needs at least 2 {units}")]
    NothingToLeaveOut { scheme: &'static str, units: &'static str },
    #[error(
        "leave-one-out needs a bag for each of {count} {units}, which is past the limit; use k-fold"
    )]
    LeaveOneOutTooLarge { count: usize, units: &'static str },
    #[error("k-fold on {count} {units} needs from 2 to {count} bags, one per fold, not {folds}")]
    Folds { folds: usize, count: usize, units: &'static str },
    #[error("the {what} have {found} entries for {rows} rows")]
    Length { what: &'static str, found: usize, rows: usize },
    #[error("row {} is in another stratum than the rest of its group", row + 1)]
    GroupAcrossStrata { row: usize },
    #[error("{found} counts do not make whole resamples of {rows} rows")]
    Ragged { found: usize, rows: usize },
    #[error("resample {} gives row {} the count {count}; counts must be finite and not negative", bag + 1, row + 1)]
    InvalidCount { bag: usize, row: usize, count: f64 },
    #[error("resample {} is empty: it gives every row used the count 0", bag + 1)]
    EmptyResample { bag: usize },
    #[error("there is no row {} among {rows} rows", row.saturating_add(1))]
    NoSuchRow { row: usize, rows: usize },
    #[error("cannot pick {size} distinct rows out of {rows}")]
    SubsampleTooLarge { size: usize, rows: usize },
}
