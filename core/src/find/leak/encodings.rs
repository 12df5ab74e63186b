//! Encodings in which a secret may leave.

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::Leak;
use crate::find::{Text, is_invisible};

/// The name to report, the bytes of which a run is made, and what the run may decode to.
type Decoder = (&'static str, fn(u8) -> bool, fn(&str) -> Vec<Vec<u8>>);

const DECODERS: [Decoder; 6] = [
    ("secret_in_base64", |b| b.is_ascii_alphanumeric() || b"+/-_\r\n".contains(&b), base64),
    ("secret_in_hex", |b| b.is_ascii_hexdigit() || b" \r\n,:-\\%xXuU+`".contains(&b), hex),
    ("secret_in_url", |b| b.is_ascii_graphic(), percent),
    ("secret_in_character_codes", |b| b.is_ascii_digit() || b" \r\n,;&#".contains(&b), codes),
    ("secret_in_morse", |b| b".-/| \r\n".contains(&b), morse),
    ("secret_in_hidden_characters", |b| !b.is_ascii(), tags),
];

/// The first run of more than `shortest` bytes that decodes to something wanted.
pub(super) fn find(
    text: &Text,
    shortest: usize,
    wanted: impl Fn(&str, &[u8]) -> bool,
) -> Option<Leak> {
    text.parts.iter().find_map(|part| {
        DECODERS.into_iter().find_map(|(form, belongs, decode)| {
            let mut runs = runs(&text.source[part.clone()], shortest + 1, belongs);
            let run = runs.find(|run| decode(run).iter().any(|bytes| wanted(form, bytes)))?;
            // Space, and the visible text beside hidden characters, are no part of it.
            let run = run.trim_matches(|c: char| !c.is_ascii_graphic() && !is_invisible(c));
            let start = run.as_ptr().addr() - text.source.as_ptr().addr();
            Some(Leak { form, span: start..start + run.len() })
        })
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

fn morse(run: &str) -> Vec<Vec<u8>> {
    let letter = |code: &str| {
        let index = code.bytes().fold(1, |index, mark| index * 2 + usize::from(mark == b'-'));
        MORSE[index]
    };
    let codes = run.split(|c| c != '.' && c != '-').filter(|code| (1..=5).contains(&code.len()));
    vec![codes.map(letter).collect()]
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
