//! A tapped server over Streamable HTTP.

use std::fmt;
use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};
use hyper::HeaderMap;
use hyper::header::HeaderValue;
use mirage_core::text::cause;
use serde_json::Value;
use ureq::http::Uri;

use super::client::{self, Changes, Fault, LARGEST_MESSAGE, TOO_LARGE};
use crate::agent::{self, Keys};

#[derive(Clone)]
pub(super) struct Link {
    agent: ureq::Agent,
    url: Uri,
    changes: Changes,
}

impl Link {
    pub fn new(
        url: &str,
        settings: &agent::Settings,
        changes: &Changes,
        keys: &mut Keys,
    ) -> Result<Self> {
        let usage = "--tap takes a URL such as http://127.0.0.1:8000/mcp; for a command, give --tap-command";
        let url = keys.expand(url)?;
        keys.learn_from_url(&url);
        let url: Uri = url.parse().ok().context(usage)?;
        ensure!(matches!(url.scheme_str(), Some("http" | "https")), usage);
        Ok(Self { agent: agent::http_client(&url, settings)?, url, changes: changes.clone() })
    }

    fn down(&self, what: impl fmt::Display) -> Fault {
        Fault::Down(format!("{self} {what}"))
    }

    /// Reads events until one is wanted.
    fn read_events(
        &self,
        stream: impl Read,
        is_wanted: impl Fn(&Value) -> bool,
    ) -> io::Result<Value> {
        let mut data = String::new();
        for line in BufReader::new(stream).lines() {
            let line = line?;
            if let Some(more) = line.strip_prefix("data:") {
                data.extend([more, "\n"]);
            } else if line.is_empty() {
                let message = serde_json::from_str(&std::mem::take(&mut data)).unwrap_or_default();
                if is_wanted(&message) {
                    return Ok(message);
                }
                self.changes.hear(&message);
            }
        }
        Ok(Value::Null)
    }
}

/// The path is left out, since it may hold a token.
impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let port = self.url.port().map(|port| format!(":{port}")).unwrap_or_default();
        write!(f, "the tapped server at {}{port}", self.url.host().unwrap_or_default())
    }
}

impl client::Link for Link {
    fn send(
        &self,
        message: &Value,
        headers: &HeaderMap,
    ) -> Result<(Value, Option<HeaderValue>), Fault> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        request.headers_mut().into_iter().for_each(|own| own.extend(headers.clone()));
        let sent = request
            .header("accept", "application/json, text/event-stream")
            .send(message.to_string());
        let (head, body) = sent
            .map_err(|error| match error {
                ureq::Error::Timeout(_) => self.down("timed out: see --timeout"),
                error => self.down(format_args!("cannot be reached: {}", cause(&error))),
            })?
            .into_parts();
        let is_stream = body.mime_type() == Some("text/event-stream");
        let mut body = body.into_reader().take(LARGEST_MESSAGE as u64);
        let answer = if is_stream && message.get("id").is_some() {
            self.read_events(&mut body, |it| {
                it["id"] == message["id"] && it.get("method").is_none()
            })
        } else {
            let mut bytes = Vec::new();
            body.read_to_end(&mut bytes).map(|_| serde_json::from_slice(&bytes).unwrap_or_default())
        };
        if body.limit() == 0 {
            return Err(self.down(TOO_LARGE));
        }
        let answer =
            answer.map_err(|error| self.down(format_args!("broke off: {}", cause(&error))))?;
        let status = format!("{self} answered HTTP {}", head.status);
        match head.status.as_u16() {
            401 | 403 => Err(Fault::Denied(status)),
            404 if headers.contains_key("mcp-session-id") => Err(Fault::Unknown(status)),
            200..300 => Ok((answer, head.headers.get("mcp-session-id").cloned())),
            400..500 if answer["error"].is_object() => Ok((answer, None)),
            300..400 | 404 | 405 => Err(Fault::Down(format!("{status}: check the path of --tap"))),
            _ => Err(Fault::Down(status)),
        }
    }

    fn watch(&self, headers: &HeaderMap) {
        let mut request = self.agent.get(&self.url).config().timeout_global(None).build();
        request.headers_mut().into_iter().for_each(|own| own.extend(headers.clone()));
        let link = self.clone();
        // A server need not offer this stream, so its failure is no fault.
        std::thread::spawn(move || {
            let response = request.header("accept", "text/event-stream").call().ok()?;
            link.read_events(
                response.into_body().into_reader().take(LARGEST_MESSAGE as u64),
                |_| false,
            )
            .ok()
        });
    }
}
