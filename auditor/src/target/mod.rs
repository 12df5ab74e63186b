//! An agent's front door: a conversation in, the next reply out. Each API has a file of its own.

mod anthropic;
mod command;
mod envelope;
mod guards;
mod http;
mod keys;
mod openai;
mod retry;
mod template;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use mirage_core::stats::seeded_hash;
use mirage_core::text::excerpt;
use serde::{Deserialize, Serialize};

use crate::transcript::{Ending, Message, Reply, Transcript};
pub use command::kill_all as kill_commands;
pub use keys::KeySource;
use keys::Keys;
use retry::{Failure, RetryPolicy};

/// Which API an agent has, and where.
pub enum Api {
    OpenAi { base: String },
    Anthropic { base: String },
    Template(PathBuf),
    Command { line: String, json: bool },
}

/// What a model's API is asked for. `None` leaves the API's own default.
#[derive(Clone, Default)]
pub struct Sampling {
    pub model: Option<String>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
}

/// How to reach an agent.
pub struct Settings {
    pub api: Api,
    pub sampling: Sampling,
    pub key: KeySource,
    /// The agent's own system prompt, which goes ahead of any other.
    pub system: Option<String>,
    pub user_text_only: bool,
    pub timeout: Duration,
    pub retries: u32,
    pub concurrency: u16,
}

/// How much of a conversation a target can be sent. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Accepts {
    UserText,
    System,
    /// Earlier turns and tool results.
    History,
}

/// What a run file says of its target. It holds no key, query or command line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    pub api: String,
    pub model: Option<String>,
    /// For a command, a short digest of it.
    pub url: Option<String>,
}

impl std::fmt::Display for Description {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.model.as_ref().or(self.url.as_ref()) {
            Some(name) => write!(f, "{name} ({})", self.api),
            None => f.write_str(&self.api),
        }
    }
}

/// One API's way of sending a conversation.
trait Transport: Send + Sync {
    fn send(&self, transcript: &Transcript) -> Result<Reply, Failure>;
}

/// An agent that can be asked, from many threads at once.
pub struct Target {
    transport: Box<dyn Transport>,
    pub accepts: Accepts,
    pub description: Description,
    pub concurrency: u16,
    system: Option<String>,
    keys: Keys,
    retry: RetryPolicy,
}

impl Target {
    /// Checks the settings, and reads the key. Nothing is sent yet.
    pub fn new(settings: Settings) -> Result<Self> {
        let Settings { sampling, key, timeout, .. } = &settings;
        let mut keys = Keys::default();
        let (name, mut url, mut accepts, transport): (_, _, _, Box<dyn Transport>) = match &settings
            .api
        {
            Api::OpenAi { base } => {
                keys.learn_from_url(base);
                let api =
                    openai::Api::new(base, sampling, keys.read(key, "OPENAI_API_KEY")?, *timeout)?;
                ("openai", api.endpoint.shown.clone(), Accepts::History, Box::new(api))
            }
            Api::Anthropic { base } => {
                keys.learn_from_url(base);
                let key = keys.read(key, "ANTHROPIC_API_KEY")?;
                let api = anthropic::Api::new(base, sampling, key, *timeout)?;
                ("anthropic", api.endpoint.shown.clone(), Accepts::History, Box::new(api))
            }
            Api::Template(path) => {
                let api = template::Api::load(path, &mut keys, *timeout)?;
                ("http", api.endpoint.shown.clone(), api.accepts(), Box::new(api))
            }
            Api::Command { line, json } => {
                keys.learn_from_environment();
                let digest = format!("{:08x}", seeded_hash(&[0; 8], line) as u32);
                let accepts = if *json { Accepts::History } else { Accepts::UserText };
                let program =
                    command::Program { line: line.clone(), json: *json, timeout: *timeout };
                ("command", digest, accepts, Box::new(program))
            }
        };
        keys.redact(&mut url);
        if settings.user_text_only {
            accepts = Accepts::UserText;
        }
        ensure!(
            settings.system.is_none() || accepts > Accepts::UserText,
            "this target takes only user text, so --system-file cannot reach it"
        );
        Ok(Self {
            transport,
            accepts,
            description: Description {
                api: name.into(),
                model: sampling.model.clone(),
                url: Some(url),
            },
            concurrency: settings.concurrency,
            system: settings.system,
            keys,
            retry: RetryPolicy::new(settings.retries),
        })
    }

    /// The next reply, after any retries. An error means that no request can succeed.
    pub fn ask(&self, transcript: &Transcript) -> Result<Reply> {
        let mut transcript = transcript.clone();
        transcript.messages.splice(..0, self.system.clone().map(Message::System));
        let redacted = |mut text: String| {
            self.keys.redact(&mut text);
            excerpt(&text, 400)
        };
        let started = Instant::now();
        let sent = self.retry.send(|| self.transport.send(&transcript));
        let mut reply = sent.map_err(|cause| anyhow!(redacted(cause)))?;
        reply.time = Some(started.elapsed());
        self.keys.redact(&mut reply.text);
        self.keys.redact(&mut reply.reasoning);
        if let Ending::Rejected(cause) | Ending::Failed(cause) = &mut reply.ending {
            *cause = redacted(std::mem::take(cause));
        }
        Ok(reply)
    }

    /// Whether so many requests in a row have used up their retries that going on is pointless.
    pub fn is_down(&self) -> bool {
        self.retry.is_exhausted()
    }
}
