//! From the model flags to a learner that is set up.

use estimator::{AnyLearner, Seed, boxed};
use learners::{Knn, KnnOptions, Lda, Mean, Median, Mlp, MlpOptions, NaiveBayes};
use selection::{Method, Selection, SelectionOptions};
use serde_json::Value;
use smoothers::{Kernel, Linear, LinearOptions, Penalty, Spline};
use table::Design;
use trees::{Tree, TreeOptions};

use crate::args::{Kind, ModelArgs};
use crate::failure::{Failure, Result};
use crate::wording::name;

pub(crate) struct Model {
    pub(crate) kind: Kind,
    pub(crate) family: Family,
    pub(crate) has_intercept: bool,
    /// Each tuning value, given or chosen, under its name in JSON.
    pub(crate) tuning: Vec<(&'static str, Value)>,
}

/// The learners that have more to show than predictions, and the rest.
pub(crate) enum Family {
    Linear(Linear),
    Spline(Spline),
    Kernel(Kernel),
    Selection(Selection),
    Other(Box<AnyLearner<'static>>),
}

impl Model {
    pub(crate) fn new(kind: Kind, flags: &ModelArgs, design: &Design, seed: Seed) -> Result<Self> {
        check_target(kind, design)?;
        let (data, groups) = (&design.dataset, design.groups.as_deref());
        let (intercept, degree) = (!flags.no_intercept, flags.degree.unwrap_or(1));
        let mut tuning = Vec::from_iter(flags.degree.map(|degree| ("degree", degree.into())));
        let mut report = |name, value: Value| tuning.push((name, value));
        let family = match kind {
            Kind::Ols => Family::Linear(Linear::new(
                data,
                LinearOptions { intercept, degree, penalty: Penalty::None },
            )?),
            Kind::Ridge => {
                let penalty = Penalty::Ridge { lambda: flags.lambda };
                let ridge = Linear::new(data, LinearOptions { intercept, degree, penalty })?;
                report("lambda", ridge.lambda().into());
                Family::Linear(ridge)
            }
            Kind::Spline => {
                let spline = Spline::new(data, flags.lambda)?;
                report("lambda", spline.lambda().into());
                Family::Spline(spline)
            }
            Kind::Kernel | Kind::LocalLinear => {
                let set_up = if kind == Kind::Kernel {
                    Kernel::local_constant
                } else {
                    Kernel::local_linear
                };
                let kernel = set_up(data, flags.bandwidth)?;
                report("bandwidth", kernel.bandwidth().into());
                Family::Kernel(kernel)
            }
            Kind::Forward | Kind::Backward | Kind::Stepwise => {
                let method = match kind {
                    Kind::Forward => Method::Forward,
                    Kind::Backward => Method::Backward,
                    _ => Method::Stepwise,
                };
                let penalty = flags.lambda.map_or(selection::Penalty::None, |lambda| {
                    selection::Penalty::Ridge { lambda }
                });
                let options = SelectionOptions {
                    method,
                    size: flags.size,
                    intercept,
                    degree,
                    penalty,
                    groups,
                    seed,
                };
                let selection = Selection::new(data, options)?;
                report("size", selection.size().into());
                flags.lambda.into_iter().for_each(|lambda| report("lambda", lambda.into()));
                Family::Selection(selection)
            }
            Kind::Knn => {
                let knn = Knn::new(data, KnnOptions { neighbors: flags.neighbors, groups, seed })?;
                report("neighbors", knn.neighbors().into());
                Family::Other(boxed(knn))
            }
            Kind::Tree => {
                let ModelArgs { max_depth, min_leaf, features_per_split, .. } = *flags;
                let tree =
                    Tree::new(data, TreeOptions { max_depth, min_leaf, features_per_split })?;
                report("min_leaf", tree.min_leaf().into());
                report("max_depth", max_depth.into());
                report("features_per_split", features_per_split.into());
                Family::Other(boxed(tree))
            }
            Kind::Mlp => {
                let ModelArgs { hidden, decay, .. } = *flags;
                let network = Mlp::new(
                    data,
                    MlpOptions { hidden, decay, groups, seed, ..MlpOptions::default() },
                )?;
                report("hidden", network.hidden().into());
                report("decay", network.decay().into());
                Family::Other(boxed(network))
            }
            Kind::Lda => Family::Other(boxed(Lda::new(data)?)),
            Kind::NaiveBayes => Family::Other(boxed(NaiveBayes::new(data)?)),
            Kind::Mean => Family::Other(boxed(Mean::new(data)?)),
            Kind::Median => Family::Other(boxed(Median::new(data)?)),
        };
        Ok(Self { kind, family, has_intercept: intercept, tuning })
    }

    pub(crate) fn learner(&self) -> Box<AnyLearner<'_>> {
        match &self.family {
            Family::Linear(linear) => boxed(linear),
            Family::Spline(spline) => boxed(spline),
            Family::Kernel(kernel) => boxed(kernel),
            Family::Selection(selection) => boxed(selection),
            Family::Other(other) => boxed(&**other),
        }
    }
}

/// The libraries refuse these too, but cannot name the flags that would help.
fn check_target(kind: Kind, design: &Design) -> Result<()> {
    let target = design.dataset.target();
    let needs_classes = matches!(kind, Kind::Lda | Kind::NaiveBayes);
    let takes_classes = needs_classes || matches!(kind, Kind::Tree | Kind::Knn | Kind::Mlp);
    let advice = match target.levels() {
        None if needs_classes => {
            "a categorical target; if its numbers are classes, list it in --categorical"
        }
        Some(_) if !takes_classes => {
            "a numeric target; for classes use tree, knn, mlp, lda or naive-bayes"
        }
        _ => return Ok(()),
    };
    let found = if needs_classes { "numeric" } else { "categorical" };
    Err(Failure::Refusal(format!(
        "\"{}\" is {found}, but --model {kind} needs {advice}",
        name(target.name())
    )))
}
