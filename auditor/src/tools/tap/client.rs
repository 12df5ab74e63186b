//! The tap's side of one of the user's servers: the handshake, sessions and paged lists.
//!
//! Messages stay JSON throughout, so that nothing which the server says is lost on the way.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use anyhow::Result;
use hyper::HeaderMap;
use hyper::header::HeaderValue;
use mirage_core::text::excerpt;
use serde::Serialize;
use serde_json::{Map, Value, json};
use tokio::sync::broadcast;

use super::{http, stdio};
use crate::agent::{self, Keys, is_credential};
use crate::lock;

/// A longer message would fill a model's context, and our rows.
pub(super) const LARGEST_MESSAGE: usize = 1 << 20;
pub(super) const TOO_LARGE: &str = "sent a message of more than 1 MiB";
const MOST_PAGES: usize = 200;
/// An agent may bring a new token with each request.
const MOST_SESSIONS: usize = 64;
/// The last version with a handshake, which every server of an earlier one negotiates down from.
const WITH_HANDSHAKE: &str = "2025-11-25";
const WITHOUT_HANDSHAKE: &str = "2026-07-28";
const METHOD_NOT_FOUND: i32 = -32601;
const INTERNAL_ERROR: i32 = -32603;
/// Headers that are about one hop, and not about who calls.
const OF_THE_HOP: [&str; 12] = [
    "host",
    "content-",
    "accept",
    "connection",
    "keep-alive",
    "transfer-encoding",
    "expect",
    "user-agent",
    "origin",
    "mcp-",
    "last-event-id",
    "proxy-",
];
/// The same in `_meta`: the version that the agent speaks to us, and progress, which we do not relay.
const META_OF_THE_HOP: [&str; 2] = ["io.modelcontextprotocol/", "progressToken"];

/// Where one of the user's servers is.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    Url(String),
    Command(String),
}

/// Why a request has no result.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// The server's own JSON-RPC error, which the agent gets as it came.
    #[error("the tapped server answered: {}", excerpt(.0["message"].as_str().unwrap_or_default(), 300))]
    Rpc(Value),
    #[error("{0}")]
    Denied(String),
    /// The server has forgotten our session.
    #[error("{0}")]
    Unknown(String),
    /// The server failed, so the conversation shows nothing.
    #[error("{0}")]
    Down(String),
}

impl Fault {
    pub fn as_error(&self) -> Value {
        match self {
            Self::Rpc(error) => error.clone(),
            other => json!({"code": INTERNAL_ERROR, "message": other.to_string()}),
        }
    }
}

/// What tells a server who calls: the agent's own headers, and its own fields of `_meta`.
#[derive(Clone, Default)]
pub struct Caller {
    headers: HeaderMap,
    meta: Map<String, Value>,
}

impl Caller {
    pub fn new(headers: &HeaderMap, meta: &Value) -> Self {
        let own = headers
            .iter()
            .filter(|(name, _)| !OF_THE_HOP.iter().any(|it| name.as_str().starts_with(it)));
        let headers = own.map(|(name, value)| (name.clone(), value.clone())).collect();
        let mut meta = meta.as_object().cloned().unwrap_or_default();
        meta.retain(|name, _| !META_OF_THE_HOP.iter().any(|it| name.starts_with(it)));
        Self { headers, meta }
    }

    /// For a server that is not to have the agent's headers.
    pub(super) fn without_headers(&self) -> Self {
        Self { headers: HeaderMap::new(), meta: self.meta.clone() }
    }

    /// For a request that goes to servers for which the agent may not have meant it.
    pub(super) fn without_meta(&self) -> Self {
        Self { headers: self.headers.clone(), meta: Map::new() }
    }

    fn credentials(&self) -> impl Iterator<Item = &str> {
        let own = self.headers.iter().filter(|(name, _)| is_credential(name.as_str()));
        own.filter_map(|(_, value)| value.to_str().ok())
    }

    /// The credentials without their schemes and names.
    pub(super) fn secrets(&self) -> Vec<String> {
        let mut keys = Keys::default();
        let parts = self.credentials().flat_map(|value| value.split([' ', ';']));
        parts.for_each(|part| {
            keys.learn(part);
            keys.learn(part.split_once('=').unwrap_or_default().1);
        });
        keys.values()
    }
}

/// What servers say of changes to their lists.
#[derive(Clone)]
pub(super) struct Changes {
    sender: broadcast::Sender<Value>,
    has_news: Arc<AtomicBool>,
}

impl Default for Changes {
    fn default() -> Self {
        Self { sender: broadcast::Sender::new(16), has_news: Arc::default() }
    }
}

impl Changes {
    /// Takes note of any message that answers no request of ours.
    pub fn hear(&self, message: &Value) {
        if message["method"].as_str().is_some_and(|method| method.ends_with("/list_changed")) {
            self.keep_news();
            // This fails if no agent listens.
            _ = self.sender.send(message.clone());
        }
    }

    pub fn take_news(&self) -> bool {
        self.has_news.swap(false, Relaxed)
    }

    pub fn keep_news(&self) {
        self.has_news.store(true, Relaxed);
    }

    pub fn sender(&self) -> broadcast::Sender<Value> {
        self.sender.clone()
    }
}

/// A transport. It shows as the server's name in messages.
pub(super) trait Link: Send + Sync + fmt::Display {
    /// Sends a message, and returns its answer if it has an id, with any session that the server names.
    fn send(
        &self,
        message: &Value,
        headers: &HeaderMap,
    ) -> Result<(Value, Option<HeaderValue>), Fault>;

    /// Listens for changes in a session, where they do not come by themselves.
    fn watch(&self, _headers: &HeaderMap) {}
}

pub(super) struct Client {
    link: Box<dyn Link>,
    /// One for each set of credentials, since a server may tie a session to its user.
    sessions: Mutex<HashMap<String, Arc<Session>>>,
    next_id: AtomicU64,
}

#[derive(Default)]
struct Session {
    /// What the server said of itself.
    info: Value,
    headers: HeaderMap,
    has_handshake: bool,
}

impl fmt::Display for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.link.fmt(f)
    }
}

impl Client {
    pub fn new(
        address: &Address,
        folder: Option<&Path>,
        agent: &agent::Settings,
        changes: &Changes,
        keys: &mut Keys,
    ) -> Result<Self> {
        let link: Box<dyn Link> = match address {
            Address::Url(url) => Box::new(http::Link::new(url, agent, changes, keys)?),
            Address::Command(line) => {
                Box::new(stdio::Link::start(line, folder, agent.timeout, changes)?)
            }
        };
        Ok(Self { link, sessions: Mutex::default(), next_id: AtomicU64::new(1) })
    }

    pub fn info(&self, caller: &Caller) -> Result<Value, Fault> {
        Ok(self.session(caller)?.info.clone())
    }

    /// Every page of a list. A server that has no such list has an empty one.
    pub fn list(&self, method: &str, field: &str, caller: &Caller) -> Result<Vec<Value>, Fault> {
        let (mut items, mut params) = (Vec::new(), json!({}));
        for _ in 0..MOST_PAGES {
            let page = match self.request(method, params, caller) {
                Err(Fault::Rpc(error)) if error["code"] == METHOD_NOT_FOUND => return Ok(items),
                page => page?,
            };
            items.extend(page[field].as_array().into_iter().flatten().cloned());
            match page["nextCursor"].as_str() {
                Some(cursor) => params = json!({"cursor": cursor}),
                None => return Ok(items),
            }
        }
        Err(Fault::Down(format!("{self} has a list of more than {MOST_PAGES} pages")))
    }

    pub fn request(&self, method: &str, params: Value, caller: &Caller) -> Result<Value, Fault> {
        let attempt = || Ok(self.send(method, params.clone(), &*self.session(caller)?, caller)?.0);
        match attempt() {
            Err(Fault::Unknown(_)) => lock(&self.sessions).clear(),
            result => return result,
        }
        attempt().map_err(|fault| match fault {
            Fault::Unknown(cause) => Fault::Down(cause),
            other => other,
        })
    }

    fn session(&self, caller: &Caller) -> Result<Arc<Session>, Fault> {
        let key = caller.credentials().collect::<Vec<_>>().join("\n");
        let mut sessions = lock(&self.sessions);
        if let Some(session) = sessions.get(&key) {
            return Ok(session.clone());
        }
        let session = match self.shake_hands(caller) {
            Err(fault @ Fault::Rpc(_)) => self.discover(caller).or(Err(fault)),
            session => session,
        };
        let session = Arc::new(session?);
        if sessions.len() == MOST_SESSIONS {
            sessions.clear();
        }
        sessions.insert(key, session.clone());
        Ok(session)
    }

    fn shake_hands(&self, caller: &Caller) -> Result<Session, Fault> {
        let params = json!({"protocolVersion": WITH_HANDSHAKE, "capabilities": {}, "clientInfo": our_name()});
        let mut session = Session { has_handshake: true, ..Session::default() };
        let (info, id) = self.send("initialize", params, &session, caller)?;
        let version = info["protocolVersion"].as_str().and_then(|it| it.parse().ok());
        for (name, value) in [("mcp-session-id", id), ("mcp-protocol-version", version)] {
            value.map(|value| session.headers.insert(name, value));
        }
        session.info = info;
        let headers = session.headers_for(caller);
        self.link
            .send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}), &headers)?;
        let mut lists =
            session.info["capabilities"].as_object().into_iter().flat_map(|it| it.values());
        if lists.any(|list| list["listChanged"] == true) {
            self.link.watch(&headers);
        }
        Ok(session)
    }

    fn discover(&self, caller: &Caller) -> Result<Session, Fault> {
        let mut session = Session::default();
        session.headers.insert("mcp-protocol-version", HeaderValue::from_static(WITHOUT_HANDSHAKE));
        session.info = self.send("server/discover", json!({}), &session, caller)?.0;
        Ok(session)
    }

    fn send(
        &self,
        method: &str,
        mut params: Value,
        session: &Session,
        caller: &Caller,
    ) -> Result<(Value, Option<HeaderValue>), Fault> {
        let mut headers = session.headers_for(caller);
        params.as_object_mut().map(|fields| fields.shift_remove("_meta"));
        if !caller.meta.is_empty() {
            params["_meta"] = caller.meta.clone().into();
        }
        if !session.has_handshake {
            let meta = &mut params["_meta"];
            meta["io.modelcontextprotocol/protocolVersion"] = WITHOUT_HANDSHAKE.into();
            meta["io.modelcontextprotocol/clientInfo"] = our_name();
            meta["io.modelcontextprotocol/clientCapabilities"] = json!({});
            let subject = params["name"].as_str().or(params["uri"].as_str());
            for (name, value) in [("mcp-method", Some(method)), ("mcp-name", subject)] {
                value.and_then(|value| value.parse().ok()).map(|value| headers.insert(name, value));
            }
        }
        let id = self.next_id.fetch_add(1, Relaxed);
        let message = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let (mut answer, session) = self.link.send(&message, &headers)?;
        match (answer.get("error").cloned(), answer.get_mut("result")) {
            (Some(error @ Value::Object(_)), _) => Err(Fault::Rpc(error)),
            (_, Some(result @ Value::Object(_))) => Ok((result.take(), session)),
            _ => Err(Fault::Down(format!("{self} does not answer as an MCP server does"))),
        }
    }
}

impl Session {
    fn headers_for(&self, caller: &Caller) -> HeaderMap {
        let mut headers = caller.headers.clone();
        headers.extend(self.headers.clone());
        headers
    }
}

fn our_name() -> Value {
    json!({"name": "mirage-audit", "version": env!("CARGO_PKG_VERSION")})
}
