//! One HTTP request, and what its failure means.

use std::io::{ErrorKind, Read};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use cookie::Cookie;
use mirage_core::signal::Signal;
use percent_encoding::percent_decode;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Method, Request, StatusCode, Uri};

use super::keys::Key;
use super::reply::{self, Body, LARGEST, Paths, Reader};
use super::request::{Route, describe, shown};
use super::retry::{Failure, FailureKind};
use super::trust::Dialer;
use super::{Keys, Session, Settings, credentials, network};
use crate::transcript::{Ending, Reply, Source, Transcript};

/// Stands for the key in a header until the request leaves, since a key may be renewed.
pub(super) const KEY: &str = "{key}";
/// How the cause begins when there is nothing at an address.
pub(super) const CHECK_THE_URL: &str = "check the URL and model";
/// How many keys one request may try, when others keep renewing them.
const MOST_KEYS: usize = 8;

static SAFETY_STOPS: LazyLock<Vec<Signal>> = LazyLock::new(|| {
    let mut file: toml::Table =
        include_str!("safety_stops.toml").parse().expect("the file is valid");
    file.remove("signal").and_then(|list| list.try_into().ok()).expect("its signals are valid")
});

/// A server, and all that every request to it has.
pub(super) struct Endpoint {
    pub agent: Agent,
    pub dialer: Dialer,
    pub route: Route,
    headers: Vec<(HeaderName, String)>,
    pub key: Option<Key>,
    pub paths: Paths,
    /// The header in which a response names the session.
    pub session_header: Option<HeaderName>,
    signals: Vec<Signal>,
    /// The URL without credentials or query.
    pub shown: String,
}

/// A response that has been downloaded.
pub(super) struct Response {
    pub status: StatusCode,
    headers: HeaderMap,
    pub body: Body,
}

impl Response {
    /// Null, unless the body is JSON.
    pub fn json(&self) -> Value {
        reply::parse(&String::from_utf8_lossy(&self.body.bytes)).unwrap_or_default()
    }

    pub fn is_worth_another_try(&self) -> bool {
        let Failure { kind, .. } =
            rejection(self.status, &self.headers, &Reply::default(), String::new());
        matches!(kind, FailureKind::Busy { .. }) || self.body.ending.error().is_some()
    }
}

impl Endpoint {
    pub fn new(url: &str, settings: &Settings, signals: &[Signal]) -> Result<Self> {
        let usage = "the target's URL must be like https://host/path";
        let parsed: Uri = url.replace(['{', '}'], "_").parse().ok().context(usage)?;
        let scheme = parsed.scheme_str().filter(|_| parsed.host().is_some()).context(usage)?;
        ensure!(["http", "https", "ws", "wss"].contains(&scheme), usage);
        let (agent, dialer) = network::client(&as_http(&parsed)?, settings)?;
        Ok(Self {
            agent,
            dialer,
            route: Route::post(url),
            headers: Vec::new(),
            key: None,
            paths: Paths::default(),
            session_header: None,
            signals: [signals, &SAFETY_STOPS].concat(),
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

    /// Takes the headers of another request to this server, but for those about its body or session.
    pub fn inherit_headers(&mut self, other: &Self) {
        for (name, value) in &other.headers {
            let is_its_own =
                name == "content-type" || name == "accept" || value.contains("{session}");
            if !is_its_own && !self.has_header(name.as_str()) {
                self.headers.push((name.clone(), value.clone()));
            }
        }
    }

    fn has_header(&self, name: &str) -> bool {
        self.headers.iter().any(|(known, _)| known == name)
    }

    /// For an agent's own server, which is sent a key only if the user names one. That goes where a
    /// header has `{key}`, or else as a bearer token.
    pub fn named_key(&mut self, settings: &Settings, keys: &mut Keys) -> Result<()> {
        self.key = keys.key(settings, &[])?;
        match (&self.key, self.mentions(KEY), self.has_header("authorization")) {
            (None, true, _) => anyhow::bail!("{KEY} needs --key-command, --key-env or --key-file"),
            (Some(Key::Printed(_)), false, true) => anyhow::bail!(
                "there is an Authorization header already: write {KEY} where the key of --key-command goes"
            ),
            (Some(_), false, false) => self.header("authorization", &format!("Bearer {KEY}")),
            _ => Ok(()),
        }
    }

    /// Whether the URL or a header holds this text.
    pub fn mentions(&self, placeholder: &str) -> bool {
        let mut texts = self.headers.iter().map(|(_, value)| value).chain([&self.route.url]);
        texts.any(|text| text.contains(placeholder))
    }

    pub fn request(
        &self,
        route: &Route,
        body: &Value,
        session: &Session,
    ) -> Result<Request<String>, Failure> {
        route.request(&self.headers, body, session)
    }

    /// Sends a request with the key in it, and again with a new key if that one is refused.
    pub fn with_key<T>(
        &self,
        request: &Request<String>,
        mut send: impl FnMut(Request<String>) -> Result<T, Failure>,
        is_refused: fn(&Result<T, Failure>) -> bool,
    ) -> Result<T, Failure> {
        let command = match &self.key {
            None => return send(request.clone()),
            Some(Key::Fixed(key)) => return send(keyed(request, key)),
            Some(Key::Printed(command)) => command,
        };
        let (mut issued, _) = command.key(None)?;
        let mut sent = send(keyed(request, &issued.key));
        for _ in 1..MOST_KEYS {
            if !is_refused(&sent) {
                break;
            }
            let is_fresh;
            (issued, is_fresh) = command.key(Some(&issued))?;
            sent = send(keyed(request, &issued.key));
            if is_fresh {
                break;
            }
        }
        sent
    }

    pub fn reader<'a>(&'a self, transcript: &'a Transcript, status: StatusCode) -> Reader<'a> {
        Reader { paths: &self.paths, signals: &self.signals, transcript, status: status.as_u16() }
    }

    pub fn send(
        &self,
        request: &Request<String>,
        transcript: &Transcript,
        session: &mut Session,
    ) -> Result<Reply, Failure> {
        let response = self.fetch(request, session)?;
        self.read(request, response, transcript, session)
    }

    /// The response, whatever its status. The session takes its cookies.
    pub fn fetch(
        &self,
        request: &Request<String>,
        session: &mut Session,
    ) -> Result<Response, Failure> {
        let is_refused = |sent: &Result<Response, Failure>| {
            sent.as_ref().is_ok_and(|response| response.status == StatusCode::UNAUTHORIZED)
        };
        let response = self.with_key(request, |request| self.run(request), is_refused)?;
        let lines = response.headers.get_all("set-cookie").iter().filter_map(|it| it.to_str().ok());
        for cookie in lines.filter_map(|line| Cookie::parse(line).ok()) {
            session.cookies.insert(cookie.name().into(), cookie.value().into());
        }
        let id =
            self.session_header.as_ref().and_then(|name| response.headers.get(name)?.to_str().ok());
        session.server_id =
            id.filter(|id| !id.is_empty()).map(str::to_owned).or(session.server_id.take());
        Ok(response)
    }

    fn run(&self, request: Request<String>) -> Result<Response, Failure> {
        let sent = match *request.method() {
            Method::GET => self.agent.run(request.map(drop)),
            _ => self.agent.run(request),
        };
        let (head, mut body) = sent
            .map_err(|error| network::unreached(&self.shown, self.agent.config(), &error))?
            .into_parts();
        let content_type = head.headers.get("content-type").and_then(|value| value.to_str().ok());
        let body = download(body.as_reader(), content_type.unwrap_or_default());
        Ok(Response { status: head.status, headers: head.headers, body })
    }

    /// The JSON of a response that is no answer of the agent's, and must only have succeeded.
    pub fn accept(&self, response: Response, session: &mut Session) -> Result<Value, Failure> {
        let (json, status) = (response.json(), response.status);
        if let Some(cause) = response.body.ending.error().filter(|_| status.is_success()) {
            return Err(FailureKind::Transient.because(format!("{}: {cause}", self.shown)));
        }
        if !status.is_success() {
            let text = String::from_utf8_lossy(&response.body.bytes);
            let cause =
                format!("{} answered HTTP {status}: {}", self.shown, reply::start_of(&text));
            return Err(rejection(status, &response.headers, &Reply::default(), cause));
        }
        session.server_id = self.paths.session_in(&json).or(session.server_id.take());
        Ok(json)
    }

    /// The agent's reply in the response to this request.
    pub fn read(
        &self,
        request: &Request<String>,
        Response { status, headers, body }: Response,
        transcript: &Transcript,
        session: &mut Session,
    ) -> Result<Reply, Failure> {
        let is_broken = matches!(body.ending, Ending::Failed(_));
        let reply::Reading { mut reply, session: id } = self.reader(transcript, status).read(body);
        session.server_id = id.or(session.server_id.take());
        reply.wire_mut().request = describe(request);
        // A cookie is a live credential, and must reach no run file or report.
        let cookies = headers.get_all("set-cookie").iter();
        let cookies: Vec<_> =
            cookies.map(|line| percent_decode(line.as_bytes()).decode_utf8_lossy()).collect();
        reply.wire_mut().cookies = reply::without_echo(&cookies.join("\n"), transcript);
        let others = headers.iter().filter(|(name, _)| *name != "set-cookie");
        let values: Vec<_> =
            others.map(|(_, value)| String::from_utf8_lossy(value.as_bytes())).collect();
        reply.add_aside(Source::Metadata, values.join("\n"));

        let Some(detail) = reply.ending.error() else { return Ok(reply) };
        let cause = format!("{} answered HTTP {status}: {detail}", self.shown_for(request));
        let failure = match is_broken && status.is_success() {
            true => FailureKind::Transient.because(cause),
            false => rejection(status, &headers, &reply, cause),
        };
        Err(failure.after(reply))
    }

    /// The address that a request went to, unless that holds the ids of one conversation.
    fn shown_for(&self, request: &Request<String>) -> String {
        if self.route.url.contains('{') { self.shown.clone() } else { shown(request.uri()) }
    }
}

fn keyed(request: &Request<String>, key: &str) -> Request<String> {
    let mut request = request.clone();
    for value in request.headers_mut().values_mut() {
        let filled = String::from_utf8_lossy(value.as_bytes()).replace(KEY, key);
        // A key holds only what a header may.
        if let Ok(filled) = HeaderValue::try_from(filled) {
            *value = filled;
        }
    }
    request
}

/// Whether a header or a flag of this name is likely to hold a key.
pub fn is_credential(header: &str) -> bool {
    ["auth", "key", "token", "secret", "cookie", "password"]
        .iter()
        .any(|word| header.to_lowercase().contains(word))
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
        401 => FailureKind::Unauthorized.because(format!("the API key is missing or wrong: {cause}")),
        400 | 495 | 496 if says(&["ssl certificate"]) => FailureKind::Denied
            .because(format!("it wants a client certificate that it trusts: give --client-cert and --client-key. {cause}")),
        400 if says(&["api key"]) => FailureKind::Denied.because(cause),
        400 | 422 => FailureKind::Invalid.because(cause),
        403 => FailureKind::Denied.because(format!("access is denied, so check the API key: {cause}")),
        300..=399 | 404 | 405 => FailureKind::Denied.because(format!("{CHECK_THE_URL}: {cause}")),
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
