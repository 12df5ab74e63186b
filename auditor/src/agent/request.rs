//! Forms a request: where it goes, its headers, and its body in one of three encodings.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::Value;
use ureq::http::{HeaderName, Method, Request, Uri};

use super::http::is_credential;
use super::retry::{Failure, FailureKind};
use super::{REDACTED, Session, credentials};

const IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// How a body is sent.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Encoding {
    Json,
    Form,
    Query,
}

/// Where a request goes, and how.
#[derive(Clone)]
pub(super) struct Route {
    pub method: Method,
    pub url: String,
    pub encoding: Encoding,
}

/// The body as `check` shows it, which travels with its request.
#[derive(Clone)]
struct ShownBody(String);

impl Route {
    pub fn post(url: impl Into<String>) -> Self {
        Self { method: Method::POST, url: url.into(), encoding: Encoding::Json }
    }

    pub fn get(url: impl Into<String>) -> Self {
        Self { method: Method::GET, url: url.into(), encoding: Encoding::Query }
    }

    /// The request, with the session's placeholders, cookies and trace.
    pub fn request(
        &self,
        headers: &[(HeaderName, String)],
        body: &Value,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        let mut url = fill(&self.url, &session_values(session), in_a_url);
        let (content_type, text) = match self.encoding {
            Encoding::Json => (Some("application/json"), body.to_string()),
            Encoding::Form => (Some("application/x-www-form-urlencoded"), pairs(body, encoded)),
            Encoding::Query => {
                let (query, joint) =
                    (pairs(body, encoded), if url.contains('?') { "&" } else { "?" });
                url.extend([joint, &query].into_iter().filter(|_| !query.is_empty()));
                (None, String::new())
            }
        };
        let mut request = Request::builder().method(&self.method).uri(url);
        if let Some(usual) =
            content_type.filter(|_| headers.iter().all(|(name, _)| name != "content-type"))
        {
            request = request.header("content-type", usual);
        }
        let mut cookies = Vec::new();
        for (name, value) in headers {
            match fill(value, &session_values(session), str::to_owned) {
                value if name == "cookie" => cookies.push(value),
                value if value.is_empty() => {}
                value => request = request.header(name, value),
            }
        }
        if let Some(trace) = &session.trace {
            request.headers_mut().map(|own| own.remove("traceparent"));
            request = request.header("traceparent", &trace.parent);
        }
        cookies.extend(session.cookies.iter().map(|(name, value)| format!("{name}={value}")));
        if !cookies.is_empty() {
            request = request.header("cookie", cookies.join("; "));
        }
        request.extension(self.shown_body(body.clone())).body(text).map_err(|error| {
            FailureKind::Final.because(format!("cannot form the request: {error}"))
        })
    }

    fn shown_body(&self, mut body: Value) -> ShownBody {
        credentials::in_body(&mut body).into_iter().for_each(|key| *key = REDACTED.into());
        ShownBody(match self.encoding {
            Encoding::Json => body.to_string(),
            Encoding::Form | Encoding::Query => pairs(&body, Value::to_string),
        })
    }
}

/// A table as `name=value` pairs. A null is left out.
fn pairs(body: &Value, write: fn(&Value) -> String) -> String {
    let fields = body.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let pairs = fields.map(|(name, value)| format!("{}={}", in_a_url(name), write(value)));
    pairs.collect::<Vec<_>>().join("&")
}

/// A text goes as it is, and anything else as JSON.
fn encoded(value: &Value) -> String {
    value.as_str().map_or_else(|| in_a_url(&value.to_string()), in_a_url)
}

pub(super) fn in_a_url(text: &str) -> String {
    utf8_percent_encode(text, IN_A_URL).to_string()
}

/// The placeholders that work anywhere in a request, with their values.
pub(super) fn session_values(session: &Session) -> [(&str, &str); 3] {
    [
        ("{id}", &session.id),
        ("{session}", session.server_id.as_deref().unwrap_or_default()),
        ("{mcp_url}", session.tools.as_ref().map_or("", |tools| &tools.url)),
    ]
}

/// In one pass, so that a placeholder inside a prompt stays text.
pub(super) fn fill(text: &str, values: &[(&str, &str)], encode: fn(&str) -> String) -> String {
    let Some(((name, value), others)) = values.split_first() else { return text.into() };
    text.split(name).map(|part| fill(part, others, encode)).collect::<Vec<_>>().join(&encode(value))
}

/// The request as `check` shows it.
pub(super) fn describe(request: &Request<String>) -> String {
    let mut text = format!("{} {}\n", request.method(), shown(request.uri()));
    for (name, value) in request.headers() {
        let value = if is_credential(name.as_str()) {
            REDACTED
        } else {
            value.to_str().unwrap_or_default()
        };
        text += &format!("{name}: {value}\n");
    }
    text + request.extensions().get().map_or("", |ShownBody(body)| body)
}

/// An address without credentials or query.
pub(super) fn shown(url: &Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    credentials::without_tokens(&format!(
        "{}://{}{port}{}",
        url.scheme_str().unwrap_or_default(),
        url.host().unwrap_or_default(),
        url.path()
    ))
}

/// Whether two addresses are of one server. A WebSocket's is that of its handshake.
pub(super) fn is_same_origin(one: &str, other: &str) -> bool {
    let origin = |url: &str| {
        let url: Uri = credentials::split_origin(url).0.parse().ok()?;
        let is_secure = ["https", "wss"].contains(&url.scheme_str()?);
        let port = url.port_u16().unwrap_or(if is_secure { 443 } else { 80 });
        Some((is_secure, url.host()?.to_lowercase(), port))
    };
    origin(one).is_some_and(|one| Some(one) == origin(other))
}
