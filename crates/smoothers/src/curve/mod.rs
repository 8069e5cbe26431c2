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

/// Compiles `work`, which must be `#[inline(always)]`, for the processor's widest vectors.
///
/// A closure handed straight to pulp is called through a shim that is not inlined, and stays scalar.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
