//! What is timed.

use estimator::Dataset;
use resample::{Plan, Resamples, Scheme, Seed};
use serde::{Serialize, Serializer};

use crate::recipe::Recipe;

/// The question that a job answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Task {
    /// Draw the counts.
    Counts,
    /// Read a CSV file.
    Read,
    /// The plain least-squares fit, with leverages and Cook's distances.
    Diagnostics,
    /// Bagged fitted values and leverages: S_ii for a smoother, and Appendix B otherwise.
    Influence,
    /// A bag of forward selections at every size.
    Path,
    /// Fit a bag and predict new rows.
    Predict,
    /// Cross-validate the plain model and the bag.
    Assess,
}

/// The models, named as on the command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "the manual describes each model")]
pub enum Model {
    Ols,
    Ridge,
    Spline,
    Kernel,
    LocalLinear,
    Knn,
    Forward,
    Backward,
    Stepwise,
    Tree,
    Mlp,
    Lda,
    NaiveBayes,
    Mean,
    Median,
}

/// One workload. Tuning values are fixed, so that a peer can be given the same ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Job {
    /// The question.
    pub task: Task,
    /// The base learner.
    pub model: Model,
    /// The data.
    #[serde(flatten)]
    pub recipe: Recipe,
    /// The number of resamples.
    pub bags: usize,
    /// How they are drawn.
    #[serde(serialize_with = "by_name")]
    pub scheme: Scheme,
    /// Whether a linear model's leverages come with Monte Carlo errors and out-of-bag predictions.
    pub errors: bool,
    /// Whether the job is one of the survey, where the library is handed its counts as the peers are.
    pub survey: bool,
    /// The penalty of ridge and of the spline.
    pub lambda: f64,
    /// The standard deviation of a kernel.
    pub bandwidth: f64,
    /// Terms to select.
    pub size: usize,
    /// The smallest leaf of a tree.
    pub min_leaf: usize,
    /// The k of k nearest neighbours.
    pub neighbors: usize,
    /// The network's hidden units.
    pub hidden: usize,
    /// The penalty on its squared weights.
    pub decay: f64,
    /// Its training steps.
    pub steps: usize,
}

impl Job {
    /// A job on balanced resamples.
    pub fn new(task: Task, model: Model, recipe: Recipe, bags: usize) -> Self {
        Self {
            task,
            model,
            recipe,
            bags,
            scheme: Scheme::default(),
            errors: false,
            survey: false,
            lambda: recipe.rows as f64 / 100.0,
            bandwidth: 0.3,
            size: 5,
            min_leaf: 5,
            neighbors: 5,
            hidden: 16,
            decay: 0.1,
            steps: 500,
        }
    }

    /// A job that only draws counts.
    pub fn counts(scheme: Scheme, rows: usize, bags: usize) -> Self {
        let bags = if scheme == Scheme::LeaveOneOut { rows } else { bags };
        Self { scheme, ..Self::new(Task::Counts, Model::Mean, Recipe::new(rows, 0), bags) }
    }

    /// The job's resamples, which are those of the command with its default seed.
    ///
    /// # Errors
    ///
    /// If the plan is refused.
    pub fn draw(&self) -> Result<Resamples, resample::Error> {
        let groups = self.recipe.group_labels();
        self.plan(groups.as_deref()).draw(self.recipe.rows)
    }

    pub(crate) fn plan<'a>(&self, groups: Option<&'a [u32]>) -> Plan<'a> {
        Plan { scheme: self.scheme, bags: self.bags, groups, ..Plan::default() }
    }

    /// The recipe of the rows to predict: a tenth as many, and enough to show every level.
    pub fn new_rows(&self) -> Recipe {
        let rows = match self.task {
            Task::Predict => (self.recipe.rows / 10).max(50).max(self.recipe.levels),
            _ => 10,
        };
        Recipe { rows, weights: false, groups: false, ..self.recipe }
    }

    /// The rows to fit.
    ///
    /// # Errors
    ///
    /// If there are none.
    pub fn data(&self) -> anyhow::Result<Dataset> {
        self.recipe.generate(Seed(2))
    }

    /// The rows to predict.
    ///
    /// # Errors
    ///
    /// If there are none.
    pub fn new_data(&self) -> anyhow::Result<Dataset> {
        self.new_rows().generate(Seed(3))
    }

    /// A short name, such as `influence-ols-5000x20-weights`.
    pub fn name(&self) -> String {
        let Recipe { rows, columns, levels, singular, ties, weights, groups, classes } =
            self.recipe;
        let task = word(self.task);
        let mut name = match self.task {
            Task::Counts => format!("{task}-{}-{rows}", self.scheme),
            Task::Read => format!("{task}-{rows}x{columns}"),
            _ => format!("{task}-{}-{rows}x{columns}", self.model_name()),
        };
        let factor = format!("-{levels}levels");
        let traits = [
            (levels > 0, &*factor),
            (singular, "-singular"),
            (ties, "-ties"),
            (weights, "-weights"),
            (groups, "-groups"),
            (classes, "-classes"),
            (self.errors, "-errors"),
        ];
        name.extend(traits.into_iter().filter_map(|(present, suffix)| present.then_some(suffix)));
        name
    }

    /// The task's name, which is also its subcommand if it has one.
    pub fn task_name(&self) -> String {
        word(self.task)
    }

    /// The value of `--model`.
    pub fn model_name(&self) -> String {
        word(self.model)
    }
}

fn word(variant: impl Serialize) -> String {
    serde_json::json!(variant).as_str().unwrap_or_default().to_owned()
}

fn by_name<S: Serializer>(scheme: &Scheme, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(scheme)
}
