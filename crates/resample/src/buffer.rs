//! Zeroed memory that is cheap to touch for the first time.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;

/// From this size on, memory is mapped. Faulting in small pages costs as much as drawing does.
const MAPPED_BYTES: usize = 4 << 20;

/// A slice of fixed length.
#[derive(Debug)]
pub(crate) enum Buffer<T> {
    Heap(Vec<T>),
    Mapped(MmapMut),
}

impl<T: Pod> Buffer<T> {
    /// `None` if there is not enough memory.
    pub(crate) fn zeros(length: usize) -> Option<Self> {
        let bytes = length.checked_mul(size_of::<T>())?;
        if bytes < MAPPED_BYTES {
            return bytemuck::try_zeroed_vec(length).ok().map(Self::Heap);
        }
        let map = MmapMut::map_anon(bytes).ok()?;
        // Only a hint: without huge pages the map still works.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Some(Self::Mapped(map))
    }
}

impl<T: Pod> Deref for Buffer<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Heap(cells) => cells,
            Self::Mapped(map) => bytemuck::cast_slice(map),
        }
    }
}

impl<T: Pod> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        match self {
            Self::Heap(cells) => cells,
            Self::Mapped(map) => bytemuck::cast_slice_mut(map),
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
        assert!(matches!(buffer, Buffer::Mapped(_)) && buffer == buffer.clone());
        assert_eq!((buffer.len(), buffer.iter().sum()), (MAPPED_BYTES / 8 + 1, 0.5));
        assert!(buffer != Buffer::zeros(buffer.len()).unwrap());
        assert!(Buffer::<u8>::zeros(usize::MAX / 2).is_none());
    }
}
