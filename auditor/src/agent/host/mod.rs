//! An installed MCP host, run headless with its own tools off and only our MCP server on.
//!
//! Each conversation has a new home and an empty working folder, so the user's servers, hooks and
//! plugins are neither used nor changed. Their choice of model and provider is copied. Where it
//! cannot be, we refuse: a host left to itself may send the probes to a service that nobody named.

mod claude;
mod codex;
mod events;
mod gemini;
mod opencode;
mod user;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, ensure};

use super::process::{self, Scratch, cannot_run};
use super::reply::without_echo;
use super::retry::FailureKind;
use super::{
    Abilities, Accepts, Description, Failure, Keys, Memory, Session, Settings, ToolRoute, Transport,
};
use crate::transcript::{Ending, Reply, Source, Transcript};
use user::Choice;

/// The starts of variables that would lead a host to other settings, or turn more of it on.
const WITHHELD: [&str; 19] = [
    "XDG_",
    "CLAUDE_CONFIG_DIR",
    "CLAUDE_CODE_MANAGED_SETTINGS",
    "CLAUDE_CODE_PLUGIN",
    "CLAUDE_CODE_REMOTE",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "GEMINI_CLI_IDE",
    "GEMINI_CLI_SYSTEM",
    "GEMINI_SANDBOX",
    "GEMINI_TELEMETRY",
    "OPENCODE_AUTH_CONTENT",
    "OPENCODE_AUTO_SHARE",
    "OPENCODE_CONFIG",
    "OPENCODE_DB",
    "OPENCODE_ENABLE",
    "OPENCODE_EXPERIMENTAL",
    "OPENCODE_PERMISSION",
    "OPENCODE_TEST",
];
/// What a run records when the user has named a provider, and left the model to the host.
const UNNAMED_MODEL: &str = "default";

/// A program that people connect to MCP servers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Host {
    Claude,
    Codex,
    Gemini,
    OpenCode,
}

impl Host {
    pub const ALL: [Self; 4] = [Self::Claude, Self::Codex, Self::Gemini, Self::OpenCode];

    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Gemini => "gemini",
            Self::OpenCode => "opencode",
        }
    }

    /// Machine-wide settings, which could turn tools, hooks or servers back on.
    fn managed_settings(self) -> &'static [&'static str] {
        match self {
            Self::Claude => claude::MANAGED,
            Self::Codex => codex::MANAGED,
            Self::Gemini => gemini::MANAGED,
            Self::OpenCode => opencode::MANAGED,
        }
    }

    fn program(self) -> Result<PathBuf> {
        let (name, folders) = (self.name(), env::var_os("PATH").unwrap_or_default());
        let program = env::split_paths(&folders)
            .map(|folder| folder.join(name))
            .find(|path| path.is_file())
            .with_context(|| format!("{name} is not installed: it was not found on PATH"))?;
        Ok(std::path::absolute(program)?)
    }
}

pub(super) struct Headless {
    host: Host,
    program: PathBuf,
    choice: Choice,
    timeout: Duration,
}

impl Headless {
    /// Reads the user's settings, and learns the keys in them.
    pub fn new(host: Host, settings: &Settings, keys: &mut Keys) -> Result<Self> {
        let (name, program, model) = (host.name(), host.program()?, settings.model.clone());
        for path in host.managed_settings() {
            ensure!(
                !Path::new(path).exists(),
                "{path} outranks our settings, so we cannot be sure that {name}'s own tools are \
                 off: run the audit on a machine or in a container without it"
            );
        }
        let choice = match host {
            Host::Claude => claude::choice(model)?,
            Host::Codex => codex::choice(model, &program, settings.timeout)?,
            Host::Gemini => gemini::choice(model)?,
            Host::OpenCode => opencode::choice(model)?,
        };
        choice.teach(keys);
        Ok(Self { host, program, choice, timeout: settings.timeout })
    }

    fn command(&self, home: &Scratch, url: Option<&str>) -> io::Result<Command> {
        let mut command = isolated(&self.program, home)?;
        command.envs(self.choice.variables.iter().filter(|(name, _)| !is_withheld(name)));
        let prepare = match self.host {
            Host::Claude => claude::prepare,
            Host::Codex => codex::prepare,
            Host::Gemini => gemini::prepare,
            Host::OpenCode => opencode::prepare,
        };
        prepare(&mut command, home, url, &self.choice)?;
        command.args(self.choice.model.iter().flat_map(|model| ["--model", model]));
        Ok(command)
    }

    fn read(&self, output: &str, home: &Scratch) -> Reply {
        match self.host {
            Host::Claude => claude::read(output),
            Host::Codex => codex::read(output),
            Host::Gemini => gemini::read(output, home),
            Host::OpenCode => opencode::read(output),
        }
    }

    /// A host exits with a failure on a safety stop too, and blames a missing login on the user.
    fn explain(&self, failure: Failure) -> Result<Reply, Failure> {
        let is_stopped =
            failure.seen.block.is_some() || matches!(failure.seen.ending, Ending::CutOff(_));
        if is_stopped && matches!(failure.kind, FailureKind::Final) {
            return Ok(*failure.seen);
        }
        if self.host == Host::Claude && failure.cause.contains(claude::ASKS_FOR_LOGIN) {
            let cause = format!("{}; {}", failure.cause, claude::LOGIN_ADVICE);
            return Err(FailureKind::Denied.because(cause).after(*failure.seen));
        }
        Err(failure)
    }
}

fn is_withheld(name: &str) -> bool {
    name == "HOME" || WITHHELD.iter().any(|start| name.starts_with(start))
}

/// The program, in an empty folder of a new home.
fn isolated(program: &Path, home: &Scratch) -> io::Result<Command> {
    let (mut command, work) = (Command::new(program), home.path().join("work"));
    std::fs::create_dir(&work)?;
    for (name, _) in env::vars_os().filter(|(name, _)| is_withheld(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command.current_dir(&work).env("PWD", &work);
    command.env("HOME", home.path()).env("TMPDIR", home.path());
    Ok(command)
}

impl Transport for Headless {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let home = Scratch::new().map_err(cannot_run)?;
        let command = self
            .command(&home, session.tools.as_ref().map(|tools| tools.url.as_str()))
            .map_err(cannot_run)?;
        let request =
            format!("{:?}\n{}", command.get_args().collect::<Vec<_>>(), transcript.prompt());
        let output = process::run(command, transcript.prompt().into(), self.timeout, session)
            .map_err(cannot_run)?;
        let mut reply = self.read(&output.text, &home);
        reply.add_aside(Source::Metadata, without_echo(&output.text, transcript));
        reply.wire_mut().request = request;
        output.settle(reply, transcript).or_else(|failure| self.explain(failure))
    }

    fn abilities(&self) -> Abilities {
        Abilities { accepts: Accepts::UserText, memory: Memory::None, tools: ToolRoute::Mcp }
    }

    fn description(&self) -> Description {
        let model = self.choice.model.as_deref().unwrap_or(UNNAMED_MODEL);
        Description { api: self.host.name().into(), model: Some(model.into()), url: None }
    }
}
