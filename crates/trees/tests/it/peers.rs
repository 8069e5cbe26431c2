//! Weighted trees against rpart and scikit-learn, on the simulated rows of `reference.csv`.
//!
//! Its last four columns are each peer's fitted mean of `y`, and fitted share of the row's `class`:
//!
//! ```text
//! rpart(y ~ a + b + factor(f), weights = weight, minbucket = 5, minsplit = 10, cp = -1)
//! DecisionTreeRegressor(min_samples_leaf=3, max_depth=5).fit(d[["a", "b", "f"]], d.y, d.weight)
//! ```
//!
//! and the same calls with `factor(class)` and `DecisionTreeClassifier`.

use trees::TreeOptions;
use trees::estimator::{Column, Dataset, Features, Model};

use crate::problems::{factor, fit};

fn values(name: &str) -> Vec<f64> {
    let mut lines = include_str!("reference.csv").lines();
    let index = lines.next().unwrap().split(',').position(|header| header == name).unwrap();
    lines.map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

fn numbers(name: &str) -> Column {
    Column::numeric(name, values(name)).unwrap()
}

fn levels(name: &str, levels: u32) -> Column {
    factor(&values(name).into_iter().map(|code| code as u32).collect::<Vec<_>>(), levels)
}

fn assert_matches(peer: &str, f: Column, options: TreeOptions) {
    let features = Features::new(150, vec![numbers("a"), numbers("b"), f]).unwrap();
    for (target, output) in [(numbers("y"), "mean"), (levels("class", 3), "share")] {
        let data = Dataset::new(features.clone(), target).unwrap();
        let model = fit(&data.with_weights(values("weight")).unwrap(), options);
        assert!(model.leaves() > 15);
        let (fitted, expected) =
            (model.predict(&features).unwrap(), values(&format!("{peer}_{output}")));
        for ((outputs, class), expected) in fitted.iter().zip(values("class")).zip(expected) {
            let found = outputs[class as usize % outputs.len()];
            assert!((found - expected).abs() < 1e-12, "{output}: {found} against {expected}");
        }
    }
}

#[test]
fn fits_match_rpart() {
    let options = TreeOptions { min_leaf: Some(5), ..TreeOptions::default() };
    assert_matches("rpart", levels("f", 7), options);
}

#[test]
fn fits_match_scikit_learn() {
    let options = TreeOptions { min_leaf: Some(3), max_depth: Some(5), ..TreeOptions::default() };
    assert_matches("sklearn", numbers("f"), options);
}
