//! Bagging of any [`Learner`](estimator::Learner), under any scheme of [`resample`].

mod assess;
mod bag;
mod bagged_model;
mod label_support;
mod loss;
mod monte_carlo;
mod out_of_bag;
mod perturb;
mod predict;
mod repeat_rows;
mod resampling;
mod tally;
mod vote;

pub use assess::{
    AssessOptions, Assessment, CurvePoint, Decomposition, ErrorCurve, Verdict, assess,
    assess_against,
};
pub use bag::Bag;
pub use bagged_model::BaggedModel;
pub use estimator;
pub use label_support::LabelSupport;
pub use loss::Loss;
pub use out_of_bag::OutOfBag;
pub use perturb::{InputNoise, OutputNoise, ResampledResiduals};
pub use predict::{Forecast, NoStandardError, Uncertainty, predict, recommended_bags};
pub use repeat_rows::RepeatRows;
pub use resample;
pub use resampling::Resampling;
pub use tally::{RowSummary, Tally};
pub use vote::{Vote, most_probable};
