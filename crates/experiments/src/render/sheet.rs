//! A table of results, which becomes a CSV file and, if it is short, a table in the page.

use charts::{Cell, Table};

use super::numbers::{rounded, short, stored, with_error};
use crate::estimate::Estimate;

#[derive(Debug, Clone)]
pub(super) enum Value {
    Text(String),
    Number(Option<f64>),
    /// Takes two columns of a file: the value and its standard error.
    Estimate(Option<Estimate>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Number(Some(count as f64))
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(Some(number))
    }
}

impl From<Estimate> for Value {
    fn from(estimate: Estimate) -> Self {
        Self::Estimate(Some(estimate))
    }
}

impl From<Option<Estimate>> for Value {
    fn from(estimate: Option<Estimate>) -> Self {
        Self::Estimate(estimate)
    }
}

/// A row of values of mixed kinds.
macro_rules! row {
    ($($value:expr),* $(,)?) => { [$($crate::render::sheet::Value::from($value)),*] };
}
pub(super) use row;

impl Value {
    fn fields(&self) -> Vec<String> {
        match *self {
            Self::Text(ref text) => vec![text.clone()],
            Self::Number(Some(whole)) if whole.fract() == 0.0 => vec![(whole + 0.0).to_string()],
            Self::Number(Some(number)) => vec![rounded(number, 4).to_string()],
            Self::Estimate(Some(estimate)) => stored(estimate).map(|part| part.to_string()).into(),
            Self::Number(None) => vec![String::new()],
            Self::Estimate(None) => vec![String::new(); 2],
        }
    }

    pub(super) fn cell(&self) -> Cell {
        match *self {
            Self::Text(ref text) => Cell::text(text),
            Self::Number(Some(number)) => Cell::quantity(rounded(number, 4), short(number)),
            Self::Estimate(Some(estimate)) => {
                Cell::quantity(stored(estimate)[0], with_error(estimate))
            }
            Self::Number(None) | Self::Estimate(None) => Cell::number(None, 0),
        }
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Sheet {
    headings: Vec<&'static str>,
    rows: Vec<Vec<Value>>,
}

impl Sheet {
    pub(super) fn new<const N: usize>(
        headings: [&'static str; N],
        rows: impl IntoIterator<Item = [Value; N]>,
    ) -> Self {
        Self { headings: headings.into(), rows: rows.into_iter().map(Vec::from).collect() }
    }

    pub(super) fn table(&self) -> Table {
        Table::new(self.headings.clone())
            .rows(self.rows.iter().map(|row| row.iter().map(Value::cell)))
    }

    pub(super) fn csv(&self) -> String {
        let names =
            self.headings.iter().zip(self.rows.iter().flatten()).flat_map(|(heading, value)| {
                let name = heading.to_lowercase().replace(' ', "_");
                let error = matches!(value, Value::Estimate(_)).then(|| format!("{name}_se"));
                [name].into_iter().chain(error)
            });
        let rows = self.rows.iter().map(|row| row.iter().flat_map(Value::fields).collect());
        let mut writer = csv::Writer::from_writer(Vec::new());
        for record in [names.collect::<Vec<_>>()].into_iter().chain(rows) {
            writer.write_record(record).expect("a column holds one kind of value");
        }
        let bytes = writer.into_inner().expect("writing to memory cannot fail");
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
