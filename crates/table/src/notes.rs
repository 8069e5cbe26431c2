//! What a reader should tell the user about a file that it accepted.

use std::fmt;

use crate::quoted::{Counted, Quoted, QuotedList};

/// Something that was inferred about a file. It displays as a short phrase.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants' docs cover their fields")]
pub enum Assumption {
    /// The sheet that was read, and the workbook's other sheets.
    Sheet { name: String, others: Vec<String> },
    /// The encoding, when it is not UTF-8.
    Encoding(&'static str),
    /// What separates cells. A space stands for any run of blanks.
    Delimiter(char),
    /// So many lines above the header were skipped.
    TitleLines(usize),
    /// So many lines of notes below the data were skipped.
    FooterLines(usize),
    /// This column labels the rows.
    Labels { column: String },
    /// These columns have decimal commas.
    DecimalComma { columns: Vec<String> },
    /// These columns separate thousands.
    Thousands { columns: Vec<String> },
    /// These columns hold percentages, which were divided by 100.
    Percent { columns: Vec<String> },
    /// A column of dates, as days since 1970-01-01. The `format` is in `strptime`'s notation.
    Dates { column: String, format: &'static str },
    /// A categorical column and its number of levels.
    Factor { column: String, levels: usize },
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sheet { name, others } if others.is_empty() => {
                write!(f, "sheet {}", Quoted(name))
            }
            Self::Sheet { name, others } => {
                write!(f, "sheet {} (not {})", Quoted(name), QuotedList(others))
            }
            Self::Encoding(name) => write!(f, "encoded as {name}"),
            Self::Delimiter(',') => f.write_str("separated by commas"),
            Self::Delimiter(';') => f.write_str("separated by semicolons"),
            Self::Delimiter('\t') => f.write_str("separated by tabs"),
            Self::Delimiter(' ') => f.write_str("separated by spaces"),
            Self::Delimiter(other) => write!(f, "separated by {other:?}"),
            Self::TitleLines(count) => {
                write!(f, "{} above the header skipped", Counted(*count, "line"))
            }
            Self::FooterLines(count) => {
                write!(f, "{} below the data skipped", Counted(*count, "line"))
            }
            Self::Labels { column } => write!(f, "rows labelled by {}", Quoted(column)),
            Self::DecimalComma { columns } => {
                write!(f, "decimal commas in {}", QuotedList(columns))
            }
            Self::Thousands { columns } => {
                write!(f, "thousands separators in {}", QuotedList(columns))
            }
            Self::Percent { columns } => {
                write!(f, "percentages divided by 100 in {}", QuotedList(columns))
            }
            Self::Dates { column, format: "" } => {
                write!(f, "{} read as times, in fractions of a day", Quoted(column))
            }
            Self::Dates { column, format } => {
                write!(f, "{} read as dates ({format}), in days since 1970-01-01", Quoted(column))
            }
            Self::Factor { column, levels } => {
                write!(f, "{} is categorical with {}", Quoted(column), Counted(*levels, "level"))
            }
        }
    }
}

/// Something about a file that the user should check. It displays as one line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields mean")]
pub enum Warning {
    #[error("{option} does not apply to this kind of file")]
    UnusedOption { option: &'static str },

    #[error("the row below the header was skipped as units: {}", Quoted(text))]
    UnitsRow { text: String },

    #[error("a row below the data was skipped as totals: {}", Quoted(text))]
    TotalsRow { text: String },

    #[error("row {row} was dropped as totals: it equals the sum of the other rows")]
    SumDropped { row: usize },

    #[error("row {row} looks like totals but was kept; delete it if it is no observation")]
    PossibleTotals { row: usize },

    #[error("column {} is not a feature, because it is empty", Quoted(column))]
    EmptyColumn { column: String },

    #[error("column {} is not a feature, because it has only one level", Quoted(column))]
    OneLevel { column: String },

    #[error("{} is not a feature, because it has no name and few values", Quoted(column))]
    StrayCells { column: String },

    #[error(
        "column {} is not a feature, because its text differs from row to row; give it to \
         --categorical to use it",
        Quoted(column)
    )]
    DistinctText { column: String },

    #[error(
        "column {} is not a feature, because it only numbers the rows; name it in --features to \
         use it",
        Quoted(column)
    )]
    RowNumbers { column: String },

    #[error(
        "the header repeats or omits a name, so there are features called {}",
        QuotedList(columns)
    )]
    Renamed { columns: Vec<String> },

    #[error(
        "column {} has the levels {} and {}, which may be one level spelled in two ways",
        Quoted(column),
        Quoted(first),
        Quoted(second)
    )]
    SimilarLevels { column: String, first: String, second: String },

    #[error(
        "column {} has percent signs in only one of the two files; 5% is read as 0.05",
        Quoted(column)
    )]
    PercentInOneFile { column: String },
}
