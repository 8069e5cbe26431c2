//! The experiments on the slides.

use super::section::Section;
use super::sheet::{Sheet, row};
use crate::slides::ambiguity::Ambiguity;
use crate::slides::stability::Stability;

pub(crate) fn ambiguity(result: Ambiguity) -> Section {
    let rows = result.forests.iter().map(|bag| {
        row![
            bag.features_per_split,
            bag.correlation,
            bag.member_loss,
            bag.ambiguity,
            bag.formula,
            bag.bag_loss
        ]
    });
    let headings =
        ["Features per split", "Correlation", "Member error", "Ambiguity", "Formula", "Bag error"];
    Section::new(
        "Slides: a bag beats its average member by its ambiguity",
        "The ambiguity is the mean squared distance of a member from the bag. The slides show that \
         the bag's error is its members' mean error minus the ambiguity, and that M members with \
         variance σ² and correlation ρ have an ambiguity of (M − 1)/M σ² (1 − ρ). The table has bags \
         of ten trees on Friedman's first problem. Fewer features per split lower the correlation, \
         but also make each tree worse. The identity says nothing about the plain model, which is \
         better than a member.",
        result.claims(),
    )
    .table(Sheet::new(headings, rows))
}

pub(crate) fn stability(result: Stability) -> Section {
    let rows = result.0.iter().map(|at| {
        row![
            at.benchmark.name(),
            at.method.name(),
            at.error.plain,
            at.error.bagged,
            at.error.gain,
            at.squared_bias.map(|bias| bias.plain),
            at.squared_bias.map(|bias| bias.bagged),
            at.variance.map(|variance| variance.plain),
            at.variance.map(|variance| variance.bagged),
        ]
    });
    let headings = [
        "Problem",
        "Model",
        "Error",
        "Bagged error",
        "Gain",
        "Squared bias",
        "Bagged squared bias",
        "Variance",
        "Bagged variance",
    ];
    Section::new(
        "Slides: unstable models gain and stable ones do not",
        "The slides call trees, neural networks (mlp) and variable selection unstable, and expect \
         bagging to regularize them: less variance for a little more bias. They expect no gain for \
         nearest neighbours (knn), least squares (ols), linear discriminants (lda) and naive Bayes, \
         which we read as a gain below 2%. Every model has equibag's defaults. The error is the \
         mean squared error or, for the waveforms, the share of wrong classes.",
        result.claims(),
    )
    .table(Sheet::new(headings, rows))
}
