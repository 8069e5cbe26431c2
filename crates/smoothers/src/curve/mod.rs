//! What the smoothers of one numeric feature share.

mod members;
mod points;
mod profile;
#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

pub(crate) use members::{Block, Member, bag_in_waves, fit_pooled, for_each_wave};
pub(crate) use points::{Points, all_finite, new_x};
pub(crate) use profile::Profile;
