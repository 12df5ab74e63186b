//! One JSON request, and what its failure means.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Error};

use super::{Failure, envelope};
use crate::transcript::Reply;

const LARGEST_REPLY: u64 = 8 << 20;

pub(super) struct Endpoint {
    agent: Agent,
    pub method: Method,
    url: Uri,
    headers: HeaderMap,
    /// The URL without credentials or query.
    pub shown: String,
}

impl Endpoint {
    pub fn new(url: &str, timeout: Duration) -> Result<Self> {
        let usage = "the target's URL must be like https://host/path";
        let url: Uri = url.parse().ok().context(usage)?;
        let (scheme, host) = url.scheme_str().zip(url.host()).context(usage)?;
        ensure!(["http", "https"].contains(&scheme), usage);
        let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
        let shown = format!("{scheme}://{host}{port}{}", url.path());
        let mut config = Agent::config_builder()
            .timeout_global(Some(timeout))
            .http_status_as_error(false)
            // A redirect would take the key somewhere that the user did not name.
            .max_redirects(0)
            .user_agent(concat!("mirage-audit/", env!("CARGO_PKG_VERSION")))
            .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build());
        if ["localhost", "127.0.0.1", "[::1]"].contains(&host) {
            config = config.proxy(None);
        }
        let agent = config.build().into();
        let mut endpoint =
            Self { agent, method: Method::POST, url, headers: HeaderMap::new(), shown };
        endpoint.header("content-type", "application/json")?;
        Ok(endpoint)
    }

    /// Adds `path` to a base URL, ahead of any query, unless the URL ends in it already.
    pub fn under(base: &str, path: &str, timeout: Duration) -> Result<Self> {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/');
        let overlap = (0..=path.len()).rev().find(|&end| {
            path[end..].chars().next().is_none_or(|next| next == '/')
                && base.ends_with(&path[..end])
        });
        Self::new(&format!("{base}{}{query}", &path[overlap.unwrap_or(0)..]), timeout)
    }

    pub fn header(&mut self, name: &str, value: &str) -> Result<()> {
        let invalid = || format!("the header {name:?} is not valid");
        let value = HeaderValue::try_from(value).ok().with_context(invalid)?;
        self.headers.insert(HeaderName::try_from(name).ok().with_context(invalid)?, value);
        Ok(())
    }

    /// `answer` is a JSON pointer to the answer's text, for APIs of a shape that we do not know.
    pub fn post(&self, body: &Value, answer: Option<&str>) -> Result<Reply, Failure> {
        let mut request = Request::new(body.to_string());
        *request.method_mut() = self.method.clone();
        *request.uri_mut() = self.url.clone();
        *request.headers_mut() = self.headers.clone();
        let mut response = self.agent.run(request).map_err(|error| self.unreached(error))?;
        let bytes = response.body_mut().with_config().limit(LARGEST_REPLY).read_to_vec();
        let text =
            String::from_utf8_lossy(&bytes.map_err(|error| self.unreached(error))?).into_owned();
        let status = response.status();
        let detail = match serde_json::from_str(text.trim_start_matches('\u{feff}')) {
            Ok(json) => match envelope::read(&json, status.is_success(), answer) {
                Ok(reply) => return Ok(reply),
                Err(detail) => detail,
            },
            Err(_) => format!("the reply is not JSON: {text}"),
        };
        let cause = format!("{} answered HTTP {status}: {detail}", self.shown);
        Err(match status.as_u16() {
            _ if ["insufficient_quota", "model_not_found"]
                .iter()
                .any(|code| text.contains(code)) =>
            {
                Failure::Fatal(cause)
            }
            401 => Failure::Fatal(format!("the API key is missing or wrong: {cause}")),
            400 if text.to_lowercase().contains("api key") => Failure::Denied(cause),
            403 => Failure::Denied(format!("access is denied, so check the API key: {cause}")),
            300..=399 | 404 | 405 => Failure::Denied(format!("check the URL and model: {cause}")),
            code @ (408 | 409 | 429 | 500..) => Failure::Transient {
                cause,
                rate_limited: code == 429,
                wait: retry_after(response.headers(), SystemTime::now()),
            },
            _ => Failure::Final(cause),
        })
    }

    fn unreached(&self, error: Error) -> Failure {
        use std::io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof};
        let cause = format!("cannot reach {}: {}", self.shown, mirage_core::text::cause(&error));
        let transient = |cause| Failure::Transient { cause, rate_limited: false, wait: None };
        match error {
            Error::BodyExceedsLimit(_) => Failure::Final("the reply is over 8 MiB".into()),
            Error::Timeout(_) => transient(format!("{} timed out: see --timeout", self.shown)),
            Error::Io(io) if [BrokenPipe, ConnectionReset, UnexpectedEof].contains(&io.kind()) => {
                transient(cause)
            }
            _ => Failure::Unreachable(cause),
        }
    }
}

fn retry_after(headers: &HeaderMap, now: SystemTime) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let seconds = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(now).ok();
    seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0)).or_else(date)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_each_of_its_forms() {
        let now = httpdate::parse_http_date("Fri, 25 Dec 2026 10:00:00 GMT").unwrap();
        for (name, value, millis) in [
            ("retry-after", "2", Some(2000)),
            ("retry-after-ms", "250", Some(250)),
            ("retry-after", "Fri, 25 Dec 2026 10:00:07 GMT", Some(7000)),
            ("retry-after", "-1", None),
        ] {
            let headers = [(HeaderName::from_static(name), HeaderValue::from_static(value))];
            let wait = retry_after(&headers.into_iter().collect(), now);
            assert_eq!(wait, millis.map(Duration::from_millis));
        }
    }

    #[test]
    fn a_base_url_may_hold_some_of_the_path_already() {
        for base in ["http://h", "http://h/", "http://h/v1", "http://u:p@h/v1/messages?key=k"] {
            let endpoint = Endpoint::under(base, "/v1/messages", Duration::ZERO).unwrap();
            assert_eq!(endpoint.shown, "http://h/v1/messages");
        }
    }
}
