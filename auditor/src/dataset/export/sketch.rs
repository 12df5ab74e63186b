//! Counting in a fixed amount of memory.

use std::hash::{DefaultHasher, Hash, Hasher};

const ROWS: usize = 4;

/// The same in every run of one build, so that an export can be repeated.
pub fn fingerprint(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A count-min sketch. It never undercounts, and seldom overcounts until it is nearly full.
pub struct CountMinSketch(Vec<u8>);

impl CountMinSketch {
    pub fn new(cells: usize) -> Self {
        Self(vec![0; cells])
    }

    pub fn get(&self, key: u64) -> u8 {
        self.cells(key).map(|cell| self.0[cell]).into_iter().min().unwrap_or(0)
    }

    /// Returns the count before this one. Counts stop at 255.
    pub fn add(&mut self, key: u64) -> u8 {
        let before = self.get(key);
        for cell in self.cells(key) {
            self.0[cell] = self.0[cell].max(before.saturating_add(1));
        }
        before
    }

    fn cells(&self, key: u64) -> [usize; ROWS] {
        std::array::from_fn(|row| (fingerprint((key, row)) % self.0.len() as u64) as usize)
    }
}

/// A Bloom filter. It never forgets, and seldom remembers what it was not told.
pub struct BloomFilter(Vec<u8>);

impl BloomFilter {
    pub fn new(bytes: usize) -> Self {
        Self(vec![0; bytes])
    }

    /// Returns whether the key had been added before.
    pub fn add(&mut self, key: u64) -> bool {
        let step = fingerprint(key) | 1;
        (0..8u64).fold(true, |known, round| {
            let bit = key.wrapping_add(step.wrapping_mul(round)) % (self.0.len() as u64 * 8);
            let (byte, mask) = (&mut self.0[(bit / 8) as usize], 1 << (bit % 8));
            let was_set = *byte & mask != 0;
            *byte |= mask;
            known && was_set
        })
    }
}
