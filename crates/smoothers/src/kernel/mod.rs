//! Gaussian kernel smoothers. `docs/methods/curves.md` derives the series.

mod direct;
mod learner;
mod model;

pub use learner::Kernel;
pub use model::KernelModel;
