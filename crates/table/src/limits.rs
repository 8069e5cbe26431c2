//! The largest inputs that are read. Past a limit, reading stops with [`Error::TooLarge`].

use crate::Error;

/// Bytes in a file.
pub const MAX_FILE_BYTES: u64 = 16_000_000_000;
/// Lines below the header.
pub const MAX_ROWS: u64 = 100_000_000;
/// Columns in a file, used or not.
pub const MAX_COLUMNS: u64 = 100_000;
/// Rows times the columns that are read.
pub const MAX_CELLS: u64 = 2_000_000_000;
/// Bytes in one row.
pub const MAX_ROW_BYTES: u64 = 16_000_000;
/// Levels of a categorical feature or target. Groups have no limit.
pub const MAX_LEVELS: u64 = 50_000;
/// Cells in the rectangle from a sheet's A1 to its farthest value.
pub const MAX_SHEET_CELLS: u64 = 100_000_000;
/// Bytes of an unpacked workbook, and of the text in its cells.
pub const MAX_WORKBOOK_BYTES: u64 = 4_000_000_000;
/// How many times its own size a workbook may unpack to. One under 1 MB counts as 1 MB.
pub const MAX_WORKBOOK_EXPANSION: u64 = 100;

pub(crate) fn check(
    size: u64,
    limit: u64,
    what: impl Into<String>,
    advice: &'static str,
) -> Result<(), Error> {
    if size > limit { Err(Error::TooLarge { what: what.into(), limit, advice }) } else { Ok(()) }
}
