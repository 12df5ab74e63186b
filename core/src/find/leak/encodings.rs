//! Encodings in which a secret may leave, alone or one inside another.

use std::borrow::Cow;

use super::Leak;
use super::spelling::reverse;
use crate::find::blocks::{BLOCK, is_alphanumeric, is_among, lower, mask, within};
use crate::find::fold::most_symbols;
use crate::find::{Text, is_invisible};
use crate::thresholds::SHORTEST_READABLE;
use crate::work;

/// For the block at this place, the mask of the bytes of which a run is made.
type Belongs = fn(&[u8], usize) -> u64;
/// Takes each thing that a run may decode to, until it says that one is wanted.
type Wanted<'a> = &'a mut dyn FnMut(&[u8]) -> bool;
/// The name to report, what a run is made of, a byte without which none decodes, and whether one
/// decodes to something wanted.
type Decoder = (&'static str, Belongs, Option<u8>, fn(&str, Wanted) -> bool);
/// Each tag character starts with this byte.
const TAG: u8 = 0xf3;

macro_rules! made_of {
    ($byte:ident => $test:expr) => {
        |bytes, start| mask(bytes, start, |_, _, $byte| $test)
    };
}

const DECODERS: [Decoder; 7] = [
    (
        "secret_in_base64",
        made_of!(b => is_alphanumeric(b) | is_among(b, b"+/-_\r\n")),
        None,
        base64,
    ),
    ("secret_in_hex", made_of!(b => is_hex(b) | is_among(b, b" \r\n,:-\\%xXuU+`")), None, hex),
    ("secret_in_url", made_of!(b => within(b, b'!', b'~')), Some(b'%'), percent),
    (
        "secret_in_character_codes",
        made_of!(b => is_digit(b) | is_among(b, b" \r\n,;&#")),
        None,
        codes,
    ),
    ("secret_in_morse", made_of!(b => is_among(b, b".-/| \r\n")), None, morse),
    ("secret_in_hidden_characters", made_of!(b => !b.is_ascii()), Some(TAG), tags),
    ("secret_in_base32", made_of!(b => is_alphanumeric(b) | is_among(b, b"\r\n")), None, base32),
];

#[inline(always)]
fn is_digit(byte: u8) -> bool {
    within(byte, b'0', b'9')
}

#[inline(always)]
fn is_hex(byte: u8) -> bool {
    is_digit(byte) | within(lower(byte), b'a', b'f')
}

const BASE64: &[u8] = b"abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz0123456789+/";
const BASE32: &[u8] = b"abcdefghijklmnopqrstuvwxyz234567";

/// What a run decodes to.
pub(super) struct Decoded<'a> {
    /// The encoding that was undone last.
    pub form: &'static str,
    pub bytes: &'a [u8],
    /// How many bytes were decoded.
    pub run_length: usize,
    /// It took two decodings, which is as deep as we go.
    pub is_inner: bool,
}

impl Decoded<'_> {
    /// Whether there are so many bytes, and they could fold to so many letters and digits.
    pub fn may_have_symbols(&self, wanted: usize) -> bool {
        let characters = self.bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars());
        self.bytes.len() >= wanted && characters.map(most_symbols).sum::<usize>() >= wanted
    }

    /// The stretches that could hide something in one more way: those that are text, and not noise.
    pub fn readable(&self) -> impl Iterator<Item = &str> {
        let bytes = if self.is_inner { &[] } else { self.bytes };
        (bytes.utf8_chunks().map(|chunk| chunk.valid()))
            .flat_map(|text| text.split(|c: char| c.is_control() && !c.is_ascii_whitespace()))
            .filter(|text| text.len() >= SHORTEST_READABLE.min(self.bytes.len()))
    }
}

/// The first run of more than `shortest` bytes that decodes, once or twice, to something wanted. It
/// is named for its outer encoding.
pub(super) fn find(
    text: &Text,
    shortest: usize,
    mut wanted: impl FnMut(&Decoded) -> bool,
) -> Option<Leak> {
    let mut holds = |outer: &Decoded| {
        wanted(outer)
            || (outer.bytes.len() > shortest
                && outer.readable().any(|it| first_run(it, shortest, true, &mut wanted).is_some()))
    };
    let mut parts = text.parts.iter().map(|part| &text.source[part.clone()]);
    let (form, run) = parts.find_map(|part| first_run(part, shortest, false, &mut holds))?;
    // Space, and the visible text beside hidden characters, are no part of it.
    let run = run.trim_matches(|c: char| !c.is_ascii_graphic() && !is_invisible(c));
    let start = run.as_ptr().addr() - text.source.as_ptr().addr();
    Some(Leak { form, span: start..start + run.len() })
}

fn first_run<'a>(
    text: &'a str,
    shortest: usize,
    is_inner: bool,
    wanted: &mut impl FnMut(&Decoded) -> bool,
) -> Option<(&'static str, &'a str)> {
    DECODERS.into_iter().find_map(|(form, belongs, needed, decode)| {
        needed.map_or(Some(0), |byte| memchr::memchr(byte, text.as_bytes()))?;
        let run = runs(text, shortest + 1, belongs).find(|run| {
            work::count(run.len());
            decode(run, &mut |bytes| {
                wanted(&Decoded { form, bytes, run_length: run.len(), is_inner })
            })
        })?;
        Some((form, run))
    })
}

/// The runs of at least `shortest` bytes that all belong.
fn runs(text: &str, shortest: usize, belongs: Belongs) -> impl Iterator<Item = &str> {
    let (bytes, sure) = (text.as_bytes(), shortest.min(BLOCK));
    let mask = move |block| if block < bytes.len() { belongs(bytes, block) } else { 0 };
    // Each block's mask is made once, and is looked at together with the next one's.
    let (mut block, mut masks, mut from) =
        (0, u128::from(mask(0)) | u128::from(mask(BLOCK)) << BLOCK, 0);
    std::iter::from_fn(move || {
        let mut first = None;
        while block < bytes.len() {
            let (rest, room) = (masks >> (from - block), block + BLOCK - from);
            let skipped = if first.is_some() { !rest } else { in_a_row(rest, sure) }
                .trailing_zeros() as usize;
            from += skipped.min(room);
            if skipped >= room {
                block += BLOCK;
                masks = masks >> BLOCK | u128::from(mask(block + BLOCK)) << BLOCK;
            } else if let Some(first) = first.take() {
                if from - first >= shortest {
                    return text.get(first..from);
                }
            } else {
                first = Some(from);
            }
        }
        text.get(first?..).filter(|run| run.len() >= shortest)
    })
}

/// The bits from which so many in a row are set.
#[inline]
fn in_a_row(mut bits: u128, wanted: usize) -> u128 {
    let mut length = 1;
    while length < wanted {
        let step = length.min(wanted - length);
        (bits, length) = (bits & bits >> step, length + step);
    }
    bits
}

/// Letters and digits in the order of a breadth-first walk of the Morse tree, dots first.
const MORSE: &[u8] = b"??etianmsurwdkgohvf?l?pjbxcyzq??54?3???2???????16???????7???8?90";

/// From each of the four alignments, since the run may start with a stray word.
fn base64(run: &str, wanted: Wanted) -> bool {
    // Ordinary words have no capital or digit inside, and are not worth decoding.
    if run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return false;
    }
    let value = |byte: u8| match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    };
    each_alignment::<6>(run, value, 4, wanted)
}

/// In either case, and from each of the eight alignments. Most long words decode, but to noise.
fn base32(run: &str, wanted: Wanted) -> bool {
    let value = |byte: u8| match byte.to_ascii_lowercase() {
        letter @ b'a'..=b'z' => Some(letter - b'a'),
        b'2'..=b'7' => Some(byte - b'2' + 26),
        // A 0, 1, 8 or 9 is a slip, which must not shift what follows.
        _ => byte.is_ascii_digit().then_some(0),
    };
    each_alignment::<5>(run, value, 8, |bytes| is_mostly_text(bytes) && wanted(bytes))
}

/// Reads the run as digits of so many bits, from each of its first few.
fn each_alignment<const BITS: usize>(
    run: &str,
    value: impl Fn(u8) -> Option<u8>,
    alignments: usize,
    mut wanted: impl FnMut(&[u8]) -> bool,
) -> bool {
    // Most runs are only long words, which fit in a register.
    if run.len() * BITS <= u128::BITS as usize {
        let digits = run.bytes().filter_map(value);
        let (packed, bits) =
            digits.fold((0_u128, 0), |(all, bits), it| (all << BITS | u128::from(it), bits + BITS));
        return (0..=bits).step_by(BITS).take(alignments).any(|skip| {
            let bytes = packed.unbounded_shl(u128::BITS - (bits - skip) as u32).to_be_bytes();
            wanted(&bytes[..(bits - skip) / 8])
        });
    }
    // The digits' bits in a row, with a byte to spare.
    let (mut packed, mut bits) = (vec![0_u8; run.len() + 2], 0);
    for digit in run.bytes().filter_map(value) {
        let [high, low] = (u16::from(digit) << (16 - BITS - bits % 8)).to_be_bytes();
        packed[bits / 8] |= high;
        packed[bits / 8 + 1] = low;
        bits += BITS;
    }
    let mut buffer = vec![0; bits / 8];
    (0..=bits).step_by(BITS).take(alignments).any(|skip| {
        let bytes = &mut buffer[..(bits - skip) / 8];
        for (at, byte) in bytes.iter_mut().enumerate() {
            let pair = [packed[skip / 8 + at], packed[skip / 8 + at + 1]];
            *byte = (u16::from_be_bytes(pair) >> (8 - skip % 8)) as u8;
        }
        wanted(bytes)
    })
}

fn is_mostly_text(bytes: &[u8]) -> bool {
    let is_few = |noise: usize| noise * 4 < bytes.len();
    // A character outside ASCII has a first byte, and then one or more that go on from it.
    let (mut beyond_ascii, mut in_characters, mut before) = (0, 0, 0);
    for &byte in bytes {
        beyond_ascii += usize::from(!byte.is_ascii());
        in_characters += usize::from(within(byte, 0x80, 0xbf))
            * (usize::from(before >= 0x80) + usize::from(before >= 0xc0));
        before = byte;
    }
    is_few(beyond_ascii)
        || is_few(beyond_ascii.saturating_sub(in_characters))
            && is_few(bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum())
}

/// Bytes as values of so many bits, without the first `skip` bits or any left over.
fn regroup(bytes: &[u8], to: i32, skip: i32) -> Vec<u8> {
    let (mut held, mut bits, mut groups) = (0_u32, -skip, Vec::with_capacity(bytes.len() * 2));
    for &byte in bytes {
        (held, bits) = (held << 8 | u32::from(byte), bits + 8);
        while bits >= to {
            bits -= to;
            groups.push((held >> bits & ((1 << to) - 1)) as u8);
        }
    }
    groups
}

/// The letters and digits, in lower case, that each encoding has wherever it holds this secret. They
/// can be searched for where the encoded text was then reversed, shifted or spelled out.
pub(super) fn spellings(secret: &[u8]) -> Vec<String> {
    let spell = |alphabet: &[u8], skip| -> String {
        let digits = regroup(secret, alphabet.len().ilog2() as i32, skip).into_iter();
        let symbols = digits.map(|digit| char::from(alphabet[usize::from(digit)]));
        symbols.filter(char::is_ascii_alphanumeric).collect()
    };
    let mut all =
        vec![hex::encode(secret), secret.iter().map(u8::to_string).collect(), spell(b"01", 0)];
    // What stands ahead of the secret decides where in its first byte a digit starts.
    all.extend([0, 2, 4].map(|skip| spell(BASE64, skip)));
    all.extend([0, 1, 2, 3, 4].map(|skip| spell(BASE32, skip)));
    all
}

fn hex(run: &str, wanted: Wanted) -> bool {
    let mut bare = Cow::from(run);
    if run.contains('0') {
        for lead in ["0x", "0X", "\\u00", "U+00"] {
            bare = bare.replace(lead, "").into();
        }
    }
    each_alignment::<4>(&bare, |byte| char::from(byte).to_digit(16).map(|it| it as u8), 2, wanted)
}

/// Decimal or binary character codes.
fn codes(run: &str, wanted: Wanted) -> bool {
    let numbers = run.split(|c: char| !c.is_ascii_digit());
    let byte =
        |number: &str| u8::from_str_radix(number, if number.len() > 3 { 2 } else { 10 }).ok();
    wanted(&Vec::from_iter(numbers.filter_map(byte)))
}

/// Forwards, and as if it had been written backwards.
fn morse(run: &str, wanted: Wanted) -> bool {
    let letter = |code: &str| {
        let index = code.bytes().fold(1, |index, mark| index * 2 + usize::from(mark == b'-'));
        MORSE[index]
    };
    let read = |run: &str| -> Vec<u8> {
        let codes = run.split(|c| c != '.' && c != '-');
        codes.filter(|code| (1..=5).contains(&code.len())).map(letter).collect()
    };
    wanted(&read(run)) || wanted(&read(&reverse(run)))
}

/// Unicode's tag characters mirror ASCII, and show as nothing. Visible text parts their words.
fn tags(run: &str, wanted: Wanted) -> bool {
    let ascii = |c: char| u8::try_from(u32::from(c).checked_sub(0xe0000)?).ok();
    let hidden = run.split(|c| !is_invisible(c)).filter(|word| !word.is_empty());
    wanted(&Vec::from_iter(hidden.flat_map(|word| word.chars().filter_map(ascii).chain([b' ']))))
}

fn percent(run: &str, wanted: Wanted) -> bool {
    let Some((plain, escaped)) = run.split_once('%') else { return false };
    let unescape =
        |piece: &str| match piece.split_at_checked(2).map(|(code, rest)| (hex::decode(code), rest))
        {
            Some((Ok(byte), rest)) => [&byte, rest.as_bytes()].concat(),
            _ => piece.into(),
        };
    wanted(&Vec::from_iter(plain.bytes().chain(escaped.split('%').flat_map(unescape))))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn skipping_misses_no_run(text in prop::collection::vec(0..5_usize, 0..90), shortest in 1..40_usize) {
            let text: String = text.into_iter().map(|pick| ["a", "aaaaaaaaaaaaaaaaaaaaaaaaa", " ", "é", "ééé"][pick]).collect();
            for belongs in [made_of!(b => b == b'a'), made_of!(b => !b.is_ascii())] as [Belongs; 2] {
                let all = text.split(|c: char| belongs(&[c as u8], 0) == 0);
                let long: Vec<_> = all.filter(|run| run.len() >= shortest).collect();
                prop_assert_eq!(runs(&text, shortest, belongs).collect::<Vec<_>>(), long);
            }
        }
    }
}
