//! Good and bad rows. `docs/methods/verdicts.md` has the method and its false-alarm rates.

mod calibration;
mod leave_one_out;
mod levels;
mod linear;
mod misfit;
mod position;
mod reweighting;
mod trimmed;
mod verdict;
mod whitened;

pub use misfit::Misfit;
pub use verdict::{Method, Verdict, Verdicts};
