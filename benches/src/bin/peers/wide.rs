//! The survey: every model, scheme and command, on shapes that nothing was tuned to.
//!
//! Bags are few where the peer is slow, to keep the whole run to minutes.

use resample::Scheme;
use workloads::Model::*;
use workloads::Task::{Assess, Diagnostics, Influence, Predict};
use workloads::{Job, Model, Recipe, Task};

use crate::case::Check::{TestError, Values};
use crate::case::{Case, EXACT, Peer};
use crate::catalog::*;

const TARGET: f64 = 2.0;
const SMALL: usize = 50;
const MEDIUM: usize = 5000;
const LARGE: usize = 500_000;

pub(crate) fn cases() -> Vec<Case> {
    [schemes(), smoothers(), selections(), learners(), commands()].concat()
}

fn case(task: Task, model: Model, recipe: Recipe, bags: usize, peer: Peer) -> Case {
    let job = Job { survey: true, ..Job::new(task, model, recipe, bags) };
    Case::new(job, [peer.forked().target(TARGET)])
}

/// A command that writes every row of a linear model. The bag alone is given for scale.
fn all_rows(task: Task, model: Model, recipe: Recipe, bags: usize, format: &'static str) -> Case {
    let peer = if task == Predict { NUMPY_PREDICTION } else { NUMPY_INFLUENCE };
    let mut case = case(task, model, recipe, bags, peer).command(format);
    case.peers.push(Peer { label: "NumPy, the bag's values only", ..NUMPY_LINEAR });
    case
}

/// With too few rows in a bandwidth for many members to keep a series.
fn narrow(case: Case) -> Case {
    Case { job: Job { bandwidth: 0.1, ..case.job }, ..case }
}

fn plain(rows: usize, columns: usize) -> Recipe {
    Recipe::new(rows, columns)
}

fn factor(rows: usize, columns: usize, levels: usize) -> Recipe {
    Recipe { levels, ..plain(rows, columns) }
}

fn tied(rows: usize, columns: usize) -> Recipe {
    Recipe { ties: true, ..plain(rows, columns) }
}

fn surveyed(rows: usize, columns: usize) -> Recipe {
    Recipe { weights: true, groups: true, ..plain(rows, columns) }
}

fn classes(rows: usize, columns: usize) -> Recipe {
    Recipe { classes: true, ..plain(rows, columns) }
}

fn schemes() -> Vec<Case> {
    let mut jobs = Vec::new();
    for scheme in Scheme::ALL {
        for (rows, bags) in [(SMALL, 1000), (MEDIUM, 1000), (LARGE, 20)] {
            let bags = if scheme == Scheme::KFold { 10 } else { bags };
            if (scheme, rows) != (Scheme::LeaveOneOut, LARGE) {
                jobs.push(Job::counts(scheme, rows, bags));
            }
        }
    }
    let mut grouped = Job::counts(Scheme::Bootstrap, LARGE, 20);
    grouped.recipe.groups = true;
    jobs.push(grouped);
    jobs.into_iter().map(|job| Case::new(job, [NUMPY_COUNTS.target(TARGET)])).collect()
}

fn smoothers() -> Vec<Case> {
    let singular = Recipe { singular: true, ..factor(MEDIUM, 10, 20) };
    vec![
        case(Influence, Ols, plain(SMALL, 3), 1000, NUMPY_LINEAR),
        case(Influence, Ols, plain(MEDIUM, 3), 1000, NUMPY_LINEAR),
        case(Influence, Ols, plain(MEDIUM, 100), 100, NUMPY_LINEAR),
        case(Influence, Ols, plain(LARGE, 3), 50, NUMPY_LINEAR),
        case(Influence, Ols, plain(LARGE, 40), 10, NUMPY_LINEAR),
        case(Influence, Ols, factor(MEDIUM, 5, 300), 30, NUMPY_LINEAR),
        case(Influence, Ols, factor(LARGE, 5, 50), 20, NUMPY_LINEAR),
        case(Influence, Ols, surveyed(MEDIUM, 15), 200, NUMPY_LINEAR),
        case(Influence, Ols, singular, 200, NUMPY_LINEAR),
        case(Influence, Ols, Recipe { singular: true, ..plain(SMALL, 200) }, 200, NUMPY_LINEAR),
        case(Influence, Ridge, plain(SMALL, 200), 200, NUMPY_LINEAR),
        case(Influence, Ridge, tied(MEDIUM, 30), 200, NUMPY_LINEAR),
        case(Predict, Ridge, plain(LARGE, 10), 20, NUMPY_LINEAR),
        case(Diagnostics, Ols, plain(MEDIUM, 100), 0, NUMPY_PLAIN),
        case(Diagnostics, Ols, surveyed(LARGE, 10), 0, NUMPY_PLAIN),
        case(Influence, Spline, plain(SMALL, 1), 500, SMOOTH_SPLINE),
        case(Influence, Spline, Recipe { ties: true, ..surveyed(MEDIUM, 1) }, 100, SMOOTH_SPLINE),
        case(Influence, Spline, plain(LARGE, 1), 2, SMOOTH_SPLINE),
        case(Predict, Spline, plain(MEDIUM, 1), 400, SMOOTH_SPLINE),
        case(Influence, Kernel, plain(SMALL, 1), 1000, NUMPY_KERNEL),
        case(Influence, Kernel, tied(MEDIUM, 1), 100, NUMPY_KERNEL),
        case(Influence, Kernel, plain(LARGE, 1), 10, NUMPY_KERNEL.part(256)),
        narrow(case(Predict, Kernel, plain(MEDIUM, 1), 2000, NUMPY_KERNEL)),
        case(Predict, LocalLinear, plain(MEDIUM, 1), 500, NUMPY_KERNEL),
        case(Influence, LocalLinear, surveyed(MEDIUM, 1), 100, NUMPY_KERNEL),
        case(Influence, LocalLinear, plain(LARGE, 1), 10, NUMPY_KERNEL.part(256)),
    ]
}

fn selections() -> Vec<Case> {
    // leaps has no search with our rule, so stepwise stands beside the cheaper forward search.
    let forward = Peer { label: "R leaps, forward only", check: TestError(0.02), ..LEAPS_BAG };
    vec![
        case(Predict, Forward, plain(SMALL, 10), 500, LEAPS_BAG),
        case(Predict, Forward, plain(MEDIUM, 200), 20, LEAPS_BAG),
        case(Predict, Forward, plain(LARGE, 10), 6, LEAPS_BAG),
        case(Predict, Backward, surveyed(MEDIUM, 30), 100, LEAPS_BAG),
        case(Predict, Backward, plain(MEDIUM, 200), 20, LEAPS_BAG),
        case(Predict, Forward, factor(MEDIUM, 8, 300), 100, NUMPY_FORWARD),
        case(Predict, Stepwise, tied(MEDIUM, 30), 100, forward),
        case(Influence, Forward, plain(MEDIUM, 10), 20, LEAPS_REFITS.part(16)),
        case(Influence, Backward, plain(SMALL, 10), 50, LEAPS_REFITS.part(16)),
    ]
}

fn learners() -> Vec<Case> {
    // Few rows or few trees leave an error that is measured loosely.
    let few_trees = Peer { check: TestError(0.1), ..SKLEARN };
    let (network, refits) =
        (Peer { check: TestError(0.2), ..SKLEARN }, Peer { check: EXACT, ..SKLEARN_REFITS });
    vec![
        case(Predict, Tree, plain(SMALL, 5), 500, few_trees),
        case(Predict, Tree, plain(MEDIUM, 100), 6, few_trees),
        case(Predict, Tree, plain(LARGE, 3), 2, SKLEARN_TREES),
        case(Predict, Tree, Recipe { ties: true, ..surveyed(MEDIUM, 10) }, 50, SKLEARN_TREES),
        case(Predict, Tree, factor(MEDIUM, 5, 100), 50, RPART),
        case(Predict, Tree, classes(MEDIUM, 10), 50, SKLEARN_TREES),
        case(Influence, Tree, plain(MEDIUM, 3), 10, SKLEARN_REFITS.part(16)),
        case(Predict, Knn, plain(SMALL, 3), 1000, SKLEARN_NEIGHBORS),
        case(Predict, Knn, plain(MEDIUM, 50), 100, SKLEARN_NEIGHBORS),
        case(Predict, Knn, plain(LARGE, 3), 20, SKLEARN_NEIGHBORS),
        case(Influence, Knn, plain(MEDIUM, 5), 20, refits.part(16)),
        case(Predict, Mlp, plain(SMALL, 3), 20, network),
        case(Predict, Mlp, plain(MEDIUM, 20), 10, network),
        case(Predict, Lda, classes(SMALL, 3), 200, SKLEARN),
        case(Predict, Lda, classes(MEDIUM, 100), 50, SKLEARN),
        case(Predict, Lda, Recipe { levels: 300, ..classes(MEDIUM, 5) }, 20, SKLEARN),
        case(Predict, Lda, classes(LARGE, 10), 10, SKLEARN),
        case(Predict, NaiveBayes, classes(MEDIUM, 100), 50, SKLEARN),
        case(Predict, NaiveBayes, classes(LARGE, 10), 10, SKLEARN),
        case(Predict, Mean, plain(LARGE, 1), 50, NUMPY_LOCATION),
        case(Predict, Median, plain(SMALL, 1), 1000, NUMPY_LOCATION),
        case(Predict, Median, plain(LARGE, 1), 50, NUMPY_LOCATION),
    ]
}

fn commands() -> Vec<Case> {
    // The two sides draw their own folds, so the errors agree only to within that noise.
    let own_folds = |peer, allowed| Peer { check: Values(allowed), ..peer };
    vec![
        case(Influence, Ols, plain(SMALL, 3), 1000, NUMPY_LINEAR).command("table"),
        case(Influence, Ols, factor(MEDIUM, 10, 30), 200, NUMPY_LINEAR).command("table"),
        all_rows(Influence, Ols, surveyed(MEDIUM, 10), 200, "json"),
        all_rows(Influence, Ols, plain(LARGE, 5), 50, "csv"),
        all_rows(Influence, Ridge, plain(LARGE, 5), 50, "json"),
        case(Influence, Kernel, plain(MEDIUM, 1), 100, NUMPY_KERNEL).command("csv"),
        case(Influence, Tree, plain(MEDIUM, 3), 10, SKLEARN_REFITS.part(16)).command("table"),
        case(Assess, Ols, plain(SMALL, 3), 200, own_folds(NUMPY_LINEAR, 0.2)).command("table"),
        case(Assess, Ols, plain(LARGE, 5), 20, own_folds(NUMPY_LINEAR, 0.01)).command("json"),
        case(Assess, Tree, plain(MEDIUM, 5), 20, own_folds(SKLEARN, 0.1)).command("csv"),
        case(Assess, Knn, plain(MEDIUM, 5), 100, own_folds(SKLEARN_NEIGHBORS, 0.1))
            .command("table"),
        all_rows(Predict, Ols, plain(SMALL, 3), 1000, "json"),
        all_rows(Predict, Ols, plain(LARGE, 5), 50, "csv"),
        all_rows(Predict, Ols, plain(MEDIUM, 10), 4000, "csv"),
        case(Predict, Tree, plain(MEDIUM, 10), 50, SKLEARN_TREES).command("table"),
    ]
}
