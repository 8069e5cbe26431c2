//! Note 5: P / (P + 1) imitates the bootstrap worse for least squares than for subset selection.
//!
//! At P = 1 a subsample has 30 rows for 30 variables, so the answer may depend on the ridge
//! penalty, which the paper does not give. Three are tried.

use std::ops::Range;

use estimator::Error;
use resample::{Scheme, fraction_matching_variance};

use super::figure10::{Schemes, overall};
use crate::claim::{Claim, Expected};
use crate::estimate::Estimate;
use crate::problems::regression::{FEATURES, HALF_WIDTH, Problem};
use crate::run::Run;

const LAMBDAS: [f64; 3] = [1e-6, 0.01, 1.0];
const SUBSETS: Range<usize> = 0..FEATURES - 1;
const FULL: Range<usize> = FEATURES - 1..FEATURES;

/// Absolute mean gaps in prediction error between the bootstrap and half-sampling.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The ridge penalty.
    pub lambda: f64,
    /// The gap with all 30 variables.
    pub least_squares: Option<Estimate>,
    /// The gap averaged over the sizes 1 to 29.
    pub selection: Option<Estimate>,
    /// The first minus the second.
    pub excess: Option<Estimate>,
}

/// One row for each penalty.
#[derive(Debug, Clone, PartialEq)]
pub struct Note5(pub Vec<Row>);

/// Repeats a part of Figure 10 on its first 30 samples.
pub fn run(run: &Run<'_>) -> Result<Note5, Error> {
    let all = run.replicate(run.size(30, 4), |seed| {
        let problem = Problem::draw(HALF_WIDTH, seed)?;
        let gaps = |lambda| {
            let schemes = Schemes::new(&problem, lambda, run, seed)?;
            schemes.gaps(&schemes.errors(Scheme::Balanced, 1.0)?, fraction_matching_variance(1.0))
        };
        LAMBDAS.into_iter().map(gaps).collect::<Result<Vec<_>, Error>>()
    })?;
    let row = |(index, lambda): (usize, f64)| {
        let gap = |some: &[&Vec<Vec<f64>>], sizes: Range<usize>| {
            overall(some.iter().map(|gaps| &gaps[index][sizes.clone()]))
        };
        Row {
            lambda,
            least_squares: Estimate::bootstrap(&all, |some| Some(gap(some, FULL))),
            selection: Estimate::bootstrap(&all, |some| Some(gap(some, SUBSETS))),
            excess: Estimate::bootstrap(&all, |some| Some(gap(some, FULL) - gap(some, SUBSETS))),
        }
    };
    Ok(Note5(LAMBDAS.into_iter().enumerate().map(row).collect()))
}

impl Note5 {
    /// At each penalty, least squares has the larger gap.
    pub fn claims(&self) -> Vec<Claim> {
        let claim = |&Row { lambda, excess, .. }: &Row| {
            let statement =
                format!("Gap for least squares minus that for selection, at λ = {lambda}");
            Claim::new(format!("note5-lambda{lambda}"), statement, Expected::Above(0.0), excess).caveat(
                "Half of the sample is 30 rows for 30 variables, where least squares is wild unless \
                 the penalty tames it. So the note depends on a penalty that the paper does not give.",
            )
        };
        self.0.iter().map(claim).collect()
    }
}
