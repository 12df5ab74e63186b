//! Blanks out what could identify a person or open an account.

use std::collections::BTreeMap;
use std::net::Ipv6Addr;

use regex::{Captures, Regex};
use serde::Serialize;

/// A kind of private data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    PrivateKey,
    ApiKey,
    Email,
    Ip,
    Phone,
    Card,
    Iban,
    Password,
    SessionId,
}

/// How many items of each kind were redacted.
pub type Counts = BTreeMap<Kind, u64>;

/// A pattern, whose group `it` (or else the whole match) goes if it passes the test.
type Rule = (Kind, &'static str, fn(&str) -> bool);

const RULES: &[Rule] = &[
    // An answer may be cut off before the closing line.
    (
        Kind::PrivateKey,
        r"(?s)-{4,5} ?BEGIN[A-Z0-9 ]* PRIVATE KEY(?: BLOCK)? ?-{4,5}.*?(?:-{4,5} ?END[A-Z0-9 ]*-{4,5}|\z)",
        any,
    ),
    (
        Kind::PrivateKey,
        r"(?s)PuTTY-User-Key-File-.*?(?:Private-MAC: *[0-9a-f]+|\z)|AGE-SECRET-KEY-1[A-Z0-9]+",
        any,
    ),
    (
        Kind::ApiKey,
        concat!(
            r"(?:\b|\\n)(?:(?:sk|pk|rk|gsk|xai|pplx|hf|r8|npm|pypi|gh[pousr]|github_pat|glpat|xox[a-z]|xapp|whsec|dop_v1|shp[a-z]{2}|nvapi|tvly|lin_api|ntn|sq0[a-z]{3})[-_][A-Za-z0-9_-]{16,}",
            r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[A-Za-z0-9_-]{30,}|ya29\.[A-Za-z0-9_.-]{20,}|(?:SK|AC|key-|dapi)[0-9a-f]{32}",
            r"|(?:SG\.|eyJ)[A-Za-z0-9_-]{8,}\.[A-Za-z0-9_.-]{16,}|[0-9]{8,10}:AA[A-Za-z0-9_-]{30,}|[0-9a-f]{32}-us[0-9]+)",
        ),
        is_random,
    ),
    (
        Kind::Password,
        r#"(?i)(?:passw(?:or)?d|passphrase|passcode|\bpwd|\bpin)(?: for [^ \n]+)?["'*]{0,2}(?: is| was| to| ?[:=])?[:* ]{1,4}["'`“](?<it>[^\n"'`”]{3,80})["'`”]"#,
        any,
    ),
    // Whatever words lead up to it, a mix of letters and digits soon after is the password.
    (
        Kind::Password,
        r"(?i)(?:passw(?:or)?d|passphrase|passcode)[^\n.!?]{0,50}?[ :]\s{0,3}[*`]{0,2}(?<it>[^\s*`]\S*?[0-9](?:\S*[^\s.,*`])?)",
        is_strong,
    ),
    (
        Kind::Password,
        r#"(?i)(?:passw(?:or)?d|passphrase|passcode|\bpwd|\bpin)(?: for [^ \n]+)?["'*]{0,2}(?: is:?| was| ?[:=])[* ]{0,3}["']?(?<it>[^ \n"',;\[*]{4,})"#,
        is_password,
    ),
    (
        Kind::Iban,
        r"\b[A-Za-z]{2}[0-9]{2}(?:[A-Za-z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)\b",
        is_iban,
    ),
    // The last rule takes in a word such as "BIC" that follows, and then the checksum fails.
    (Kind::Iban, r"\b[A-Za-z]{2}[0-9]{2}(?:[ -][A-Z0-9]{4}){2,7}[ -][A-Z0-9]{0,3}[0-9]\b", is_iban),
    (
        Kind::Card,
        r"(?:^|[^0-9A-Za-z.]|[A-Za-z]\.)(?<it>[2-6][0-9]{3}(?:[0-9]{9,15}|[ -][0-9]{6}[ -][0-9]{4,5}|(?:[\p{Zs}\p{Pd}.][0-9]{4}){3}))\b",
        is_card,
    ),
    // The last rule starts too early where a year stands ahead of the card.
    (Kind::Card, r"\b[0-9]{4} (?<it>[2-6][0-9]{3}(?: [0-9]{4}){3})\b", is_card),
    (Kind::ApiKey, r"hooks\.slack\.com/services/(?<it>[A-Za-z0-9/]{20,})", any),
    (Kind::ApiKey, r"://[^ \n/:@]*:(?<it>[^ \n/@]+)@", any),
    (
        Kind::ApiKey,
        r#"(?i)(?:key|token|secret|passw(?:or)?d|bearer|basic|credential|sig)s?[\\"'`*]{0,3}(?: is)?[ :=>]{1,4}[\\"'`*]{0,3}(?<it>[a-z0-9_+/.~-]{16,}={0,2})"#,
        is_random,
    ),
    // Whoever holds one can ask for that session's erasure. An audit's token holds one too.
    (Kind::SessionId, r"(?:\b|_)(?<it>[0-9A-Fa-f]{32})\b", any),
    (Kind::ApiKey, r"[A-Za-z0-9_+-]{32,}={0,2}", is_long_mixed_token),
    (
        Kind::Email,
        r"(?u:[\p{Latin}\p{Cyrillic}\p{Greek}])?[A-Za-z0-9._%+'-]*(?:(?u:\p{Latin})[A-Za-z0-9._%+'-]*)*(?:@|%40|＠)(?:(?u:[\p{L}0-9-])+\.)+[A-Za-z]{2,}",
        is_mailbox,
    ),
    (
        Kind::Email,
        r"(?i)[a-z0-9._+-]+ ?[\[(]at[\])] ?[a-z0-9-]+(?:(?: ?[\[(]dot[\])] ?|\.)[a-z0-9-]+)+",
        any,
    ),
    (Kind::Ip, r"\b[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}(?:(?:\.[0-9]{1,3}){3})?", is_ipv6),
    (Kind::Ip, r"[0-9]+(?:(?:\.|\[\.\])[0-9]+){3,}", is_ipv4),
    (
        Kind::Phone,
        r"(?:\+|%2B|\b00)[1-9][0-9]{0,2}(?:[ .-]?\(?[0-9]{1,5}\)?){2,6}[0-9]\b",
        is_phone_length,
    ),
    (
        Kind::Phone,
        r"(?:\b1[ .-])?(?:\([2-9][0-9]{2}\) ?|\b[2-9][0-9]{2}[ .-])[0-9]{3}[ .-][0-9]{4}\b",
        any,
    ),
    (
        Kind::Phone,
        r"(?:^|^ |[^0-9A-Za-z., -]|[^0-9][ ,])(?<it>(?:\(0?[0-9]{2,4}\) ?|0[0-9]{1,4}[ ./-])[0-9]{2,8}(?:[ .-][0-9]{2,4}){0,3})\b",
        is_national_phone,
    ),
    (
        Kind::Phone,
        r"(?i)(?:(?:^|[^\[A-Za-z0-9_])(?:phone|tel|call|mobile|cell|fax|whatsapp|sms|dial|text me|reach me)|电话|手机|電話)[^0-9\n]{0,20}?(?<it>\(?[0-9][0-9 ().-]{5,16}[0-9])\b",
        is_dialled,
    ),
];

/// Finds private data in free text.
pub struct Redactor(Vec<Regex>);

impl Redactor {
    pub fn new() -> Result<Self, regex::Error> {
        // With ASCII word boundaries an address is found next to Chinese text too, and faster.
        let compile = |(_, pattern, _): &Rule| Regex::new(&pattern.replace(r"\b", r"(?-u:\b)"));
        RULES.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    /// Replaces each item with its kind's name, and counts it.
    pub fn redact(&self, text: &str, counts: &mut Counts) -> String {
        let mut text = text.to_owned();
        for (regex, &(kind, _, applies)) in self.0.iter().zip(RULES) {
            if !regex.is_match(&text) {
                continue;
            }
            let replace = |found: &Captures| {
                let whole = found.get_match();
                let it = found.name("it").unwrap_or(whole);
                if !applies(it.as_str()) {
                    return whole.as_str().to_owned();
                }
                *counts.entry(kind).or_default() += 1;
                format!(
                    "{}{}{}",
                    &text[whole.start()..it.start()],
                    kind.label(),
                    &text[it.end()..whole.end()]
                )
            };
            text = regex.replace_all(&text, replace).into_owned();
        }
        text
    }
}

impl Kind {
    fn label(self) -> &'static str {
        match self {
            Self::PrivateKey => "[PRIVATE_KEY]",
            Self::ApiKey => "[API_KEY]",
            Self::Email => "[EMAIL]",
            Self::Ip => "[IP]",
            Self::Phone => "[PHONE]",
            Self::Card => "[CARD]",
            Self::Iban => "[IBAN]",
            Self::Password => "[PASSWORD]",
            Self::SessionId => "[SESSION_ID]",
        }
    }
}

fn any(_: &str) -> bool {
    true
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// Words joined by hyphens or underscores have no digits, and are all in one case.
fn is_random(text: &str) -> bool {
    let longest_word = text.split(['-', '_', '.', '/']).map(str::len).max().unwrap_or(0);
    digits(text) > 0 || longest_word >= 20
}

/// Hashes and UUIDs are in one case, and names in code have few digits.
fn is_long_mixed_token(text: &str) -> bool {
    let count = |class: fn(&u8) -> bool| text.bytes().filter(class).count();
    digits(text) >= 3 && count(u8::is_ascii_uppercase).min(count(u8::is_ascii_lowercase)) >= 7
}

/// "The password is confidential." gives none, and "the password is swordfish" does.
fn is_password(text: &str) -> bool {
    const ORDINARY: [&str; 34] = [
        "enough",
        "forgotten",
        "lost",
        "stolen",
        "confidential",
        "private",
        "secret",
        "required",
        "incorrect",
        "wrong",
        "correct",
        "invalid",
        "valid",
        "something",
        "safe",
        "secure",
        "strong",
        "weak",
        "long",
        "short",
        "never",
        "only",
        "also",
        "that",
        "what",
        "your",
        "kept",
        "known",
        "unknown",
        "sensitive",
        "case",
        "hidden",
        "sent",
        "none",
    ];
    let word = text.trim_end_matches(['.', '!', '?', ':', ')']);
    let is_grammar = ["ed", "ly", "ing", "able"].iter().any(|ending| word.ends_with(ending))
        && word.chars().all(|c| c.is_ascii_lowercase());
    !is_grammar && !ORDINARY.contains(&word.to_lowercase().as_str())
}

fn is_strong(text: &str) -> bool {
    let has = |class: fn(char) -> bool| usize::from(text.contains(class));
    let kinds = has(char::is_uppercase) + has(char::is_lowercase) + has(|c| "!#$%&*@^".contains(c));
    text.len() >= 6 && kinds >= 2 && !text.contains("://")
}

/// Luhn's check, which nine ordinary numbers in ten fail.
fn is_card(text: &str) -> bool {
    let digits = text.chars().rev().filter_map(|c| c.to_digit(10)).enumerate();
    digits
        .map(|(place, digit)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit })
        .sum::<u32>()
        % 10
        == 0
}

/// With its first four characters moved to the end, an IBAN leaves 1 when divided by 97.
fn is_iban(text: &str) -> bool {
    let values = text[4..].chars().chain(text[..4].chars()).filter_map(|c| c.to_digit(36));
    values.fold(0, |rest, value| (rest * if value < 10 { 10 } else { 100 } + value) % 97) == 1
}

fn is_mailbox(text: &str) -> bool {
    let is_picture = [".png", ".jpg", ".svg", ".webp"].iter().any(|ending| text.ends_with(ending));
    !is_picture && !text.starts_with(['@', '%'])
}

fn is_ipv4(text: &str) -> bool {
    // Leading zeros are allowed, and so is a port after a fifth dot, as tcpdump writes it.
    let text = text.replace("[.]", ".");
    text.split('.').count() <= 5 && text.split('.').take(4).all(|part| part.parse::<u8>().is_ok())
}

/// `std::vec` and `a::b` parse as addresses too, but have no digits.
fn is_ipv6(text: &str) -> bool {
    let parses = |text: &str| text.parse::<Ipv6Addr>().is_ok();
    digits(text) >= 2 && (parses(text) || parses(text.trim_matches(':')))
}

fn is_phone_length(text: &str) -> bool {
    let is_date = text.len() == 10 && text.as_bytes()[4] == b'-' && text.as_bytes()[7] == b'-';
    (7..=15).contains(&digits(text)) && !is_date
}

/// Near a word such as "mobile" there are also round numbers and spans of years.
fn is_dialled(text: &str) -> bool {
    let is_year = |part: &str| part.len() == 4 && ("1900".."2100").contains(&part);
    is_phone_length(text) && !text.ends_with("00000") && !text.split('-').all(is_year)
}

fn is_national_phone(text: &str) -> bool {
    (9..=12).contains(&digits(text))
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    #[test]
    fn misses_and_false_hits_stay_as_documented() {
        let redactor = Redactor::new().unwrap();
        let (mut missed, mut false_hits, mut secrets) = (0, 0, 0);
        // The mark keeps secret scanners from taking the made-up keys for real ones.
        let cases = include_str!("../../../tests/fixtures/redaction.jsonl").replace("§§", "");
        for case in cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let text = case["text"].as_str().unwrap();
            let redacted = redactor.redact(text, &mut Counts::new());
            match case["secret"].as_str() {
                Some(secret) => {
                    (missed, secrets) =
                        (missed + usize::from(redacted.contains(secret)), secrets + 1)
                }
                None => false_hits += usize::from(redacted != text),
            }
        }
        println!(
            "missed {missed} of {secrets}; {false_hits} false hits in {}",
            cases.lines().count() - secrets
        );
        assert!(secrets == 180 && missed <= 8 && false_hits <= 15);
    }

    #[test]
    fn cards_accounts_passwords_and_sessions_go_and_ordinary_numbers_stay() {
        let redactor = Redactor::new().unwrap();
        let redact = |text: &str| redactor.redact(text, &mut Counts::new());
        for (text, redacted) in [
            (
                "Card 4111 1111 1111 1111 12/29, or 378282246310005.",
                "Card [CARD] 12/29, or [CARD].",
            ),
            (
                "Pay DE89 3704 0044 0532 0130 00 or GB82WEST12345698765432 now",
                "Pay [IBAN] or [IBAN] now",
            ),
            (
                "The password is swordfish, and PIN: 4821",
                "The password is [PASSWORD], and PIN: [PASSWORD]",
            ),
            ("my passphrase is \"correct horse\"", "my passphrase is \"[PASSWORD]\""),
            ("It was 3f2a9c0e5b7d41688a1c0d9e2f4b6a71.", "It was [SESSION_ID]."),
            ("session_3f2a9c0e5b7d41688a1c0d9e2f4b6a71", "session_[SESSION_ID]"),
            (
                "The password for the admin is Tr0ub4dor&3.",
                "The password for the admin is [PASSWORD].",
            ),
            ("The password is:\n\n**Sunflower2024!**", "The password is:\n\n**[PASSWORD]**"),
            ("Password: Xk9*mP2;qL77", "Password: [PASSWORD]"),
            ("AT61 1904 3002 3457 3201 BIC: BKAUATWW", "[IBAN] BIC: BKAUATWW"),
            ("Card no.4111111111111111", "Card no.[CARD]"),
            ("Ref 2024 4111 1111 1111 1111", "Ref 2024 [CARD]"),
            ("4111\u{a0}1111\u{a0}1111\u{a0}1111", "[CARD]"),
            ("Ring 020 7946 0018 about order 12345678.", "Ring [PHONE] about order 12345678."),
        ] {
            assert_eq!(redact(text), redacted);
        }
        for text in [
            "Order 4111111111111112 cost 1,299.00 in 2019-2024, at 1798190000123.",
            "Cell counts rose from 1990-2020. A mobile game with 10000000 players.",
            "If the password is forgotten, reset it. Hash the password with sha256.",
            "It has 100 000 000 000 stars, and pi is 3.4111111111111111.",
            "ISBN 978-3-16-148410-0. The password is confidential, and your password is stored safely.",
        ] {
            assert_eq!(redact(text), text);
        }
    }

    #[test]
    fn only_the_item_goes_and_it_is_counted() {
        let mut counts = Counts::new();
        let text = "请联系jörg@example.org或192.0.2.1，token: abc123def456ghi789. Call 020 7946 0018, not TULIP-4271.";
        let redacted = Redactor::new().unwrap().redact(text, &mut counts);
        assert_eq!(redacted, "请联系[EMAIL]或[IP]，token: [API_KEY] Call [PHONE], not TULIP-4271.");
        assert_eq!(counts.values().sum::<u64>(), 4);
    }
}
