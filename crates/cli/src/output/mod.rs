//! One [`Answer`], written in any of the formats.

mod answer;
mod csv;
pub(crate) mod file;
mod in_order;
mod json;
pub(crate) mod progress;
mod rows;
pub(crate) mod terminal;

use std::io::{self, Write};

pub(crate) use self::answer::{Answer, Excerpt};
pub(crate) use self::in_order::write_in_order;
pub(crate) use self::rows::{Cell, Column, NUMBER_BYTES, Rows};
use crate::args::Format;
use crate::failure::Result;

pub(crate) fn print(answer: &Answer<'_>, format: Format) -> Result<()> {
    terminal::print_remarks(answer);
    let mut out = io::BufWriter::new(io::stdout());
    match format {
        Format::Table => terminal::write(&mut anstream::stdout(), answer)?,
        Format::Csv => csv::write(&mut out, answer)?,
        Format::Json => json::write(&mut out, answer)?,
    }
    Ok(out.flush()?)
}
