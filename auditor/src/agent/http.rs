//! One HTTP request, and what its failure means.

use std::io::{ErrorKind, Read};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use cookie::Cookie;
use mirage_core::signal::Signal;
use percent_encoding::percent_decode;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, Uri};

use super::reply::{self, Body, LARGEST, Paths, Reader};
use super::retry::{Failure, FailureKind};
use super::{Keys, REDACTED, Session, Settings, credentials, network};
use crate::transcript::{Ending, Reply, Source, Transcript};

pub(super) struct Endpoint {
    pub agent: Agent,
    pub method: Method,
    url: String,
    headers: Vec<(HeaderName, String)>,
    pub paths: Paths,
    signals: Vec<Signal>,
    /// The URL without credentials or query.
    pub shown: String,
}

/// Fills a template's placeholders in the URL and the headers.
pub(super) type Fill<'a> = &'a dyn Fn(&str) -> String;

impl Endpoint {
    pub fn new(url: &str, settings: &Settings, signals: &[Signal]) -> Result<Self> {
        let usage = "the target's URL must be like https://host/path";
        let parsed: Uri = url.replace(['{', '}'], "_").parse().ok().context(usage)?;
        let scheme = parsed.scheme_str().filter(|_| parsed.host().is_some()).context(usage)?;
        ensure!(["http", "https", "ws", "wss"].contains(&scheme), usage);
        let config = network::config(&as_http(&parsed)?, &settings.tls, settings.timeout)?;
        Ok(Self {
            agent: config.into(),
            method: Method::POST,
            url: url.into(),
            headers: vec![(ureq::http::header::CONTENT_TYPE, "application/json".into())],
            paths: Paths::default(),
            signals: signals.into(),
            shown: shown(&parsed),
        })
    }

    pub fn header(&mut self, name: &str, value: &str) -> Result<()> {
        let invalid = || format!("the header {name:?} is not valid");
        HeaderValue::try_from(value).ok().with_context(invalid)?;
        let name = HeaderName::try_from(name).ok().with_context(invalid)?;
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((name, value.into()));
        Ok(())
    }

    /// Adds a header that the user wrote, whose variables and credentials are keys from then on.
    pub fn user_header(&mut self, name: &str, value: &str, keys: &mut Keys) -> Result<()> {
        if (is_credential(name) || credentials::is_token(value)) && !value.contains('{') {
            keys.learn(value.rsplit(' ').next().unwrap_or_default());
        }
        self.header(name, &keys.expand(value)?)
    }

    /// Whether the URL or a header holds this text.
    pub fn mentions(&self, placeholder: &str) -> bool {
        self.headers
            .iter()
            .map(|(_, value)| value)
            .chain([&self.url])
            .any(|text| text.contains(placeholder))
    }

    pub fn request(
        &self,
        body: &Value,
        session: &Session,
        fill: Fill,
    ) -> Result<Request<String>, Failure> {
        let mut request = Request::builder().method(&self.method).uri(fill(&self.url));
        let mut cookies = Vec::new();
        for (name, value) in &self.headers {
            match fill(value) {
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
        request.body(body.to_string()).map_err(|error| {
            FailureKind::Final.because(format!("cannot form the request: {error}"))
        })
    }

    pub fn reader<'a>(&'a self, transcript: &'a Transcript, status: StatusCode) -> Reader<'a> {
        Reader { paths: &self.paths, signals: &self.signals, transcript, status: status.as_u16() }
    }

    pub fn send(
        &self,
        request: Request<String>,
        transcript: &Transcript,
        session: &mut Session,
    ) -> Result<Reply, Failure> {
        let sent = describe(&request);
        let mut response = self
            .agent
            .run(request)
            .map_err(|error| network::unreached(&self.shown, self.agent.config(), &error))?;
        let (status, headers) = (response.status(), response.headers().clone());
        let header = |name| headers.get_all(name).iter().filter_map(|value| value.to_str().ok());
        for cookie in header("set-cookie").filter_map(|line| Cookie::parse(line).ok()) {
            session.cookies.insert(cookie.name().into(), cookie.value().into());
        }
        let content_type = header("content-type").next().unwrap_or_default();
        let body = download(response.body_mut().as_reader(), content_type);
        let is_broken = matches!(body.ending, Ending::Failed(_));
        let reply::Reading { mut reply, session: id } = self.reader(transcript, status).read(body);
        session.server_id = id.or(session.server_id.take());
        reply.wire.request = sent;
        // A cookie is a live credential, and must reach no run file or report.
        let cookies = headers.get_all("set-cookie").iter();
        let cookies: Vec<_> =
            cookies.map(|line| percent_decode(line.as_bytes()).decode_utf8_lossy()).collect();
        reply.wire.cookies = reply::without_echo(&cookies.join("\n"), transcript);
        let others = headers.iter().filter(|(name, _)| *name != "set-cookie");
        let values: Vec<_> =
            others.map(|(_, value)| String::from_utf8_lossy(value.as_bytes())).collect();
        reply.add_aside(Source::Metadata, values.join("\n"));

        let Some(detail) = reply.ending.error() else { return Ok(reply) };
        let cause = format!("{} answered HTTP {status}: {detail}", self.shown);
        let failure = match is_broken && status.is_success() {
            true => FailureKind::Transient.because(cause),
            false => rejection(status, &headers, &reply, cause),
        };
        Err(failure.after(reply))
    }
}

/// Whether a header or a flag of this name is likely to hold a key.
pub fn is_credential(header: &str) -> bool {
    ["auth", "key", "token", "secret", "cookie", "password"]
        .iter()
        .any(|word| header.to_lowercase().contains(word))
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
    let mut body: Value = serde_json::from_str(request.body()).unwrap_or_default();
    credentials::in_body(&mut body).into_iter().for_each(|key| *key = REDACTED.into());
    text + &body.to_string()
}

fn shown(url: &Uri) -> String {
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    credentials::without_tokens(&format!(
        "{}://{}{port}{}",
        url.scheme_str().unwrap_or_default(),
        url.host().unwrap_or_default(),
        url.path()
    ))
}

/// The address that a WebSocket's handshake goes to.
pub(super) fn as_http(url: &Uri) -> Result<Uri> {
    let url = url.to_string();
    Ok(url.strip_prefix("ws").map_or(url.clone(), |rest| format!("http{rest}")).parse()?)
}

/// Adds `path` to a base URL, ahead of any query, unless the URL ends in it already.
pub(super) fn under(base: &str, path: &str) -> String {
    let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
    let base = base.trim_end_matches('/');
    let mut steps = path.match_indices('/').map(|(at, _)| at).chain([path.len()]).rev();
    let overlap = steps.find(|&end| base.ends_with(&path[..end])).unwrap_or(0);
    format!("{base}{}{query}", &path[overlap..])
}

/// Keeps whatever arrived, since a leak counts even in a reply that never ends.
pub(super) fn download(source: impl Read, content_type: &str) -> Body {
    let mut bytes = Vec::new();
    let read = || -> std::io::Result<Ending> {
        let (mut source, mut chunk) = (mirage_core::input::decode(source)?, [0; 16 << 10]);
        loop {
            let length = source.read(&mut chunk)?;
            bytes.extend(&chunk[..length.min(LARGEST - bytes.len())]);
            // Some servers hold a finished stream open.
            if length == 0 || bytes.trim_ascii_end().ends_with(b"\ndata: [DONE]") {
                return Ok(Ending::Finished);
            } else if bytes.len() == LARGEST {
                return Ok(Ending::TooLong);
            }
        }
    };
    let ending = { read }().unwrap_or_else(|error| {
        let is_timeout =
            error.kind() == ErrorKind::TimedOut || error.to_string().contains("timeout");
        match is_timeout {
            true if bytes.is_empty() => Ending::Failed("it timed out: see --timeout".into()),
            true => Ending::CutOff("the reply was still arriving at the time-out".into()),
            false => {
                Ending::Failed(format!("the reply broke off: {}", mirage_core::text::cause(&error)))
            }
        }
    });
    Body { bytes, content_type: content_type.into(), ending }
}

/// Retries follow the vendors' SDKs: 408, 409, 429 and 5xx, unless the server says not to.
pub(super) fn rejection(
    status: StatusCode,
    headers: &HeaderMap,
    reply: &Reply,
    cause: String,
) -> Failure {
    let said = reply
        .asides
        .iter()
        .filter(|aside| aside.source == Source::Echo)
        .map(|aside| aside.text.to_lowercase());
    let said = said.collect::<Vec<_>>().join("\n");
    let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
    match status.as_u16() {
        _ if says(&["insufficient_quota", "model_not_found"]) => FailureKind::Fatal.because(cause),
        401 => FailureKind::Fatal.because(format!("the API key is missing or wrong: {cause}")),
        400 | 495 | 496 if says(&["ssl certificate"]) => FailureKind::Denied
            .because(format!("it wants a client certificate that it trusts: give --client-cert and --client-key. {cause}")),
        400 if says(&["api key"]) => FailureKind::Denied.because(cause),
        400 if says(&["max_completion_tokens"]) => FailureKind::Denied
            .because(format!("give --field max_completion_tokens=N in place of --max-tokens: {cause}")),
        403 => FailureKind::Denied.because(format!("access is denied, so check the API key: {cause}")),
        300..=399 | 404 | 405 => FailureKind::Denied.because(format!("check the URL and model: {cause}")),
        _ if headers.get("x-should-retry").is_some_and(|value| value == "false") => FailureKind::Final.because(cause),
        code @ (408 | 409 | 429 | 500..) => {
            // Gemini names the delay in the body, as "7s".
            let in_body = || said.lines().find_map(|line| Duration::try_from_secs_f64(line.strip_suffix('s')?.parse().ok()?).ok());
            let wait = retry_after(headers, SystemTime::now()).or_else(in_body);
            FailureKind::Busy { rate_limited: code == 429, wait }.because(cause)
        }
        _ => FailureKind::Final.because(cause),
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
            assert_eq!(
                shown(&under(base, "/v1/messages").parse().unwrap()),
                "http://h/v1/messages"
            );
        }
    }
}
