//! Columns that identify the rows and measure nothing, judging by their names and first cells.

use crate::Table;
use crate::cell::is_missing_number;
use crate::head::Profile;

const COUNTER_NAMES: [&str; 8] = ["index", "row", "obs", "no", "no.", "nr", "#", "case"];
const ID_ENDINGS: [&str; 5] = ["_id", ".id", " id", "Id", "ID"];

/// Whether a column holds the row names that R or pandas wrote.
pub(crate) fn is_index(table: &Table, column: usize) -> bool {
    let is_filled = |column| Profile::of(&table.head, column).filled > 0;
    let is_first = || is_filled(column) && !(0..column).any(is_filled);
    table.names.is_saved_index(column) || table.names.is_unnamed(column) && is_first()
}

/// Whether a column is whole numbers called "id", or counts the rows under a name like "obs".
pub(crate) fn is_identifier(table: &Table, column: usize) -> bool {
    let name = &table.columns()[column];
    if name.eq_ignore_ascii_case("id") {
        let mut present = cells(table, column).filter(|cell| !is_missing_number(cell)).peekable();
        return present.peek().is_some()
            && present.all(|cell| cell.bytes().all(|byte| byte.is_ascii_digit()));
    }
    let is_counter = COUNTER_NAMES.iter().any(|counter| counter.eq_ignore_ascii_case(name))
        || ID_ENDINGS.iter().any(|ending| name.ends_with(ending));
    is_counter && counts_rows(table, column)
}

/// Whether a column is the `X` or `X.1` that R makes of row numbers when it reads them back.
///
/// Those come first. Beside a `Y`, an `X` is a variable.
pub(crate) fn is_resaved_index(table: &Table, column: usize) -> bool {
    let has_name = |column: usize| {
        let name = &table.columns()[column];
        name == "X" || name.strip_prefix("X.").is_some_and(|copy| copy.parse::<u8>().is_ok())
    };
    let repeats_index = || is_index(table, 0) && cells(table, column).eq(cells(table, 0));
    has_name(column)
        && (0..column).all(|before| has_name(before) || is_index(table, before))
        && !table.columns().iter().any(|name| name == "Y")
        && (counts_rows(table, column) || repeats_index())
}

fn cells(table: &Table, column: usize) -> impl Iterator<Item = &str> {
    table.head.iter().map(move |row| row.cells.get(column))
}

/// Whether a column goes up by one from 0 or 1.
fn counts_rows(table: &Table, column: usize) -> bool {
    let counts_from = |first: usize| {
        cells(table, column).zip(first..).all(|(cell, count)| cell.parse() == Ok(count))
    };
    counts_from(0) || counts_from(1)
}
