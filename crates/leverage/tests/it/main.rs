//! Diagnostics against R, fast paths against refits, and verdicts on known and simulated data.

mod correction;
mod deletion;
mod error_change;
mod generalized;
mod robustbase;
mod simulate;
mod verdicts;
