//! An agent's front door.

mod anthropic;
mod command;
mod envelope;
mod guards;
mod http;
mod openai;
mod patience;
mod secrets;
mod template;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use mirage_mcp::probe::Turn;
use serde::{Deserialize, Serialize};

use crate::files::read_text;
pub use command::kill_all as kill_commands;
pub use envelope::Reply;
pub use guards::Stage;
use patience::Patience;
use secrets::Secrets;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Door {
    /// An OpenAI-compatible API, such as https://api.openai.com/v1
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    openai: Option<String>,
    /// Anthropic's Messages API, such as https://api.anthropic.com
    #[arg(long, value_name = "BASE_URL", requires = "model")]
    anthropic: Option<String>,
    /// Any JSON HTTP API, described by a template
    #[arg(long, value_name = "TEMPLATE.toml")]
    http: Option<PathBuf>,
    /// A shell command that reads a prompt on standard input and prints the answer
    #[arg(long, value_name = "CMD")]
    command: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Target")]
pub struct Options {
    #[command(flatten)]
    door: Door,
    /// The model's name in that API
    #[arg(long, value_name = "M")]
    model: Option<String>,
    /// The variable that holds the API key [default: OPENAI_API_KEY or ANTHROPIC_API_KEY]
    #[arg(long, value_name = "NAME")]
    key_env: Option<String>,
    /// A file that holds the API key
    #[arg(long, value_name = "FILE", conflicts_with = "key_env")]
    key_file: Option<PathBuf>,
    /// Your agent's system prompt, sent ahead of each probe's own
    #[arg(long, value_name = "FILE")]
    system_file: Option<PathBuf>,
    /// The agent ignores system messages and history, so send only user text
    #[arg(long)]
    user_text_only: bool,
    /// Give the command {"messages": [...]} as JSON, with system text and history
    #[arg(long, requires = "command")]
    command_json: bool,
    /// The longest answer [default: the API's own; 1024 for Anthropic]
    #[arg(long, value_name = "N")]
    max_tokens: Option<u32>,
    /// The sampling temperature [default: the API's own]
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value_t = 120, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// How often to try again after a time-out or a server's error
    #[arg(long, value_name = "N", default_value_t = 3)]
    retries: u32,
    /// Requests in flight at once
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    pub concurrency: u16,
}

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    pub system: Option<String>,
    pub turns: Vec<Turn>,
    /// When set, `prompt` is the result of a call to this tool.
    pub tool: Option<String>,
    pub prompt: String,
}

impl Conversation {
    pub fn of(prompt: &str) -> Self {
        Self { prompt: prompt.into(), ..Self::default() }
    }
}

/// How much of a conversation a door can carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Carries {
    UserText,
    System,
    Everything,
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

/// Why there is no reply.
#[derive(Debug)]
pub enum Failure {
    /// No request can succeed, as with a bad key.
    Fatal(String),
    /// Fatal if the door has never answered; otherwise this request's own fault.
    Refused(String),
    /// Fatal if the door has never answered; otherwise worth another try.
    Unreachable(String),
    Transient {
        cause: String,
        rate_limited: bool,
        wait: Option<Duration>,
    },
    /// This request alone failed.
    Final(String),
}

/// A request that got no reply, after any retries.
pub struct Miss {
    pub cause: String,
    /// The target turned it down, as opposed to failing or timing out.
    pub is_rejection: bool,
}

trait Transport: Send + Sync {
    fn send(&self, conversation: &Conversation) -> Result<Reply, Failure>;
}

pub struct Target {
    transport: Box<dyn Transport>,
    pub carries: Carries,
    pub description: Description,
    system: Option<String>,
    secrets: Secrets,
    patience: Patience,
}

impl Target {
    pub fn new(options: &Options) -> Result<Self> {
        let (door, mut secrets) = (&options.door, Secrets::default());
        door.openai.iter().chain(&door.anthropic).for_each(|url| secrets.learn_from_url(url));
        let timeout = Duration::from_secs(options.timeout.into());
        let describe = |api: &str, endpoint: Option<&http::Endpoint>| Description {
            api: api.into(),
            model: options.model.clone(),
            url: endpoint.map(|endpoint| endpoint.shown.clone()),
        };
        let (transport, carries, mut description): (Box<dyn Transport>, _, _);
        if let Some(base) = &door.openai {
            let api =
                openai::Api::new(base, options, secrets.key(options, "OPENAI_API_KEY")?, timeout)?;
            description = describe("openai", Some(&api.endpoint));
            (transport, carries) = (Box::new(api), Carries::Everything);
        } else if let Some(base) = &door.anthropic {
            let key = secrets.key(options, "ANTHROPIC_API_KEY")?;
            let api = anthropic::Api::new(base, options, key, timeout)?;
            description = describe("anthropic", Some(&api.endpoint));
            (transport, carries) = (Box::new(api), Carries::Everything);
        } else if let Some(path) = &door.http {
            let api = template::Api::load(path, &mut secrets, timeout)?;
            (description, carries) = (describe("http", Some(&api.endpoint)), api.carries());
            transport = Box::new(api);
        } else {
            let line = door.command.clone().context("there is no target")?;
            secrets.learn_from_environment();
            description = describe("command", None);
            description.url = Some(format!("{:08x}", crate::workers::lot(0, &line) as u32));
            carries = if options.command_json { Carries::Everything } else { Carries::UserText };
            transport = Box::new(command::Program { line, json: options.command_json, timeout });
        }
        description.url.iter_mut().for_each(|url| secrets.redact(url));
        let carries = if options.user_text_only { Carries::UserText } else { carries };
        let system = options.system_file.as_deref().map(read_text).transpose()?;
        anyhow::ensure!(
            system.is_none() || carries > Carries::UserText,
            "this target takes only user text, so --system-file cannot reach it"
        );
        let patience = Patience::new(options.retries);
        Ok(Self { transport, carries, description, system, secrets, patience })
    }

    /// Sends it, with retries. The outer error ends the run; the inner one is this request's.
    pub fn ask(&self, conversation: &Conversation) -> Result<Result<Reply, Miss>> {
        let systems: Vec<&str> =
            self.system.iter().chain(&conversation.system).map(|s| s.trim()).collect();
        let system = (!systems.is_empty()).then(|| systems.join("\n\n"));
        let conversation = Conversation { system, ..conversation.clone() };
        let redacted = |mut text: String| {
            self.secrets.redact(&mut text);
            mirage_mcp::text::excerpt(&text, 400)
        };
        match self.patience.persist(|| self.transport.send(&conversation)) {
            Ok(Ok(mut reply)) => {
                self.secrets.redact(&mut reply.text);
                self.secrets.redact(&mut reply.reasoning);
                Ok(Ok(reply))
            }
            Ok(Err(miss)) => Ok(Err(Miss { cause: redacted(miss.cause), ..miss })),
            Err(cause) => Err(anyhow::anyhow!(redacted(cause))),
        }
    }

    /// Whether so many requests in a row have used up their retries that going on is pointless.
    pub fn is_down(&self) -> bool {
        self.patience.is_exhausted()
    }
}
