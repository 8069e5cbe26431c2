//! Section 4.3: the squared bias and the variance of subset selection.

use estimator::{Error, Seed};
use selection::PathOptions;
use statrs::statistics::Statistics;

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, ErrorParts};
use crate::problems::regression::{BAGS, FEATURES, HALF_WIDTH, Paths, Population, ROWS};
use crate::run::{Run, balanced};

const SAMPLES_PER_POPULATION: u64 = 8;
const SIZES: usize = 2;

/// The two parts of the error at one subset size.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The number of variables.
    pub size: usize,
    /// The squared distance of the mean model from the truth.
    pub squared_bias: Comparison,
    /// The mean squared distance of a model from the mean model.
    pub variance: Comparison,
}

/// The split with one variable, which fits the paper's numbers, and with two.
#[derive(Debug, Clone, PartialEq)]
pub struct BiasVariance(pub Vec<Row>);

/// Splits the error within each of 600 populations, and averages over them.
pub fn run(run: &Run<'_>) -> Result<BiasVariance, Error> {
    let parts = run.replicate(run.size(600, 8), one_population)?;
    let row = |index: usize| Row {
        size: index + 1,
        squared_bias: Comparison::new(&parts, |parts| parts[index].map(|part| part.squared_bias)),
        variance: Comparison::new(&parts, |parts| parts[index].map(|part| part.variance)),
    };
    Ok(BiasVariance((0..SIZES).map(row).collect()))
}

/// For each size, the plain and the bagged split.
fn one_population(seed: Seed) -> Result<Vec<[ErrorParts; 2]>, Error> {
    let mut rng = seed.rng();
    let population = Population::draw(HALF_WIDTH, &mut rng);
    let mut fits = Vec::new();
    for sample in 0..SAMPLES_PER_POPULATION {
        let (data, _) = population.sample(&mut rng)?;
        let paths = Paths::new(&data, PathOptions { max_size: Some(SIZES), ..Default::default() })?;
        fits.push([paths.plain()?, paths.bagged(&balanced(ROWS, BAGS, seed.child(sample))?)?]);
    }
    let split = |index: usize, kind: usize| {
        let models: Vec<_> =
            fits.iter().map(|fit| &fit[kind][index * FEATURES..][..FEATURES]).collect();
        let parts =
            ErrorParts::of(&models, &population.coefficients, |a, b| population.distance(a, b));
        ErrorParts {
            squared_bias: parts.iter().map(|part| part.squared_bias).mean(),
            variance: parts.iter().map(|part| part.variance).mean(),
        }
    };
    Ok((0..SIZES).map(|index| [split(index, 0), split(index, 1)]).collect())
}

impl BiasVariance {
    /// The four printed numbers, and the drop in variance.
    pub fn claims(&self) -> Vec<Claim> {
        let Row { squared_bias, variance, .. } = self.0[0];
        let claim = |id, statement, printed, ours| {
            Claim::new(id, statement, Expected::printed(printed, 1), ours).caveat(
                "The paper gives neither the subset size nor what it holds fixed. One variable is \
                 the only size that fits its squared bias. Both variances then come out about 0.1 \
                 higher than printed, so their difference agrees.",
            )
        };
        vec![
            claim("sec4.3-bias", "Squared bias without bagging", 1.5, squared_bias.plain),
            claim("sec4.3-bagged-bias", "Squared bias with bagging", 1.4, squared_bias.bagged),
            claim("sec4.3-variance", "Variance without bagging", 0.7, variance.plain),
            claim("sec4.3-bagged-variance", "Variance with bagging", 0.2, variance.bagged),
            claim("sec4.3-variance-drop", "Variance that bagging removes", 0.5, variance.drop),
        ]
    }
}
