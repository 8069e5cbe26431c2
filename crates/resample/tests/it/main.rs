//! The schemes against their definitions, and against probability theory.

mod absence;
mod distribution;
mod margins;
mod refusals;
mod seeds;
mod supplied;

use resample::{Counts, Plan, Resamples, Scheme};

fn plan(scheme: Scheme, bags: usize, fraction: Option<f64>) -> Plan<'static> {
    Plan { scheme, bags, fraction, ..Plan::default() }
}

fn matrix(resamples: &Resamples) -> Vec<Vec<f64>> {
    resamples.iter().map(Counts::to_vec).collect()
}

fn row_totals(resamples: &Resamples) -> Vec<f64> {
    let total = |row| resamples.iter().map(|counts| counts.get(row)).sum();
    (0..resamples.rows()).map(total).collect()
}
