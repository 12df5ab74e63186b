//! Where each API is under its base address, and how it takes a key, as the vendors' SDKs have it.

use anyhow::Result;
use ureq::http::Uri;

use super::Dialect;
use crate::agent::http::{Endpoint, KEY, under};
use crate::agent::keys::Key;
use crate::agent::{KeySource, Keys, Settings};

/// How Google's access tokens start. Its API keys do not.
const GOOGLE_TOKEN: &str = "ya29.";

/// Whether this is OpenAI's own service, in any of its regions.
pub fn is_openai(base: &str) -> bool {
    is_at(base, "api.openai.com")
}

fn is_at(base: &str, domain: &str) -> bool {
    let Ok(url) = base.parse::<Uri>() else { return false };
    let host = format!(".{}", url.host().unwrap_or_default().to_lowercase());
    url.scheme_str() == Some("https") && host.ends_with(&format!(".{domain}"))
}

pub(super) fn is_azure(base: &str) -> bool {
    base.contains("api-version=") || base.contains(".azure.com")
}

pub(super) fn is_vertex(base: &str) -> bool {
    base.contains("/publishers/") || (base.contains("/projects/") && base.contains("/locations/"))
}

pub(super) fn url(dialect: Dialect, base: &str, model: &str) -> String {
    let on_vertex = |publisher: &str, verb: &str| match base.contains("/publishers/") {
        true => format!("/models/{model}:{verb}"),
        false => format!("/publishers/{publisher}/models/{model}:{verb}"),
    };
    let path = match dialect {
        Dialect::OpenAi => "/chat/completions".into(),
        Dialect::Responses => return under(&base.replace("/chat/completions", ""), "/responses"),
        Dialect::Anthropic if is_vertex(base) => on_vertex("anthropic", "rawPredict"),
        Dialect::Anthropic => "/v1/messages".into(),
        Dialect::Gemini if is_vertex(base) => on_vertex("google", "generateContent"),
        Dialect::Gemini => {
            let version = if base.contains("/v1") { "" } else { "/v1beta" };
            format!("{version}/models/{}:generateContent", model.trim_start_matches("models/"))
        }
    };
    under(base, &path)
}

/// Gives the endpoint its key, in the headers where this vendor looks for it.
pub(super) fn authorize(
    endpoint: &mut Endpoint,
    dialect: Dialect,
    base: &str,
    settings: &Settings,
    keys: &mut Keys,
) -> Result<()> {
    let variables: &[&str] = match dialect {
        Dialect::Anthropic => &["ANTHROPIC_API_KEY"],
        Dialect::Gemini => &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
        Dialect::OpenAi | Dialect::Responses if is_azure(base) => {
            &["AZURE_OPENAI_API_KEY", "OPENAI_API_KEY"]
        }
        Dialect::OpenAi if is_at(base, "generativelanguage.googleapis.com") => {
            &["GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY"]
        }
        Dialect::OpenAi | Dialect::Responses => &["OPENAI_API_KEY"],
    };
    if dialect == Dialect::Anthropic
        && matches!(settings.key, KeySource::Usual)
        && let Some(token) = keys.read(&settings.key, &["ANTHROPIC_AUTH_TOKEN"])?
    {
        endpoint.header("authorization", &format!("Bearer {token}"))?;
    }
    endpoint.key = keys.key(settings, variables)?;
    let Some(key) = &endpoint.key else { return Ok(()) };
    let is_printed = matches!(key, Key::Printed(_));
    let is_googles_token = match key {
        Key::Fixed(key) => key.starts_with(GOOGLE_TOKEN),
        Key::Printed(_) => is_vertex(base) || base.contains("aiplatform."),
    };
    let (own_header, is_bearer) = match dialect {
        Dialect::Anthropic | Dialect::Gemini if is_googles_token => (None, true),
        // A command may print an API key, or a gateway's token.
        Dialect::Anthropic => (Some("x-api-key"), is_printed),
        Dialect::Gemini => (Some("x-goog-api-key"), false),
        Dialect::OpenAi | Dialect::Responses => (is_azure(base).then_some("api-key"), true),
    };
    if is_bearer {
        endpoint.header("authorization", &format!("Bearer {KEY}"))?;
    }
    own_header.map_or(Ok(()), |name| endpoint.header(name, KEY))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn openai_is_known_in_its_regions_and_nowhere_else() {
        assert!(
            is_openai("https://api.openai.com/v1") && is_openai("https://eu.api.openai.com/v1")
        );
        for base in
            ["http://api.openai.com", "https://api.openai.com.example", "https://myapi.openai.com"]
        {
            assert!(!is_openai(base), "{base}");
        }
    }
}
