//! Small weighted learners, ready to be bagged.

mod location;

pub use estimator;
pub use location::{Location, Mean, Median};
