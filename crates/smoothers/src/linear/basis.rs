//! Which columns of Appendix A's G stand for each feature.

use std::borrow::Cow;
use std::ops::Range;

use estimator::{Error, Features, Schema, validate};

use super::powers::Powers;

/// The most columns of a linear model, after factors and powers are expanded.
pub const MAX_COLUMNS: usize = 50_000;
/// The most that both the rows and the expanded columns of a linear model may number.
pub const MAX_RANK: usize = 5_000;
/// The most rows times expanded columns of a linear model. They take 16 GB.
pub const MAX_CELLS: usize = 2_000_000_000;
const MAX_DEGREE: usize = 30;
/// A factor with fewer columns than this stays as dense indicators, which then cost little.
const FEWEST_ABSORBED: usize = 12;

/// The columns of a linear model: an optional intercept, then each feature's in turn.
///
/// Factors get treatment coding, with the first level as the reference. As in R, a model with no
/// intercept gives its first factor a column for every level.
#[derive(Debug, Clone)]
pub struct Basis {
    intercept: bool,
    schema: Schema,
    powers: Powers,
    names: Vec<String>,
    /// One per column of the features with their powers expanded.
    terms: Vec<Term>,
    absorbed: Option<usize>,
}

/// A numeric column, or a factor.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Term {
    /// Which of the original features this comes from.
    pub(super) feature: usize,
    pub(super) columns: Range<usize>,
    /// For a factor, its first level that has a column: 1, or 0 if there is no reference level.
    pub(super) first_level: Option<usize>,
}

impl Term {
    /// The column of a factor's level, unless that is the reference.
    #[inline]
    pub(super) fn column_of(&self, level: usize) -> Option<usize> {
        Some(self.columns.start + level.checked_sub(self.first_level?)?)
    }

    /// The column of the basis that is at this place among those of all other terms.
    pub(super) fn column_beside(&self, place: usize) -> usize {
        if place < self.columns.start { place } else { place + self.columns.len() }
    }

    /// How many levels a factor has.
    pub(super) fn levels(&self) -> usize {
        self.columns.len() + self.first_level.unwrap_or(0)
    }
}

impl Basis {
    pub(super) fn new(
        features: &Features,
        intercept: bool,
        degree: usize,
        is_penalized: bool,
    ) -> Result<Self, Error> {
        if !(1..=MAX_DEGREE).contains(&degree) {
            let requirement = format!("between 1 and {MAX_DEGREE}");
            return Err(Error::InvalidOption { name: "the degree", requirement });
        }
        let mut names = Vec::from_iter(intercept.then(|| "(intercept)".to_owned()));
        let mut terms = Vec::new();
        let mut spans_constant = intercept;
        for (feature, column) in features.columns().iter().enumerate() {
            let name = column.name();
            let mut push = |new_names: Vec<String>, first_level| {
                let columns = names.len()..names.len() + new_names.len();
                terms.push(Term { feature, columns, first_level });
                names.extend(new_names);
            };
            if let Some(levels) = column.levels() {
                let first = usize::from(std::mem::replace(&mut spans_constant, true));
                push(
                    levels.iter().skip(first).map(|l| format!("{name}[{l}]")).collect(),
                    Some(first),
                );
            } else {
                push(vec![name.to_owned()], None);
                (2..=degree).for_each(|exponent| push(vec![format!("{name}^{exponent}")], None));
            }
        }
        check_size(features.rows(), names.len())?;
        let powers = Powers::new(features, degree, intercept && !is_penalized);
        powers.check_range(features)?;
        let widest = (0..terms.len()).max_by_key(|&term| terms[term].columns.len());
        let absorbed = widest.filter(|&term| terms[term].columns.len() >= FEWEST_ABSORBED);
        Ok(Self { intercept, schema: features.schema(), powers, names, terms, absorbed })
    }

    /// A basis whose powers are those of x itself, so that any subset of its terms means what
    /// their names say.
    ///
    /// # Errors
    /// If the degree is not between 1 and 30, there is no column, or a limit is exceeded.
    pub fn with_raw_powers(
        features: &Features,
        intercept: bool,
        degree: usize,
    ) -> Result<Self, Error> {
        Self::new(features, intercept, degree, true)
    }

    /// The columns of each term. A term is one power of a numeric feature, or a factor, whose
    /// columns stand for its last levels.
    pub fn term_columns(&self) -> impl Iterator<Item = Range<usize>> {
        self.terms.iter().map(|term| term.columns.clone())
    }

    /// The name of each column: `(intercept)`, `x`, `x^2`, `factor[level]`.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Whether the first column is an intercept.
    pub fn has_intercept(&self) -> bool {
        self.intercept
    }

    pub(super) fn width(&self) -> usize {
        self.names.len()
    }

    /// The first column that is not the intercept.
    pub(super) fn first_slope(&self) -> usize {
        usize::from(self.intercept)
    }

    pub(super) fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The factor that is handled level by level, not as columns, and its place among the terms.
    pub(super) fn absorbed(&self) -> Option<(usize, &Term)> {
        self.absorbed.map(|index| (index, &self.terms[index]))
    }

    /// The columns that are not absorbed.
    pub(super) fn dense_width(&self) -> usize {
        self.width() - self.absorbed().map_or(0, |(_, term)| term.columns.len())
    }

    /// Gives one column of features per [term](Self::term_columns).
    ///
    /// # Errors
    /// If `features` differ in kind from those of the set-up, or a power overflows.
    pub fn expand<'a>(&self, features: &'a Features) -> Result<Cow<'a, Features>, Error> {
        self.schema.check(features)?;
        self.powers.expand(features)
    }

    /// Rewrites coefficients of shifted powers for the powers of x that [`names`](Self::names) lists.
    pub(super) fn unshift(&self, coefficients: &mut [f64]) {
        let by_feature = self.terms.chunk_by(|a, b| a.feature == b.feature);
        for terms in by_feature.filter(|terms| terms.len() > 1 && self.intercept) {
            let powers = &mut coefficients[terms[0].columns.start..][..terms.len()];
            coefficients[0] += self.powers.shift_to_zero(terms[0].feature, powers);
        }
    }
}

pub(super) fn check_size(rows: usize, columns: usize) -> Result<(), Error> {
    if columns == 0 {
        let needs = "an intercept or a feature".to_owned();
        return Err(Error::Unsuitable { method: "a linear model", needs });
    }
    let limits = [
        ("columns after expanding factors", columns, MAX_COLUMNS),
        ("columns after expanding factors, with as many rows,", columns.min(rows), MAX_RANK),
        ("cells after expanding factors", rows.saturating_mul(columns), MAX_CELLS),
    ];
    let advice = "drop a column with many levels, or use a tree";
    limits.into_iter().try_for_each(|(what, size, limit)| validate::size(what, size, limit, advice))
}
