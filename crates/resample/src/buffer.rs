//! Fresh memory that many threads write.

use bytemuck::Pod;
use numeric::HUGE_PAGE;

use crate::threads;

/// Touches each huge page of a new buffer, so that no two threads meet on a fresh one.
pub(crate) fn fault_in<T: Pod + Send>(zeros: &mut [T]) {
    threads::map_chunks(zeros, HUGE_PAGE / size_of::<T>(), |_, page| page[0] = T::zeroed());
}
