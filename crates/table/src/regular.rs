//! The fast path for regular rows, which parses numbers where they lie instead of copying fields.
//!
//! It gives up at anything unusual, and the `csv` crate then reads the whole chunk.

use std::borrow::Cow;

use crate::cell;
use crate::column::Cells;
use crate::number::Mark;
use crate::plain;
use crate::records::{is_line_end, skip_line_ends};

/// Reads whole lines of `text` into `columns`, and counts them. `slots` has an entry for each
/// column of the file: its index in `columns`, if it is wanted.
///
/// Gives `None` unless every row has a cell for each slot, is not blank, and has no quote or line
/// end inside its quoted cells.
pub(crate) fn read(
    text: &[u8],
    delimiter: u8,
    slots: &[Option<usize>],
    columns: &mut [Cells],
) -> Option<usize> {
    if matches!(delimiter, b'.' | b'-' | b'+') {
        return None;
    }
    let mark_of =
        |cells: &Cells| if let Cells::Numbers(numbers) = cells { Some(numbers.mark) } else { None };
    let mark =
        columns.iter().find_map(mark_of).filter(|_| delimiter != b',').unwrap_or(Mark::Point);
    let pointed = with_decimal_points(text, mark);
    let ends_cell =
        |position: usize| text.get(position).is_none_or(|&b| b == delimiter || is_line_end(b));

    let (mut position, mut rows) = (0, 0);
    while position < text.len() {
        let mut is_blank = true;
        for (column, slot) in slots.iter().enumerate() {
            if column > 0 {
                text.get(position).filter(|&&byte| byte == delimiter)?;
                position += 1;
            }
            let mut cells = slot.map(|slot| &mut columns[slot]);
            if let Some(Cells::Numbers(numbers)) = &mut cells
                && numbers.mark == mark
                && let Some((value, length)) = plain::parse_prefix(&pointed[position..])
                && ends_cell(position + length)
                && (numbers.knows(&pointed[position..position + length]) || value == 0.0)
            {
                numbers.values.push(value);
                (position, is_blank) = (position + length, false);
                continue;
            }
            let (field, length) = field(&text[position..], delimiter)?;
            position += length;
            is_blank = is_blank && cell::text(field).is_empty();
            if let Some(cells) = cells {
                cells.push(field);
            }
        }
        if is_blank || text.get(position).is_some_and(|&byte| !is_line_end(byte)) {
            return None;
        }
        (position, rows) = (skip_line_ends(text, position), rows + 1);
    }
    Some(rows)
}

/// The text in which a plain number with the decimal `mark` has a point, and no other number does.
fn with_decimal_points(text: &[u8], mark: Mark) -> Cow<'_, [u8]> {
    let swap = |&byte: &u8| if byte == b',' || byte == b'.' { byte ^ b',' ^ b'.' } else { byte };
    if mark == Mark::Point { text.into() } else { text.iter().map(swap).collect() }
}

/// The first field of `text`, and its length with any quotes.
fn field(text: &[u8], delimiter: u8) -> Option<(&[u8], usize)> {
    let until =
        |text: &[u8], end: u8| text.iter().position(|&byte| byte == end || is_line_end(byte));
    if let [b'"', quoted @ ..] = text {
        let length = until(quoted, b'"').filter(|&length| quoted[length] == b'"')?;
        return Some((&quoted[..length], length + 2));
    }
    let length = until(text, delimiter).unwrap_or(text.len());
    Some((&text[..length], length))
}
