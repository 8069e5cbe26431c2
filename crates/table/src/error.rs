use std::fmt;

use crate::quoted::{Counted, Quoted, QuotedList};

/// A cell that an [`Error`] is about.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cell {
    /// The data row, counted from 1.
    pub row: usize,
    /// The column's name.
    pub column: String,
    /// What the cell holds.
    pub text: String,
}

impl Cell {
    pub(crate) fn new(index: usize, column: &str, text: &str) -> Self {
        Self { row: index + 1, column: column.to_owned(), text: text.to_owned() }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (column, text) = (Quoted(&self.column), Quoted(&self.text));
        write!(f, "row {} of column {column} holds {text}", self.row)
    }
}

/// Why a file was refused.
///
/// Each message is one line, with the user's text escaped and shortened. A `row` is a data row and
/// a `line` is a line of the file; both count from 1.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Error {
    #[error("cannot read {name:?}: {cause}")]
    Io { name: String, cause: std::io::Error },

    #[error("the limit of {limit} {what} is exceeded; {advice}")]
    TooLarge { what: String, limit: u64, advice: &'static str },

    #[error("not enough memory for the table; use fewer rows, or name fewer --features")]
    OutOfMemory,

    #[error("{option} cannot be {}; it must be {requirement}", Quoted(value))]
    InvalidOption { option: &'static str, value: String, requirement: &'static str },

    #[error(
        "the file is not valid {encoding} text; give its --encoding, or save it as CSV or .xlsx"
    )]
    Undecodable { encoding: &'static str },

    #[error(
        "the file is not text; save it as CSV or .xlsx, or give an --encoding such as utf-16le"
    )]
    NotText,

    #[error("the file is no readable .xlsx workbook ({}); save it as .xlsx or CSV", Quoted(cause))]
    Workbook { cause: String },

    #[error("there is no sheet {}; the sheets are {}", Quoted(name), QuotedList(sheets))]
    UnknownSheet { name: String, sheets: Vec<String> },

    #[error("the file is empty")]
    Empty,

    #[error("line {line} holds numbers where column names should be; add a header in words")]
    NoHeader { line: usize },

    #[error("the file has a header but no data rows")]
    NoRows,

    #[error(
        "row {row} has {} but the header has {expected}: {}; quote cells that hold the separator, \
         and write NA for a missing value",
        Counted(*found, "cell"), Quoted(text)
    )]
    RaggedRow { row: usize, found: usize, expected: usize, text: String },

    #[error("row {row} opens a quote that takes in the rows after it: {}", Quoted(text))]
    UnclosedQuote { row: usize, text: String },

    #[error("there is no column {}; {}", Quoted(name), match suggestion {
        Some(suggestion) => format!("did you mean {}?", Quoted(suggestion)),
        None => format!("{header} names {}", QuotedList(columns)),
    })]
    UnknownColumn { name: String, suggestion: Option<String>, header: String, columns: Vec<String> },

    #[error("{} could mean several columns; write one of {}", Quoted(name), QuotedList(columns))]
    AmbiguousColumn { name: String, columns: Vec<String> },

    #[error("column {} is given to both {first} and {second}", Quoted(column))]
    TwoRoles { column: String, first: &'static str, second: &'static str },

    #[error(
        "column {} matches two columns of the training file, so one is missing",
        Quoted(column)
    )]
    SharedColumn { column: String },

    #[error("column {} has no values", Quoted(column))]
    EmptyColumn { column: String },

    #[error("{0}, which is not a finite number; correct it, or write NA if it is missing")]
    NotANumber(Cell),

    #[error(
        "{0} among numbers; correct it, write NA if it is missing, or give the column to \
         --categorical, --id or --drop"
    )]
    WordAmongNumbers(Cell),

    #[error(
        "{0}, a number with a unit; remove the unit, or give the column to --categorical or --id"
    )]
    NumberWithText(Cell),

    #[error(
        "{0}, which could be a fraction or thousands; say which mark is decimal with --decimal"
    )]
    AmbiguousNumber(Cell),

    #[error("{cell} but row {other_row} holds {}; use one {what} in a column", Quoted(other))]
    MixedNumbers { cell: Cell, other_row: usize, other: String, what: &'static str },

    #[error(
        "{0}, which cannot be read as a date; write every date as 2024-01-31, or give the column \
         to --categorical, --id or --drop"
    )]
    NotADate(Cell),

    #[error("{0}, and no row shows the order of day, month and year; write dates as 2024-01-31")]
    AmbiguousDate(Cell),

    #[error(
        "column {} is text with {distinct} different values in {rows} rows; give it to --id or \
         --drop, or to --categorical if these are levels",
        Quoted(column)
    )]
    MostlyDistinct { column: String, distinct: usize, rows: usize },

    #[error("{0}, a level that the training rows do not have")]
    UnseenLevel(Cell),

    #[error("{0}, but a weight cannot be negative")]
    NegativeWeight(Cell),

    #[error("no usable rows are left: {cause}")]
    NoUsableRows { cause: String },

    #[error(
        "the target {} is constant: it is {} in the {} used",
        Quoted(column), Quoted(value), Counted(*rows, "row")
    )]
    ConstantTarget { column: String, value: String, rows: usize },

    #[error(
        "line {line} of the resamples holds {} at position {position}; counts are non-negative \
         numbers between commas, with no header",
        Quoted(text)
    )]
    InvalidCount { line: usize, position: usize, text: String },

    #[error("line {line} of the resamples has {} but the first has {expected}", Counted(*found, "count"))]
    RaggedResample { line: usize, found: usize, expected: usize },

    #[error(transparent)]
    Dataset(#[from] estimator::Error),
}
