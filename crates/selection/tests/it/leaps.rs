//! Against R's `leaps`.

use selection::{Method, SelectionOptions};

use crate::problems::{assert_close, fit, from_r, predict, sized, sum_of_squares};

/// Each line of the fixture names the data, the method, whether there is an intercept and whether
/// the weights are 1, 2, 3, 1, ... Then comes `which:rss` for each size, from
/// `summary(regsubsets(x, y, weights, method, intercept, nvmax = ncol(x)))`.
#[test]
fn subsets_and_sums_of_squares_match_regsubsets() {
    for line in include_str!("leaps.txt").lines() {
        let words: Vec<&str> = line.split(' ').collect();
        let mut data = from_r(words[0]);
        if words[3] == "true" {
            let weights: Vec<f64> = (0..data.rows()).map(|row| (1 + row % 3) as f64).collect();
            data = data.with_weights(weights).unwrap();
        }
        let method = if words[1] == "forward" { Method::Forward } else { Method::Backward };
        for (size, word) in (1..).zip(&words[4..]) {
            let (which, rss) = word.split_once(':').unwrap();
            let options = SelectionOptions { intercept: words[2] == "true", ..sized(method, size) };
            let model = fit(&data, options);
            let mark = |term| if model.terms().contains(&term) { '1' } else { '0' };
            assert_eq!((0..which.len()).map(mark).collect::<String>(), which, "{line}");
            let found = sum_of_squares(data.sample(), &predict(&model, &data));
            assert_close(&[found], &[rss.parse().unwrap()], 1e-10);
        }
    }
}

#[test]
fn forward_lists_terms_by_entry_and_the_others_by_column() {
    let data = from_r("mtcars");
    assert_eq!(fit(&data, sized(Method::Forward, 3)).selected(), ["wt", "cyl", "hp"]);
    assert_eq!(fit(&data, sized(Method::Stepwise, 2)).selected(), ["cyl", "wt"]);
    assert_eq!(fit(&data, sized(Method::Backward, 3)).selected(), ["wt", "qsec", "am"]);
}
