//! A job, the way that we run it, and the peers that it stands beside.

use resample::Scheme;
use workloads::{Job, Recipe};

/// Who else answers the question.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Engine {
    /// A list of methods in `peers/*.py`.
    Python(&'static str),
    /// A function of `peers/methods.R`.
    R(&'static str),
    /// Ourselves, on one thread.
    OneThread,
    /// 2Bnd(d + 1) operations at the rate of faer's matrix product.
    ProductRate,
}

/// What it means for a peer to have computed the same thing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Check {
    /// The largest difference, over the largest value.
    Values(f64),
    /// The median difference, over the median size, where tied splits may fall either way.
    Typical(f64),
    /// The relative difference in squared error on new rows.
    TestError(f64),
    /// Counts from another generator have the same moments, to within sampling noise.
    Moments,
}

/// Both sides follow the same formulas, on well-conditioned data.
pub(crate) const EXACT: Check = Check::Values(1e-7);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Peer {
    pub(crate) label: &'static str,
    pub(crate) engine: Engine,
    pub(crate) check: Check,
    /// The least ratio of the peer's time to ours. `None` for a line given only for scale.
    pub(crate) target: Option<f64>,
    /// The peer answers for this many rows, and its time is scaled up to all of them.
    pub(crate) part: Option<usize>,
    /// Whether an R loop runs on all cores.
    pub(crate) forked: bool,
}

impl Peer {
    pub(crate) const fn new(label: &'static str, engine: Engine, check: Check) -> Self {
        Self { label, engine, check, target: None, part: None, forked: false }
    }

    pub(crate) const fn target(self, ratio: f64) -> Self {
        Self { target: Some(ratio), ..self }
    }

    pub(crate) const fn forked(self) -> Self {
        Self { forked: true, ..self }
    }

    pub(crate) const fn part(self, rows: usize) -> Self {
        Self { part: Some(rows), ..self }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Case {
    /// Fixed at full size, so that `--only` picks the same cases at any scale.
    pub(crate) name: String,
    pub(crate) job: Job,
    /// The output format when the job runs through the command, from file to answer.
    pub(crate) format: Option<&'static str>,
    pub(crate) peers: Vec<Peer>,
    /// Whether the case runs only when `--only` picks it.
    pub(crate) opt_in: bool,
}

impl Case {
    pub(crate) fn new(job: Job, peers: impl Into<Vec<Peer>>) -> Self {
        Self { name: job.name(), job, format: None, peers: peers.into(), opt_in: false }
    }

    pub(crate) fn command(self, format: &'static str) -> Self {
        Self { name: format!("command-{}-{format}", self.name), format: Some(format), ..self }
    }

    /// The case with `scale` times the rows, but enough of them for its columns.
    pub(crate) fn scaled(mut self, scale: f64) -> Self {
        let Job { recipe, scheme, bags, lambda, .. } = &mut self.job;
        let least = recipe.rows.min(200 + 10 * recipe.width());
        let rows = least.max((recipe.rows as f64 * scale) as usize);
        *lambda *= rows as f64 / recipe.rows as f64;
        recipe.rows = rows;
        *bags = if *scheme == Scheme::LeaveOneOut { rows } else { *bags };
        self
    }

    /// The bytes that we may use: 64 MB, three design matrices, 200 bytes a row, and the counts.
    pub(crate) fn memory_bound(&self) -> u64 {
        let Job { recipe: recipe @ Recipe { rows, .. }, bags, scheme, .. } = self.job;
        let count = if scheme == Scheme::Bayesian { 8 } else { 1 };
        (64_000_000 + rows * (3 * 8 * recipe.width() + 200 + bags * count)) as u64
    }
}
