//! The penalty λ βᵀΩβ, held as a root L with LᵀL = Ω.

use estimator::{Error, Features, parallel};
use faer::{Mat, MatRef};
use numeric::matrix::{product, symmetric_eigen};
use numeric::vector::{sum_pairs, vectorized};

use super::basis::Basis;
use super::scaling::{Scaling, Standardizer};

/// What a linear model adds to its weighted sum of squares. An intercept is never penalized.
///
/// A `lambda` of `None` is chosen by generalized cross-validation, once, from all rows.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's formula shows what its fields mean")]
pub enum Penalty {
    /// Nothing: least squares.
    #[default]
    None,
    /// λ Σ sⱼ² βⱼ², where sⱼ² is column j's variance (divisor n) over all rows, as in R's
    /// `MASS::lm.ridge`.
    Ridge { lambda: Option<f64> },
    /// λ βᵀΩβ, where `omega` is symmetric and positive semi-definite, with a row for each column of
    /// the [`Basis`] but the intercept.
    Matrix { lambda: Option<f64>, omega: Mat<f64> },
}

/// L, with a column for each column of the basis but the intercept.
#[derive(Debug, Clone)]
pub(super) enum Root {
    Diagonal(Vec<f64>),
    Dense(Mat<f64>),
}

impl Penalty {
    /// The root of Ω, and λ if it was given. `features` are the basis's expanded ones.
    pub(super) fn root(
        &self,
        basis: &Basis,
        features: &Features,
    ) -> Result<Option<(Root, Option<f64>)>, Error> {
        let (root, lambda) = match self {
            Self::None => return Ok(None),
            Self::Ridge { lambda } => (Root::Diagonal(deviations(basis, features)), *lambda),
            Self::Matrix { lambda, omega } => (
                Root::Dense(root_of(omega.as_ref(), basis.width() - basis.first_slope())?),
                *lambda,
            ),
        };
        if lambda.is_some_and(|lambda| !(0.0..f64::INFINITY).contains(&lambda)) {
            let requirement = "finite and not negative".to_owned();
            return Err(Error::InvalidOption { name: "lambda", requirement });
        }
        Ok(Some((root, lambda)))
    }
}

impl Root {
    /// The root of λΩ in the standardized columns of `scaling`.
    pub(super) fn standardized(&self, lambda: f64, basis: &Basis, scaling: &Scaling) -> Self {
        let factor = |j: usize| scaling.columns[basis.first_slope() + j].scale;
        match self {
            Self::Diagonal(root) => Self::Diagonal(
                root.iter().enumerate().map(|(j, l)| l * factor(j) * lambda.sqrt()).collect(),
            ),
            Self::Dense(root) => Self::Dense(Mat::from_fn(root.nrows(), root.ncols(), |i, j| {
                root[(i, j)] * factor(j) * lambda.sqrt()
            })),
        }
    }

    /// L times `slopes`.
    pub(super) fn times(&self, slopes: MatRef<'_, f64>) -> Mat<f64> {
        match self {
            Self::Diagonal(root) => {
                Mat::from_fn(root.len(), slopes.ncols(), |i, j| root[i] * slopes[(i, j)])
            }
            Self::Dense(root) => product(root.as_ref(), slopes),
        }
    }

    pub(super) fn to_dense(&self) -> Mat<f64> {
        match self {
            Self::Diagonal(root) => self.times(Mat::identity(root.len(), root.len()).as_ref()),
            Self::Dense(root) => root.clone(),
        }
    }

    pub(super) fn column_norm(&self, j: usize) -> f64 {
        match self {
            Self::Diagonal(root) => root[j],
            Self::Dense(root) => root.col(j).norm_l2(),
        }
    }
}

/// The standard deviation, with divisor n, of each column but the intercept.
fn deviations(basis: &Basis, features: &Features) -> Vec<f64> {
    let rows = features.rows() as f64;
    let terms = basis.terms().iter().zip(features.columns()).collect();
    let deviations = parallel::map(terms, features.rows(), |(term, column)| {
        let values = column.values();
        if let (Some(levels), Some(first)) = (column.levels(), term.first_level) {
            let mut sizes = vec![0.0; levels.len()];
            values.iter().for_each(|&level| sizes[level as usize] += 1.0);
            return sizes[first..]
                .iter()
                .map(|size| (size * (rows - size)).sqrt() / rows)
                .collect();
        }
        let by = Standardizer::new(values, None, true);
        let squares = vectorized(
            #[inline(always)]
            || {
                let mean = sum_pairs(values, values, |x, _| by.apply(x)) / rows;
                sum_pairs(values, values, |x, _| (by.apply(x) - mean).powi(2))
            },
        );
        vec![(squares / rows).sqrt() / by.scale]
    });
    deviations.concat()
}

fn root_of(omega: MatRef<'_, f64>, slopes: usize) -> Result<Mat<f64>, Error> {
    let refusal = || Error::InvalidOption {
        name: "omega",
        requirement: format!("a symmetric, positive semi-definite {slopes} by {slopes} matrix"),
    };
    if omega.shape() != (slopes, slopes) {
        return Err(refusal());
    }
    if slopes == 0 {
        return Ok(Mat::new());
    }
    // With a unit diagonal, the test of the eigenvalues does not depend on the columns' units.
    let size = |j: usize| if omega[(j, j)] == 0.0 { 1.0 } else { omega[(j, j)].sqrt() };
    let unit = Mat::from_fn(slopes, slopes, |i, j| omega[(i, j)] / size(i) / size(j));
    if !unit.is_all_finite() || (&unit - unit.transpose()).norm_max() > 1e-10 {
        return Err(refusal());
    }
    let (values, vectors) = symmetric_eigen(unit.as_ref()).ok_or_else(refusal)?;
    let rounding = 4.0 * f64::EPSILON * slopes as f64 * values.norm_max();
    if values.iter().any(|&value| value < -1e3 * rounding) {
        return Err(refusal());
    }
    let root_value = |i: usize| if values[i] > rounding { values[i].sqrt() } else { 0.0 };
    Ok(Mat::from_fn(slopes, slopes, |i, j| root_value(i) * vectors[(j, i)] * size(j)))
}
