//! Linear smoothers.

mod reaction;
mod smoother;
mod tuning;

pub use estimator::{self, Dataset, Error};
pub use faer;
pub use resample::{self, Plan};
pub use smoother::{BaggedSmooth, MAX_MATRIX_ROWS, Smooth, Smoother};
