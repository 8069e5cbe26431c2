//! CSV: a line per row, or one line of results for a command that has no rows.

use std::io::{self, Write};

use serde_json::Value;

use super::answer::Answer;
use super::in_order::write_in_order;
use super::rows::{Cell, Column, Rows};

pub(super) fn write(out: &mut impl Write, answer: &Answer<'_>) -> io::Result<()> {
    match &answer.rows {
        Some(rows) => write_rows(out, rows),
        None => write_rows(out, &Rows { length: 1, columns: single_values(answer), nested: None }),
    }
}

fn write_rows(out: &mut impl Write, rows: &Rows<'_>) -> io::Result<()> {
    let plain = rows.columns.iter().map(|column| (column.key.clone(), column));
    let nested = rows.nested.iter().flat_map(|(key, columns)| {
        columns.iter().map(move |column| (format!("{key}[{}]", column.key), column))
    });
    let (headings, columns): (Vec<String>, Vec<&Column<'_>>) = plain.chain(nested).unzip();
    let mut header = csv::Writer::from_writer(Vec::new());
    header.write_record(headings.iter().map(|heading| inert(heading)))?;
    out.write_all(&header.into_inner().map_err(csv::IntoInnerError::into_error)?)?;

    write_in_order(out, rows.length, columns.len(), |entries, text| {
        let (mut writer, mut digits) = (csv::Writer::from_writer(text), zmij::Buffer::new());
        for entry in entries {
            for column in &columns {
                match column.cell(entry) {
                    Cell::Undefined => writer.write_field(""),
                    Cell::Flag(value) => writer.write_field(if value { "true" } else { "false" }),
                    Cell::Integer(value) => writer.write_field(value.to_string()),
                    Cell::Number(value) => writer.write_field(digits.format(value)),
                    Cell::Text(text) => writer.write_field(inert(&text)),
                }?;
            }
            writer.write_record(None::<&str>)?;
        }
        writer.flush()
    })
}

/// Text that neither a terminal nor a spreadsheet will act on.
fn inert(text: &str) -> String {
    let text = charts::printable(text);
    let could_be_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    if could_be_formula && !is_number() { format!("'{text}") } else { text }
}

/// The top-level fields that are single values, and both ends of each interval.
fn single_values<'a>(answer: &'a Answer<'_>) -> Vec<Column<'a>> {
    let column = |key: &str, value: &'a Value| {
        Column::new(key, move |_| match (value.as_u64(), value.as_str()) {
            (Some(count), _) => Cell::Integer(count as usize),
            (_, Some(text)) => text.into(),
            _ => value.as_f64().into(),
        })
    };
    let columns =
        answer.fields.iter().flat_map(|(key, value)| match key.strip_suffix("_interval") {
            Some(of) => vec![
                column(&format!("{of}_low"), &value[0]),
                column(&format!("{of}_high"), &value[1]),
            ],
            None if value.is_array() || value.is_object() => Vec::new(),
            None => vec![column(key, value)],
        });
    columns.collect()
}

#[cfg(test)]
mod tests {
    use super::inert;

    #[test]
    fn formulas_are_quoted_and_numbers_are_not() {
        let cells = ["=1+1", " @SUM(A1)", "-2+3", "-inf", "-2.5", "\t=1", "a=b"].map(inert);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "'-2+3", "'-inf", "-2.5", r"\t=1", "a=b"]);
    }
}
