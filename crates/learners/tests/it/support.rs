//! Data and comparisons that several modules use.

use estimator::resample::rand::RngExt;
use estimator::resample::{Plan, Scheme};
use estimator::{Column, Dataset, Features, Learner, Model, Resamples, Seed};

/// A line of values from R or scikit-learn. The files say which calls made them.
pub(crate) fn reference(name: &str) -> Vec<f64> {
    let files = concat!(include_str!("fixtures/r.txt"), include_str!("fixtures/scikit-learn.txt"));
    let line = files.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    line.unwrap().split_whitespace().map(|value| value.parse().unwrap()).collect()
}

/// Columns of R's `mtcars`.
pub(crate) fn cars(target: &str, features: &[&str]) -> Dataset {
    let column = |name: &str| {
        let mut lines = include_str!("fixtures/cars.csv").lines().map(|line| line.split(','));
        let at = lines.next().unwrap().position(|header| header == name).unwrap();
        let cells: Vec<&str> = lines.map(|mut cells| cells.nth(at).unwrap()).collect();
        if ["gear", "am", "cyl"].contains(&name) {
            return Column::from_labels(name, &cells).unwrap();
        }
        numbers(cells.iter().map(|cell| cell.parse().unwrap()))
    };
    dataset(features.iter().map(|name| column(name)).collect(), column(target))
}

pub(crate) fn numbers(values: impl IntoIterator<Item = f64>) -> Column {
    Column::numeric("x", values.into_iter().collect::<Vec<_>>()).unwrap()
}

pub(crate) fn factor(levels: u32, codes: impl IntoIterator<Item = u32>) -> Column {
    let names = (0..levels).map(|level| level.to_string()).collect();
    Column::categorical("f", &codes.into_iter().collect::<Vec<_>>(), names).unwrap()
}

pub(crate) fn dataset(columns: Vec<Column>, target: Column) -> Dataset {
    Dataset::new(Features::new(target.values().len(), columns).unwrap(), target).unwrap()
}

/// How to make random data whose target depends on the first feature.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Recipe {
    pub(crate) rows: usize,
    pub(crate) numbers: usize,
    pub(crate) factors: usize,
    /// Numbers are rounded to three values, so that they tie.
    pub(crate) is_coarse: bool,
    pub(crate) has_classes: bool,
    /// Weights are unequal, and one is zero.
    pub(crate) has_weights: bool,
    pub(crate) seed: u64,
}

impl Recipe {
    pub(crate) fn make(self) -> Dataset {
        let mut rng = Seed(self.seed).rng();
        let mut draw = || (0..self.rows).map(|_| 3.0 * rng.random::<f64>()).collect::<Vec<_>>();
        let round = |x: f64| if self.is_coarse { 0.1 * x.floor() + 0.7 } else { x };
        let numeric = |values: Vec<f64>| numbers(values.into_iter().map(round));
        let categorical = |values: Vec<f64>| factor(3, values.into_iter().map(|x| x as u32));
        let mut columns: Vec<_> = (0..self.factors).map(|_| categorical(draw())).collect();
        columns.extend((0..self.numbers).map(|_| numeric(draw())));
        let mut target = draw();
        for (y, x) in target.iter_mut().zip(columns.first().map_or(&[][..], Column::values)) {
            *y = y.midpoint(*x);
        }
        let target = if self.has_classes { categorical(target) } else { numeric(target) };
        let data = dataset(columns, target);
        if !self.has_weights {
            return data;
        }
        let mut weights: Vec<f64> = draw().iter().map(|x| 0.1 + 0.1 * x.floor()).collect();
        weights[0] = 0.0;
        data.with_weights(weights).unwrap()
    }
}

pub(crate) fn draw(scheme: Scheme, bags: usize, rows: usize) -> Resamples {
    Plan { scheme, bags, ..Plan::default() }.draw(rows).unwrap()
}

/// The predictions at every row of `data` from a fit with these `counts`, or else to all rows.
pub(crate) fn fitted(learner: &impl Learner, data: &Dataset, counts: Option<&[f64]>) -> Vec<f64> {
    let sample = counts.map_or(data.sample(), |counts| data.sample().with_counts(counts).unwrap());
    learner.fit(sample, Seed::default()).unwrap().predict(data.features()).unwrap().into_values()
}

#[track_caller]
pub(crate) fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{found} against {expected} at {index}");
    }
}
