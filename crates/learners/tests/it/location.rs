use ensemble::Bag;
use estimator::resample::Scheme;
use estimator::{Change, Dataset, Edit, Learner, Resamples, Seed};
use learners::{Mean, Median};

use crate::support::{Recipe, assert_close, dataset, draw, fitted, numbers, reference};

fn values(target: &[f64]) -> Dataset {
    dataset(Vec::new(), numbers(target.iter().copied()))
}

#[test]
fn the_median_is_the_midpoint_of_an_even_split() {
    let data = values(&[7.0, 1.0, 4.0, 2.0]);
    let median = |counts| fitted(&Median::new(&data).unwrap(), &data, counts)[0];
    assert_eq!(median(None), 3.0);
    assert_eq!(median(Some(&[1.0, 1.0, 1.0, 0.0])), 4.0);
    assert_eq!(median(Some(&[0.3, 0.1, 0.0, 0.2])), 4.5);
}

#[test]
fn equal_values_share_the_slope_of_the_median() {
    let data = values(&[2.0, 1.0, 2.0, 5.0, 6.0, 7.0]);
    let edits: Vec<Edit> = (0..6).map(|row| Edit { row, change: Change::Delete }).collect();
    let reactions = Median::new(&data).unwrap().react(data.sample(), &edits, Seed(1)).unwrap();
    let slopes: Vec<f64> = reactions.iter().map(|r| r.frozen_slope.unwrap()).collect();
    assert_eq!(slopes, [0.25, 0.0, 0.25, 0.5, 0.0, 0.0]);
}

#[test]
fn rank_weights_give_the_bagged_estimate_and_its_slopes() {
    fn check(learner: impl Learner, data: &Dataset, resamples: &Resamples, weights: &[f64]) {
        let bag = Bag::new(learner, resamples);
        let rows = data.target().order().iter().map(|&row| row as usize);
        let estimate = rows.clone().zip(weights).map(|(row, w)| w * data.target().values()[row]);
        assert_close(&[estimate.sum()], &fitted(&bag, data, None)[..1], 1e-13);
        let edits: Vec<Edit> = rows.map(|row| Edit { row, change: Change::Delete }).collect();
        let reactions = bag.react(data.sample(), &edits, Seed(1)).unwrap();
        let slopes: Vec<f64> = reactions.iter().map(|r| r.frozen_slope.unwrap()).collect();
        assert_close(&slopes, weights, 1e-13);
    }
    let data = Recipe { rows: 20, has_weights: true, ..Recipe::default() }.make();
    let resamples = draw(Scheme::Bootstrap, 50, 20);
    check(
        Mean::new(&data).unwrap(),
        &data,
        &resamples,
        &Mean::rank_weights(&data, &resamples).unwrap(),
    );
    let weights = Median::rank_weights(&data, &resamples).unwrap();
    check(Median::new(&data).unwrap(), &data, &resamples, &weights);
}

#[test]
fn the_limit_equals_the_average_over_every_resample() {
    for rows in 1..=6usize {
        let every = (0..rows.pow(rows as u32)).flat_map(|code| {
            let mut counts = vec![0.0; rows];
            (0..rows as u32).for_each(|digit| counts[code / rows.pow(digit) % rows] += 1.0);
            counts
        });
        let resamples = Resamples::from_counts(rows, every.collect()).unwrap();
        let data = Recipe { rows, ..Recipe::default() }.make();
        let exact = Median::rank_weights(&data, &resamples).unwrap();
        assert_close(&Median::limiting_rank_weights(rows), &exact, 1e-15);
    }
    assert!(Median::limiting_rank_weights(0).is_empty());
}

#[test]
fn the_limit_equals_r() {
    assert_close(&Median::limiting_rank_weights(21), &reference("median-limit"), 1e-12);
    let large = Median::limiting_rank_weights(500_000);
    assert_close(&large[249_000..=249_000], &reference("median-limit-large"), 1e-14);
}

#[test]
fn deleting_a_dominant_row_keeps_its_digits() {
    let data = values(&[10.0, 1.0, 2.0]).with_weights([1e30, 1.0, 1.0]).unwrap();
    let delete = [Edit { row: 0, change: Change::Delete }];
    assert_eq!(
        Mean::new(&data).unwrap().react(data.sample(), &delete, Seed(1)).unwrap()[0].shift,
        -8.5
    );
    let median = Median::new(&data).unwrap();
    assert_eq!(median.react(data.sample(), &delete, Seed(1)).unwrap()[0].shift, -8.5);
}
