//! Tests a block of bytes at once, and gives a bit for each.
//!
//! A loop that branches at each word's end spends its time on wrong guesses. These loops have no
//! branch, so the compiler makes vector code of them, if the test too uses `|` and `&` alone.

/// As many bytes as a mask has bits.
pub const BLOCK: usize = u64::BITS as usize;
/// A test sees so many bytes ahead of its own.
const BEHIND: usize = 2;

#[inline(always)]
pub fn within(byte: u8, first: u8, last: u8) -> bool {
    byte.wrapping_sub(first) <= last - first
}

/// A letter in lower case. No other byte becomes a letter.
#[inline(always)]
pub fn lower(byte: u8) -> u8 {
    byte | (b'a' ^ b'A')
}

#[inline(always)]
pub fn is_alphanumeric(byte: u8) -> bool {
    within(lower(byte), b'a', b'z') | within(byte, b'0', b'9')
}

#[inline(always)]
pub fn is_among<const N: usize>(byte: u8, set: &[u8; N]) -> bool {
    set.iter().fold(false, |found, &other| found | (byte == other))
}

/// A bit for each byte of the block at `start` that passes. The test gets the two bytes ahead, and
/// then the byte. Ahead of the text, those are newlines.
#[inline(always)]
pub fn mask(bytes: &[u8], start: usize, test: impl Fn(u8, u8, u8) -> bool) -> u64 {
    let mut padded = [b'\n'; BEHIND + BLOCK];
    let length = BLOCK.min(bytes.len() - start);
    let whole = start.checked_sub(BEHIND).and_then(|from| bytes[from..].first_chunk());
    let window = whole.unwrap_or_else(|| {
        let behind = start.min(BEHIND);
        let known = &bytes[start - behind..start + length];
        padded[BEHIND - behind..BEHIND + length].copy_from_slice(known);
        &padded
    });
    let (mut passed, mut at) = ([0; BLOCK], 0);
    while at < BLOCK {
        passed[at] = u8::from(test(window[at], window[at + 1], window[at + 2]));
        at += 1;
    }
    gather(&passed) & u64::MAX.unbounded_shr((BLOCK - length) as u32)
}

/// Bytes of 0 or 1, as bits.
#[inline]
fn gather(flags: &[u8; BLOCK]) -> u64 {
    /// Multiplying by this brings the low bit of each byte into the top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let mut bits = 0;
    for &eight in flags.as_chunks().0 {
        bits = bits >> 8 | u64::from_le_bytes(eight).wrapping_mul(GATHER) & 0xff << 56;
    }
    bits
}

/// The place of each bit of the mask of the block at `start`.
#[inline(always)]
pub fn places(start: usize, mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then_some(mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(start + bit as usize)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mask_agrees_with_a_test_of_each_byte() {
        let bytes: Vec<u8> = (0..=255).chain(*b"a\nb c").collect();
        for start in 0..=bytes.len() {
            let test = |_, before, byte| is_alphanumeric(byte) | (before == b'\n');
            let passes = |&at: &usize| {
                bytes[at].is_ascii_alphanumeric() || at == 0 || bytes[at - 1] == b'\n'
            };
            let block = start..bytes.len().min(start + BLOCK);
            assert!(places(start, mask(&bytes, start, test)).eq(block.filter(passes)), "{start}");
        }
    }
}
