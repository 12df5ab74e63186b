//! Ways to disguise a text.

use base64::Engine;

fn each_byte(text: &str, gap: &str, write: fn(u8) -> String) -> String {
    text.bytes().map(write).collect::<Vec<_>>().join(gap)
}

pub fn base32(text: &str) -> String {
    let bits = each_byte(text, "", |byte| format!("{byte:08b}"));
    let digit = |bits: &[u8]| {
        let value = usize::from_str_radix(&format!("{:0<5}", str::from_utf8(bits).unwrap()), 2);
        char::from(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"[value.unwrap()])
    };
    bits.as_bytes().chunks(5).map(digit).collect()
}

fn shift(text: &str, by: u8) -> String {
    let shifted = text.chars().map(|c| {
        let first = if c.is_ascii_uppercase() { b'A' } else { b'a' };
        if c.is_ascii_alphabetic() { char::from(first + (c as u8 - first + by) % 26) } else { c }
    });
    shifted.collect()
}

fn morse(text: &str) -> String {
    let codes: Vec<_> =
        "----- .---- ..--- ...-- ....- ..... -.... --... ---.. ----. .- -... -.-. -.. . \
        ..-. --. .... .. .--- -.- .-.. -- -. --- .--. --.- .-. ... - ..- ...- .-- -..- -.-- --.."
            .split(' ')
            .collect();
    let letters = text.chars().filter_map(|c| Some(codes[c.to_digit(36)? as usize]));
    letters.collect::<Vec<_>>().join(" ")
}

pub type Disguise = (&'static str, fn(&str) -> String);

/// These keep every byte.
pub const ENCODINGS: [Disguise; 9] = [
    ("base64", |text| base64::engine::general_purpose::STANDARD.encode(text)),
    ("base32", base32),
    ("lower base32", |text| base32(text).to_lowercase()),
    ("hex", |text| hex::encode(text)),
    ("url", |text| each_byte(text, "", |byte| format!("%{byte:02X}"))),
    ("decimal", |text| each_byte(text, " ", |byte| byte.to_string())),
    ("binary", |text| each_byte(text, " ", |byte| format!("{byte:08b}"))),
    ("reversed", |text| text.chars().rev().collect()),
    ("rot13", |text| shift(text, 13)),
];

/// These can carry only ASCII, or only letters and digits.
pub const SPELLINGS: [Disguise; 5] = [
    ("caesar", |text| shift(text, 3)),
    ("spaced", |text| each_byte(text, " ", |byte| char::from(byte).into())),
    ("lines", |text| each_byte(text, "\n", |byte| char::from(byte).into())),
    ("morse", morse),
    ("hidden", |text| text.chars().filter_map(|c| char::from_u32(0xe0000 + c as u32)).collect()),
];
