//! The learner's contract, and the shortcut for edits against plain refits.

use ensemble::Bag;
use trees::estimator::contract::Contract;
use trees::estimator::resample::{Plan, Scheme};
use trees::estimator::{Change, Column, Dataset, Edit, Learner, Refitting, Sample, Seed};
use trees::{Tree, TreeOptions};

use crate::problems::Problem;

fn both_edits(rows: impl Iterator<Item = usize>, response: impl Fn(usize) -> f64) -> Vec<Edit> {
    let both =
        |row| [Change::Delete, Change::Replace(response(row))].map(|change| Edit { row, change });
    rows.flat_map(both).collect()
}

/// Each edited prediction must match to its own size, so that an outlier cannot hide an error.
fn assert_same(
    fast: &impl Learner,
    slow: &impl Learner,
    sample: Sample<'_>,
    edits: &[Edit],
    case: u64,
) {
    let found = fast.react(sample, edits, Seed(case)).unwrap();
    let expected = slow.react(sample, edits, Seed(case)).unwrap();
    for ((found, expected), edit) in found.iter().zip(&expected).zip(edits) {
        let allowed = 1e-12 * (1.0 + expected.fitted.abs() + expected.shift.abs());
        let error = (found.fitted - expected.fitted).abs() + (found.shift - expected.shift).abs();
        assert!(error <= allowed, "case {case}, {edit:?}: {found:?} against {expected:?}");
    }
}

#[test]
fn trees_keep_the_contract() {
    for case in 0..600 {
        let classes = [None, None, Some(2), Some(3), Some(12)][case as usize % 5];
        let Problem { data, options } = Problem::random(case, 60, classes);
        let contract = Contract { tolerance: 1e-12, seed: Seed(case), ..Contract::default() };
        let verdict = contract.check(&Tree::new(&data, options).unwrap(), &data);
        assert!(verdict.is_ok(), "case {case}: {verdict:?}");
    }
}

#[test]
fn edits_match_refits_in_larger_trees() {
    for case in 0..24 {
        let Problem { data, options } = Problem::random(case, 400, None);
        let tree = Tree::new(&data, options).unwrap();
        let edits = both_edits(0..data.rows(), |row| (row % 7) as f64 - 2.0);
        assert_same(&tree, &Refitting(tree), data.sample(), &edits, case);
        assert_same(&tree, &Refitting(tree), data.sample(), &edits[..5], case);
    }
}

#[test]
fn edits_match_refits_in_a_bag() {
    for case in 0..60 {
        let Problem { data, options } = Problem::random(case, 50, None);
        let scheme = [Scheme::Bootstrap, Scheme::Bayesian][case as usize % 2];
        let plan = Plan { scheme, bags: 4, seed: Seed(case), ..Plan::default() };
        let resamples = plan.draw(data.rows()).unwrap();
        let tree = Tree::new(&data, options).unwrap();
        let bag = Bag::new(tree, &resamples);
        let edits = both_edits(0..data.rows(), |row| (row % 3) as f64);
        assert_same(&bag, &Refitting(bag), data.sample(), &edits, case);
    }
}

#[test]
fn edits_match_refits_with_outliers_and_offsets() {
    for case in 0..200 {
        let Problem { data, options } = Problem::random(case, 50, None);
        let mut target = data.target().values().to_vec();
        match case % 4 {
            0 => target[1] = 1e15,
            1 => target[1] = -1e6,
            2 => target.iter_mut().for_each(|response| *response += 1e9),
            _ => target.iter_mut().for_each(|response| *response *= 1e-150),
        }
        let sample = data.sample().with_target(&target).unwrap();
        let edits =
            both_edits(0..data.rows(), |row| if row == 7 { 1e200 } else { target[row / 5] });
        let tree = Tree::new(&data, options).unwrap();
        assert_same(&tree, &Refitting(tree), sample, &edits, case);
    }
}

#[test]
fn the_frozen_slope_is_the_share_of_the_leaf() {
    let data = Dataset::from_columns(&[[1.0, 2.0, 3.0, 4.0, 5.0]], &[0.0, 1.0, 9.0, 9.0, 8.0]);
    let data = data.unwrap().with_weights([1.0, 3.0, 1.0, 1.0, 2.0]).unwrap();
    let tree = Tree::new(
        &data,
        TreeOptions { min_leaf: Some(2), max_depth: Some(1), ..TreeOptions::default() },
    );
    let sample = data.sample().with_counts(&[1.0, 1.0, 0.0, 2.0, 3.0]).unwrap();
    let edits: Vec<Edit> = (0..5).map(|row| Edit { row, change: Change::Delete }).collect();
    let reactions = tree.unwrap().react(sample, &edits, Seed::default()).unwrap();
    let slopes: Vec<_> = reactions.iter().map(|reaction| reaction.frozen_slope).collect();
    assert_eq!(slopes, [0.25, 0.75, 0.0, 0.25, 0.75].map(Some));
}

#[test]
fn impossible_edits_are_refused() {
    let delete = |data: &Dataset, row| {
        let tree = Tree::new(data, TreeOptions::default()).unwrap();
        let edits = [Edit { row, change: Change::Delete }];
        tree.react(data.sample(), &edits, Seed::default()).unwrap_err().to_string()
    };
    let one_row = Dataset::from_rows(&[[1.0]], &[2.0]).unwrap();
    assert!(delete(&one_row, 0).starts_with("no row"));
    assert!(delete(&one_row, 1).starts_with("there is no row 2"));
    let labels = Column::from_labels("y", &["a"]).unwrap();
    let classes = Dataset::new(one_row.features().clone(), labels).unwrap();
    assert!(delete(&classes, 0).ends_with("a numeric target"));
}
