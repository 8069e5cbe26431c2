//! Text for a person. `anstream` drops the styles unless the stream is a terminal.

use std::io::{self, Write};

use charts::printable;
use clap::builder::styling::{AnsiColor, Style};
use comfy_table::{CellAlignment, Table, presets};

use super::answer::{Answer, Excerpt};
use super::rows::{Cell, Rows};
use crate::wording::name;

const WIDTH: usize = 88;
const BOLD: Style = Style::new().bold();

pub(crate) fn error(message: &str) {
    remark(AnsiColor::Red.on_default().bold(), "error", message);
}

pub(super) fn print_remarks(answer: &Answer<'_>) {
    answer.notes.iter().for_each(|note| remark(BOLD, "note", note));
    answer
        .warnings
        .iter()
        .for_each(|warning| remark(AnsiColor::Yellow.on_default().bold(), "warning", warning));
}

fn remark(style: Style, kind: &str, message: &str) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{style}{kind}:{style:#} {}", printable(message));
}

pub(super) fn write(out: &mut impl Write, answer: &Answer<'_>) -> io::Result<()> {
    writeln!(out, "{}", wrapped(&answer.description))?;
    for (index, paragraph) in answer.conclusion.iter().enumerate() {
        let style = if index == 0 { BOLD } else { Style::new() };
        writeln!(out, "\n{style}{}{style:#}", wrapped(paragraph))?;
    }
    if let (Some(rows), Some(excerpt)) = (&answer.rows, &answer.excerpt) {
        writeln!(out, "\n{}\n\n{}", table(rows, excerpt), wrapped(&excerpt.caption))?;
    }
    Ok(())
}

fn wrapped(paragraph: &str) -> String {
    let options =
        textwrap::Options::new(WIDTH).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(&printable(paragraph), options)
}

fn table(rows: &Rows<'_>, excerpt: &Excerpt) -> String {
    let columns = rows.shown(&excerpt.columns, &excerpt.entries);
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns.iter().map(|(heading, _)| heading));
    for &entry in &excerpt.entries {
        table.add_row(columns.iter().map(|(_, column)| match column.cell(entry) {
            Cell::Undefined => "-".to_owned(),
            Cell::Flag(value) => if value { "yes" } else { "" }.to_owned(),
            Cell::Integer(value) => value.to_string(),
            Cell::Number(value) => crate::wording::cell_number(&column.key, value),
            Cell::Text(text) => name(&text),
        }));
    }
    for (shown, (_, column)) in table.column_iter_mut().zip(&columns) {
        if !excerpt.entries.iter().any(|&entry| matches!(column.cell(entry), Cell::Text(_))) {
            shown.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
