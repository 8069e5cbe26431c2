//! k-nearest neighbors.
//!
//! Rows with equal features share a *site*. One tree over the sites serves every resample: a
//! member finds its neighbors by walking down a list of sites, and skipping those that it lacks.

mod distances;
mod index;
mod lanes;
mod learner;
mod metric;
mod model;
mod nearest;
mod rotation;
mod screen;
mod search;
mod shared;
mod tree;
mod tuning;
mod voters;

pub use learner::{Knn, KnnOptions};
pub use model::KnnModel;
