//! What the caller says about an axis.

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Kind {
    Linear,
    Integer,
    /// Linear, labelled with distances from zero.
    Mirrored,
    Log,
    Categories(Vec<String>),
}

/// An axis. It covers the data with a margin, unless it is given a [`range`](Self::range).
#[derive(Debug, Clone)]
pub struct Axis {
    pub(crate) label: String,
    pub(crate) kind: Kind,
    pub(crate) range: Option<(f64, f64)>,
    pub(crate) included: Vec<f64>,
}

impl Axis {
    pub(crate) fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: label.into(), kind, range: None, included: Vec::new() }
    }

    /// A linear axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Linear)
    }

    /// A linear axis with ticks at whole numbers only.
    pub fn integer(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Integer)
    }

    /// A logarithmic axis. Values that are not positive are left out.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Kind::Log)
    }

    /// An axis whose positions 0, 1, 2, ... carry these names.
    pub fn categories(
        label: impl Into<String>,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let last = names.len() as f64 - 1.0;
        Self::new(label, Kind::Categories(names)).range(-0.5, last + 0.5)
    }

    /// Fixes the two ends. What lies beyond them is clipped.
    #[must_use]
    pub fn range(mut self, low: f64, high: f64) -> Self {
        self.range = Some((low, high));
        self
    }

    /// Makes the axis cover `value` as well as the data.
    #[must_use]
    pub fn including(mut self, value: f64) -> Self {
        self.included.push(value);
        self
    }
}
