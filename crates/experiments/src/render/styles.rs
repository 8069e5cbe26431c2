//! The look that all figures share.

use charts::{Color, Dash, Layer};

/// A curve without bagging.
pub(super) fn plain(points: impl IntoIterator<Item = (f64, f64)>) -> Layer<'static> {
    Layer::line(points).name("Plain").color(Color::Orange).dash(Dash::Dashed)
}

/// A curve with bagging.
pub(super) fn bagged(points: impl IntoIterator<Item = (f64, f64)>) -> Layer<'static> {
    Layer::line(points).name("Bagged").color(Color::Blue)
}

/// The rows of a data set.
pub(super) fn data(points: &[(f64, f64)]) -> Layer<'static> {
    Layer::points(points.iter().copied()).color(Color::Grey)
}

/// Pairs values with 1, 2, 3, ...
pub(super) fn from_one<T>(values: impl IntoIterator<Item = T>) -> impl Iterator<Item = (f64, T)> {
    (1..).map(f64::from).zip(values)
}
