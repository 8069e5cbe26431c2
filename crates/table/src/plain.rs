//! Finite numbers in the notation of programming languages, correctly rounded.

const POWERS_OF_TEN: [u64; 9] =
    [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

/// The number that is the whole of `text`.
pub(crate) fn parse(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().filter(|value: &f64| value.is_finite())
}

/// The number that `text` starts with, if that ends in a digit, and its length.
#[inline]
pub(crate) fn parse_prefix(text: &[u8]) -> Option<(f64, usize)> {
    short_prefix(text).or_else(|| {
        let (value, length) = fast_float2::parse_partial::<f64, _>(text).ok()?;
        (value.is_finite() && text[length - 1] != b'.').then_some((value, length))
    })
}

/// A number with up to seven digits on either side of its point, and no exponent.
///
/// Signs and lengths vary at random down a column, so this takes no branch on them. The digits and
/// the power of ten are exact as `f64`, which leaves the one rounding of the division.
#[inline]
fn short_prefix(text: &[u8]) -> Option<(f64, usize)> {
    let text: &[u8; 24] = text.first_chunk()?;
    let sign = usize::from(text[0] == b'-');
    let (whole, whole_length) = leading_digits(&text[sign..])?;
    let mut length = sign + whole_length;
    let magnitude = if text[length] == b'.' {
        let (fraction, places) = leading_digits(&text[length + 1..])?;
        length += 1 + places;
        let scale = POWERS_OF_TEN[places];
        (whole * scale + fraction) as i64 as f64 / scale as i64 as f64
    } else {
        whole as i64 as f64
    };
    let value = f64::from_bits(magnitude.to_bits() | (sign as u64) << 63);
    (!text[length].eq_ignore_ascii_case(&b'e')).then_some((value, length))
}

/// The value and length of the one to seven digits that `text` starts with, found in one word.
#[inline]
fn leading_digits(text: &[u8]) -> Option<(u64, usize)> {
    let bytes = u64::from_le_bytes(*text.first_chunk()?) ^ (EACH_BYTE * u64::from(b'0'));
    let above_nine = (bytes.wrapping_add(EACH_BYTE * 0x76) | bytes) & (EACH_BYTE * 0x80);
    let length = above_nine.trailing_zeros() as usize / 8;
    if !(1..8).contains(&length) {
        return None;
    }
    let ones = bytes << (64 - 8 * length);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    Some(((fours.wrapping_mul(10_000) + (fours >> 32)) & 0xffff_ffff, length))
}
