//! Zeroed memory that is cheap to touch for the first time.

use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::threads;

/// From this size on, memory is mapped. Faulting in small pages costs as much as drawing does.
const MAPPED_BYTES: usize = 2 * HUGE_PAGE;
const HUGE_PAGE: usize = 2 << 20;

/// A slice of fixed length.
#[derive(Debug)]
pub(crate) enum Buffer<T> {
    Heap(Vec<T>),
    /// A map, and the bytes of it that are used.
    Mapped(MmapMut, Range<usize>),
}

impl<T: Pod> Buffer<T> {
    /// `None` if there is not enough memory.
    pub(crate) fn zeros(length: usize) -> Option<Self> {
        let bytes = length.checked_mul(size_of::<T>())?;
        if bytes < MAPPED_BYTES {
            return bytemuck::try_zeroed_vec(length).ok().map(Self::Heap);
        }
        // The padding lets huge pages cover both ends, and is otherwise never touched.
        let map = MmapMut::map_anon(bytes.checked_add(2 * HUGE_PAGE)?).ok()?;
        let start = map.as_ptr().addr().wrapping_neg() % HUGE_PAGE;
        // Only a hint: without huge pages the map still works.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Self::Mapped(map, start..start + bytes))
    }
}

/// Touches each huge page of a new buffer. Threads that meet on a fresh page would each clear one.
pub(crate) fn fault_in<T: Pod + Send>(zeros: &mut [T]) {
    threads::map_chunks(zeros, HUGE_PAGE / size_of::<T>(), |_, page| page[0] = T::zeroed());
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(cells) => cells,
            Self::Mapped(map, used) => bytemuck::cast_slice(&map[used.clone()]),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(cells) => cells,
            Self::Mapped(map, used) => bytemuck::cast_slice_mut(&mut map[used.clone()]),
        }
    }
}

impl<T: Pod> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self::Heap(self.to_vec())
    }
}

impl<T: Pod + PartialEq> PartialEq for Buffer<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mapped_buffer_acts_as_a_vector() {
        let mut buffer = Buffer::<f64>::zeros(MAPPED_BYTES / 8 + 1).unwrap();
        buffer[7] = 0.5;
        assert!(matches!(buffer, Buffer::Mapped(..)) && buffer == buffer.clone());
        assert_eq!((buffer.len(), buffer.iter().sum()), (MAPPED_BYTES / 8 + 1, 0.5));
        assert!(buffer != Buffer::zeros(buffer.len()).unwrap());
        assert!(Buffer::<u8>::zeros(usize::MAX / 2).is_none());
    }
}
