//! Buffers that go back to their thread when they are dropped, so that most texts allocate none.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut, Range};
use std::thread::LocalKey;

/// A thread keeps so many of each kind.
const MOST_KEPT: usize = 4;
/// One with room for more items is freed.
const LARGEST_KEPT: usize = 16 << 10;

/// A kind of buffer, and where the spare ones are.
pub trait Buffer: Default + 'static {
    fn spares() -> &'static LocalKey<RefCell<Vec<Self>>>;
    /// Empties it, and gives the room that it still has.
    fn empty(&mut self) -> usize;
}

macro_rules! buffers {
    ($($kind:ty),*) => {$(
        impl Buffer for $kind {
            fn spares() -> &'static LocalKey<RefCell<Vec<Self>>> {
                thread_local!(static SPARES: RefCell<Vec<$kind>> = const { RefCell::new(Vec::new()) });
                &SPARES
            }

            fn empty(&mut self) -> usize {
                self.clear();
                self.capacity()
            }
        }
    )*};
}

buffers!(String, Vec<u8>, Vec<(u32, u32)>, Vec<Range<usize>>);

/// A buffer that starts empty, and may have been used before.
pub struct Reused<T: Buffer>(T);

impl<T: Buffer> Default for Reused<T> {
    #[inline]
    fn default() -> Self {
        Self(T::spares().with_borrow_mut(Vec::pop).unwrap_or_default())
    }
}

impl<T: Buffer> Drop for Reused<T> {
    #[inline]
    fn drop(&mut self) {
        if self.0.empty() <= LARGEST_KEPT {
            // This fails only while the thread is ending.
            _ = T::spares().try_with(|spares| {
                let mut spares = spares.borrow_mut();
                if spares.len() < MOST_KEPT {
                    spares.push(std::mem::take(&mut self.0));
                }
            });
        }
    }
}

impl<T: Buffer> Deref for Reused<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T: Buffer> DerefMut for Reused<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_buffer_comes_back_empty_and_a_large_one_does_not_come_back() {
        for (length, is_kept) in [(100, true), (LARGEST_KEPT + 1, false)] {
            Reused::<String>::default().push_str(&"x".repeat(length));
            let next = Reused::<String>::default();
            assert_eq!((next.len(), next.capacity() >= length), (0, is_kept));
        }
    }
}
