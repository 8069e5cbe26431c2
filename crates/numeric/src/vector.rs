//! Plain loops that the compiler turns into vector code.

/// Runs `work`, which must be `#[inline(always)]`, with the processor's widest instructions.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    // A closure written straight into `dispatch` is an `Fn`, and is called through a shim that is
    // compiled without those instructions. The bound above makes it an `FnOnce`.
    pulp::Arch::new().dispatch(work)
}

/// Σ term(aᵢ, bᵢ), in eight running sums that can share a vector.
#[inline(always)]
pub fn sum_pairs(a: &[f64], b: &[f64], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += term(a[lane], b[lane]);
        }
    }
    let rest: f64 = a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum();
    if a.is_empty() { rest } else { rest + sums.iter().sum::<f64>() }
}

/// Adds `factor` times `terms` to `sums`.
#[inline(always)]
pub fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
