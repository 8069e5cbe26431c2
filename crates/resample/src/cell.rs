//! The two types that a count is stored in.

/// A stored count. The methods are for whole counts.
pub(crate) trait Cell: bytemuck::Pod + Send + Sync + From<u8> {
    /// Adds one. A byte wraps around, which the caller detects from the total.
    fn increment(&mut self);
    fn decrement(&mut self);
    fn whole(self) -> usize;

    fn total(counts: &[Self]) -> usize {
        counts.iter().map(|count| count.whole()).sum()
    }

    fn largest(counts: &[Self]) -> usize {
        counts.iter().map(|count| count.whole()).fold(0, usize::max)
    }
}

impl Cell for f64 {
    fn increment(&mut self) {
        *self += 1.0;
    }

    fn decrement(&mut self) {
        *self -= 1.0;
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

    fn decrement(&mut self) {
        *self -= 1;
    }

    fn whole(self) -> usize {
        self.into()
    }

    fn total(counts: &[u8]) -> usize {
        let short = |run: &[u8]| run.iter().map(|&count| u16::from(count)).sum::<u16>();
        counts.chunks(256).map(|run| usize::from(short(run))).sum()
    }

    fn largest(counts: &[u8]) -> usize {
        counts.iter().copied().fold(0, u8::max).into()
    }
}
