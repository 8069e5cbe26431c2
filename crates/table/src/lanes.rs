//! Converts many plain decimals at once, one in each lane of a vector.
//!
//! Signs and lengths vary at random down a column, and a general parser loses much of its time to
//! wrong guesses about them. Here a cell's last bytes are held in up to three words, the mark is
//! squeezed out of them, and each word gives eight digits, all without a branch.

use std::ops::Range;

use crate::grid::Grid;

/// How many cells are converted at once.
pub(crate) const LANES: usize = 32;
const WORDS: usize = 3;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// Higher powers of ten are not exact as `f64`.
const HIGHEST_POWER: u64 = 22;
const NO_EXPONENT: i32 = i32::MIN;

/// What a cell looks like, from the least telling about its column's notation to the most.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u64)]
pub(crate) enum Shape {
    #[default]
    Zero,
    Integer,
    /// Its mark could separate thousands instead.
    Ambiguous,
    Decimal,
    /// It has no value here, and is left to the general parser.
    Other,
}

/// Some cells, with an array for each of their parts.
#[derive(Default)]
pub(crate) struct Lanes {
    /// The bytes up to the last digit, eight to a word and the last word first.
    words: [[u64; LANES]; WORDS],
    /// Where those bytes end in the text, and how many belong to the cell.
    ends: [u32; LANES],
    lengths: [u32; LANES],
    exponents: [i32; LANES],
    /// Correctly rounded, except where the shape is [`Shape::Other`].
    pub values: [f64; LANES],
    pub shapes: [Shape; LANES],
}

impl Lanes {
    /// Sets the values and shapes from the cells of a `column` in at most [`LANES`] `rows`.
    #[inline(always)]
    pub(crate) fn read(&mut self, grid: &Grid, column: usize, rows: Range<usize>, mark: u8) {
        (self.lengths, self.exponents) = ([0; LANES], [NO_EXPONENT; LANES]);
        let (text, place) = (grid.text.as_bytes(), grid.places(column));
        for (row, (end, length)) in rows.zip(self.ends.iter_mut().zip(&mut self.lengths)) {
            let place = place(row);
            (*end, *length) = (place.end as u32, (place.end - place.start) as u32);
        }
        match self.lengths.iter().fold(0, |longest, &length| length.max(longest)) {
            ..=8 => self.read_words::<1>(text, mark),
            9..=16 => self.read_words::<2>(text, mark),
            _ => self.read_words::<WORDS>(text, mark),
        }
    }

    /// One bit for each lane whose shape comes after `known`.
    #[inline(always)]
    pub(crate) fn beyond(&self, known: Shape) -> u64 {
        let mut bits = 0;
        for lane in 0..LANES {
            bits |= u64::from(self.shapes[lane] > known) << lane;
        }
        bits
    }

    /// Looks at the last `N` words of each cell.
    #[inline(always)]
    fn read_words<const N: usize>(&mut self, text: &[u8], mark: u8) {
        self.load::<N>(text);
        let has_e = |last: u64| (last >> 32) & 0xdf == u64::from(b'E');
        if self.words[0].iter().fold(false, |any, &last| any | has_e(last)) {
            self.take_exponents();
            self.load::<N>(text);
        }
        self.convert::<N>(mark);
    }

    /// A cell too near the start of `text` counts as empty.
    #[inline(always)]
    fn load<const N: usize>(&mut self, text: &[u8]) {
        for (length, &end) in self.lengths.iter_mut().zip(&self.ends) {
            *length = if (end as usize) < 8 * N { 0 } else { *length };
        }
        let Some(last) = text.len().checked_sub(8 * N) else { return };
        for lane in 0..LANES {
            let window = &text[last.min((self.ends[lane] as usize).wrapping_sub(8 * N))..][..8 * N];
            for (words, bytes) in self.words.iter_mut().zip(window.as_chunks().0.iter().rev()) {
                words[lane] = u64::from_le_bytes(*bytes);
            }
        }
    }

    /// Shortens the cells that have an ending such as `e-05`.
    #[inline(always)]
    fn take_exponents(&mut self) {
        for lane in 0..LANES {
            let byte = |index: u32| (self.words[0][lane] >> (8 * index)) as u32 & 0xff;
            let is_symbol = |index, symbol: u8| byte(index) == u32::from(symbol);
            let digit = |index| byte(index) ^ u32::from(b'0');
            let has_exponent = (is_symbol(4, b'e') | is_symbol(4, b'E'))
                & (is_symbol(5, b'+') | is_symbol(5, b'-'))
                & (digit(6).max(digit(7)) < 10)
                & (self.lengths[lane] > 4);
            let size = (10 * digit(6) + digit(7)) as i32;
            let exponent = if is_symbol(5, b'-') { -size } else { size };
            let (exponent, bytes) = if has_exponent { (exponent, 4) } else { (NO_EXPONENT, 0) };
            self.exponents[lane] = exponent;
            self.ends[lane] -= bytes;
            self.lengths[lane] -= bytes;
        }
    }

    /// Goes from words to digits, and then to values. A processor overlaps the turns of two short
    /// loops better than those of a long one.
    #[inline(always)]
    fn convert<const N: usize>(&mut self, mark: u8) {
        let (mut eights, mut powers, mut signs) = ([[0.0; LANES]; WORDS], [0; LANES], [0; LANES]);
        let mut shapes = [Shape::Other; LANES];
        for lane in 0..LANES {
            let mut words = [0; N];
            for (index, word) in words.iter_mut().enumerate() {
                *word = self.words[index][lane];
            }
            let digits = Digits::new(words, u64::from(self.lengths[lane]), mark);
            [eights[0][lane], eights[1][lane], eights[2][lane]] = digits.eights;
            let exponent = self.exponents[lane];
            let has_exponent = exponent != NO_EXPONENT;
            let power = digits.places.wrapping_sub(if has_exponent { exponent as u64 } else { 0 });
            (powers[lane], signs[lane]) = (power, u64::from(digits.is_negative) << 63);
            shapes[lane] = match () {
                () if !(digits.is_valid & (power <= HIGHEST_POWER)) => Shape::Other,
                () if digits.is_zero => Shape::Zero,
                () if digits.places == 0 => Shape::Integer,
                () if digits.may_be_thousands & !has_exponent => Shape::Ambiguous,
                () => Shape::Decimal,
            };
        }
        for lane in 0..LANES {
            let eights = [eights[0][lane], eights[1][lane], eights[2][lane]];
            let (value, is_nearest) = quotient::<N>(eights, power_of_ten(powers[lane]));
            self.values[lane] = f64::from_bits(value.to_bits() | signs[lane]);
            self.shapes[lane] = if is_nearest { shapes[lane] } else { Shape::Other };
        }
    }
}

/// A number without its mark.
struct Digits {
    /// The value of each eight digits, the last first.
    eights: [f64; WORDS],
    /// How many came after the mark.
    places: u64,
    is_negative: bool,
    is_zero: bool,
    /// Whether there were one to three digits with no leading 0, the mark, and three more.
    may_be_thousands: bool,
    /// Whether there was perhaps a minus, and digits with at most one mark between two of them.
    is_valid: bool,
}

impl Digits {
    /// Reads the last `length` bytes of `words`.
    #[inline(always)]
    fn new<const N: usize>(mut words: [u64; N], length: u64, mark: u8) -> Self {
        let mut is_negative = false;
        for (index, word) in words.iter_mut().enumerate() {
            // The bits before the cell, which are negative if it starts in an earlier word.
            let before = (8 * index as u64 + 8).wrapping_sub(length) << 3;
            let has_minus = shifted_down(*word, before) & 0xff == u64::from(b'-');
            let unwanted = (before as i64).max(0) as u64 + if has_minus { 8 } else { 0 };
            *word = (*word ^ (EACH_BYTE * u64::from(b'0'))) & shifted_up(u64::MAX, unwanted);
            is_negative |= has_minus;
        }
        let marks = EACH_BYTE * u64::from(mark ^ b'0');
        let (mut eights, mut faults, mut stayed, mut moves) = ([0.0; WORDS], 0, 0, 0_u64);
        let mut all = 0;
        for (index, &word) in words.iter().enumerate() {
            // The low bit of each byte above 9, and perhaps of the bytes after one above 127.
            let others = (word.wrapping_add(EACH_BYTE * 0x76) | word) >> 7 & EACH_BYTE;
            faults |= (word ^ marks) & (others << 8).wrapping_sub(others);
            faults |= others & (others.wrapping_sub(1) | moves);
            // The bytes before the mark move up by one.
            moves |= if others == 0 { 0 } else { (others << 8).wrapping_sub(1) };
            let moved = word << 8 | words.get(index + 1).map_or(0, |before| before >> 56);
            let digits = moved & moves | word & !moves;
            eights[index] = value_of(digits);
            all |= digits;
            stayed += !moves & EACH_BYTE;
            moves = if moves == 0 { 0 } else { u64::MAX };
        }
        let unsigned = length.wrapping_sub(u64::from(is_negative));
        let places = stayed.wrapping_mul(EACH_BYTE) >> 56 & moves;
        let leads = shifted_down(words[0], 64_u64.wrapping_sub(unsigned << 3)) & 0xff != 0;
        Self {
            eights,
            places,
            is_negative,
            is_zero: all == 0,
            may_be_thousands: (places == 3) & (unsigned <= 7) & leads,
            is_valid: (faults == 0)
                & (length <= 8 * N as u64)
                & (unsigned > 0)
                & ((moves == 0) | (places > 0) & (places + 1 < unsigned)),
        }
    }
}

#[inline(always)]
fn shifted_up(word: u64, bits: u64) -> u64 {
    if bits < 64 { word << bits } else { 0 }
}

#[inline(always)]
fn shifted_down(word: u64, bits: u64) -> u64 {
    if bits < 64 { word >> bits } else { 0 }
}

/// The value of eight digits, the first of which is in the lowest byte.
#[inline(always)]
fn value_of(ones: u64) -> f64 {
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    f64::from(((fours & 0xffff) * 10_000 + (fours >> 32)) as i32)
}

/// A product of squares, since vectors are slow to look up a table.
#[inline(always)]
fn power_of_ten(exponent: u64) -> f64 {
    let factor = |bit: u64, square: f64| if exponent & bit == 0 { 1.0 } else { square };
    factor(1, 1e1) * factor(2, 1e2) * (factor(4, 1e4) * factor(8, 1e8)) * factor(16, 1e16)
}

/// The integer with these `eights` over an exact `power`, and whether that is the nearest `f64`.
///
/// The integer is `rounded + lost`, and the remainder of a rounded division is exact. So the true
/// quotient is `first` plus a correction that is known to 52 bits. If a little more and a little
/// less than that correction round alike, then so does the truth.
#[inline(always)]
fn quotient<const N: usize>([low, middle, high]: [f64; WORDS], power: f64) -> (f64, bool) {
    if N == 1 {
        return (low / power, true);
    }
    let upper = high.mul_add(1e8, middle);
    let rounded = upper.mul_add(1e8, low);
    let lost = upper.mul_add(1e8, -rounded) + low;
    let first = rounded / power;
    let correction = (first.mul_add(-power, rounded) + lost) / power;
    let (less, more) =
        (correction.mul_add(1.0 - 1e-12, first), correction.mul_add(1.0 + 1e-12, first));
    (less, (less == more) & (upper < (1_u64 << 53) as f64))
}

#[cfg(test)]
mod tests {
    use numeric::vector::vectorized;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::number::{self, Evidence, Mark};

    /// The same cell is read alone and beside longer ones, after bytes that look like part of it.
    fn read(cell: &str, mark: Mark) -> Option<(f64, Shape)> {
        let readings = [1, 12, 20].map(|other| {
            let text = format!("{}1.5e-;{cell}\n7;{}\n", "7".repeat(25), "7".repeat(other));
            let grid = Grid::new(text.as_bytes(), b';', 2).unwrap();
            let (mut lanes, mark) = (Lanes::default(), mark.symbol() as u8);
            vectorized(
                #[inline(always)]
                || lanes.read(&grid, 1, 0..2, mark),
            );
            (lanes.shapes[0] != Shape::Other).then_some((lanes.values[0], lanes.shapes[0]))
        });
        assert!(readings.iter().all(|reading| *reading == readings[0]), "{cell}");
        readings[0]
    }

    fn value(cell: &str) -> Option<u64> {
        read(cell, Mark::Point).map(|(value, _)| value.to_bits())
    }

    #[test]
    fn other_shapes_are_left_to_the_general_parser() {
        for cell in
            ["", "-", "5.", ".5", "-.5", "1e5", "1e+05", "1.2.3", "1,5", "1.5é", "1:", "--1"]
        {
            assert_eq!(value(cell), None, "{cell}");
        }
    }

    #[test]
    fn ties_are_left_and_their_neighbours_round_apart() {
        assert_eq!(value("9007199254740993"), None);
        assert_eq!(value("4503599627370497.5"), None);
        // The tie between 1 and the next f64 is 1.00000000000000011102230...
        assert_eq!(value("1.000000000000000111022"), Some(1.0_f64.to_bits()));
        assert_eq!(value("1.000000000000000111023"), Some(1.0_f64.next_up().to_bits()));
        assert_eq!(value("-0.000000000"), Some((-0.0_f64).to_bits()));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn decimals_round_as_in_the_standard_library(
            digits: u128, dropped in 48..128_u32, whole in 1..26_usize, zeros in 0..4_usize,
            minus: bool, exponent in proptest::option::of(-25..25),
        ) {
            let mut cell = format!("{}{}", "0".repeat(zeros), digits >> dropped);
            let is_common = cell.len() <= 15 && exponent.is_none();
            if cell.len() > whole {
                cell.insert(whole, '.');
            }
            cell.insert_str(0, if minus { "-" } else { "" });
            cell.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
            match value(&cell) {
                Some(bits) => prop_assert_eq!(bits, cell.parse::<f64>().unwrap().to_bits()),
                None => prop_assert!(!is_common),
            }
        }

        #[test]
        fn numbers_near_a_tie_round_as_in_the_standard_library(
            below in 1_u128 << 52..1 << 53, shift in 1..60_u32, places in 1..=22_u32, offset in 0..3_u128,
        ) {
            let digits = (((2 * below + 1) * 10_u128.pow(places)) >> shift) + offset;
            let mut cell = format!("{:01$}", digits.saturating_sub(1), places as usize + 1);
            cell.insert(cell.len() - places as usize, '.');
            prop_assert!(value(&cell).is_none_or(|bits| Ok(f64::from_bits(bits)) == cell.parse()));
        }

        #[test]
        fn shapes_agree_with_the_general_parser(
            cell in "-?[0-9]{0,4}[.,]?[0-9]{0,4}(e-0[01]|[-.,/:é ][0-9]{0,9})?", has_comma: bool,
        ) {
            let mark = if has_comma { Mark::Comma } else { Mark::Point };
            let Some((value, shape)) = read(&cell, mark) else { return Ok(()) };
            let (expected, form) = number::parse(&cell, mark).unwrap();
            let evidence = match shape {
                Shape::Integer => Evidence::Silent,
                Shape::Ambiguous => Evidence::Ambiguous(mark),
                Shape::Decimal => Evidence::Proves(mark),
                _ => form.evidence,
            };
            prop_assert_eq!((value.to_bits(), evidence), (expected.to_bits(), form.evidence));
            prop_assert!(!form.grouped && form.unit.is_none() && (value == 0.0) == (shape == Shape::Zero));
        }
    }
}
