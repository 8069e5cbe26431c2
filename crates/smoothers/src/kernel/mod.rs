//! Gaussian kernel smoothers. `docs/methods/curves.md` derives the series.
//!
//! The sorted points are cut into [`cells`] at most one bandwidth wide. The [`transform`] gives each
//! cell a power [`series`] for its kernel sums, for many members at once. The [`evaluation`] at the
//! points takes its [`sums`] from those, or from the points themselves where they are sparse. Where
//! either would lose digits, the fit comes from a [`patch`] made for that place and member, which
//! the [`atlas`] keeps. A model skips the series of sparse cells, and sums there [`direct`]ly.

mod atlas;
mod cells;
mod direct;
mod evaluation;
mod learner;
mod model;
mod patch;
mod series;
mod sums;
#[cfg(test)]
mod tests;
mod transform;
mod window;

pub use learner::Kernel;
pub use model::KernelModel;
