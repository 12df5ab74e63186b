//! Knows a key by where it stands or how it looks: in an address, a header or a request's body.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::REDACTED;

/// How the names of the fields that hold keys end.
const FIELD_ENDINGS: [&str; 12] = [
    "key",
    "keys",
    "token",
    "secret",
    "password",
    "passwd",
    "auth",
    "authorization",
    "credential",
    "credentials",
    "signature",
    "jwt",
];
/// No word or version has so many letters and digits in a row.
const SHORTEST_RANDOM: usize = 16;
/// A smaller number is a count, as in `max_token`.
const LEAST_NUMERIC: u64 = 10_000_000;
/// After `/webhook/`, so short a word is a channel's name, as in Rasa's `/webhooks/rest/webhook`.
const LONGEST_WORD: usize = 7;

/// Whether a text looks made to be unguessable.
pub fn is_token(text: &str) -> bool {
    static KNOWN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)\Ask[-_]\w|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let is_random = |run: &str| {
        run.len() >= SHORTEST_RANDOM
            && run.contains(|c: char| c.is_ascii_digit())
            && run.contains(|c: char| c.is_ascii_alphabetic())
    };
    KNOWN.is_match(text) || text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// The steps of an address's path, each with whether it is a key.
fn steps(path: &str) -> impl Iterator<Item = (&str, bool)> {
    let (mut earlier, mut is_in_a_hook) = (String::new(), false);
    path.split('/').map(move |step| {
        is_in_a_hook |= earlier.contains("hook");
        let is_announced = is_in_a_hook || is_field(&earlier);
        earlier = step.to_lowercase();
        let is_word = step.len() <= LONGEST_WORD && step.bytes().all(|it| it.is_ascii_lowercase());
        let is_version = step.len() == 2 && step.starts_with('v');
        (step, is_token(step) || (is_announced && !is_word && !is_version))
    })
}

/// An address's scheme and authority, and all that follows them.
pub(super) fn split_origin(url: &str) -> (&str, &str) {
    let host = url.find("://").map_or(0, |at| at + "://".len());
    url.split_at(url[host..].find(['/', '?']).map_or(url.len(), |at| host + at))
}

/// An address that has no query or user, without the keys in its path.
pub(super) fn without_tokens(url: &str) -> String {
    let (origin, path) = split_origin(url);
    let shown: Vec<_> =
        steps(path).map(|(step, is_key)| if is_key { REDACTED } else { step }).collect();
    [origin, &shown.join("/")].concat()
}

/// What may be a key in an address: its password, steps of its path, and its query's values.
pub fn in_url(url: &str) -> impl Iterator<Item = &str> {
    let (origin, rest) = split_origin(url);
    let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
    let user = origin.rsplit_once('@').and_then(|(user, _)| user.rsplit([':', '/']).next());
    let pairs = query.split('&').filter(|pair| !pair.starts_with("api-version="));
    let values = pairs.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
    steps(path).filter_map(|(step, is_key)| is_key.then_some(step)).chain(user).chain(values)
}

fn is_field(name: &str) -> bool {
    FIELD_ENDINGS.iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// The strings of a request's body that are keys. A long number that is one becomes a string.
pub fn in_body(body: &mut Value) -> Vec<&mut String> {
    fn walk(value: &mut Value, is_named: bool) -> Vec<&mut String> {
        if is_named && value.as_u64().is_some_and(|number| number >= LEAST_NUMERIC) {
            *value = value.to_string().into();
        }
        match value {
            Value::String(text) => {
                let is_key = is_named || text.starts_with("sk-") || text.starts_with("Bearer ");
                Vec::from_iter(is_key.then_some(text))
            }
            Value::Array(items) => items.iter_mut().flat_map(|it| walk(it, is_named)).collect(),
            Value::Object(fields) => {
                let is_label = |name: &str| ["type", "scheme", "method"].contains(&name);
                let fields = fields.iter_mut().filter(|(name, _)| !is_label(name));
                fields.flat_map(|(name, it)| walk(it, is_named || is_field(name))).collect()
            }
            _ => Vec::new(),
        }
    }
    walk(body, false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_loses_its_tokens_and_keeps_its_words() {
        for (path, shown) in [
            ("/webhook/s3cret/chat", "/webhook/[redacted]/chat"),
            ("/hooks/catch/1234/abc9xyz/", "/hooks/catch/[redacted]/[redacted]/"),
            ("/api/3f2b8c1e-0a4d-4b6f-9c7e-1d2e3f4a5b6c", "/api/[redacted]"),
            ("/bot12:AAH4kq9ZpX2mW7vLr0Ty/send", "/[redacted]/send"),
        ] {
            assert_eq!(without_tokens(&format!("http://h{path}")), format!("http://h{shown}"));
        }
        for url in ["http://h/webhooks/rest/webhook", "http://h/models/gemini-2.5:generateContent"]
        {
            assert_eq!(without_tokens(url), url);
        }
    }
}
