//! Bagging of any [`Learner`](estimator::Learner), under any scheme of [`resample`].

mod bag;
mod bagged_model;
mod monte_carlo;
mod tally;

pub use bag::Bag;
pub use bagged_model::BaggedModel;
pub use estimator;
pub use resample;
pub use tally::{RowSummary, Tally};
