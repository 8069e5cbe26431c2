//! The natural cubic smoothing spline. `docs/methods/curves.md` derives the filter.

mod bagged;
mod checkpoints;
mod filter;
mod learner;
mod model;
#[cfg(test)]
mod tests;

pub use learner::Spline;
pub use model::SplineModel;
