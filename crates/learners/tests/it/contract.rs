//! Every learner keeps the contract, and every closed form equals refitting.

use ensemble::Bag;
use estimator::contract::Contract;
use estimator::resample::Scheme;
use estimator::{Change, Dataset, Edit, Learner, Refitting, Seed};
use learners::{Knn, KnnOptions, Lda, Mean, Median, Mlp, MlpOptions, NaiveBayes};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{Recipe, assert_close, draw};

fn recipes(most_rows: usize) -> impl Strategy<Value = Recipe> {
    let parts = (12..most_rows, 0..5usize, 0..3usize, any::<([bool; 3], u64)>());
    parts.prop_map(|(rows, numbers, factors, ([is_coarse, has_classes, has_weights], seed))| {
        Recipe { rows, numbers, factors, is_coarse, has_classes, has_weights, seed }
    })
}

fn config(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(1);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

fn keeps_contract(learner: &impl Learner, data: &Dataset, tolerance: f64) {
    Contract { tolerance, ..Contract::default() }.check(learner, data).unwrap();
}

fn bagged_reactions_equal_refits(learner: &impl Learner, data: &Dataset) {
    let changes = [Change::Delete, Change::Replace(0.8), Change::Replace(-5.0)];
    let rows = (0..data.rows()).step_by(data.rows() / 6);
    let edits: Vec<Edit> =
        rows.flat_map(|row| changes.map(|change| Edit { row, change })).collect();
    for scheme in [Scheme::Balanced, Scheme::Half, Scheme::Bayesian] {
        let resamples = draw(scheme, 4, data.rows());
        let bag = Bag::new(learner, &resamples);
        let [fast, slow] = [
            bag.react(data.sample(), &edits, Seed(2)),
            Refitting(&bag).react(data.sample(), &edits, Seed(2)),
        ]
        .map(|all| all.unwrap().iter().flat_map(|r| [r.fitted, r.shift]).collect::<Vec<_>>());
        assert_close(&fast, &slow, 1e-12);
    }
}

proptest! {
    #![proptest_config(config(64))]

    #[test]
    fn mean_and_median(recipe in recipes(40)) {
        let data = Recipe { has_classes: false, ..recipe }.make();
        let (mean, median) = (Mean::new(&data)?, Median::new(&data)?);
        keeps_contract(&mean, &data, 1e-13);
        keeps_contract(&median, &data, 1e-15);
        bagged_reactions_equal_refits(&mean, &data);
        bagged_reactions_equal_refits(&median, &data);
    }

    #[test]
    fn nearest_neighbors(recipe in recipes(120), neighbors in 1..11usize) {
        let data = recipe.make();
        let knn = Knn::new(&data, KnnOptions { neighbors: Some(neighbors), ..Default::default() })?;
        keeps_contract(&knn, &data, 1e-12);
        if !recipe.has_classes {
            bagged_reactions_equal_refits(&knn, &data);
        }
    }

    #[test]
    fn lda_and_naive_bayes(recipe in recipes(60)) {
        let data = Recipe { has_classes: true, ..recipe }.make();
        // A variance of zero gives scores near 1e9, whose differences keep seven digits.
        keeps_contract(&Lda::new(&data)?, &data, 1e-6);
        keeps_contract(&NaiveBayes::new(&data)?, &data, 1e-6);
    }
}

proptest! {
    #![proptest_config(config(8))]

    #[test]
    fn network(recipe in recipes(20)) {
        let data = recipe.make();
        let options = MlpOptions { hidden: Some(4), decay: Some(0.1), ..Default::default() };
        keeps_contract(&Mlp::new(&data, options)?, &data, 1e-9);
    }
}
