//! The identity `bag's loss = members' loss - ambiguity`, and the formula (M - 1)/M σ² (1 - ρ).
//!
//! [`ensemble::assess`] relies on both. Here each side is measured on its own.

use ensemble::Bag;
use estimator::{Dataset, Error, Learner, Model, Seed};
use statrs::statistics::Statistics;
use trees::{Tree, TreeOptions};

use crate::claim::{Claim, Expected};
use crate::estimate::{Estimate, mean_squared_distance, mean_vector};
use crate::problems::benchmarks::Benchmark;
use crate::problems::normal;
use crate::run::{Run, balanced};

const MEMBERS: usize = 10;
const TEST_ROWS: usize = 500;
/// σ² and the values of ρ of the simulated members.
const VARIANCE: f64 = 4.0;
const CORRELATIONS: [f64; 3] = [0.0, 0.3, 0.9];
/// Friedman's first problem has ten features.
const FEATURES_PER_SPLIT: [usize; 4] = [10, 6, 3, 1];

/// A bag of ten trees, on held-out rows.
#[derive(Debug, Clone, PartialEq)]
pub struct Forest {
    /// How many features a split may choose among.
    pub features_per_split: usize,
    /// ρ: the mean correlation of two members' predictions.
    pub correlation: Estimate,
    /// The mean squared error of a member.
    pub member_loss: Estimate,
    /// The mean squared distance of a member from the bag.
    pub ambiguity: Estimate,
    /// What the formula gives for it.
    pub formula: Estimate,
    /// The mean squared error of the bag.
    pub bag_loss: Estimate,
}

/// The identity and the formula, on simulated members and on trees.
#[derive(Debug, Clone, PartialEq)]
pub struct Ambiguity {
    /// For each ρ, the ambiguity of Gaussian members that meet the formula's assumptions.
    pub simulated: Vec<(f64, Estimate)>,
    /// Bags of ever less correlated trees.
    pub forests: Vec<Forest>,
    /// The largest difference between the two sides of the identity in any of those bags.
    pub largest_residual: f64,
    /// The ambiguity of ordinary trees over what the formula gives.
    pub formula_ratio: Estimate,
    /// The error of a bag of the first five ordinary trees, minus that of all ten.
    pub more_members: Estimate,
    /// The rise in ambiguity from ten features per split to three.
    pub decorrelation: Estimate,
}

struct Measures {
    correlation: f64,
    member_loss: f64,
    ambiguity: f64,
    formula: f64,
    bag_loss: f64,
    half_bag_loss: f64,
}

fn formula(variance: f64, correlation: f64) -> f64 {
    (MEMBERS - 1) as f64 / MEMBERS as f64 * variance * (1.0 - correlation)
}

fn mean_loss(members: &[Vec<f64>], target: &[f64]) -> f64 {
    members.iter().map(|member| mean_squared_distance(member, target)).mean()
}

fn simulated_ambiguity(correlation: f64, seed: Seed) -> f64 {
    let mut rng = seed.rng();
    let [shared, own] = [correlation, 1.0 - correlation].map(|share| (share * VARIANCE).sqrt());
    let common: Vec<f64> = (0..TEST_ROWS).map(|_| shared * normal(&mut rng)).collect();
    let member = |_| common.iter().map(|common| common + own * normal(&mut rng)).collect();
    let members: Vec<Vec<f64>> = (0..MEMBERS).map(member).collect();
    mean_loss(&members, &mean_vector(&members))
}

impl Measures {
    fn new(training: &Dataset, test: &Dataset, features: usize, seed: Seed) -> Result<Self, Error> {
        let options = TreeOptions { features_per_split: Some(features), ..TreeOptions::default() };
        let resamples = balanced(training.rows(), MEMBERS, seed)?;
        let bag = Bag::new(Tree::new(training, options)?, &resamples)
            .fit(training.sample(), seed.child(1))?;
        let predict = |model: &dyn Model| Ok(model.predict(test.features())?.into_values());
        let members = bag.members().iter().map(|member| predict(member));
        let members = members.collect::<Result<Vec<_>, Error>>()?;
        let (bagged, target) = (predict(&bag)?, test.target().values());

        let variance = members.iter().map(|member| member.population_variance()).mean();
        let pairs = (0..MEMBERS).flat_map(|one| (0..one).map(move |other| (one, other)));
        let covariances =
            pairs.map(|(a, b)| members[a].iter().population_covariance(members[b].iter()));
        let correlation = covariances.mean() / variance;
        Ok(Self {
            correlation,
            member_loss: mean_loss(&members, target),
            ambiguity: mean_loss(&members, &bagged),
            formula: formula(variance, correlation),
            bag_loss: mean_squared_distance(&bagged, target),
            half_bag_loss: mean_squared_distance(&mean_vector(&members[..MEMBERS / 2]), target),
        })
    }
}

/// Measures 100 bags of each kind.
pub fn run(run: &Run<'_>) -> Result<Ambiguity, Error> {
    let all = run.replicate(run.size(100, 6), |seed| {
        let mut rng = seed.rng();
        let training = Benchmark::Friedman1.training_set(&mut rng)?;
        let test = Benchmark::Friedman1.draw(TEST_ROWS, &mut rng)?.data;
        let forests =
            FEATURES_PER_SPLIT.map(|features| Measures::new(&training, &test, features, seed));
        let simulated =
            CORRELATIONS.map(|rho| simulated_ambiguity(rho, seed.child(rho.to_bits() + 2)));
        Ok((simulated, forests.into_iter().collect::<Result<Vec<_>, _>>()?))
    })?;
    let (simulated, forests): (Vec<_>, Vec<_>) = all.into_iter().unzip();
    let forest = |(index, features_per_split): (usize, usize)| {
        let mean = |of: fn(&Measures) -> f64| Estimate::mean(&forests, |all| of(&all[index]));
        Forest {
            features_per_split,
            correlation: mean(|bag| bag.correlation),
            member_loss: mean(|bag| bag.member_loss),
            ambiguity: mean(|bag| bag.ambiguity),
            formula: mean(|bag| bag.formula),
            bag_loss: mean(|bag| bag.bag_loss),
        }
    };
    let at_correlation = |(index, rho)| (rho, Estimate::mean(&simulated, |all| all[index]));
    let residuals =
        forests.iter().flatten().map(|bag| bag.member_loss - bag.ambiguity - bag.bag_loss);
    Ok(Ambiguity {
        simulated: CORRELATIONS.into_iter().enumerate().map(at_correlation).collect(),
        forests: FEATURES_PER_SPLIT.into_iter().enumerate().map(forest).collect(),
        largest_residual: residuals.abs_max(),
        formula_ratio: Estimate::ratio(&forests, |all| (all[0].ambiguity, all[0].formula)),
        more_members: Estimate::mean(&forests, |all| all[0].half_bag_loss - all[0].bag_loss),
        decorrelation: Estimate::mean(&forests, |all| all[2].ambiguity - all[0].ambiguity),
    })
}

impl Ambiguity {
    /// The identity, the formula, and two of its consequences.
    pub fn claims(&self) -> Vec<Claim> {
        let mut claims = vec![Claim::new(
            "slides-identity",
            "Largest difference between the two sides of the identity",
            Expected::Exactly(0.0),
            Estimate::exact(self.largest_residual),
        )];
        claims.extend(self.simulated.iter().map(|&(rho, ambiguity)| {
            let statement =
                format!("Ambiguity of {MEMBERS} members with σ² = {VARIANCE} and ρ = {rho}");
            let expected = Expected::Exactly(formula(VARIANCE, rho));
            Claim::new(format!("slides-formula-rho{rho}"), statement, expected, ambiguity)
        }));
        claims.extend([
            Claim::new(
                "slides-formula-trees",
                "Ambiguity of a bag of trees over what the formula gives",
                Expected::printed(1.0, 1),
                self.formula_ratio,
            ),
            Claim::new(
                "slides-more-members",
                "Error that ten trees remove against five",
                Expected::Above(0.0),
                self.more_members,
            ),
            Claim::new(
                "slides-less-correlation",
                "Ambiguity gained when a split sees three features and not ten",
                Expected::Above(0.0),
                self.decorrelation,
            ),
        ]);
        claims
    }
}
