//! A table for keys that are nearly always absent, such as each word or each few bytes of a text.

/// With so many bits for each key, about one absent key in a thousand gets past them.
const BITS_PER_KEY: usize = 64;
const FEWEST_SLOTS: usize = 64;
/// A key holds this many bytes of a text.
pub const KEY_BYTES: usize = size_of::<u64>();

/// A Bloom filter in front of a list. A key may have several entries.
pub struct Sieve<T> {
    slots: Vec<u64>,
    /// Where each slot's entries start.
    starts: Vec<u32>,
    entries: Vec<(u64, T)>,
}

impl<T> FromIterator<(u64, T)> for Sieve<T> {
    fn from_iter<I: IntoIterator<Item = (u64, T)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        let size = (entries.len() * BITS_PER_KEY / u64::BITS as usize).next_power_of_two();
        let size = size.max(FEWEST_SLOTS);
        entries.sort_unstable_by_key(|&(key, _)| place(key, size).0);
        let (mut slots, mut starts) = (vec![0; size], vec![0; size]);
        for (index, &(key, _)) in entries.iter().enumerate().rev() {
            let (slot, bits) = place(key, size);
            (slots[slot], starts[slot]) = (slots[slot] | bits, index as u32);
        }
        Self { slots, starts, entries }
    }
}

impl<T> Sieve<T> {
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// It is never false for a key that is there.
    #[inline(always)]
    pub fn may_have(&self, key: u64) -> bool {
        let (slot, bits) = place(key, self.slots.len());
        self.slots[slot] & bits == bits
    }

    /// The first place from `start` on whose first `LENGTH` bytes may be a key, and that key.
    #[inline(never)]
    pub fn next_in<const LENGTH: usize>(&self, bytes: &[u8], start: usize) -> Option<(usize, u64)> {
        let rest = bytes.get(start..)?;
        let whole = rest.windows(KEY_BYTES).position(|it| self.may_have(key(it, LENGTH)));
        let last =
            rest.len().saturating_sub(KEY_BYTES - 1)..(rest.len() + 1).saturating_sub(LENGTH);
        let at = whole
            .or_else(|| last.into_iter().find(|&at| self.may_have(key(&rest[at..], LENGTH))))?;
        Some((start + at, key(&rest[at..], LENGTH)))
    }

    /// The key's entries. Ask `may_have` first, which is far quicker.
    pub fn get(&self, key: u64) -> impl Iterator<Item = &T> {
        let slot_of = |key| place(key, self.slots.len()).0;
        let rest = self.entries[self.starts[slot_of(key)] as usize..].iter();
        let in_slot = rest.take_while(move |entry| slot_of(entry.0) == slot_of(key));
        in_slot.filter(move |entry| entry.0 == key).map(|entry| &entry.1)
    }
}

/// A hash, which differs for each key.
#[inline(always)]
pub fn spread(key: u64) -> u64 {
    key.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

#[inline(always)]
fn place(key: u64, slots: usize) -> (usize, u64) {
    let hash = spread(key);
    ((hash >> 32) as usize & slots.wrapping_sub(1), 1 << (hash >> 58) | 1 << (hash >> 52 & 63))
}

/// The first `length` bytes, or as many as there are, or as many as a key holds.
#[inline(always)]
pub fn key(bytes: &[u8], length: usize) -> u64 {
    let all = match bytes.first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk),
        None => bytes.iter().rev().fold(0, |key, &byte| key << 8 | u64::from(byte)),
    };
    all & MASKS[length.min(KEY_BYTES)]
}

const MASKS: [u64; KEY_BYTES + 1] = {
    let (mut masks, mut length) = ([0; KEY_BYTES + 1], 1);
    while length <= KEY_BYTES {
        masks[length] = masks[length - 1] << 8 | 0xff;
        length += 1;
    }
    masks
};
