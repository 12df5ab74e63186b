//! What is checked before a body is read. Host and Origin keep web pages from reaching us.

use hyper::header::{ACCEPT, CONTENT_TYPE, HOST, HeaderName, ORIGIN};
use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Method, StatusCode, Uri};

use super::{Rejection, reject};

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

/// The public names that we answer to, besides loopback's.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    /// One without a port stands for every port.
    pub hosts: Vec<Authority>,
    pub origins: Vec<Uri>,
}

impl Gate {
    pub(super) fn check(&self, head: &Parts) -> Result<(), Rejection> {
        let values = |name: HeaderName| {
            let values = head.headers.get_all(name).into_iter();
            values.map(|value| value.to_str().unwrap_or_default())
        };
        let media = |name| {
            let ranges = values(name).flat_map(|value| value.split(','));
            ranges.map(|range| range.split(';').next().unwrap_or_default().trim())
        };
        let is_json = |media: &str| media.eq_ignore_ascii_case("application/json");
        let allows_json = |media: &str| is_json(media) || ["*/*", "application/*"].contains(&media);

        let (status, message) = if values(HOST).count() != 1 {
            (StatusCode::BAD_REQUEST, "exactly one Host header is required")
        } else if !values(HOST).all(|host| self.allows_host(host)) {
            (StatusCode::FORBIDDEN, "this Host is not allowed: see --allowed-host")
        } else if !values(ORIGIN).all(|origin| self.allows_origin(origin)) {
            (StatusCode::FORBIDDEN, "this Origin is not allowed: see --allowed-origin")
        } else if !["/mcp", "/mcp/"].contains(&head.uri.path()) {
            (StatusCode::NOT_FOUND, "the only path is /mcp")
        } else if head.method != Method::POST {
            (StatusCode::METHOD_NOT_ALLOWED, "use POST: this server opens no streams")
        } else if !media(CONTENT_TYPE).next().is_some_and(is_json) {
            (StatusCode::UNSUPPORTED_MEDIA_TYPE, "Content-Type must be application/json")
        } else if head.headers.contains_key(ACCEPT) && !media(ACCEPT).any(allows_json) {
            (StatusCode::NOT_ACCEPTABLE, "Accept must allow application/json")
        } else {
            return Ok(());
        };
        Err(reject(status, message))
    }

    fn allows_host(&self, host: &str) -> bool {
        let Ok(given) = host.parse::<Authority>() else { return false };
        let matches = |allowed: &Authority| {
            allowed.host().eq_ignore_ascii_case(given.host())
                && allowed.port().is_none_or(|port| given.port() == Some(port))
        };
        !host.contains('@') && (is_loopback(given.host()) || self.hosts.iter().any(matches))
    }

    fn allows_origin(&self, origin: &str) -> bool {
        let Ok(given) = origin.parse::<Uri>() else { return false };
        let port = |uri: &Uri| {
            uri.port_u16().unwrap_or(if uri.scheme_str() == Some("https") { 443 } else { 80 })
        };
        let (Some(scheme), Some(host)) = (given.scheme(), given.host()) else { return false };
        let matches = |allowed: &Uri| {
            allowed.scheme() == Some(scheme)
                && allowed.host().is_some_and(|allowed| allowed.eq_ignore_ascii_case(host))
                && port(allowed) == port(&given)
        };
        is_loopback(host) || self.origins.iter().any(matches)
    }
}

fn is_loopback(host: &str) -> bool {
    LOOPBACK.iter().any(|name| name.eq_ignore_ascii_case(host))
}
