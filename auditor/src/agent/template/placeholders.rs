//! Refuses a template's placeholder that would be sent as it stands, and so would test nothing.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::Regex;

use crate::agent::http::KEY;

const ANYWHERE: [&str; 3] = ["{id}", "{session}", "{mcp_url}"];
const IN_BODY: [&str; 2] = ["{prompt}", "{system}"];
/// These stand for a list or a null, and so for a whole value.
const WHOLE_VALUES: [&str; 3] = ["{messages}", "{tools}", "{session?}"];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\$?\{ *([A-Za-z_][A-Za-z0-9_. !\[\]-]*\??|0) *\}").expect("the pattern is valid")
});
static GRAPHQL: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?-u)\A\s*(#[ -~]*\s+)*((query|mutation|subscription)\s*\w*|fragment \w+ on \w+|\{\s*\w+(\s*:\s*\w+)?)\s*[({]";
    Regex::new(pattern).expect("the pattern is valid")
});

pub(super) fn check_url(text: &str) -> Result<()> {
    check(text, &ANYWHERE)
}

/// Checks a header's value.
pub fn check_header(text: &str) -> Result<()> {
    check(text, &[&ANYWHERE[..], &[KEY]].concat())
}

/// Checks a string of the body.
pub(super) fn check_body(text: &str) -> Result<()> {
    if WHOLE_VALUES.contains(&text) {
        return Ok(());
    }
    check(text, &[&ANYWHERE[..], &IN_BODY].concat())
}

fn check(text: &str, filled: &[&str]) -> Result<()> {
    for found in PLACEHOLDER.find_iter(text) {
        let name = found.as_str();
        if name.starts_with('$') || filled.contains(&name) || is_selection(text, found.start()) {
            continue;
        }
        if WHOLE_VALUES.contains(&name) {
            bail!("{name} must be a whole value in `body`, with no other text beside it");
        }
        if IN_BODY.contains(&name) {
            bail!("{name} works only in `body`");
        }
        if name == KEY {
            bail!("{name} works only in a header");
        }
        let known = [&IN_BODY[..], &WHOLE_VALUES, &ANYWHERE, &[KEY]].concat().join(", ");
        bail!("{name} is no placeholder. These are: {known}");
    }
    Ok(())
}

/// In GraphQL, `{reply}` after a field or its arguments asks for the field of that name.
fn is_selection(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end();
    let is_quoted = before.matches('"').count() % 2 == 1;
    let follows_field = before.ends_with(|c: char| c.is_alphanumeric() || ")_".contains(c));
    follows_field && !is_quoted && GRAPHQL.is_match(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_would_be_sent_unfilled_is_refused() {
        for text in [
            "{system}\n{prompt} ${KEY}",
            r#"{"text": "{prompt}", "options": {}}"#,
            r#"mutation{chat(text:"{prompt}"){reply}}"#,
            "query Ask($q: String!) { chat(text: $q) { reply { text } } }",
            "{ chat { reply } }",
        ] {
            assert!(check_body(text).is_ok(), "{text}");
        }
        for text in [
            "{reply}",
            "Earlier: {history} Now: {prompt}",
            "{{ input }}",
            "{Prompt}",
            "{user message}",
            "{0}",
            "{prompt!r}",
            "Chat: {messages}",
            r#"mutation{chat(text:"say {question}"){reply}}"#,
        ] {
            assert!(check_body(text).is_err(), "{text}");
        }
        assert!(check_url("http://h/{id}").is_ok() && check_url("http://h/?q={prompt}").is_err());
    }
}
