//! A result with one entry per row, described once for every format.

use std::borrow::Cow;
use std::io::{self, Write};

use table::Source;

/// Most numbers that were computed have all their digits.
pub(crate) const NUMBER_BYTES: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Cell<'a> {
    Undefined,
    Flag(bool),
    Integer(usize),
    Number(f64),
    Text(Cow<'a, str>),
}

impl Cell<'_> {
    /// Appends the cell to `out`. The formats differ only in how they write `undefined` and text.
    #[inline]
    pub(super) fn write(
        &self,
        out: &mut Vec<u8>,
        undefined: &str,
        write_text: impl FnOnce(&mut Vec<u8>, &str) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Undefined => out.write_all(undefined.as_bytes()),
            Self::Flag(value) => out.write_all(if *value { b"true" } else { b"false" }),
            Self::Integer(value) => out.write_all(itoa::Buffer::new().format(*value).as_bytes()),
            Self::Number(value) => out.write_all(zmij::Buffer::new().format(*value).as_bytes()),
            Self::Text(text) => write_text(out, text),
        }
    }
}

impl From<bool> for Cell<'_> {
    fn from(value: bool) -> Self {
        Self::Flag(value)
    }
}

impl From<usize> for Cell<'_> {
    fn from(value: usize) -> Self {
        Self::Integer(value)
    }
}

impl From<f64> for Cell<'_> {
    fn from(value: f64) -> Self {
        if value.is_finite() { Self::Number(value) } else { Self::Undefined }
    }
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Cell<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl<'a, T: Into<Cell<'a>>> From<Option<T>> for Cell<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Undefined, Into::into)
    }
}

pub(crate) struct Column<'a> {
    pub(crate) key: String,
    cell: Box<dyn Fn(usize) -> Cell<'a> + Sync + 'a>,
}

impl<'a> Column<'a> {
    pub(crate) fn new<T: Into<Cell<'a>>>(key: &str, cell: impl Fn(usize) -> T + Sync + 'a) -> Self {
        Self { key: key.to_owned(), cell: Box::new(move |entry| cell(entry).into()) }
    }

    pub(crate) fn cell(&self, entry: usize) -> Cell<'a> {
        (self.cell)(entry)
    }
}

pub(crate) struct Rows<'a> {
    pub(crate) length: usize,
    pub(crate) columns: Vec<Column<'a>>,
    /// Columns named by the user's data, which JSON puts in an object under this key.
    pub(crate) nested: Option<(&'static str, Vec<Column<'a>>)>,
}

impl<'a> Rows<'a> {
    /// The columns `row` and `id`, where `row` gives each entry's number in the file.
    pub(crate) fn labelled(
        length: usize,
        source: &'a Source,
        row: impl Fn(usize) -> usize + Copy + Sync + 'a,
    ) -> Self {
        let columns =
            vec![Column::new("row", row), Column::new("id", move |entry| source.label(row(entry)))];
        Self { length, columns, nested: None }
    }

    /// The columns under `keys` that hold something at `entries`, each with a heading for a person.
    pub(crate) fn shown(&self, keys: &[&str], entries: &[usize]) -> Vec<(String, &Column<'a>)> {
        let under = |key: &&str| match &self.nested {
            Some((nested, columns)) if nested == key => {
                columns.iter().map(|c| (crate::wording::name(&c.key), c)).collect()
            }
            _ => Vec::from_iter(
                self.columns.iter().find(|c| c.key == *key).map(|c| (heading(key), c)),
            ),
        };
        let holds_something = |column: &Column<'a>| {
            entries
                .iter()
                .any(|&entry| !matches!(column.cell(entry), Cell::Undefined | Cell::Flag(false)))
        };
        keys.iter().flat_map(under).filter(|(_, column)| holds_something(column)).collect()
    }
}

fn heading(key: &str) -> String {
    match key {
        "bagged_leverage" | "bagged_prediction" => "bagged".to_owned(),
        "bagged_leverage_se" => "±".to_owned(),
        "cooks_distance" => "Cook's D".to_owned(),
        "monte_carlo_error" => "Monte Carlo".to_owned(),
        "oob_prediction" => "out of bag".to_owned(),
        _ => key.replace('_', " "),
    }
}
