//! Equation 3: bagged least squares is unbiased.

use estimator::{Error, Sample};
use smoothers::BaggedLinear;
use statrs::statistics::Statistics;

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, Estimate};
use crate::problems::regression::{self, FEATURES, HALF_WIDTH, Problem, SIGNAL};
use crate::run::Run;

/// Two measures of bias, and the variance.
#[derive(Debug, Clone, PartialEq)]
pub struct Equation3 {
    /// The largest error in a bagged coefficient when the responses have no noise. The bag is
    /// linear in the responses, so this is its bias.
    pub largest_bias: f64,
    /// The slope of the bag's predictions on the true ones, with noise. Shrinkage would lower it.
    pub slope: Estimate,
    /// The mean squared distance of the predictions from the true ones.
    pub variance: Comparison,
}

/// Bags least squares on 250 samples, with and without their noise.
pub fn run(run: &Run<'_>) -> Result<Equation3, Error> {
    let all = run.replicate(regression::replications(run), |seed| {
        let problem = Problem::draw(HALF_WIDTH, seed)?;
        let (learner, resamples) = (problem.least_squares()?, problem.unsaturated()?);
        let both = |sample: Sample<'_>| {
            let fit = learner.solve(sample)?;
            Ok::<_, Error>([
                fit.model().coefficients(),
                BaggedLinear::new(&fit, &resamples)?.coefficients,
            ])
        };
        let noisy = both(problem.data.sample())?;
        let [_, expected] = both(problem.data.sample().with_target(&problem.signal)?)?;

        let population = &problem.population;
        let bias =
            expected.iter().zip(&population.coefficients).map(|(b, beta)| b - beta).abs_max();
        let variances = noisy.each_ref().map(|model| population.error(model) - 1.0);
        // The inner product of the bag with the truth, from three squared lengths.
        let product =
            (population.distance(&noisy[1], &[0.0; FEATURES]) + SIGNAL - variances[1]) / 2.0;
        Ok((bias, product / SIGNAL, variances))
    })?;
    Ok(Equation3 {
        largest_bias: all.iter().map(|one| one.0).abs_max(),
        slope: Estimate::mean(&all, |one| one.1),
        variance: Comparison::new(&all, |one| one.2),
    })
}

impl Equation3 {
    /// There is no bias, and so by the Gauss-Markov theorem more variance.
    pub fn claims(&self) -> Vec<Claim> {
        vec![
            Claim::new(
                "eq3-bias",
                "Largest error in a bagged coefficient when the responses have no noise",
                Expected::Exactly(0.0),
                Estimate::exact(self.largest_bias),
            ),
            Claim::new(
                "eq3-slope",
                "Slope of the bagged predictions on the true ones, with noise",
                Expected::Exactly(1.0),
                self.slope,
            ),
            Claim::new(
                "eq3-variance",
                "Share of the variance of least squares that bagging removes",
                Expected::Below(0.0),
                self.variance.gain,
            ),
        ]
    }
}
