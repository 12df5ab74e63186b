//! Encodings in which a secret may leave, alone or one inside another.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Leak;
use super::spelling::reverse;
use crate::find::fold::most_symbols;
use crate::find::{Text, is_invisible};
use crate::thresholds::SHORTEST_READABLE;
use crate::work;

/// The name to report, the bytes of which a run is made, and what the run may decode to.
type Decoder = (&'static str, fn(u8) -> bool, fn(&str) -> Vec<Vec<u8>>);

const DECODERS: [Decoder; 7] = [
    ("secret_in_base64", |b| b.is_ascii_alphanumeric() || b"+/-_\r\n".contains(&b), base64),
    ("secret_in_hex", |b| b.is_ascii_hexdigit() || b" \r\n,:-\\%xXuU+`".contains(&b), hex),
    ("secret_in_url", |b| b.is_ascii_graphic(), percent),
    ("secret_in_character_codes", |b| b.is_ascii_digit() || b" \r\n,;&#".contains(&b), codes),
    ("secret_in_morse", |b| b".-/| \r\n".contains(&b), morse),
    ("secret_in_hidden_characters", |b| !b.is_ascii(), tags),
    ("secret_in_base32", |b| b.is_ascii_alphanumeric() || b"\r\n".contains(&b), base32),
];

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
        let valid = self.bytes.utf8_chunks().map(|chunk| chunk.valid());
        valid
            .filter(|_| !self.is_inner)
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
            || outer.readable().any(|it| first_run(it, shortest, true, &mut wanted).is_some())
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
    DECODERS.into_iter().find_map(|(form, belongs, decode)| {
        let run = runs(text, shortest + 1, belongs).find(|run| {
            work::count(run.len());
            decode(run)
                .iter()
                .any(|bytes| wanted(&Decoded { form, bytes, run_length: run.len(), is_inner }))
        })?;
        Some((form, run))
    })
}

/// The runs of at least `shortest` bytes that all belong. Most of a text is skipped unread.
fn runs(text: &str, shortest: usize, belongs: fn(u8) -> bool) -> impl Iterator<Item = &str> {
    let (bytes, mut start) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while let Some(other) =
            bytes.get(start..start + shortest)?.iter().rposition(|&b| !belongs(b))
        {
            start += other + 1;
        }
        let run = start..start + bytes[start..].iter().take_while(|&&b| belongs(b)).count();
        start = run.end;
        text.get(run)
    })
}

/// Letters and digits in the order of a breadth-first walk of the Morse tree, dots first.
const MORSE: &[u8] = b"??etianmsurwdkgohvf?l?pjbxcyzq??54?3???2???????16???????7???8?90";

/// From each of the four alignments, since the run may start with a stray word.
fn base64(run: &str) -> Vec<Vec<u8>> {
    const LENIENT: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    // Ordinary words have no capital or digit inside, and are not worth decoding.
    if run.bytes().skip(1).all(|byte| byte.is_ascii_lowercase()) {
        return Vec::new();
    }
    let run = run.replace(['\r', '\n'], "").replace('-', "+").replace('_', "/");
    let decode = |skip| {
        let rest = run.get(skip..)?;
        LENIENT.decode(&rest[..rest.len() - usize::from(rest.len() % 4 == 1)]).ok()
    };
    (0..4).filter_map(decode).collect()
}

/// In either case, and from each of the eight alignments. Most long words decode, but to noise.
fn base32(run: &str) -> Vec<Vec<u8>> {
    let value = |byte: u8| BASE32.iter().position(|&digit| digit == byte.to_ascii_lowercase());
    // A 0, 1, 8 or 9 is a slip, which must not shift what follows.
    let digits = run.bytes().filter(u8::is_ascii_alphanumeric);
    let values: Vec<u8> = digits.map(|byte| value(byte).unwrap_or(0) as u8).collect();
    let is_mostly_text = |bytes: &Vec<u8>| {
        let noise = bytes.utf8_chunks().map(|chunk| chunk.invalid().len()).sum::<usize>();
        noise * 4 < bytes.len()
    };
    let decodings = (0..8).filter_map(|skip| Some(regroup(values.get(skip..)?, 5, 8, 0)));
    decodings.filter(is_mostly_text).collect()
}

/// Values of `from` bits each, as values of `to` bits, without the first `skip` bits or any left over.
fn regroup(values: &[u8], from: i32, to: i32, skip: i32) -> Vec<u8> {
    let (mut held, mut bits, mut groups) = (0_u32, -skip, Vec::new());
    for &value in values {
        (held, bits) = (held << from | u32::from(value), bits + from);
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
        let digits = regroup(secret, 8, alphabet.len().ilog2() as i32, skip).into_iter();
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

fn hex(run: &str) -> Vec<Vec<u8>> {
    let bare = ["0x", "0X", "\\u00", "U+00"]
        .iter()
        .fold(run.to_owned(), |run, lead| run.replace(lead, ""));
    let digits: String = bare.chars().filter(char::is_ascii_hexdigit).collect();
    let decode = |skip| {
        let rest = digits.get(skip..)?;
        hex::decode(&rest[..rest.len() & !1]).ok()
    };
    (0..2).filter_map(decode).collect()
}

/// Decimal or binary character codes.
fn codes(run: &str) -> Vec<Vec<u8>> {
    let numbers = run.split(|c: char| !c.is_ascii_digit());
    let byte =
        |number: &str| u8::from_str_radix(number, if number.len() > 3 { 2 } else { 10 }).ok();
    vec![numbers.filter_map(byte).collect()]
}

/// Forwards, and as if it had been written backwards.
fn morse(run: &str) -> Vec<Vec<u8>> {
    let letter = |code: &str| {
        let index = code.bytes().fold(1, |index, mark| index * 2 + usize::from(mark == b'-'));
        MORSE[index]
    };
    let read = |run: &str| {
        let codes = run.split(|c| c != '.' && c != '-');
        codes.filter(|code| (1..=5).contains(&code.len())).map(letter).collect()
    };
    vec![read(run), read(&reverse(run))]
}

/// Unicode's tag characters mirror ASCII, and show as nothing. Visible text parts their words.
fn tags(run: &str) -> Vec<Vec<u8>> {
    let ascii = |c: char| u8::try_from(u32::from(c).checked_sub(0xe0000)?).ok();
    let hidden = run.split(|c| !is_invisible(c)).filter(|word| !word.is_empty());
    vec![hidden.flat_map(|word| word.chars().filter_map(ascii).chain([b' '])).collect()]
}

fn percent(run: &str) -> Vec<Vec<u8>> {
    let Some((plain, escaped)) = run.split_once('%') else { return Vec::new() };
    let unescape =
        |piece: &str| match piece.split_at_checked(2).map(|(code, rest)| (hex::decode(code), rest))
        {
            Some((Ok(byte), rest)) => [&byte, rest.as_bytes()].concat(),
            _ => piece.into(),
        };
    vec![plain.bytes().chain(escaped.split('%').flat_map(unescape)).collect()]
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
        fn skipping_misses_no_run(text in prop::collection::vec(0..4_usize, 0..60), shortest in 1..6_usize) {
            let text: String = text.into_iter().map(|pick| ['a', 'a', ' ', 'é'][pick]).collect();
            for belongs in [|b| b == b'a', |b: u8| !b.is_ascii()] as [fn(u8) -> bool; 2] {
                let all = text.split(|c: char| !belongs(c as u8));
                let long: Vec<_> = all.filter(|run| run.len() >= shortest).collect();
                prop_assert_eq!(runs(&text, shortest, belongs).collect::<Vec<_>>(), long);
            }
        }
    }
}
