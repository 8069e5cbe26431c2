//! Rounding for output. It hides the last bits of a result, which vary with the processor.

use charts::significant;

use crate::claim::ROUNDING;
use crate::estimate::Estimate;

/// `value` to this many significant digits, and 0 if it is floating-point noise.
pub(super) fn rounded(value: f64, digits: usize) -> f64 {
    if value.abs() < ROUNDING {
        return 0.0;
    }
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A value and its standard error, as files hold them.
pub(super) fn stored(estimate: Estimate) -> [f64; 2] {
    [rounded(estimate.value, 4), rounded(estimate.standard_error, 2)]
}

/// A number for a reader, to three digits and without trailing zeros.
pub(super) fn short(value: f64) -> String {
    rounded(value, 3).to_string().replace('-', "−")
}

/// "1.57 ± 0.09": a value to the last digit that its standard error leaves meaningful.
pub(super) fn with_error(estimate: Estimate) -> String {
    let error = rounded(estimate.standard_error, 2);
    if error == 0.0 {
        return short(estimate.value);
    }
    // An error that starts with 1 keeps a second digit.
    let decimals = (-(error / 1.95).log10().floor()).max(0.0) as usize;
    if decimals > 5 {
        return significant(estimate.value, 4);
    }
    format!("{:.decimals$} ± {error:.decimals$}", estimate.value).replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_decides_the_digits() {
        let shown = |value, standard_error| with_error(Estimate { value, standard_error });
        assert_eq!(shown(1.5678, 0.091), "1.57 ± 0.09");
        assert_eq!(shown(-0.6413, 0.0012), "−0.6413 ± 0.0012");
        assert_eq!(shown(26.0, 0.45), "26.0 ± 0.5");
        assert_eq!(shown(3e-15, 1e-17), "0");
    }
}
