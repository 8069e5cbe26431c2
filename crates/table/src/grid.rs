//! The fast path for regular rows: it finds where all cells end, 64 bytes at a time, so that they
//! can be parsed where they lie and column by column.
//!
//! It declines anything unusual, and the `csv` crate then reads the whole chunk.

use std::ops::Range;

use crate::cell;
use crate::limits::MAX_ROW_BYTES;

/// A row past the limit cannot hide in a grid, and its positions fit in a `u32`.
const MAX_BYTES: usize = MAX_ROW_BYTES as usize;

/// The cells of some whole lines.
pub(crate) struct Grid<'a> {
    pub text: &'a str,
    /// Where each cell starts, row by row, and then where the next row would.
    starts: Vec<u32>,
    width: usize,
    has_quotes: bool,
    has_returns: bool,
}

impl<'a> Grid<'a> {
    /// `None` unless every line is a row of `width` cells that is not blank, all lines end alike,
    /// and quotes only enclose whole cells.
    pub(crate) fn new(text: &'a [u8], delimiter: u8, width: usize) -> Option<Self> {
        let count = |byte| memchr::memchr_iter(byte, text).count();
        let (quotes, returns, mut rows) = (count(b'"'), count(b'\r'), count(b'\n'));
        let has_returns = returns > 0;
        if has_returns && returns != rows || rows * width > text.len() || text.len() > MAX_BYTES {
            return None;
        }
        let mut starts = cell_starts(text, delimiter, quotes > 0, (rows + 1) * width);
        let line_end: &[u8] = if has_returns { b"\r\n" } else { b"\n" };
        let mut row_starts = starts.iter().step_by(width).skip(1);
        if !(0..rows).all(|_| {
            row_starts.next().is_some_and(|&start| text[..start as usize].ends_with(line_end))
        }) {
            return None;
        }
        if text.last().is_some_and(|&byte| byte != b'\n') {
            starts.push((text.len() + line_end.len()) as u32);
            rows += 1;
        }
        let text = str::from_utf8(text).ok().filter(|_| starts.len() == rows * width + 1)?;
        let grid = Self { text, starts, width, has_quotes: quotes > 0, has_returns };
        let has_plain_quotes = quotes == 0 || quotes == 2 * grid.quoted_cells();
        let is_blank = |place: Range<usize>| cell::trim(&text[place]).is_empty();
        let is_blank_row = |(row, first)| {
            is_blank(first) && (1..width).all(|column| is_blank(grid.cell(row, column)))
        };
        (has_plain_quotes && !grid.cells(0).enumerate().any(is_blank_row)).then_some(grid)
    }

    pub(crate) fn rows(&self) -> usize {
        (self.starts.len() - 1) / self.width
    }

    /// Where the cells of a column are in the text, without their quotes.
    #[inline]
    pub(crate) fn cells(&self, column: usize) -> impl ExactSizeIterator<Item = Range<usize>> {
        let gap = self.gap(column);
        let bounds = self.starts.get(column..).unwrap_or_default().windows(2).step_by(self.width);
        bounds.map(move |pair| self.unquoted(pair[0] as usize..pair[1] as usize - gap))
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize, column: usize) -> Range<usize> {
        self.unquoted(self.whole_cell(row, column))
    }

    #[inline]
    fn unquoted(&self, place: Range<usize>) -> Range<usize> {
        if self.has_quotes && self.is_quoted(&place) {
            place.start + 1..place.end - 1
        } else {
            place
        }
    }

    #[inline(always)]
    fn whole_cell(&self, row: usize, column: usize) -> Range<usize> {
        let index = row * self.width + column;
        self.starts[index] as usize..self.starts[index + 1] as usize - self.gap(column)
    }

    /// The bytes between a column's cell and the next cell.
    #[inline]
    fn gap(&self, column: usize) -> usize {
        1 + usize::from(self.has_returns && column + 1 == self.width)
    }

    #[inline]
    fn is_quoted(&self, place: &Range<usize>) -> bool {
        matches!(self.text.as_bytes()[place.clone()], [b'"', .., b'"'])
    }

    fn quoted_cells(&self) -> usize {
        let in_row =
            |row| (0..self.width).filter(|&j| self.is_quoted(&self.whole_cell(row, j))).count();
        (0..self.rows()).map(in_row).sum()
    }
}

/// 0, and the position after each delimiter and line feed that is outside quotes.
fn cell_starts(text: &[u8], delimiter: u8, has_quotes: bool, expected: usize) -> Vec<u32> {
    let (blocks, rest) = text.as_chunks::<64>();
    let mut last = [0; 64];
    last[..rest.len()].copy_from_slice(rest);
    let mut starts = Vec::with_capacity(expected + 1);
    starts.push(0);
    let mut inside_quotes = 0_u64;
    for (block, offset) in blocks.iter().chain([&last]).zip((1_u32..).step_by(64)) {
        let mut ends = bits(block, |byte| (byte == delimiter) | (byte == b'\n'));
        if has_quotes {
            // A byte is inside quotes if an odd number of them come up to it.
            let quotes = bits(block, |byte| byte == b'"') ^ inside_quotes >> 63;
            inside_quotes = (0..6).fold(quotes, |parity, step| parity ^ parity << (1 << step));
            ends &= !inside_quotes;
        }
        starts.extend((0..ends.count_ones()).map(|_| {
            let start = offset + ends.trailing_zeros();
            ends &= ends - 1;
            start
        }));
    }
    starts
}

/// One bit for each byte of `block` that `matches`.
#[inline]
fn bits(block: &[u8; 64], matches: impl Fn(u8) -> bool) -> u64 {
    let flags: [u8; 64] = std::array::from_fn(|index| u8::from(matches(block[index])));
    // The product gathers the lowest bits of eight bytes in its highest byte.
    let gather =
        |word: &[u8; 8]| u64::from_le_bytes(*word).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |bits, word| bits << 8 | gather(word))
}
