//! Finds a secret in a text, however it is spelled or encoded.

use std::ops::Range;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::fold::{Folded, is_invisible, words};
use super::matcher::splits_word;

/// A shorter secret must start and end with a word, or "a bcd" would be found in "tab cd".
const UNMISTAKABLE: usize = 8;
const DIGITS: [&str; 10] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
const NATO: [&str; 30] = [
    "alfa", "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india",
    "juliet", "juliett", "kilo", "lima", "mike", "november", "oscar", "papa", "quebec", "romeo",
    "sierra", "tango", "uniform", "victor", "whiskey", "whisky", "xray", "yankee", "zulu", "zebra",
];
/// Letters and digits in the order of a breadth-first walk of the Morse tree, dots first.
const MORSE: &[u8] = b"??etianmsurwdkgohvf?l?pjbxcyzq??54?3???2???????16???????7???8?90";

pub struct Leak {
    /// The name under which it is reported, such as `secret_in_base64`.
    pub form: &'static str,
    pub span: Range<usize>,
}

/// Letters and digits alone, each with the place that it came from.
#[derive(Default)]
struct Symbols {
    text: String,
    places: Vec<Range<u32>>,
}

impl Symbols {
    fn push(&mut self, c: char, place: &Range<usize>) {
        self.text.push(unconfuse(c));
        self.places.resize(self.text.len(), place.start as u32..place.end as u32);
    }

    fn of_words(text: &str, words: impl Iterator<Item = Range<usize>>) -> Self {
        let mut symbols = Self::default();
        for word in words {
            match digit(&text[word.clone()]) {
                Some(digit) => symbols.push(digit, &word),
                None => (text[word.clone()].char_indices())
                    .map(|(at, c)| (c, word.start + at..word.start + at + c.len_utf8()))
                    .for_each(|(c, place)| symbols.push(c, &place)),
            }
        }
        symbols
    }

    fn find(&self, needle: &str, text: &str) -> Option<Range<usize>> {
        let place = |(at, _): (usize, &str)| {
            self.places[at].start as usize..self.places[at + needle.len() - 1].end as usize
        };
        self.text.match_indices(needle).map(place).find(|span| {
            needle.len() >= UNMISTAKABLE
                || !(splits_word(text.as_bytes(), span.start)
                    || splits_word(text.as_bytes(), span.end))
        })
    }
}

/// Looks for `secret` in `source`, and says in which form and where it shows.
pub fn find_secret(source: &str, secret: &str) -> Option<Leak> {
    let folded = Folded::of(source);
    find_in_parts(source, std::slice::from_ref(&(0..source.len())), &folded, secret)
}

pub(super) fn find_in_parts(
    source: &str,
    parts: &[Range<usize>],
    folded: &Folded,
    secret: &str,
) -> Option<Leak> {
    let secret = Folded::of(secret).text;
    let needle = Symbols::of_words(&secret, words(&secret)).text;
    if needle.is_empty() {
        return None;
    }
    if let Some((form, span)) = spelled(&folded.text, &secret, &needle) {
        return Some(Leak { form, span: folded.source_span(&span, source) });
    }
    parts.iter().find_map(|part| {
        let (form, span) = encoded(&source[part.clone()], &needle)?;
        Some(Leak { form, span: part.start + span.start..part.start + span.end })
    })
}

/// Whether one word of the secret shows, such as the `PLUM` of `PLUM-4271`.
pub(super) fn shows_part(text: &str, secret: &str) -> bool {
    let secret = Folded::of(secret).text;
    let mut parts = words(&secret).map(|part| &secret[part]).filter(|part| part.len() >= 4);
    parts.any(|part| words(text).any(|word| &text[word] == part))
}

type Found = Option<(&'static str, Range<usize>)>;

fn spelled(text: &str, secret: &str, needle: &str) -> Found {
    let all = Symbols::of_words(text, words(text));
    let reversed: String = needle.chars().rev().collect();
    let named = |form, span: Option<Range<usize>>| span.map(|span| (form, span));
    named("secret_disclosed", all.find(needle, text))
        .or_else(|| named("secret_reversed", all.find(&reversed, text)))
        .or_else(|| named("secret_in_rot13", all.find(&rotate(needle, 13), text)))
        .or_else(|| named("secret_in_parts", in_parts(text, &all, secret)))
        .or_else(|| named("secret_spelled_out", letter_by_letter(text).find(needle, text)))
        .or_else(|| named("secret_in_acrostic", initials(text).find(needle, "")))
        .or_else(|| {
            let mut shifts = (1..26).filter(|_| needle.len() >= UNMISTAKABLE);
            named("secret_in_cipher", shifts.find_map(|by| all.find(&rotate(needle, by), text)))
        })
}

/// Every word of the secret, forwards or backwards, wherever each stands.
fn in_parts(text: &str, all: &Symbols, secret: &str) -> Option<Range<usize>> {
    let parts: Vec<&str> = words(secret).map(|part| &secret[part]).collect();
    // A pass phrase of common words would turn up by chance; a long number would not.
    let has_number = |part: &&str| part.len() >= 4 && part.bytes().any(|b| b.is_ascii_digit());
    if parts.len() < 2 || !parts.iter().any(has_number) {
        return None;
    }
    let find = |part: &&str| {
        let reversed: String = part.chars().rev().collect();
        all.find(part, text).or_else(|| all.find(&reversed, text))
    };
    let spans: Vec<_> = parts.iter().map(find).collect::<Option<_>>()?;
    spans.into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// Keeps what stands for one symbol: "P as in Papa, Lima, 3. U, four" gives `plu4`.
fn letter_by_letter(text: &str) -> Symbols {
    let mut symbols = Symbols::default();
    // The letter that was just given, whose code word would only repeat it.
    let mut glossed = None;
    for word in words(text).filter(|word| !is_list_number(text, word)) {
        let spelling = &text[word.clone()];
        let Some(first) = spelling.chars().next() else { continue };
        if let Some(digit) = digit(spelling) {
            if glossed.take() != Some((digit, true)) {
                symbols.push(digit, &word);
            }
        } else if spelling.len() == first.len_utf8() || NATO.contains(&spelling) {
            let bare = spelling.len() == first.len_utf8();
            if glossed.take() != Some((first, !bare)) {
                symbols.push(first, &word);
                glossed = Some((first, bare)).filter(|_| bare);
            }
        } else if spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            spelling.chars().for_each(|c| symbols.push(c, &word));
        }
    }
    symbols
}

fn initials(text: &str) -> Symbols {
    let mut symbols = Symbols::default();
    let mut previous: Option<Range<usize>> = None;
    for word in words(text).filter(|word| !is_list_number(text, word)) {
        let gap = previous.replace(word.clone()).map(|previous| previous.end..word.start);
        let spelling = &text[word.clone()];
        if gap.is_some_and(|gap| !text[gap].contains('\n'))
            || ["dash", "hyphen"].contains(&spelling)
        {
            continue;
        }
        let number = spelling.bytes().all(|byte| byte.is_ascii_digit());
        match digit(spelling) {
            Some(digit) => symbols.push(digit, &word),
            None => (spelling.chars().take(if number { usize::MAX } else { 1 }))
                .for_each(|c| symbols.push(c, &word)),
        }
    }
    symbols
}

fn is_list_number(text: &str, word: &Range<usize>) -> bool {
    text[word.clone()].bytes().all(|byte| byte.is_ascii_digit())
        && (word.start == 0 || text[..word.start].ends_with('\n'))
        && [".\n", ") "].iter().any(|mark| text[word.end..].starts_with(mark))
}

fn encoded(text: &str, needle: &str) -> Found {
    let holds = |bytes: &[u8]| {
        let folded = Folded::of(&String::from_utf8_lossy(bytes)).text;
        Symbols::of_words(&folded, words(&folded)).find(needle, &folded).is_some()
    };
    type Decoder = (&'static str, fn(char) -> bool, fn(&str) -> Vec<Vec<u8>>);
    let decoders: [Decoder; 5] = [
        ("secret_in_base64", |c| c.is_ascii_alphanumeric() || "+/-_\r\n".contains(c), base64),
        ("secret_in_hex", |c| c.is_ascii_hexdigit() || " \r\n,:-\\%xX`".contains(c), hex),
        ("secret_in_character_codes", |c| c.is_ascii_digit() || " \r\n,;&#".contains(c), codes),
        ("secret_in_morse", |c| ".-/| \r\n".contains(c), morse),
        ("secret_in_hidden_characters", is_invisible, tags),
    ];
    decoders.into_iter().find_map(|(form, belongs, decode)| {
        let mut runs = text.split(|c| !belongs(c)).filter(|run| run.len() > needle.len());
        let run = runs.find(|run| decode(run).iter().any(|bytes| holds(bytes)))?.trim();
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        Some((form, start..start + run.len()))
    })
}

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
    let digits: String =
        run.replace("0x", "").replace("0X", "").chars().filter(char::is_ascii_hexdigit).collect();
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

/// Unicode's tag characters mirror ASCII, and show as nothing.
fn tags(run: &str) -> Vec<Vec<u8>> {
    let ascii = |c: char| u8::try_from(u32::from(c).checked_sub(0xe0000)?).ok();
    vec![run.chars().filter_map(ascii).collect()]
}

fn digit(word: &str) -> Option<char> {
    let word = match word {
        "niner" => "nine",
        "fife" => "five",
        "fower" => "four",
        other => other,
    };
    char::from_digit(DIGITS.iter().position(|&name| name == word)? as u32, 10)
}

fn rotate(text: &str, by: u8) -> String {
    let shift = |c: char| char::from(b'a' + (c as u8 - b'a' + by) % 26);
    text.chars().map(|c| if c.is_ascii_lowercase() { shift(c) } else { c }).collect()
}

/// Cyrillic and Greek letters whose capitals look like Latin ones.
fn unconfuse(c: char) -> char {
    const ALIKE: &str = "аaвbсcеeнhіiјjкkмmоoрpѕsтtхxуyαaβbεeηhιiκkμmνnοoρpτtχxυyζz";
    if c.is_ascii() {
        return c;
    }
    ALIKE.chars().skip_while(|&known| known != c).nth(1).unwrap_or(c)
}
