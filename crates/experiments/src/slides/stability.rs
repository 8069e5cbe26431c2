//! Plain against bagged error for the learners that the slides call unstable or stable.

use ensemble::{AssessOptions, Bag, Vote, most_probable};
use estimator::{AnyLearner, Dataset, Error, Learner, Model, Predictions, Seed, boxed};
use learners::{Knn, KnnOptions, Lda, Mlp, MlpOptions, NaiveBayes};
use selection::{Selection, SelectionOptions};
use smoothers::Linear;
use statrs::statistics::Statistics;
use trees::{Tree, TreeOptions};

use crate::claim::{Claim, Expected};
use crate::estimate::{Comparison, ErrorParts, mean_squared_distance};
use crate::problems::benchmarks::{Benchmark, Drawn};
use crate::run::{Run, balanced};

const TEST_ROWS: usize = 500;
const BENCHMARKS: [Benchmark; 3] =
    [Benchmark::Friedman1, Benchmark::Friedman3, Benchmark::Waveform];

/// A learner that the slides name, with the library's default settings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Method {
    Tree,
    Network,
    Forward,
    Backward,
    Stepwise,
    Neighbors,
    LeastSquares,
    Lda,
    NaiveBayes,
}

impl Method {
    fn all_for(benchmark: Benchmark) -> &'static [Self] {
        use Method::*;
        match benchmark {
            Benchmark::Waveform => &[Tree, Network, Neighbors, Lda, NaiveBayes],
            _ => &[Tree, Network, Forward, Backward, Stepwise, Neighbors, LeastSquares],
        }
    }

    /// The name that `equibag --model` takes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Network => "mlp",
            Self::Forward => "forward",
            Self::Backward => "backward",
            Self::Stepwise => "stepwise",
            Self::Neighbors => "knn",
            Self::LeastSquares => "ols",
            Self::Lda => "lda",
            Self::NaiveBayes => "naive-bayes",
        }
    }

    /// Whether the slides call it stable.
    pub fn is_stable(self) -> bool {
        matches!(self, Self::Neighbors | Self::LeastSquares | Self::Lda | Self::NaiveBayes)
    }

    fn caveat(self) -> &'static str {
        match self {
            Self::Network => {
                "The network's weight decay is tuned by cross-validation, so it is regularized \
                 already. Bagging regularizes it further, and adds at least as much bias as it \
                 removes variance."
            }
            Self::Forward | Self::Backward | Self::Stepwise => {
                "With 200 rows and 10 features, selection nearly always finds the same variables, \
                 so bagging changes little. Figure 3 shows a problem on which it is unstable."
            }
            Self::Neighbors => {
                "A bag of nearest-neighbour models weighs more neighbours, and more smoothly. That \
                 can gain a few percent, which is near our line of 2%."
            }
            _ => "Twenty training sets cannot settle a small difference.",
        }
    }

    fn set_up(self, data: &Dataset) -> Result<Box<AnyLearner<'static>>, Error> {
        let search =
            |method| Selection::new(data, SelectionOptions { method, ..Default::default() });
        Ok(match self {
            Self::Tree => boxed(Tree::new(data, TreeOptions::default())?),
            Self::Network => boxed(Mlp::new(data, MlpOptions::default())?),
            Self::Forward => boxed(search(selection::Method::Forward)?),
            Self::Backward => boxed(search(selection::Method::Backward)?),
            Self::Stepwise => boxed(search(selection::Method::Stepwise)?),
            Self::Neighbors => boxed(Knn::new(data, KnnOptions::default())?),
            Self::LeastSquares => boxed(Linear::least_squares(data)?),
            Self::Lda => boxed(Lda::new(data)?),
            Self::NaiveBayes => boxed(NaiveBayes::new(data)?),
        })
    }
}

/// One learner on one problem.
#[derive(Debug, Clone, PartialEq)]
pub struct Row {
    /// The problem.
    pub benchmark: Benchmark,
    /// The learner.
    pub method: Method,
    /// The mean squared error, noise included, or the share of rows put in a wrong class.
    pub error: Comparison,
    /// For a regression, the squared bias.
    pub squared_bias: Option<Comparison>,
    /// For a regression, the variance.
    pub variance: Option<Comparison>,
}

/// Every learner on every problem that it applies to.
#[derive(Debug, Clone, PartialEq)]
pub struct Stability(pub Vec<Row>);

/// Fits each learner, alone and in a bag of 25, to 20 samples of each problem.
pub fn run(run: &Run<'_>) -> Result<Stability, Error> {
    let bags = run.size(25, 4);
    let test_set = |benchmark: Benchmark| benchmark.draw(TEST_ROWS, &mut run.seed.rng());
    let tests = BENCHMARKS.into_iter().map(test_set).collect::<Result<Vec<_>, _>>()?;
    let cases: Vec<(Benchmark, &Drawn, Method)> = (BENCHMARKS.into_iter().zip(&tests))
        .flat_map(|(on, test)| Method::all_for(on).iter().map(move |&method| (on, test, method)))
        .collect();
    let all = run.replicate(run.size(20, 3), |seed| {
        let case = |&(benchmark, test, method): &(Benchmark, &Drawn, Method)| {
            predict(method, &benchmark.training_set(&mut seed.rng())?, &test.data, bags, seed)
        };
        cases.iter().map(case).collect::<Result<Vec<_>, Error>>()
    })?;
    let row = |(index, &(benchmark, test, method)): (usize, &(Benchmark, &Drawn, Method))| {
        Row::new(
            benchmark,
            method,
            &all.iter().map(|cases| &cases[index]).collect::<Vec<_>>(),
            &test.signal,
        )
    };
    Ok(Stability(cases.iter().enumerate().map(row).collect()))
}

/// The plain and the bagged predictions. Classifiers vote, as on the slides.
fn predict(
    method: Method,
    training: &Dataset,
    test: &Dataset,
    bags: usize,
    seed: Seed,
) -> Result<[Predictions; 2], Error> {
    let (learner, sample) = (method.set_up(training)?, training.sample());
    let member = if sample.classes().is_some() { boxed(Vote(&*learner)) } else { boxed(&*learner) };
    let resamples = balanced(training.rows(), bags, seed)?;
    Ok([
        learner.fit(sample, seed.child(1))?.predict(test.features())?,
        Bag::new(&*member, &resamples).fit(sample, seed.child(2))?.predict(test.features())?,
    ])
}

impl Row {
    fn new(
        benchmark: Benchmark,
        method: Method,
        fits: &[&[Predictions; 2]],
        truth: &[f64],
    ) -> Self {
        if benchmark == Benchmark::Waveform {
            let misclassified = |fit: &Predictions| {
                let is_wrong = |(votes, &class)| most_probable(votes) != Some(class as usize);
                fit.iter().zip(truth).map(is_wrong).map(f64::from).mean()
            };
            let error = Comparison::new(fits, |fits| fits.each_ref().map(misclassified));
            return Self { benchmark, method, error, squared_bias: None, variance: None };
        }
        let [plain, bagged] = [0, 1].map(|kind| {
            let fits: Vec<&[f64]> = fits.iter().map(|fits| fits[kind].values()).collect();
            ErrorParts::of(&fits, truth, mean_squared_distance)
        });
        let parts: Vec<[ErrorParts; 2]> = plain.into_iter().zip(bagged).map(Into::into).collect();
        let compare = |of: &dyn Fn(ErrorParts) -> f64| Comparison::new(&parts, |pair| pair.map(of));
        Self {
            benchmark,
            method,
            error: compare(&|part| benchmark.noise().powi(2) + part.squared_bias + part.variance),
            squared_bias: Some(compare(&|part| part.squared_bias)),
            variance: Some(compare(&|part| part.variance)),
        }
    }

    fn claim(&self, part: &str, expected: Expected, measured: Comparison) -> Claim {
        let (problem, method) = (self.benchmark.name(), self.method.name());
        let id = format!("slides-{problem}-{method}-{part}").to_lowercase().replace(' ', "");
        let statement = format!("{problem}, {method}: share of the {part} that bagging removes");
        Claim {
            caveat: Some(self.method.caveat()),
            ..Claim::new(id, statement, expected, measured.gain)
        }
    }
}

impl Stability {
    /// Unstable learners gain, by trading bias for variance, and stable ones do not.
    pub fn claims(&self) -> Vec<Claim> {
        let negligible = AssessOptions::default().negligible;
        let mut claims = Vec::new();
        for row in self.0.iter().filter(|row| row.benchmark != Benchmark::Friedman3) {
            if row.method.is_stable() {
                claims.push(row.claim("error", Expected::Below(negligible), row.error));
                continue;
            }
            claims.push(row.claim("error", Expected::Above(0.0), row.error));
            let parts = row.variance.zip(row.squared_bias);
            if let (Method::Tree | Method::Network | Method::Forward, Some((variance, bias))) =
                (row.method, parts)
            {
                claims.push(row.claim("variance", Expected::Above(0.0), variance));
                claims.push(row.claim("bias", Expected::Below(0.0), bias));
            }
        }
        claims
    }
}
