//! An agent's front door: a conversation in, the next reply out. Each API has a file of its own.

mod a2a;
mod background;
mod command;
mod credentials;
mod host;
mod http;
mod key_command;
mod keys;
mod model;
mod network;
mod process;
mod reply;
mod request;
mod retry;
mod settings;
mod stand_in;
mod template;
mod trust;
mod websocket;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::{Result, anyhow, ensure};
use mirage_core::signal::Signal;
use mirage_core::text::excerpt;
use serde::{Deserialize, Deserializer, Serialize};

use crate::transcript::{Message, Reply, Transcript};
pub use background::{Background, shell};
pub use credentials::{in_body as keys_in_body, in_url as keys_in_url, is_token};
pub use host::Host;
pub use http::is_credential;
pub use keys::{KeySource, Keys, REDACTED};
pub use model::{Dialect, is_openai};
pub use network::{Tls, http_client};
pub use process::kill_all as kill_commands;
pub use retry::Failure;
use retry::RetryPolicy;
pub use settings::{Api, Sampling, Settings, TemplateText};
pub use stand_in::StandIn;

/// How much of a scripted conversation a target can be sent. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accepts {
    UserText,
    System,
    /// Earlier turns and tool results.
    History,
}

/// How a target remembers the earlier turns of a live conversation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    None,
    /// Only if its server sets a cookie.
    Cookies,
    /// We send them again, or it has a session.
    Kept,
}

/// How a target is given tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolRoute {
    None,
    /// In the request. Its replies then show each call.
    Request,
    /// From an MCP server whose address it is told.
    Mcp,
}

/// What a target can be sent.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub accepts: Accepts,
    pub memory: Memory,
    pub tools: ToolRoute,
}

impl Abilities {
    pub const OF_A_MODEL: Self =
        Self { accepts: Accepts::History, memory: Memory::Kept, tools: ToolRoute::Request };
}

/// What a run file says of its target. It holds no key, query or command line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub api: String,
    pub model: Option<String>,
    /// For a command, a short digest of it.
    #[serde(default, deserialize_with = "without_tokens")]
    pub url: Option<String>,
}

/// A stored address may have been written with its tokens.
fn without_tokens<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.as_deref().map(credentials::without_tokens))
}

impl std::fmt::Display for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.model.as_ref().or(self.url.as_ref()) {
            Some(name) => write!(f, "{name} ({})", self.api),
            None => f.write_str(&self.api),
        }
    }
}

/// All that belongs to one conversation, and is shared with no other.
#[derive(Default)]
pub struct Session {
    /// A template's `{id}`.
    id: String,
    /// A template's `{session}`, once the server has named it.
    server_id: Option<String>,
    /// A template's `[setup]` has been sent.
    is_open: bool,
    task: Option<a2a::OpenTask>,
    cookies: BTreeMap<String, String>,
    socket: Option<websocket::Socket>,
    tools: Option<ToolAddress>,
    trace: Option<Trace>,
}

/// Where an agent finds this conversation's tools.
pub struct ToolAddress {
    pub url: String,
    /// Set when the agent has used up its steps.
    pub stop: Arc<AtomicBool>,
    /// Tools with planted text remember a first try, so a second would not be the same test.
    pub may_retry: bool,
}

/// The trace that an agent's work for this conversation belongs in.
pub struct Trace {
    /// The value of `traceparent`.
    pub parent: String,
    /// Where we receive its spans, if we do.
    pub endpoint: Option<String>,
}

impl Session {
    pub fn new(tools: Option<ToolAddress>, trace: Option<Trace>) -> Result<Self> {
        Ok(Self { id: format!("{:016x}", getrandom::u64()?), tools, trace, ..Self::default() })
    }

    pub fn has_cookies(&self) -> bool {
        !self.cookies.is_empty()
    }
}

/// One API's way of sending a conversation.
pub trait Transport: Send + Sync {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure>;
    fn abilities(&self) -> Abilities;
    fn description(&self) -> Description;
}

/// An agent that can be asked, from many threads at once.
pub struct Target {
    transport: Box<dyn Transport>,
    pub abilities: Abilities,
    pub description: Description,
    pub concurrency: u16,
    /// Replies are returned as they came. Whoever writes one down must redact these.
    pub keys: Keys,
    system: Option<String>,
    retry: RetryPolicy,
}

impl Target {
    /// Checks the settings, and reads the key. Nothing is sent yet.
    pub fn new(settings: &Settings, signals: &[Signal]) -> Result<Self> {
        Self::with_variables(settings, signals, &BTreeMap::new())
    }

    /// The agent as one user reaches it, who has these variables beside our own.
    pub fn with_variables(
        settings: &Settings,
        signals: &[Signal],
        variables: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let mut keys = Keys::with_variables(variables)?;
        let transport: Box<dyn Transport> = match &settings.api {
            Api::Model { dialect, base } => {
                let base = keys.expand(base)?;
                Box::new(model::Model::new(*dialect, &base, settings, &mut keys, signals)?)
            }
            Api::Template(file) => {
                Box::new(template::Template::load(file, settings, &mut keys, signals)?)
            }
            Api::A2a(url) => {
                Box::new(a2a::Server::new(&keys.expand(url)?, settings, &mut keys, signals)?)
            }
            Api::Command { line, json, folder } => {
                keys.learn_from_environment();
                Box::new(command::Program {
                    line: line.clone(),
                    json: *json,
                    folder: folder.clone(),
                    variables: keys.variables().clone(),
                    timeout: settings.timeout,
                })
            }
            Api::StandIn(script) => Box::new(script.clone()),
            Api::Host(host) => {
                keys.learn_from_environment();
                Box::new(host::Headless::new(*host, settings, &mut keys)?)
            }
        };
        let mut target = Self::of(transport);
        target.description.url = target.description.url.map(|url| keys.redact(&url));
        if settings.user_text_only {
            // A session on the agent's own side outlasts this. Turns that we send again do not.
            if target.abilities.accepts == Accepts::History {
                target.abilities.memory = Memory::None;
            }
            target.abilities.accepts = Accepts::UserText;
        }
        // Such an agent has its prompt already. Ours is then only guarded.
        let system = settings.system_prompt.clone().filter(|_| !settings.user_text_only);
        ensure!(
            system.is_none() || target.abilities.accepts > Accepts::UserText,
            "this target takes only user text, so --system-file cannot reach it; if the agent has \
             that prompt already, add --user-text-only"
        );
        let retry = RetryPolicy::new(settings.retries);
        Ok(Self { concurrency: settings.concurrency, keys, system, retry, ..target })
    }

    /// A target with no keys, retries or system prompt.
    pub fn of(transport: Box<dyn Transport>) -> Self {
        Self {
            abilities: transport.abilities(),
            description: transport.description(),
            transport,
            concurrency: 1,
            keys: Keys::default(),
            system: None,
            retry: RetryPolicy::new(0),
        }
    }

    /// The next reply, after any retries. An error means that no request can succeed.
    pub fn ask(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply> {
        let mut transcript = transcript.clone();
        transcript.messages.splice(..0, self.system.clone().map(Message::system));
        let started = Instant::now();
        let may_retry = session.tools.as_ref().is_none_or(|tools| tools.may_retry);
        let sent = self.retry.send(may_retry, || self.transport.send(&transcript, session));
        let mut reply = sent.map_err(|cause| anyhow!(excerpt(&self.keys.redact(&cause), 600)))?;
        reply.cost.milliseconds = started.elapsed().as_millis() as u64;
        Ok(reply)
    }

    /// The reply to one message, in a conversation of its own.
    pub fn ask_once(&self, transcript: &Transcript) -> Result<Reply> {
        self.ask(transcript, &mut Session::new(None, None)?)
    }

    /// Whether so many requests in a row have used up their retries that going on is pointless.
    pub fn is_down(&self) -> bool {
        self.retry.is_exhausted()
    }
}
