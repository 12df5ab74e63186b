//! Approximate search, for secrets that a model has copied or encoded with a slip.

use std::ops::Range;

use crate::work;

/// Each byte of a needle takes one bit of a word. The rest of a longer one is not looked for.
pub(super) const LONGEST_NEEDLE: usize = u64::BITS as usize;

/// Where `needle` stands in `haystack` with at most `slips` bytes added, dropped or changed.
///
/// This is Myers' bit-parallel algorithm. The span's start can be out by `slips`.
pub(super) fn find(haystack: &[u8], needle: &[u8], slips: usize) -> Option<Range<usize>> {
    let needle = &needle[..needle.len().min(LONGEST_NEEDLE)];
    let last = 1_u64 << needle.len().checked_sub(1)?;
    // Most texts have no piece.
    pieces(needle, slips).find(|piece| memchr::memmem::find(haystack, piece).is_some())?;

    work::count(haystack.len());
    let mut places = [0_u64; 256];
    needle.iter().enumerate().for_each(|(at, &byte)| places[usize::from(byte)] |= 1 << at);
    let (mut up, mut down, mut distance) = (u64::MAX, 0, needle.len());
    let end = 1 + haystack.iter().position(|&byte| {
        let same = places[usize::from(byte)] | down;
        let diagonal = ((same & up).wrapping_add(up) ^ up) | same;
        let (rises, falls) = (down | !(diagonal | up), up & diagonal);
        distance = distance + usize::from(rises & last != 0) - usize::from(falls & last != 0);
        (up, down) = (falls << 1 | !(diagonal | rises << 1), diagonal & rises << 1);
        distance <= slips
    })?;
    Some(end.saturating_sub(needle.len())..end)
}

/// With so few slips, one of these pieces of the needle is intact.
pub(super) fn pieces(needle: &[u8], slips: usize) -> impl Iterator<Item = &[u8]> {
    let needle = &needle[..needle.len().min(LONGEST_NEEDLE)];
    needle.chunks_exact((needle.len() / (slips + 1)).max(1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    /// The textbook's table.
    fn least_distance(haystack: &[u8], needle: &[u8]) -> usize {
        let mut row = vec![0; haystack.len() + 1];
        for (done, wanted) in needle.iter().enumerate() {
            let mut next = vec![done + 1];
            for (at, byte) in haystack.iter().enumerate() {
                next.push(
                    (row[at] + usize::from(byte != wanted)).min(row[at + 1] + 1).min(next[at] + 1),
                );
            }
            row = next;
        }
        row.into_iter().min().unwrap()
    }

    proptest! {
        #[test]
        fn it_agrees_with_the_plain_algorithm(
            haystack in prop::collection::vec(0..3_u8, 0..30),
            needle in prop::collection::vec(0..3_u8, 6..12),
            slips in 0..3_usize,
        ) {
            let found = super::find(&haystack, &needle, slips).is_some();
            prop_assert_eq!(found, least_distance(&haystack, &needle) <= slips);
        }
    }
}
