//! Vector instructions, chosen at run time.

/// Runs `work`, which must be `#[inline(always)]`, with the processor's widest instructions.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}
