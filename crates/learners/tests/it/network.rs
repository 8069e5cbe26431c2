use estimator::{Change, Dataset, Edit, Learner, Model, Seed};
use learners::{Mlp, MlpOptions};

use crate::support::{Recipe, assert_close, dataset, factor, fitted, numbers};

fn mlp(data: &Dataset) -> Mlp {
    Mlp::new(data, MlpOptions::default()).unwrap()
}

#[test]
fn it_learns_a_curve_that_depends_on_a_factor() {
    for rows in [200, 2_000] {
        let features = Recipe { rows, numbers: 2, factors: 1, ..Recipe::default() }.make();
        let columns = features.features().columns();
        let pairs = columns[0].values().iter().zip(columns[1].values());
        let truth: Vec<f64> = pairs.map(|(level, x)| (2.0 * x + level).sin()).collect();
        let data = dataset(columns.to_vec(), numbers(truth.clone()));
        let errors =
            fitted(&mlp(&data), &data, None).into_iter().zip(truth).map(|(f, y)| (f - y).powi(2));
        // The curve's variance is about 0.5.
        assert!(errors.sum::<f64>() / (rows as f64) < 0.01);
    }
}

#[test]
fn it_learns_exclusive_or() {
    let bit = |place: u32| (0..40).map(move |row: u32| row >> place & 1);
    let classes: Vec<u32> = bit(0).zip(bit(1)).map(|(a, b)| a ^ b).collect();
    let features = vec![numbers(bit(0).map(f64::from)), factor(2, bit(1))];
    let data = dataset(features, factor(2, classes.clone()));
    let certain: Vec<f64> =
        classes.iter().flat_map(|&c| [f64::from(1 - c), f64::from(c)]).collect();
    assert_close(&fitted(&mlp(&data), &data, None), &certain, 0.05);
}

#[test]
fn the_seed_changes_the_fit() {
    let data = Recipe { rows: 30, numbers: 2, ..Recipe::default() }.make();
    let mlp = mlp(&data);
    let predict =
        |seed| mlp.fit(data.sample(), Seed(seed)).unwrap().predict(data.features()).unwrap();
    assert_ne!(predict(1), predict(2));
}

#[test]
fn a_fit_is_smooth_in_each_response() {
    for rows in [60, 600] {
        let data = Recipe { rows, numbers: 3, ..Recipe::default() }.make();
        let mlp = mlp(&data);
        let [small, large] = [1e-6, 1e-2].map(|step| {
            let nudge =
                |row| Edit { row, change: Change::Replace(data.target().values()[row] + step) };
            let reactions = mlp.react(data.sample(), &[0, 1, 2].map(nudge), Seed(1)).unwrap();
            reactions.iter().map(|reaction| reaction.shift / step).collect::<Vec<_>>()
        });
        assert!(small.iter().all(|&slope| slope > 0.0));
        assert_close(&small, &large, 1e-3);
    }
}

#[test]
fn absent_rows_have_no_effect_on_batches() {
    let data = Recipe { rows: 1_000, numbers: 2, factors: 1, ..Recipe::default() }.make();
    let mlp =
        Mlp::new(&data, MlpOptions { decay: Some(0.1), steps: Some(50), ..Default::default() })
            .unwrap();
    // Two rows leave some of the four batches empty.
    let counts: Vec<f64> = (0..1_000).map(|row| f64::from(row < 2)).collect();
    let mut spoiled = data.target().values().to_vec();
    spoiled[2..].fill(1e12);
    let spoiled = dataset(data.features().columns().to_vec(), numbers(spoiled));
    assert_eq!(fitted(&mlp, &data, Some(&counts)), fitted(&mlp, &spoiled, Some(&counts)));
}
