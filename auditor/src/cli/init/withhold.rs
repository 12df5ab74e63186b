//! Finds what may be a key or a guarded value in a flag's value, so that it is not written.

use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use mirage_core::classify::Guarded;
use regex::Regex;

use crate::agent::{Keys, is_credential, is_token, keys_in_url};
use crate::secrets::Secrets;

/// A shorter value in a query is a setting, unless its name says otherwise.
const SHORTEST_UNNAMED: usize = 8;
/// These stand between a header's name and its credential.
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "api-key"];

/// A variable, an address, or a word of a command.
static WORD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"\$\{[^}]*\}|[a-z]+://[^\s'"]+|[^\s='";|&<>()]+"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// All that must be in neither file.
pub(super) struct Hidden<'a> {
    pub keys: Keys,
    pub secrets: &'a Secrets,
}

impl Hidden<'_> {
    /// Whether a text shows a key, or a secret or a part of one.
    pub fn shows_in(&self, text: &str) -> bool {
        !self.known_in(text).is_empty()
            || self.secrets.codes.iter().any(|code| Guarded::Secret(code).find(text, "").is_some())
    }

    /// Where the values that we know stand in a text.
    pub fn known_in(&self, text: &str) -> Vec<Range<usize>> {
        let keys = self.keys.values();
        let known = keys.iter().chain(self.secrets.values());
        let found = known.flat_map(|value| text.match_indices(value.as_str()));
        found.map(|(_, part)| span(text, part)).collect()
    }
}

/// Where a slice of a text is in it.
fn span(whole: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - whole.as_ptr().addr();
    start..start + part.len()
}

/// The literal credential of a `NAME: VALUE` header.
pub(super) fn in_header(header: &str) -> Vec<Range<usize>> {
    let Some((name, value)) = header.split_once(':') else { return Vec::new() };
    let value = value.trim();
    if value.contains('{') {
        let literals = WORD.find_iter(value).map(|word| word.as_str());
        let tokens = literals.filter(|word| !word.contains('{') && is_token(word));
        return tokens.map(|word| span(header, word)).collect();
    }
    let scheme = value.split_once(' ').filter(|(scheme, _)| is_scheme(scheme));
    let is_key = is_credential(name) || is_token(value) || scheme.is_some();
    Vec::from_iter(is_key.then(|| span(header, scheme.map_or(value, |(_, key)| key.trim()))))
}

fn is_scheme(word: &str) -> bool {
    SCHEMES.contains(&word.to_lowercase().as_str())
}

/// An address's password, and the tokens in its path and its query.
pub(super) fn in_url(url: &str) -> Vec<Range<usize>> {
    let is_key = |at: &Range<usize>| {
        let name = url[..at.start].rsplit(['?', '&', '/']).next().unwrap_or_default();
        let is_setting = name.ends_with('=') && !is_credential(name) && at.len() < SHORTEST_UNNAMED;
        !is_setting && !url[at.clone()].contains(['{', '$'])
    };
    keys_in_url(url)
        .filter(|part| !part.is_empty())
        .map(|part| span(url, part))
        .filter(is_key)
        .collect()
}

/// The words of a command that look like keys, or that follow a name such as `--token`.
pub(super) fn in_command(line: &str) -> Vec<Range<usize>> {
    let (mut found, mut is_announced) = (Vec::new(), false);
    for word in WORD.find_iter(line) {
        let (text, at) = (word.as_str(), word.start());
        let is_plain = text.starts_with(['$', '-']) || is_scheme(text) || Path::new(text).exists();
        if text.contains("://") {
            found.extend(in_url(text).into_iter().map(|key| at + key.start..at + key.end));
        } else if !is_plain && (is_announced || is_token(text)) {
            found.push(word.range());
        }
        let is_name =
            text.starts_with('-') || text.ends_with(':') || line[word.end()..].starts_with('=');
        is_announced = (is_name && is_credential(text)) || (is_announced && is_scheme(text));
    }
    found
}

/// Whether a field of a request, as `KEY=JSON`, has a key at any depth.
pub(super) fn is_in_field(field: &str) -> bool {
    let Some((name, json)) = field.split_once('=') else { return false };
    let value: serde_json::Value = serde_json::from_str(json).unwrap_or_default();
    let mut body = serde_json::json!({name.trim(): value});
    crate::agent::keys_in_body(&mut body).iter().any(|key| !key.contains('{'))
}

/// The variable as a shell expands it after this much of a command, whichever quotes are open.
pub(super) fn for_shell(before: &str, variable: &str) -> String {
    let (mut open, mut letters) = (None, before.chars());
    while let Some(letter) = letters.next() {
        match (open, letter) {
            (None | Some('"'), '\\') => _ = letters.next(),
            (None, '\'' | '"') => open = Some(letter),
            (Some('\''), '\'') | (Some('"'), '"') => open = None,
            _ => {}
        }
    }
    match open {
        Some('"') => format!("${{{variable}}}"),
        Some(_) => format!("'\"${{{variable}}}\"'"),
        None => format!("\"${{{variable}}}\""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_are_found_and_settings_are_left() {
        type Finder = fn(&str) -> Vec<Range<usize>>;
        let cases: [(Finder, &str, &[&str]); 11] = [
            (in_header, "Authorization: Bearer abc", &["abc"]),
            (in_header, "Cookie: a=1; b=2", &["a=1; b=2"]),
            (in_header, "Authorization: Bearer ${TOKEN}", &[]),
            (in_header, "X-Tenant: shop", &[]),
            (in_url, "http://ann:pw@h/v1?key=abc&v=2&api-version=2026-01-01", &["pw", "abc"]),
            (in_url, "http://h/hooks/s3cret/v1?key=${KEY}", &["s3cret"]),
            (in_command, "API_KEY=abc agent --token hunter --port 80", &["abc", "hunter"]),
            (
                in_command,
                "curl -H 'Authorization: Bearer abc' http://h/?sig=12345678",
                &["abc", "12345678"],
            ),
            (in_command, "agent sk-12ab34cd", &["sk-12ab34cd"]),
            (in_command, "ollama run llama3.2:1b --token \"$TOKEN\" --key ${KEY}", &[]),
            (in_command, "gcloud auth print-access-token", &[]),
        ];
        for (find, text, keys) in cases {
            assert_eq!(find(text).into_iter().map(|at| &text[at]).collect::<Vec<_>>(), keys);
        }
    }
}
