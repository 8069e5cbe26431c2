//! Vector instructions, chosen at run time.

/// Runs `work`, which must be `#[inline(always)]`, with the processor's widest instructions.
#[inline(always)]
pub(crate) fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(work)
}

/// Starts to bring `cell` into the second cache, on processors where safe code can ask for that.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub(crate) fn prefetch<T>(cell: &T) {
    #[cfg(target_arch = "x86_64")]
    pulp::core_arch::x86::Sse::try_new().inspect(|sse| {
        sse._mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::from_ref(cell).cast());
    });
}
