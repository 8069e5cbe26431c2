//! JSON, with one line per top-level field and per row.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

use super::answer::Answer;
use super::in_order::write_in_order;
use super::rows::{Cell, Column, NUMBER_BYTES, Rows};

pub(super) fn write(out: &mut (impl Write + Send), answer: &Answer<'_>) -> io::Result<()> {
    out.write_all(b"{\n")?;
    for (key, value) in &answer.fields {
        write!(out, "\"{key}\": ")?;
        serialize(out, value)?;
        out.write_all(b",\n")?;
    }
    for (key, rows) in [("rows", answer.rows.as_ref()), ("dropped", Some(&answer.dropped))] {
        let Some(rows) = rows else { continue };
        write!(out, "\"{key}\": [")?;
        write_rows(out, rows)?;
        out.write_all(b"],\n")?;
    }
    out.write_all(b"\"warnings\": ")?;
    serialize(out, &answer.warnings)?;
    out.write_all(b"\n}\n")
}

fn write_rows(out: &mut (impl Write + Send), rows: &Rows<'_>) -> io::Result<()> {
    let members = Members::new(&rows.columns)?;
    let nested = rows
        .nested
        .as_ref()
        .map(|(key, columns)| Members::new(columns).map(|members| (key, members)));
    let nested = nested.transpose()?;
    let cells = rows.columns.len() + rows.nested.as_ref().map_or(0, |(_, columns)| columns.len());
    write_in_order(out, rows.length, 2 * NUMBER_BYTES * cells, |entries, text| {
        for entry in entries {
            text.extend(if entry == 0 { &b"\n  "[..] } else { b",\n  " });
            members.open(text, entry)?;
            if let Some((key, nested)) = &nested {
                write!(text, ",\"{key}\":")?;
                if nested.0.iter().all(|(_, column)| column.cell(entry) == Cell::Undefined) {
                    text.extend(b"null");
                } else {
                    nested.open(text, entry)?;
                    text.push(b'}');
                }
            }
            text.push(b'}');
        }
        Ok(())
    })
}

/// The columns of an object, each with the text that comes before its value.
struct Members<'a, 'b>(Vec<(Vec<u8>, &'a Column<'b>)>);

impl<'a, 'b> Members<'a, 'b> {
    fn new(columns: &'a [Column<'b>]) -> io::Result<Self> {
        let member = |(index, column): (usize, &'a Column<'b>)| {
            let mut opening = vec![if index == 0 { b'{' } else { b',' }];
            serialize(&mut opening, &column.key)?;
            opening.push(b':');
            Ok((opening, column))
        };
        columns.iter().enumerate().map(member).collect::<io::Result<_>>().map(Self)
    }

    /// Writes the object of one entry, but for its closing brace.
    fn open(&self, text: &mut Vec<u8>, entry: usize) -> io::Result<()> {
        self.0.iter().try_for_each(|(opening, column)| {
            text.extend(opening);
            column.cell(entry).write(text, "null", |text, string| serialize(text, &string))
        })
    }
}

fn serialize(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, EscapeAllControls))?)
}

/// JSON must escape only the controls below U+0020, but terminals also obey those from U+007F.
struct EscapeAllControls;

impl Formatter for EscapeAllControls {
    fn write_string_fragment<W: Write + ?Sized>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, control) in text.char_indices().filter(|(_, letter)| letter.is_control()) {
            write!(out, "{}\\u{:04x}", &text[written..at], u32::from(control))?;
            written = at + control.len_utf8();
        }
        out.write_all(&text.as_bytes()[written..])
    }
}
