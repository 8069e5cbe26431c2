//! What a caller chooses.

use estimator::Seed;

/// How the terms are searched. Every step is judged by the criterion after a full refit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Method {
    /// Starts from no term, and adds the one that gains most.
    #[default]
    Forward,
    /// Starts from all terms, and removes the one that loses least.
    Backward,
    /// Goes forward, but after each addition removes an earlier term if that loses less than the
    /// addition gained. It ends when one more addition would displace nothing.
    Stepwise,
}

/// What is added to the weighted sum of squares, both to select and to fit. The intercept is free.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's formula shows what its field means")]
pub enum Penalty {
    /// Nothing: least squares.
    #[default]
    None,
    /// λ Σ sⱼ² βⱼ², where sⱼ² is column j's variance (divisor n) over all rows.
    Ridge { lambda: f64 },
    /// λ Σ βⱼ², in the units of the data.
    Identity { lambda: f64 },
}

/// The set-up of a [`Selection`](crate::Selection). The default is forward selection with an
/// intercept, of a size chosen by cross-validation.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SelectionOptions<'a> {
    /// How the terms are searched.
    pub method: Method,
    /// The number of terms, the intercept aside. `None` chooses it by 10-fold cross-validation.
    pub size: Option<usize>,
    /// Whether every model has an unpenalized constant.
    pub intercept: bool,
    /// The highest power of each numeric feature, from 1 to 30. Each power is a term.
    pub degree: usize,
    /// What is added to the weighted sum of squares.
    pub penalty: Penalty,
    /// A label per row. Cross-validation holds out rows with the same label together.
    pub groups: Option<&'a [u32]>,
    /// Fixes the folds of the cross-validation.
    pub seed: Seed,
}

impl Default for SelectionOptions<'_> {
    fn default() -> Self {
        Self {
            method: Method::default(),
            size: None,
            intercept: true,
            degree: 1,
            penalty: Penalty::None,
            groups: None,
            seed: Seed::default(),
        }
    }
}

/// The set-up of a [`ForwardPath`](crate::ForwardPath). The default is every size, with an
/// intercept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct PathOptions {
    /// The largest size. `None` is the number of terms.
    pub max_size: Option<usize>,
    /// Whether every model has an unpenalized constant.
    pub intercept: bool,
    /// The highest power of each numeric feature, from 1 to 30. Each power is a term.
    pub degree: usize,
    /// What is added to the weighted sum of squares.
    pub penalty: Penalty,
}

impl Default for PathOptions {
    fn default() -> Self {
        Self { max_size: None, intercept: true, degree: 1, penalty: Penalty::None }
    }
}
