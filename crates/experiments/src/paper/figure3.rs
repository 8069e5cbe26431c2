//! Figure 3: the prediction error of forward selection against the subset size, plain and bagged.

use estimator::{Error, Seed};
use selection::PathOptions;

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, Estimate};
use crate::problems::regression::{self, BAGS, FEATURES, HALF_WIDTH, Paths, Problem};
use crate::run::Run;

/// The two error curves.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure3 {
    /// The prediction error at each size, from 1.
    pub errors: Vec<Comparison>,
    /// The size from which on bagging always loses, if it loses at the last.
    pub crossover: Option<Estimate>,
    /// How many resamples were left out for having fewer than 32 distinct rows.
    pub left_out: usize,
    /// How many resamples were drawn.
    pub drawn: usize,
}

pub(super) struct Replication {
    plain: Vec<f64>,
    bagged: Vec<f64>,
    left_out: usize,
}

impl Replication {
    pub(super) fn new(half_width: usize, seed: Seed) -> Result<Self, Error> {
        let problem = Problem::draw(half_width, seed)?;
        let paths = Paths::new(&problem.data, PathOptions::default())?;
        let resamples = problem.unsaturated()?;
        Ok(Self {
            plain: problem.errors(&paths.plain()?),
            bagged: problem.errors(&paths.bagged(&resamples)?),
            left_out: BAGS - resamples.bags(),
        })
    }
}

/// Bags the whole path of 250 samples.
pub fn run(run: &Run<'_>) -> Result<Figure3, Error> {
    let replicate = |seed| Replication::new(HALF_WIDTH, seed);
    Ok(Figure3::new(&run.replicate(regression::replications(run), replicate)?))
}

fn crossover(all: &[&Replication]) -> Option<f64> {
    let loses =
        |&size: &usize| all.iter().map(|one| one.bagged[size] - one.plain[size]).sum::<f64>() > 0.0;
    (0..FEATURES).rev().take_while(loses).last().map(|index| (index + 1) as f64)
}

impl Figure3 {
    pub(super) fn new(all: &[Replication]) -> Self {
        let at = |size: usize| Comparison::new(all, |one| [one.plain[size], one.bagged[size]]);
        Self {
            errors: (0..FEATURES).map(at).collect(),
            crossover: Estimate::bootstrap(all, crossover),
            left_out: all.iter().map(|one| one.left_out).sum(),
            drawn: all.len() * BAGS,
        }
    }

    /// Bagging helps small subsets, and from some size on it hurts.
    pub fn claims(&self) -> Vec<Claim> {
        self.claims_named("fig3", "")
    }

    pub(super) fn claims_named(&self, prefix: &str, suffix: &str) -> Vec<Claim> {
        let claim = |id, statement, expected, measured: Option<Estimate>| {
            Claim::new(format!("{prefix}-{id}"), format!("{statement}{suffix}"), expected, measured)
        };
        let drop = |size: usize| Some(self.errors[size - 1].drop);
        vec![
            claim(
                "gain",
                "Error that bagging removes with one variable",
                Expected::Above(0.0),
                drop(1),
            ),
            claim(
                "crossover",
                "Size from which on bagging loses",
                Expected::Above(1.0),
                self.crossover,
            ),
            claim(
                "ols",
                "Error that bagging removes with all 30 variables",
                Expected::Below(0.0),
                drop(FEATURES),
            ),
        ]
    }
}
