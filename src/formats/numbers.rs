//! Numbers straight from bytes.

/// The whole number at the start of `bytes`, and its length: 0 if there is none, and at most 16 digits.
///
/// Takes eight digits at a time, so that the time does not depend on a guess at their count.
#[inline(always)]
pub(crate) fn leading_digits(bytes: &[u8]) -> (u64, usize) {
    let (high, length) = up_to_eight_digits(bytes);
    if length < 8 {
        return (high, length);
    }
    const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    let (low, more) = up_to_eight_digits(&bytes[8..]);
    (high * POWERS[more] + low, 8 + more)
}

#[inline(always)]
fn up_to_eight_digits(bytes: &[u8]) -> (u64, usize) {
    const EACH_BYTE: u64 = u64::MAX / 255;
    let word = bytes.first_chunk().map_or_else(|| last_word(bytes), |&word| u64::from_le_bytes(word));
    let values = word ^ (EACH_BYTE * u64::from(b'0'));
    let others = (values.wrapping_add(EACH_BYTE * 0x76) | values) & (EACH_BYTE * 0x80);
    let length = others.trailing_zeros() / 8;
    let digits = values.unbounded_shl(64 - 8 * length);
    let pairs = (digits.wrapping_mul((10 << 8) + 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul((100 << 16) + 1) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul((10_000 << 32) + 1) >> 32, length as usize)
}

#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// Any number that Rust or C would print.
pub(crate) fn parse(bytes: &[u8]) -> Option<f64> {
    fast_float2::parse(bytes).ok()
}

/// A number as a count or an index, if it is one.
#[inline]
pub(crate) fn whole(number: f64) -> Option<usize> {
    let whole = number as i64;
    (whole >= 0 && whole as f64 == number).then_some(whole as usize)
}

/// Whether a total that was saved with six digits is this sum.
pub(crate) fn is_close(sum: f64, total: f64) -> bool {
    (sum - total).abs() <= 1e-5 * total
}

/// A piece of input for an error message: in quotes, and not too long.
pub(crate) fn quoted(bytes: impl AsRef<[u8]>) -> String {
    const MAX_BYTES: usize = 60;
    let bytes = bytes.as_ref();
    let shown = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_BYTES)]);
    format!("{shown:?}{}", if bytes.len() > MAX_BYTES { "..." } else { "" })
}
