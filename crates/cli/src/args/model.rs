use std::fmt;

use clap::{Args, ValueEnum};

use crate::failure::{Failure, Result};
use crate::wording::list;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Kind {
    /// Least squares
    Ols,
    /// Least squares with a ridge penalty
    Ridge,
    /// A cubic smoothing spline in one feature
    Spline,
    /// A Gaussian kernel smoother in one feature
    Kernel,
    /// A local line under a Gaussian kernel, in one feature
    LocalLinear,
    /// k-nearest neighbors
    Knn,
    /// Forward selection
    Forward,
    /// Backward selection
    Backward,
    /// Stepwise selection
    Stepwise,
    /// A regression or classification tree
    Tree,
    /// A small neural network
    Mlp,
    /// Linear discriminant analysis
    Lda,
    /// Gaussian naive Bayes
    NaiveBayes,
    /// The mean of the target
    Mean,
    /// The median of the target
    Median,
}

impl Kind {
    /// Whether leverages come from a smoother matrix, and so cost no refits.
    pub(crate) fn is_smoother(self) -> bool {
        matches!(self, Self::Ols | Self::Ridge | Self::Spline | Self::Kernel | Self::LocalLinear)
    }

    /// The name in a sentence.
    pub(crate) fn noun(self) -> &'static str {
        match self {
            Self::Ols => "least squares",
            Self::Ridge => "ridge regression",
            Self::Spline => "the smoothing spline",
            Self::Kernel => "the kernel smoother",
            Self::LocalLinear => "the local-linear smoother",
            Self::Knn => "nearest neighbors",
            Self::Forward => "forward selection",
            Self::Backward => "backward selection",
            Self::Stepwise => "stepwise selection",
            Self::Tree => "the tree",
            Self::Mlp => "the network",
            Self::Lda => "discriminant analysis",
            Self::NaiveBayes => "naive Bayes",
            Self::Mean => "the mean",
            Self::Median => "the median",
        }
    }
}

impl fmt::Display for Kind {
    /// The name that `--model` takes.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| formatter.write_str(value.get_name()))
    }
}

#[derive(Debug, Args)]
pub(crate) struct ModelArgs {
    /// The model [default: ols, and tree for a categorical target]
    #[arg(long, value_enum)]
    model: Option<Kind>,

    /// Fit no constant (linear models and selection)
    #[arg(long)]
    pub(crate) no_intercept: bool,

    /// Add powers of each numeric feature up to this one (linear models and selection)
    #[arg(long, value_name = "D")]
    pub(crate) degree: Option<usize>,

    /// The penalty (ridge, spline, selection) [default: by GCV; none for selection]
    #[arg(long, allow_negative_numbers = true)]
    pub(crate) lambda: Option<f64>,

    /// The kernel's standard deviation, in the units of the feature [default: by GCV]
    #[arg(long, allow_negative_numbers = true)]
    pub(crate) bandwidth: Option<f64>,

    /// The number of terms to select; a factor is one [default: by cross-validation]
    #[arg(long, value_name = "K")]
    pub(crate) size: Option<usize>,

    /// The number of neighbors [default: by cross-validation]
    #[arg(long, value_name = "K")]
    pub(crate) neighbors: Option<usize>,

    /// The most splits on a path through a tree [default: no limit]
    #[arg(long, value_name = "N")]
    pub(crate) max_depth: Option<usize>,

    /// The fewest rows in a leaf [default: 5, and 1 for classes]
    #[arg(long, value_name = "N")]
    pub(crate) min_leaf: Option<usize>,

    /// How many random features each split chooses among [default: all]
    #[arg(long, value_name = "N")]
    pub(crate) features_per_split: Option<usize>,

    /// The network's hidden units [default: 16, and 32 from 5,000 rows]
    #[arg(long, value_name = "N")]
    pub(crate) hidden: Option<usize>,

    /// The penalty on the network's squared weights [default: by cross-validation]
    #[arg(long, allow_negative_numbers = true)]
    pub(crate) decay: Option<f64>,
}

impl ModelArgs {
    /// The model to fit, if every flag that was given applies to it.
    pub(crate) fn kind(&self, has_classes: bool) -> Result<Kind> {
        use Kind::*;
        let kind = self.model.unwrap_or(if has_classes { Tree } else { Ols });
        let linear = &[Ols, Ridge, Forward, Backward, Stepwise];
        let flags: [(&str, bool, &[Kind]); 11] = [
            ("--no-intercept", self.no_intercept, linear),
            ("--degree", self.degree.is_some(), linear),
            ("--lambda", self.lambda.is_some(), &[Ridge, Spline, Forward, Backward, Stepwise]),
            ("--bandwidth", self.bandwidth.is_some(), &[Kernel, LocalLinear]),
            ("--size", self.size.is_some(), &[Forward, Backward, Stepwise]),
            ("--neighbors", self.neighbors.is_some(), &[Knn]),
            ("--max-depth", self.max_depth.is_some(), &[Tree]),
            ("--min-leaf", self.min_leaf.is_some(), &[Tree]),
            ("--features-per-split", self.features_per_split.is_some(), &[Tree]),
            ("--hidden", self.hidden.is_some(), &[Mlp]),
            ("--decay", self.decay.is_some(), &[Mlp]),
        ];
        match flags.iter().find(|(_, is_given, kinds)| *is_given && !kinds.contains(&kind)) {
            Some((flag, _, kinds)) => Err(Failure::WrongCall(format!(
                "{flag} does not apply to --model {kind}; it is for {}",
                list(kinds.iter(), kinds.len())
            ))),
            None => Ok(kind),
        }
    }
}
