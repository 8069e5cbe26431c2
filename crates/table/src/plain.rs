//! Finite numbers in the notation of programming languages, correctly rounded.

/// How many bytes from the start of a cell [`decimal`] may look at.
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

/// The number in the first `length` bytes of `window`, if it has the commonest shape: perhaps a
/// minus, up to eight digits, and perhaps the `mark` and more digits. Also whether it has the mark.
///
/// Signs and lengths vary at random down a column. A general parser branches on them and spends
/// most of its time on wrong guesses, so this one takes eight digits at a time from a word.
#[inline(always)]
pub(crate) fn decimal(window: &[u8; WINDOW], length: usize, mark: u8) -> Option<(f64, bool)> {
    let word = |start: usize| {
        let bytes = window.get(start..)?.first_chunk()?;
        Some(u64::from_le_bytes(*bytes) ^ (EACH_BYTE * u64::from(b'0')))
    };
    let sign = usize::from(window[0] == b'-');
    let end = sign + non_digits(word(sign)?).trailing_zeros() as usize / 8;
    let mut mantissa = value_of(word(sign)?.checked_shl(64 - 8 * (end - sign) as u32)?);
    let signed = |magnitude: f64| f64::from_bits(magnitude.to_bits() | (sign as u64) << 63);
    if end == length {
        return Some((signed(mantissa as i64 as f64), false));
    }
    let places = length.checked_sub(end + 1).filter(|places| (1..POWERS.len()).contains(places))?;
    if window[end] != mark {
        return None;
    }
    let mut take = |done: usize| {
        let count = places.saturating_sub(done).min(8);
        let digits = word(end + 1 + done)?.unbounded_shl(64 - 8 * count as u32);
        mantissa = mantissa.checked_mul(POWERS[count].integer)?.checked_add(value_of(digits))?;
        (non_digits(digits) == 0).then_some(())
    };
    take(0)?;
    if places > 7 {
        take(8)?;
        take(16)?;
        if let Some(magnitude) = long_quotient(mantissa, places) {
            return Some((signed(magnitude), true));
        }
    }
    // Both are exact, which leaves the one rounding of the division.
    (mantissa < 1 << 53).then(|| (signed(mantissa as i64 as f64 / POWERS[places].exact), true))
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

/// `mantissa / 10^places` rounded once, by the first step of Eisel and Lemire's method.
///
/// The product with the truncated reciprocal falls short by less than 2, and the points at which
/// rounding changes are multiples of 512. Next to one of those, this gives up.
#[inline]
fn long_quotient(mantissa: u64, places: usize) -> Option<f64> {
    let (power, zeros) = (&POWERS[places], mantissa.leading_zeros());
    let product =
        ((u128::from(mantissa.checked_shl(zeros)?) * u128::from(power.reciprocal)) >> 64) as u64;
    // Halved so that it converts as a signed integer, with the last bit kept from making a tie.
    let scale = f64::from_bits((1024 - power.shift - u64::from(zeros)) << 52);
    (1..511).contains(&(product % 512)).then(|| (product >> 1 | 1) as i64 as f64 * scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn read(cell: &str) -> Option<f64> {
        let padded = format!("{cell},{}", "7".repeat(WINDOW));
        decimal(padded.as_bytes().first_chunk()?, cell.len(), b'.').map(|(value, _)| value)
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
