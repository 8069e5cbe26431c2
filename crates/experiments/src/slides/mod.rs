//! "Bagging as Regularization", slides of the course Introduction to Machine Learning.
//!
//! The `run` of each module fails only if a library call does.

pub mod ambiguity;
pub mod stability;

pub use crate::problems::benchmarks::Benchmark;
