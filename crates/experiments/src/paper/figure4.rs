//! Figure 4: the distribution of leverage, plain and bagged.

use std::collections::BTreeSet;

use charts::Histogram;
use ensemble::Bag;
use estimator::{Change, Edit, Error, Learner, Sample, Seed};
use leverage::generalized_leverage;
use smoothers::Smoother;
use statrs::statistics::Statistics;

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, Estimate};
use crate::problems::regression::{self, HALF_WIDTH, Problem, ROWS};
use crate::run::Run;

const BINS: usize = 45;
/// A few leverages are almost zero, and would stretch a logarithmic axis far to the left.
const LEAST_SHOWN: f64 = 1e-5;

/// The leverages of one model in all samples.
#[derive(Debug, Clone, PartialEq)]
pub struct Leverages {
    /// The plain and the bagged histogram, of the leverages from 10⁻⁵ up.
    pub histograms: [Histogram; 2],
    /// The bagged standard deviation over the plain one, on the scale of the histograms.
    pub spread_ratio: Option<Estimate>,
    /// The mean leverage of a row.
    pub mean: Comparison,
    /// The sum over the rows of a sample.
    pub degrees_of_freedom: Comparison,
}

/// Both halves of the figure, and the numbers of section 4.4.
#[derive(Debug, Clone, PartialEq)]
pub struct Figure4 {
    /// Least squares on all variables.
    pub least_squares: Leverages,
    /// Selection of one variable, by Appendix B. The histograms are of log₁₀.
    pub selection: Leverages,
    /// The share of rows in the main mode: those whose deletion keeps the same variable.
    pub main_share: Estimate,
    /// Their mean leverage.
    pub main_mean: Estimate,
    /// The mean leverage of the other rows.
    pub minor_mean: Estimate,
    /// The number of distinct variables in a bag.
    pub variables: Estimate,
}

/// The plain and the bagged leverage of each row.
type Pair = [Vec<f64>; 2];

struct Replication {
    least_squares: Pair,
    selection: Pair,
    keeps_variable: Vec<bool>,
    variables: usize,
}

/// Appendix B's statistic for `rows`. Selection always has a slope to fall back on.
pub(super) fn appendix_b(
    learner: &impl Learner,
    sample: Sample<'_>,
    rows: &[usize],
) -> Result<Vec<f64>, Error> {
    let undefined = || Error::Unsuitable { method: "Appendix B", needs: "a slope".to_owned() };
    let results = generalized_leverage(learner, sample, rows, Seed::default())?;
    results.iter().map(|row| row.leverage.ok_or_else(undefined)).collect()
}

impl Replication {
    fn new(seed: Seed) -> Result<Self, Error> {
        let problem = Problem::draw(HALF_WIDTH, seed)?;
        let (sample, resamples) = (problem.data.sample(), &problem.resamples);
        let (linear, selection) = (problem.least_squares()?, problem.one_variable()?);
        let bag = Bag::new(&selection, resamples);
        let rows: Vec<usize> = (0..ROWS).collect();

        let chosen = selection.fit(sample, seed)?;
        let keeps_variable = |row| {
            let refit = Edit { row, change: Change::Delete }
                .apply(sample, |rest| selection.fit(rest, seed))?;
            Ok(refit.terms() == chosen.terms())
        };
        let fitted_bag = bag.fit(sample, seed)?;
        let variables: BTreeSet<_> =
            fitted_bag.members().iter().map(|member| member.terms()).collect();
        Ok(Self {
            least_squares: [
                linear.smooth(sample)?.leverage,
                linear.bagged(sample, resamples)?.leverage,
            ],
            selection: [appendix_b(&selection, sample, &rows)?, appendix_b(&bag, sample, &rows)?],
            keeps_variable: (0..ROWS).map(keeps_variable).collect::<Result<_, Error>>()?,
            variables: variables.len(),
        })
    }

    fn mode(&self, is_main: bool) -> impl Iterator<Item = f64> {
        let rows = self.selection[0].iter().zip(&self.keeps_variable);
        rows.filter(move |(_, keeps)| **keeps == is_main).map(|(&leverage, _)| leverage)
    }
}

impl Leverages {
    fn new(pairs: &[&Pair], scale: fn(f64) -> f64) -> Self {
        let shown =
            |all: &Vec<f64>| all.iter().map(|&x| scale(x)).filter(|x| x.is_finite()).collect();
        let scaled: Vec<Pair> = pairs.iter().map(|pair| pair.each_ref().map(shown)).collect();
        let [plain, bagged]: Pair = [0, 1].map(|kind| {
            let all = scaled.iter().flat_map(|pair| &pair[kind]).copied();
            all.filter(|&x| x >= scale(LEAST_SHOWN)).collect()
        });
        let spread =
            |pairs: &[&Pair], kind: usize| pairs.iter().flat_map(|pair| &pair[kind]).std_dev();
        Self {
            histograms: Histogram::shared([&plain, &bagged], BINS),
            spread_ratio: Estimate::bootstrap(&scaled, |some| {
                Some(spread(some, 1) / spread(some, 0))
            }),
            mean: Comparison::new(pairs, |pair| pair.each_ref().map(|all| all.mean())),
            degrees_of_freedom: Comparison::new(pairs, |pair| {
                pair.each_ref().map(|all| all.iter().sum())
            }),
        }
    }
}

/// Measures every row of 250 samples.
pub fn run(run: &Run<'_>) -> Result<Figure4, Error> {
    let all = run.replicate(regression::replications(run), Replication::new)?;
    let pairs = |of: fn(&Replication) -> &Pair| all.iter().map(of).collect::<Vec<_>>();
    Ok(Figure4 {
        least_squares: Leverages::new(&pairs(|one| &one.least_squares), |leverage| leverage),
        selection: Leverages::new(&pairs(|one| &one.selection), f64::log10),
        main_share: Estimate::mean(&all, |one| one.mode(true).count() as f64 / ROWS as f64),
        main_mean: Estimate::pooled(&all, |one| one.mode(true)),
        minor_mean: Estimate::pooled(&all, |one| one.mode(false)),
        variables: Estimate::mean(&all, |one| one.variables as f64),
    })
}

impl Figure4 {
    /// The numbers of section 4.4.
    pub fn claims(&self) -> Vec<Claim> {
        let linear = |id, what, measured: Option<Estimate>| {
            let statement = format!("Least squares: {what}");
            Claim::new(format!("fig4-ols-{id}"), statement, Expected::printed(0.5, 1), measured)
        };
        let selection = |id, what, expected, measured: Option<Estimate>| {
            Claim::new(format!("fig4-{id}"), format!("Selection: {what}"), expected, measured)
        };
        let printed =
            |id, what, value, ours| selection(id, what, Expected::printed(value, 1), Some(ours));
        let Leverages { mean, degrees_of_freedom: freedom, spread_ratio, .. } = self.selection;
        vec![
            linear("mean", "mean leverage", Some(self.least_squares.mean.plain)),
            linear("bagged-mean", "mean bagged leverage", Some(self.least_squares.mean.bagged)),
            linear(
                "sd-ratio",
                "bagged standard deviation over plain",
                self.least_squares.spread_ratio,
            ),
            printed("main-share", "share of rows in the main mode", 0.9, self.main_share),
            selection(
                "main-mean",
                "their mean leverage, just under 1/60",
                Expected::Below(1.0 / 60.0),
                Some(self.main_mean),
            ),
            printed("minor-mean", "mean leverage of the other rows", 0.6, self.minor_mean),
            printed("selection-df", "degrees of freedom", 4.6, freedom.plain),
            printed("bagged-df", "bagged degrees of freedom", 5.9, freedom.bagged),
            printed("bagged-mean", "mean bagged leverage", 0.1, mean.bagged),
            selection(
                "variables",
                "distinct variables in a bag",
                Expected::printed(9.0, 0),
                Some(self.variables),
            ),
            selection(
                "selection-sd-ratio",
                "bagged standard deviation over plain, on the log scale",
                Expected::printed(0.5, 1),
                spread_ratio,
            ),
        ]
    }
}
