//! Weighted, penalized least squares: the paper's Appendix A.
//!
//! A fit passes through [`basis`] (features to columns), [`reduced`] (rows to a triangle) and
//! [`solved`] (a triangle to coefficients), or with a large factor through [`elimination`].
//! [`bagged`] reuses one fit for all resamples.

mod bagged;
mod basis;
mod block;
mod criterion;
mod elimination;
mod factor;
mod fit;
mod gcv;
mod learner;
mod model;
mod penalty;
mod pivoted;
mod powers;
mod reduced;
mod scaling;
mod shortening;
mod solution;
mod solved;
mod span;
mod split;
mod triangle;
mod within;

pub use bagged::BaggedLinear;
pub use basis::{Basis, MAX_CELLS, MAX_COLUMNS, MAX_RANK};
pub use fit::LinearFit;
pub use learner::{Linear, LinearOptions};
pub use model::LinearModel;
pub use penalty::Penalty;
pub use split::SplitWhitening;
