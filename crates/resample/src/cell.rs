//! The two types that a count is stored in.

use numeric::vector::vectorized;

/// A stored count. The methods are for whole counts.
pub(crate) trait Cell: bytemuck::Pod + Send + Sync + From<u8> {
    /// A byte wraps around, which the caller detects from the total.
    fn wrapping_from(count: u32) -> Self;
    /// Adds one, and wraps around likewise.
    fn increment(&mut self);
    fn whole(self) -> usize;

    fn total(counts: &[Self]) -> usize {
        counts.iter().map(|count| count.whole()).sum()
    }

    /// Whether `counts`, into which `size` cards were drawn, still hold them all.
    fn are_intact(counts: &[Self], size: usize) -> bool {
        size <= u8::MAX.into() || Self::total(counts) == size
    }

    fn largest(counts: &[Self]) -> usize {
        counts.iter().map(|count| count.whole()).fold(0, usize::max)
    }
}

impl Cell for f64 {
    fn increment(&mut self) {
        *self += 1.0;
    }

    #[inline(always)]
    fn wrapping_from(count: u32) -> Self {
        count.into()
    }

    fn whole(self) -> usize {
        self as usize
    }
}

/// The overrides keep to narrow lanes, which the compiler turns into vector code.
impl Cell for u8 {
    #[inline(always)]
    fn increment(&mut self) {
        *self = self.wrapping_add(1);
    }

    #[inline(always)]
    fn wrapping_from(count: u32) -> Self {
        count as u8
    }

    fn whole(self) -> usize {
        self.into()
    }

    fn total(counts: &[u8]) -> usize {
        vectorized(
            #[inline(always)]
            || {
                let (runs, rest) = counts.as_chunks::<128>();
                let mut total = 0;
                for run in runs {
                    total += run.iter().map(|&count| usize::from(count)).sum::<usize>();
                }
                total + rest.iter().map(|&count| usize::from(count)).sum::<usize>()
            },
        )
    }

    fn largest(counts: &[u8]) -> usize {
        counts.iter().copied().fold(0, u8::max).into()
    }
}
