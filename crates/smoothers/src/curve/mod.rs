//! What the smoothers of one numeric feature share.

mod members;
mod points;
mod profile;

pub(crate) use members::{Block, Member, bag_in_waves};
pub(crate) use points::{Points, all_finite, new_x};
pub(crate) use profile::Profile;
