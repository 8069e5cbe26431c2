//! CSV: a line per row, or one line of results for a command that has no rows.

use std::borrow::Cow;
use std::io::{self, Write};

use serde_json::Value;

use super::answer::Answer;
use super::in_order::write_in_order;
use super::rows::{Cell, Column, NUMBER_BYTES, Rows};

pub(super) fn write(out: &mut (impl Write + Send), answer: &Answer<'_>) -> io::Result<()> {
    match &answer.rows {
        Some(rows) => write_rows(out, rows),
        None => write_rows(out, &Rows { length: 1, columns: single_values(answer), nested: None }),
    }
}

fn write_rows(out: &mut (impl Write + Send), rows: &Rows<'_>) -> io::Result<()> {
    let plain = rows.columns.iter().map(|column| (column.key.clone(), column));
    let nested = rows.nested.iter().flat_map(|(key, columns)| {
        columns.iter().map(move |column| (format!("{key}[{}]", column.key), column))
    });
    let (headings, columns): (Vec<String>, Vec<&Column<'_>>) = plain.chain(nested).unzip();
    let mut header = Vec::new();
    write_line(&mut header, headings.iter().map(|heading| heading.as_str().into()))?;
    out.write_all(&header)?;
    write_in_order(out, rows.length, NUMBER_BYTES * columns.len(), |mut entries, text| {
        entries.try_for_each(|entry| write_line(text, columns.iter().map(|c| c.cell(entry))))
    })
}

fn write_line<'a>(out: &mut Vec<u8>, cells: impl Iterator<Item = Cell<'a>>) -> io::Result<()> {
    for cell in cells {
        cell.write(out, "", write_text)?;
        out.push(b',');
    }
    out.pop();
    out.write_all(b"\n")
}

/// Inert text has no line ends, which would also need quotes.
fn write_text(out: &mut Vec<u8>, text: &str) -> io::Result<()> {
    let text = inert(text);
    if text.bytes().any(|byte| matches!(byte, b',' | b'"')) {
        write!(out, "\"{}\"", text.replace('"', "\"\""))
    } else {
        out.write_all(text.as_bytes())
    }
}

/// Text that neither a terminal nor a spreadsheet will act on.
fn inert(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    let text: Cow<str> = if is_plain { text.into() } else { charts::printable(text).into() };
    let could_be_formula =
        text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    if could_be_formula && !is_number() { format!("'{text}").into() } else { text }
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
    use super::*;

    #[test]
    fn a_line_has_quotes_only_where_it_needs_them() {
        let texts = ["a b", "a,b", "a\"b", "a\r\nb", "", "=é,"].map(Cell::from);
        let values = [Cell::from(7), 0.1.into(), 1e21.into(), true.into(), f64::NAN.into()];
        let mut line = Vec::new();
        write_line(&mut line, texts.into_iter().chain(values)).unwrap();
        let expected = r#"a b,"a,b","a""b",a\r\nb,,"'=é,",7,0.1,1e+21,true,"#;
        assert_eq!(String::from_utf8(line).unwrap(), format!("{expected}\n"));
    }

    #[test]
    fn formulas_are_quoted_and_numbers_are_not() {
        let cells = ["=1+1", " @SUM(A1)", "-2+3", "-inf", "-2.5", "\t=1", "a=b"].map(inert);
        assert_eq!(cells, ["'=1+1", "' @SUM(A1)", "'-2+3", "'-inf", "-2.5", r"\t=1", "a=b"]);
    }
}
