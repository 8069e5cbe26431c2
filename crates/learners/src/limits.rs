//! The sizes past which a learner refuses at set-up.

use estimator::{Column, Dataset, Error, validate};

/// The most classes of a target.
pub const MAX_CLASSES: usize = 1_000;

/// The most parameters of one LDA, naive Bayes or network model.
pub const MAX_PARAMETERS: usize = 4_000_000;

/// LDA decomposes a square matrix whose side is the smaller of the rows and the columns, a factor
/// having one column per level. This is the longest side.
pub const MAX_LDA_RANK: usize = 5_000;

/// The most hidden units of a network.
pub const MAX_HIDDEN: usize = 4_096;

/// The most training steps of a network.
pub const MAX_STEPS: usize = 10_000_000;

pub(crate) fn check_classes(data: &Dataset) -> Result<(), Error> {
    let classes = data.sample().classes().unwrap_or(0);
    validate::size(
        "classes",
        classes,
        MAX_CLASSES,
        "merge rare classes, or make the target numeric",
    )
}

pub(crate) fn check_parameters(parameters: usize) -> Result<(), Error> {
    validate::size("parameters", parameters, MAX_PARAMETERS, "drop features or merge rare levels")
}

/// The number of columns if each level has its own.
pub(crate) fn expanded_width(data: &Dataset) -> usize {
    let width = |column: &Column| column.levels().map_or(1, <[String]>::len);
    data.features().columns().iter().map(width).sum()
}
