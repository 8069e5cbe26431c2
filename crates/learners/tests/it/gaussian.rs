use estimator::Dataset;
use learners::{Lda, NaiveBayes};

use crate::support::{Recipe, assert_close, cars, dataset, factor, fitted, numbers, reference};

const NUMBERS: [&str; 4] = ["disp", "hp", "wt", "qsec"];

fn lda(data: &Dataset, counts: Option<&[f64]>) -> Vec<f64> {
    fitted(&Lda::new(data).unwrap(), data, counts)
}

fn bayes(data: &Dataset, counts: Option<&[f64]>) -> Vec<f64> {
    fitted(&NaiveBayes::new(data).unwrap(), data, counts)
}

fn cycling_counts(rows: u32) -> Vec<f64> {
    (0..rows).map(|row| f64::from(row % 3)).collect()
}

#[test]
fn lda_equals_mass() {
    assert_close(&lda(&cars("cyl", &NUMBERS), None), &reference("lda"), 1e-11);
    let mixed = cars("cyl", &["disp", "gear", "wt", "am"]);
    assert_close(&lda(&mixed, None), &reference("lda-factors"), 1e-11);
    assert_close(&lda(&mixed, Some(&cycling_counts(32))), &reference("lda-counts"), 1e-11);
}

#[test]
fn singular_lda_equals_mass() {
    assert_close(&lda(&cars("cyl", &["wt", "hp", "wt"]), None), &reference("lda-collinear"), 1e-11);
    let six: Vec<f64> = (1..=32).map(|row| f64::from([1, 3, 4, 5, 8, 29].contains(&row))).collect();
    let wide = cars("cyl", &["mpg", "disp", "hp", "wt", "qsec", "am"]);
    assert_close(&lda(&wide, Some(&six)), &reference("lda-wide"), 1e-10);
}

#[test]
fn an_offset_changes_no_probability_of_lda_with_collinear_columns() {
    for rows in [5, 40] {
        let base = Recipe { rows, numbers: 5, has_classes: true, ..Recipe::default() }.make();
        // Multiples of 2⁻¹⁰ take the offset exactly.
        let column = |j: usize| {
            base.features().columns()[j].values().iter().map(|x| (x * 1024.0).round() / 1024.0)
        };
        let [near, far] = [0.0, 1e9].map(|offset| {
            let twin = column(0).zip(column(1)).map(|(x, z)| x + z / 1024.0);
            let mut columns = vec![numbers(column(0).map(|x| x + offset)), numbers(twin)];
            columns.extend((2..5).chain([2]).map(|j| numbers(column(j))));
            lda(&dataset(columns, base.target().clone()), None)
        });
        assert_close(&far, &near, 1e-8);
    }
}

#[test]
fn lda_sums_many_blocks_of_rows_as_it_sums_one() {
    let recipe =
        Recipe { rows: 200, numbers: 3, factors: 2, has_classes: true, ..Recipe::default() };
    let few = recipe.make();
    let many = few.select_rows(&(0..20_000).map(|row| row % 200).collect::<Vec<_>>()).unwrap();
    assert_close(&lda(&many, None)[..600], &lda(&few, Some(&[100.0; 200])), 1e-11);
}

#[test]
fn naive_bayes_equals_scikit_learn() {
    let data = cars("cyl", &NUMBERS);
    assert_close(&bayes(&data, None), &reference("bayes"), 1e-11);
    assert_close(&bayes(&data, Some(&cycling_counts(32))), &reference("bayes-counts"), 1e-11);
    assert_close(&bayes(&cars("cyl", &["gear", "am"]), None), &reference("bayes-factors"), 1e-11);
}

#[test]
fn a_feature_that_is_constant_within_classes_decides_them() {
    let noise = numbers([0.3, 0.9, 0.1, 0.8, 0.2, 0.7]);
    let data = dataset(
        vec![numbers([0.1, 0.1, 0.1, 0.3, 0.3, 0.3]), noise],
        factor(2, [0, 0, 0, 1, 1, 1]),
    );
    let certain = [[1.0, 0.0].repeat(3), [0.0, 1.0].repeat(3)].concat();
    assert_eq!(lda(&data, None), certain);
    assert_eq!(bayes(&data, None), certain);
}

#[test]
fn a_level_that_the_sample_lacks_says_nothing() {
    let data = dataset(vec![factor(3, [0, 1, 0, 1, 2])], factor(2, [0, 0, 0, 1, 1]));
    assert_close(&bayes(&data, Some(&[1.0, 1.0, 1.0, 1.0, 0.0]))[8..], &[0.75, 0.25], 1e-15);
}
