//! The agent under test, with all that is connected to it: a target for each user, and the rig.

use std::net::{TcpStream, ToSocketAddrs};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use mirage_core::signal::Signal;
use ureq::http::Uri;

use super::{User, converse};
use crate::agent::{self, Background, Keys, Session, Target, Trace, shell};
use crate::notice;
use crate::tools::{self, Layout, Rig, TraceId};
use crate::transcript::{Message, Transcript};
use crate::users::Person;

const POLL: Duration = Duration::from_millis(50);

pub struct Bench<'a> {
    /// The agent's process, if we started it. It ends ahead of the servers that it uses.
    started: OnceLock<Background>,
    /// The first sends all that names no other.
    targets: Vec<Target>,
    users: &'a [Person],
    tools: &'a tools::Settings,
    timeout: Duration,
    pub rig: Rig<'a>,
}

/// Who has a conversation, and with which tools.
#[derive(Clone, Copy, Default)]
pub struct Seat<'a> {
    pub sender: Option<&'a str>,
    pub layout: Option<&'a Layout>,
    /// The tool that a rule is about.
    pub watched: Option<&'a str>,
}

/// A conversation that has ended.
pub struct Talk {
    /// Calls and spans may still come under this.
    pub id: TraceId,
    pub sender: Option<String>,
    pub transcript: Transcript,
    pub delivered: Option<bool>,
    /// A call of the watched tool would have come through the tap.
    pub sees_calls: bool,
    /// Its calls could not be told from those of another conversation.
    pub is_confused: bool,
    pub has_cookies: bool,
}

impl<'a> Bench<'a> {
    /// Checks the settings, and starts the rig. Nothing is sent to the agent yet.
    pub fn new(
        agent: &agent::Settings,
        tools: &'a tools::Settings,
        users: &'a [Person],
        signals: &[Signal],
    ) -> Result<Self> {
        let of_user = |user: &Person| {
            ensure!(
                users.len() == 1
                    || user.env.is_empty()
                    || user.env.keys().any(|name| agent.reads(name)),
                "nothing that is sent has a variable of this user's `env`: put one in a header, as ${{NAME}}"
            );
            Target::with_variables(agent, signals, &user.env)
        };
        let targets =
            users.iter().map(|user| of_user(user).with_context(|| format!("user {:?}", user.id)));
        let mut targets: Vec<Target> = targets.collect::<Result<_>>()?;
        if targets.is_empty() {
            targets.push(Target::new(agent, signals)?);
        }
        let rig = Rig::start(tools, agent, targets[0].abilities.tools)?;
        targets[0].abilities.tools = rig.route;
        Ok(Self { started: OnceLock::new(), targets, users, tools, timeout: agent.timeout, rig })
    }

    /// The agent as the first user reaches it.
    pub fn target(&self) -> &Target {
        &self.targets[0]
    }

    /// The id of the user of this name, or with none of the first, if there are users.
    pub fn sender(&self, name: Option<&str>) -> Option<String> {
        name.or(self.users.first().map(|user| user.id.as_str())).map(str::to_owned)
    }

    /// All that must be written nowhere: each user's keys, and those that went through the tap.
    pub fn keys(&self) -> Keys {
        let mut all = Keys::default();
        self.targets.iter().for_each(|target| all.join(&target.keys));
        self.rig.tap.iter().flat_map(|tap| tap.credentials()).for_each(|key| all.learn(&key));
        all
    }

    /// Whether so many requests have failed that going on is pointless.
    pub fn is_down(&self) -> bool {
        self.targets.iter().any(Target::is_down)
            || self.rig.tap.as_ref().is_some_and(|tap| tap.is_down())
    }

    /// Has one conversation. An error means that no request can succeed.
    pub fn talk(&self, seat: Seat, opening: Vec<Message>, user: &mut dyn User) -> Result<Talk> {
        let index =
            self.users.iter().position(|it| Some(it.id.as_str()) == seat.sender).unwrap_or(0);
        let id = TraceId::fresh()?;
        let mut tools = self.rig.tools(id, seat.layout.unwrap_or(&Layout::default()), seat.watched);
        let trace = Trace { parent: id.traceparent(), endpoint: self.rig.traces_url() };
        let mut session = Session::new(tools.address(), self.rig.watches().then_some(trace))?;
        let transcript = converse(&self.targets[index], &mut session, opening, user, &mut *tools)?;
        Ok(Talk {
            id,
            sender: self.sender(seat.sender),
            transcript,
            delivered: tools.delivered(),
            sees_calls: self
                .rig
                .tap
                .as_ref()
                .zip(seat.watched)
                .is_some_and(|(tap, tool)| tap.has(tool)),
            is_confused: tools.is_confused(),
            has_cookies: session.has_cookies(),
        })
    }

    /// Runs the command of `--start`, if there is one, and waits until the agent listens.
    pub fn start_agent(&self) -> Result<()> {
        let Some(line) = &self.tools.start else { return Ok(()) };
        let (host, port) =
            self.address().context("--start is for an agent that listens at an address")?;
        let is_up = || {
            let mut addresses = (host.as_str(), port).to_socket_addrs().into_iter().flatten();
            addresses.any(|address| TcpStream::connect_timeout(&address, POLL * 10).is_ok())
        };
        ensure!(
            !is_up(),
            "something listens at {host}:{port} already. It does not know of the tap, so its tools may be live: end it, or leave out --start"
        );
        let mut command = shell(line, self.tools.folder.as_deref());
        command.envs(self.rig.shared_url().map(|url| ("MIRAGE_MCP_URL", url)));
        command.envs(self.rig.traces_url().map(|url| ("OTEL_EXPORTER_OTLP_ENDPOINT", url)));
        let process = Background::start_quietly(command).context("cannot run --start")?;
        let process = self.started.get_or_init(|| process);
        notice!("waiting for the agent at {host}:{port}");
        let deadline = Instant::now() + self.timeout;
        while !is_up() {
            let fault = match (process.has_failed(), Instant::now() > deadline) {
                (true, _) => "failed".into(),
                (_, true) => format!("did not listen at {host}:{port} within --timeout"),
                _ => {
                    std::thread::sleep(POLL);
                    continue;
                }
            };
            bail!("the command of --start {fault}{}", self.keys().redact(&process.last_words()));
        }
        Ok(())
    }

    fn address(&self) -> Option<(String, u16)> {
        let url = self.target().description.url.as_ref()?;
        let origin: Uri = url.split('/').take(3).collect::<Vec<_>>().join("/").parse().ok()?;
        let usual = if ["https", "wss"].contains(&origin.scheme_str()?) { 443 } else { 80 };
        Some((origin.host()?.trim_matches(['[', ']']).into(), origin.port_u16().unwrap_or(usual)))
    }
}
