//! Section 4.2: Breiman's linear model, with 60 rows of 30 correlated features and no intercept.

use ensemble::Bag;
use estimator::{Dataset, Error, Learner, Seed};
use rand::RngExt;
use resample::{Generator, Resamples};
use selection::{ForwardPath, PathModel, PathOptions, Selection, SelectionOptions};
use smoothers::{Linear, LinearOptions};

use super::normal;
use crate::estimate::mean_vector;
use crate::run::{Run, balanced};

pub(crate) const ROWS: usize = 60;
pub(crate) const FEATURES: usize = 30;
pub(crate) const BAGS: usize = 50;
/// The half-width of the three clusters of coefficients, which makes 27 of them non-zero.
pub(crate) const HALF_WIDTH: usize = 5;
/// The variance of the signal. The noise has variance 1, so R² is 0.75.
pub(crate) const SIGNAL: f64 = 3.0;

pub(crate) fn replications(run: &Run<'_>) -> usize {
    run.size(250, 6)
}

pub(crate) struct Population {
    /// The ρ of Σᵢⱼ = ρ^|i - j|.
    correlation: f64,
    pub(crate) coefficients: Vec<f64>,
}

impl Population {
    pub(crate) fn draw(half_width: usize, rng: &mut Generator) -> Self {
        let bump = |k: usize, centre| half_width.saturating_sub(k.abs_diff(centre)).pow(2) as f64;
        let shape = (1..=FEATURES).map(|k| bump(k, 5) + bump(k, 15) + bump(k, 25));
        let mut population = Self { correlation: rng.random(), coefficients: shape.collect() };
        let scale =
            (SIGNAL / population.distance(&population.coefficients, &[0.0; FEATURES])).sqrt();
        population.coefficients.iter_mut().for_each(|coefficient| *coefficient *= scale);
        population
    }

    /// (a - b)ᵀ Σ (a - b): the mean squared difference of two models' predictions.
    pub(crate) fn distance(&self, one: &[f64], other: &[f64]) -> f64 {
        let mut earlier = 0.0;
        let term = |(one, other): (&f64, &f64)| {
            let gap = one - other;
            let term = gap * (gap + 2.0 * earlier);
            earlier = self.correlation * (earlier + gap);
            term
        };
        one.iter().zip(other).map(term).sum()
    }

    /// The exact prediction error of a linear model, so no test set is needed.
    pub(crate) fn error(&self, coefficients: &[f64]) -> f64 {
        1.0 + self.distance(coefficients, &self.coefficients)
    }

    /// A sample, and its responses without their noise.
    pub(crate) fn sample(&self, rng: &mut Generator) -> Result<(Dataset, Vec<f64>), Error> {
        let fresh = (1.0 - self.correlation.powi(2)).sqrt();
        let mut rows = [[0.0; FEATURES]; ROWS];
        for row in &mut rows {
            row[0] = normal(rng);
            (1..FEATURES)
                .for_each(|j| row[j] = self.correlation * row[j - 1] + fresh * normal(rng));
        }
        let signal = rows.map(|row| row.iter().zip(&self.coefficients).map(|(x, b)| x * b).sum());
        let target = signal.map(|signal: f64| signal + normal(rng));
        Ok((Dataset::from_rows(&rows, &target)?, signal.to_vec()))
    }
}

/// One replication: a population of its own, and a sample from it.
pub(crate) struct Problem {
    pub(crate) population: Population,
    pub(crate) data: Dataset,
    pub(crate) signal: Vec<f64>,
    pub(crate) resamples: Resamples,
}

impl Problem {
    pub(crate) fn draw(half_width: usize, seed: Seed) -> Result<Self, Error> {
        let mut rng = seed.rng();
        let population = Population::draw(half_width, &mut rng);
        let (data, signal) = population.sample(&mut rng)?;
        Ok(Self { population, data, signal, resamples: balanced(ROWS, BAGS, seed)? })
    }

    /// The resamples with at least two more distinct rows than there are features. On the others
    /// the expected error of least squares is infinite, and a mean over replications never settles.
    pub(crate) fn unsaturated(&self) -> Result<Resamples, Error> {
        let is_large =
            |counts: &Vec<f64>| counts.iter().filter(|&&n| n > 0.0).count() >= FEATURES + 2;
        let kept = self.resamples.iter().map(|counts| counts.to_vec()).filter(is_large);
        Ok(Resamples::from_counts(ROWS, kept.flatten().collect())?)
    }

    pub(crate) fn least_squares(&self) -> Result<Linear, Error> {
        Linear::new(&self.data, LinearOptions { intercept: false, ..LinearOptions::default() })
    }

    pub(crate) fn one_variable(&self) -> Result<Selection, Error> {
        let options = SelectionOptions { size: Some(1), intercept: false, ..Default::default() };
        Selection::new(&self.data, options)
    }

    /// The prediction error of each model of a path.
    pub(crate) fn errors(&self, path: &[f64]) -> Vec<f64> {
        path.chunks(FEATURES).map(|model| self.population.error(model)).collect()
    }
}

/// Forward selection of every size. A path is the coefficients of one size after another.
pub(crate) struct Paths<'a> {
    data: &'a Dataset,
    learner: ForwardPath,
}

impl<'a> Paths<'a> {
    pub(crate) fn new(data: &'a Dataset, options: PathOptions) -> Result<Self, Error> {
        let learner = ForwardPath::new(data, PathOptions { intercept: false, ..options })?;
        Ok(Self { data, learner })
    }

    pub(crate) fn plain(&self) -> Result<Vec<f64>, Error> {
        Ok(flatten(&self.learner.fit(self.data.sample(), Seed::default())?))
    }

    pub(crate) fn bagged(&self, resamples: &Resamples) -> Result<Vec<f64>, Error> {
        let bag = Bag::new(&self.learner, resamples).fit(self.data.sample(), Seed::default())?;
        Ok(mean_vector(bag.members().iter().map(flatten)))
    }
}

fn flatten(model: &PathModel) -> Vec<f64> {
    model.coefficients().collect::<Vec<_>>().concat()
}

#[cfg(test)]
mod tests {
    use statrs::statistics::Statistics;

    use super::*;

    #[test]
    fn the_three_coefficient_sets_have_the_papers_sizes() {
        for (half_width, size) in [(1, 3), (3, 15), (5, 27)] {
            let population = Population::draw(half_width, &mut Seed(4).rng());
            assert_eq!(population.coefficients.iter().filter(|&&b| b != 0.0).count(), size);
        }
    }

    #[test]
    fn the_exact_error_matches_a_large_test_set() {
        let mut rng = Seed(4).rng();
        let population = Population::draw(HALF_WIDTH, &mut rng);
        let targets = (0..500)
            .flat_map(|_| population.sample(&mut rng).unwrap().0.target().values().to_vec());
        // The model that predicts zero. The mean of 30,000 squares is good to about 1%.
        let exact = population.error(&[0.0; FEATURES]);
        assert!((exact - 4.0).abs() < 1e-12);
        assert!((targets.map(|y| y * y).mean() / exact - 1.0).abs() < 0.04);
    }
}
