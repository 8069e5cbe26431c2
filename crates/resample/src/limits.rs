//! The largest requests that are accepted.

/// The most resamples in one matrix.
pub const MAX_BAGS: usize = 1_000_000;

/// The most rows in one resample.
pub const MAX_ROWS: usize = 1_000_000_000;

/// The largest matrix, in bytes: ten million rows by a thousand bags of whole counts.
///
/// A fractional count takes eight bytes. The same figure bounds the number of draws.
pub const MAX_BYTES: u64 = 10_000_000_000;

/// The largest fraction drawn with replacement.
pub const MAX_FRACTION: f64 = 1000.0;
