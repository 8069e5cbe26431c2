//! The resampling schemes and their names.

use std::{fmt, str::FromStr};

use crate::error::Error;

/// How counts are drawn. With groups, read "group" for "row".
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Scheme {
    /// The bootstrap with every row drawn equally often over all resamples, to within one.
    #[default]
    Balanced,
    /// Independent draws with replacement.
    Bootstrap,
    /// Independent draws without replacement.
    Subsample,
    /// Draws without replacement, with every row in equally many resamples, to within one.
    BalancedSubsample,
    /// Half of the rows, rounded down, without replacement.
    Half,
    /// Flat Dirichlet weights that sum to the number of rows.
    Bayesian,
    /// One resample per row, holding all the other rows.
    LeaveOneOut,
    /// One resample per random fold, holding all the other folds.
    KFold,
}

impl Scheme {
    /// Every scheme, the default first.
    pub const ALL: [Self; 8] = [
        Self::Balanced,
        Self::Bootstrap,
        Self::Subsample,
        Self::BalancedSubsample,
        Self::Half,
        Self::Bayesian,
        Self::LeaveOneOut,
        Self::KFold,
    ];

    /// The name that is displayed and parsed.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Balanced => "balanced",
            Self::Bootstrap => "bootstrap",
            Self::Subsample => "subsample",
            Self::BalancedSubsample => "balanced-subsample",
            Self::Half => "half",
            Self::Bayesian => "bayesian",
            Self::LeaveOneOut => "leave-one-out",
            Self::KFold => "k-fold",
        }
    }
}

impl fmt::Display for Scheme {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Scheme {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL.into_iter().find(|scheme| scheme.name() == name);
        found.ok_or_else(|| Error::UnknownScheme {
            name: name.to_owned(),
            known: Self::ALL.map(Self::name).join(", "),
        })
    }
}
