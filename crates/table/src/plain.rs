//! Finite numbers in the notation of programming languages, correctly rounded.

/// How many bytes from the start of a cell [`Decimal::read`] may look at.
pub(crate) const WINDOW: usize = 40;
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
/// The powers of ten that are exact as `f64`.
const POWERS: [Power; 23] = {
    let (mut powers, mut index) = ([Power::new(0); 23], 1);
    while index < powers.len() {
        powers[index] = Power::new(index as u32);
        index += 1;
    }
    powers
};

#[derive(Clone, Copy)]
struct Power {
    exact: f64,
    /// Right for the powers that fit.
    integer: u64,
    /// The first 64 bits of the reciprocal, which is `reciprocal / 2^(64 + shift)`.
    reciprocal: u64,
    shift: u64,
}

impl Power {
    const fn new(exponent: u32) -> Self {
        let (ten, five) = (10_u128.pow(exponent), 5_u128.pow(exponent));
        let reciprocal = ((1 << (64 + five.ilog2())) / five) as u64;
        Self {
            exact: ten as f64,
            integer: ten as u64,
            reciprocal,
            shift: (five.ilog2() + exponent) as u64,
        }
    }
}

/// The number that is the whole of `text`.
pub(crate) fn parse(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// A number of the commonest shape: perhaps a minus, up to eight digits, and perhaps a decimal mark
/// and more digits.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Decimal {
    pub mantissa: u64,
    /// The number of digits after the mark.
    pub places: u8,
    /// Whether the mark could separate thousands instead.
    pub may_be_thousands: bool,
    is_negative: bool,
}

impl Decimal {
    /// Reads the first `length` bytes of `window`.
    ///
    /// Signs and lengths vary at random down a column. A general parser branches on them and loses
    /// much of its time to wrong guesses, so this one takes eight digits at a time from a word.
    #[inline(always)]
    pub(crate) fn read(window: &[u8; WINDOW], length: usize, mark: u8) -> Option<Self> {
        let word = |start: usize| {
            let bytes = window.get(start..)?.first_chunk()?;
            Some(u64::from_le_bytes(*bytes) ^ (EACH_BYTE * u64::from(b'0')))
        };
        let is_negative = window[0] == b'-';
        let sign = usize::from(is_negative);
        let first = word(sign)?;
        let end = sign + non_digits(first).trailing_zeros() as usize / 8;
        let whole = first.checked_shl(64 - 8 * (end - sign) as u32)?;
        if end == length {
            return Some(Self {
                mantissa: value_of(whole),
                places: 0,
                may_be_thousands: false,
                is_negative,
            });
        }
        let places = length.wrapping_sub(end + 1);
        if window[end] != mark || !(1..POWERS.len()).contains(&places) {
            return None;
        }
        let fraction = |done: usize| {
            let count = places.saturating_sub(done).min(8);
            let digits = word(end + 1 + done)?.unbounded_shl(64 - 8 * count as u32);
            (non_digits(digits) == 0).then_some((digits, POWERS[count].integer))
        };
        let mantissa = if length - sign <= 9 {
            value_of(whole >> (8 * places) | fraction(0)?.0)
        } else {
            let (high, middle, low) = (fraction(0)?, fraction(8)?, fraction(16)?);
            // Each half has at most 16 digits, so only joining them can overflow.
            let upper = value_of(whole) * high.1 + value_of(high.0);
            let lower = value_of(middle.0) * low.1 + value_of(low.0);
            upper.checked_mul(middle.1 * low.1)?.checked_add(lower)?
        };
        let may_be_thousands = (places == 3) & (end - sign <= 3) & (window[sign] != b'0');
        Some(Self { mantissa, places: places as u8, may_be_thousands, is_negative })
    }

    /// The nearest `f64`, except for the rare long numbers that lie too close to a tie.
    #[inline(always)]
    pub(crate) fn value(self) -> Option<f64> {
        let power = POWERS.get(usize::from(self.places))?;
        let long = if self.places > 8 { long_quotient(self.mantissa, power) } else { None };
        // Both are exact, which leaves the one rounding of the division.
        let short = || (self.mantissa < 1 << 53).then(|| self.mantissa as i64 as f64 / power.exact);
        Some(f64::from_bits(long.or_else(short)?.to_bits() | u64::from(self.is_negative) << 63))
    }
}

/// The high bit of the first byte above 9, and perhaps of later bytes.
#[inline]
fn non_digits(bytes: u64) -> u64 {
    (bytes.wrapping_add(EACH_BYTE * 0x76) | bytes) & (EACH_BYTE * 0x80)
}

/// The value of eight digits, the first of which is in the lowest byte.
#[inline]
fn value_of(ones: u64) -> u64 {
    let twos = (ones.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// `mantissa / power` rounded once, by the first step of Eisel and Lemire's method.
///
/// The product with the truncated reciprocal falls short by less than 2, and the points at which
/// rounding changes are multiples of 512. Next to one of those, this gives up.
#[inline(always)]
fn long_quotient(mantissa: u64, power: &Power) -> Option<f64> {
    let zeros = mantissa.leading_zeros();
    let product =
        ((u128::from(mantissa.checked_shl(zeros)?) * u128::from(power.reciprocal)) >> 64) as u64;
    // Halved so that it converts as a signed integer, with the last bit kept from making a tie.
    let scale = f64::from_bits((1024 - power.shift - u64::from(zeros)) << 52);
    (1..511).contains(&(product % 512)).then_some((product >> 1 | 1) as i64 as f64 * scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(cell: &str) -> Option<f64> {
        let padded = format!("{cell},{}", "7".repeat(WINDOW));
        Decimal::read(padded.as_bytes().first_chunk()?, cell.len(), b'.')?.value()
    }

    #[test]
    fn other_shapes_are_left_to_the_general_parser() {
        for cell in ["", "-", "5.", ".5", "1e5", "1.5e3", "1.2.3", "1,5", "123456789", "1.5é", "1:"]
        {
            assert_eq!(read(cell), None, "{cell}");
        }
    }

    #[test]
    fn neighbours_of_a_tie_round_apart() {
        // The tie between 1 and the next f64 is 1.00000000000000011102...
        assert_eq!(read("1.0000000000000001100"), Some(1.0));
        assert_eq!(read("1.0000000000000001110"), None);
        assert_eq!(read("1.0000000000000001120"), Some(1.0 + f64::EPSILON));
        assert_eq!(read("-0.000000000").map(f64::to_bits), Some((-0.0_f64).to_bits()));
    }

    proptest! {
            #![proptest_config(ProptestConfig {
                cases: 50_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
            })]

            #[test]
            fn decimals_round_as_in_the_standard_library(
                digits: u64, dropped in 0..64_u32, whole in 1..=8_usize, zeros in 0..4_usize, minus: bool,
            ) {
                let mut cell = format!("{}{}", "0".repeat(zeros), digits >> dropped);
                if cell.len() > whole {
                    cell.insert(whole, '.');
                }
                let cell = if minus { format!("-{cell}") } else { cell };
                match read(&cell) {
     Some(value) => prop_assert_eq!(value.to_bits(), cell.parse::<f64>().unwrap().to_bits()),
     None => prop_assert!(digits >> dropped >= 1 << 53),
    }
            }
        }
}
