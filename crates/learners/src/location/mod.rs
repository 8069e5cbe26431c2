//! Point estimates: models that predict one number everywhere.

mod constant;
mod limit;
mod mean;
mod median;
mod ranking;
mod sums;

pub use constant::Location;
pub use mean::Mean;
pub use median::Median;
