//! The fast path for regular rows: it finds where all cells end, 64 bytes at a time, so that they
//! can be parsed where they lie and column by column.
//!
//! It declines anything unusual, and the `csv` crate then reads the whole chunk.

use std::borrow::Cow;
use std::ops::Range;

use numeric::vector::{bits_of, push_set_bits, vectorized};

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
    /// Whether some cell holds a doubled quote.
    has_escapes: bool,
}

impl<'a> Grid<'a> {
    /// `None` unless every line is a row of `width` cells that is not blank, all lines end alike,
    /// and quotes only enclose whole cells or are doubled inside them.
    pub(crate) fn new(bytes: &'a [u8], delimiter: u8, width: usize) -> Option<Self> {
        let text = simdutf8::basic::from_utf8(bytes).ok().filter(|text| text.len() <= MAX_BYTES)?;
        let [has_quotes, has_returns] = [b'"', b'\r'].map(|b| memchr::memchr(b, bytes).is_some());
        let starts = Vec::with_capacity(text.len() / 4);
        let mut grid = Self { text, starts, width, has_quotes, has_returns, has_escapes: false };
        let rows = vectorized(
            #[inline(always)]
            || grid.find_cells(delimiter),
        )?;
        let ends_line = |&start: &u32| bytes.get(start as usize - 1).is_none_or(|&b| b == b'\n');
        let is_blank = |place: Range<usize>| cell::trim(&text[place]).is_empty();
        let is_blank_row = |row| (0..width).all(|column| is_blank(grid.places(column)(row)));
        let is_regular = grid.starts.len() == rows * width + 1
            && grid.starts.iter().step_by(width).skip(1).all(ends_line)
            && !(0..rows).any(is_blank_row);
        is_regular.then_some(grid)
    }

    /// Notes the position after each delimiter and line feed that is outside quotes, and gives the
    /// number of lines. `None` if a quote or a carriage return is out of place.
    #[inline(always)]
    fn find_cells(&mut self, delimiter: u8) -> Option<usize> {
        let (blocks, rest) = self.text.as_bytes().as_chunks::<64>();
        let mut last = rest.to_vec();
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            last.extend(if self.has_returns { &b"\r\n"[..] } else { b"\n" });
        }
        last.resize(128, 0);
        let mut starts = std::mem::take(&mut self.starts);
        starts.push(0);
        let (mut lines, mut faults, mut escapes, mut inside) = (0, 0, 0, 0_u64);
        let [mut after_return, mut after_closing, mut after_end] = [0, 0, 1].map(Following);
        for (block, offset) in blocks.iter().chain(last.as_chunks().0).zip((1_u32..).step_by(64)) {
            let feeds = bits_of(block, b'\n');
            let (mut ends, mut returns) = (feeds | bits_of(block, delimiter), 0);
            if self.has_returns {
                returns = bits_of(block, b'\r');
                faults |= after_return.shift(returns) ^ feeds;
            }
            if self.has_quotes {
                // A byte is inside quotes if an odd number of them come up to it.
                let quotes = bits_of(block, b'"');
                inside = (0..6).fold(quotes ^ inside >> 63, |odd, step| odd ^ odd << (1 << step));
                ends &= !inside;
                let (opening, closed) = (quotes & inside, after_closing.shift(quotes & !inside));
                faults |= opening & !(after_end.shift(ends) | closed);
                faults |= closed & !(ends | returns | quotes) | feeds & inside;
                escapes |= opening & closed;
            }
            lines += feeds.count_ones() as usize;
            push_set_bits::<8>(&mut starts, offset, ends);
        }
        (self.starts, self.has_escapes) = (starts, escapes != 0);
        (faults == 0).then_some(lines)
    }

    pub(crate) fn rows(&self) -> usize {
        (self.starts.len() - 1) / self.width
    }

    /// Gives for each row where its cell of a `column` is in the text, without outer quotes.
    #[inline(always)]
    pub(crate) fn places(&self, column: usize) -> impl Fn(usize) -> Range<usize> {
        let gap = 1 + usize::from(self.has_returns && column + 1 == self.width);
        let (bytes, width, has_quotes) = (self.text.as_bytes(), self.width, self.has_quotes);
        let starts = self.starts.get(column..).unwrap_or_default();
        let nexts = starts.get(1..).unwrap_or_default();
        let starts = &starts[..nexts.len()];
        #[inline(always)]
        move |row| {
            let (start, next) = (starts[row * width] as usize, nexts[row * width] as usize);
            let quote = usize::from(has_quotes && bytes.get(start) == Some(&b'"'));
            start + quote..next - gap - quote
        }
    }

    /// What the cell at a `place` says, without outer spaces.
    #[inline]
    pub(crate) fn content(&self, place: Range<usize>) -> Cow<'a, str> {
        let written = cell::trim(&self.text[place]);
        if self.has_escapes && written.contains('"') {
            written.replace("\"\"", "\"").into()
        } else {
            written.into()
        }
    }
}

/// Turns the bits of some bytes into those of the bytes after them, from one block into the next.
struct Following(u64);

impl Following {
    #[inline(always)]
    fn shift(&mut self, bits: u64) -> u64 {
        bits << 1 | std::mem::replace(&mut self.0, bits >> 63)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::records::Records;

    fn rows_of(text: &str, width: usize) -> Option<Vec<Vec<String>>> {
        let grid = Grid::new(text.as_bytes(), b',', width)?;
        let row = |row| (0..width).map(|j| grid.content(grid.places(j)(row)).into()).collect();
        Some((0..grid.rows()).map(row).collect())
    }

    fn records_of(text: &str) -> Vec<Vec<String>> {
        let mut records = Records::new(text.as_bytes(), 0, b',');
        let next = || {
            records.advance()?;
            Some(records.fields.iter().map(|field| cell::text(field).to_owned()).collect())
        };
        std::iter::from_fn(next).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn a_grid_holds_the_cells_that_the_csv_crate_finds(
            rows in proptest::collection::vec(r#"(a{1,70}|"( |é|,|""){0,3}b"),(|1 |""|"(,|""){1,3}")"#, 1..6),
            line_end in "\r?\n", is_finished: bool, place: prop::sample::Index, stray in "[\",\r\n ]{1,2}",
        ) {
            let mut text = rows.join(&line_end) + if is_finished { &line_end } else { "" };
            prop_assert_eq!(rows_of(&text, 2), Some(records_of(&text)));
            text.insert_str(text.floor_char_boundary(place.index(text.len() + 1)), &stray);
            prop_assert!(rows_of(&text, 2).is_none_or(|rows| rows == records_of(&text)));
        }
    }
}
