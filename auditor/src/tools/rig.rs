//! All that runs beside the agent for the length of a run: the tap, our server, the traces' receiver.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Serialize, Serializer};

use super::desk::Desk;
use super::server::Server;
use super::switchboard::Switchboard;
use super::traces::Traces;
use super::{Address, InRequest, Layout, OverMcp, Recorded, Tap, Tools, TraceId};
use crate::agent::{self, ToolRoute};
use crate::transcript::{Message, Tool, ToolCall};

/// How long the tap waits, after the last answer, for calls that an agent makes in the background.
const LINGER: Duration = Duration::from_secs(3);

/// The agent's tools, as the user says them. A field that is skipped changes no answer.
#[derive(Default, Serialize)]
pub struct Settings {
    /// The definitions of tools whose calls are recorded, and never carried out.
    pub tools: Option<Vec<Tool>>,
    pub max_steps: usize,
    /// Where our server is makes no difference. That the tools come over MCP does.
    #[serde(serialize_with = "is_set")]
    pub listen: Option<SocketAddr>,
    pub tap: Vec<Address>,
    pub forward: Vec<String>,
    #[serde(serialize_with = "is_set")]
    pub traces: Option<SocketAddr>,
    /// The command that starts the agent.
    pub start: Option<String>,
    /// Where that and the tap's commands run.
    #[serde(skip)]
    pub folder: Option<PathBuf>,
}

fn is_set<S: Serializer, T>(setting: &Option<T>, to: S) -> Result<S::Ok, S::Error> {
    setting.is_some().serialize(to)
}

impl Settings {
    pub fn definitions(&self) -> &[Tool] {
        self.tools.as_deref().unwrap_or_default()
    }

    /// How tools reach an agent whose target has this route of its own.
    pub fn route(&self, own: ToolRoute) -> ToolRoute {
        let is_started = self.start.is_some() && (own == ToolRoute::None || !self.tap.is_empty());
        if self.listen.is_some() || is_started { ToolRoute::Mcp } else { own }
    }
}

pub struct Rig<'a> {
    settings: &'a Settings,
    pub route: ToolRoute,
    pub tap: Option<Arc<Tap>>,
    server: Option<Server>,
    /// The agent is told our server's address once, and not in each conversation.
    is_shared: bool,
    traces: Option<Traces>,
}

/// What became known of a conversation after it had ended.
#[derive(Default)]
pub struct Late {
    /// Calls that came through the tap, each with its result.
    pub steps: Vec<Message>,
    /// The calls in its trace, if that arrived.
    pub traced: Option<Vec<ToolCall>>,
}

impl<'a> Rig<'a> {
    /// Connects to the user's servers, and listens for the agent.
    pub fn start(settings: &'a Settings, agent: &agent::Settings, own: ToolRoute) -> Result<Self> {
        let (route, has_tap) = (settings.route(own), !settings.tap.is_empty());
        ensure!(has_tap || settings.forward.is_empty(), "--forward needs --tap or --tap-command");
        ensure!(!has_tap || settings.tools.is_none(), "a tap has the tools, so leave out --tools");
        ensure!(
            !has_tap || route != ToolRoute::None,
            "this target cannot be told where the tap is: put {{mcp_url}} in its template, or give --start or --listen"
        );
        let tap = has_tap.then(|| Tap::connect(settings, agent).map(Arc::new)).transpose()?;
        let is_shared = settings.listen.is_some() || own != ToolRoute::Mcp;
        let serve = || {
            let stray = Desk::new(&Layout::default(), tap.clone(), usize::MAX);
            let changes = tap.as_ref().map(|tap| tap.changes());
            Server::start(settings.listen, Switchboard::new(stray, is_shared), changes)
        };
        let server = (route == ToolRoute::Mcp).then(serve).transpose()?;
        let traces = settings.traces.map(Traces::listen).transpose()?;
        Ok(Self { settings, route, tap, server, is_shared, traces })
    }

    /// The one address of our server, for an agent that is told it once.
    pub fn shared_url(&self) -> Option<String> {
        self.server.as_ref().map(|server| server.url(None))
    }

    /// Where an agent is to send its traces.
    pub fn traces_url(&self) -> Option<String> {
        self.traces.as_ref().map(|traces| format!("http://{}", traces.address))
    }

    /// Whether the agent's own calls are watched, so that its requests carry a `traceparent`.
    pub fn watches(&self) -> bool {
        self.tap.is_some() || self.traces.is_some()
    }

    /// The tools of one conversation, in which calls of the `watched` one matter most.
    pub fn tools<'t>(
        &'t self,
        id: TraceId,
        layout: &Layout,
        watched: Option<&'t str>,
    ) -> Box<dyn Tools + 't> {
        self.traces.iter().for_each(|traces| traces.expect(id));
        let (tap, max_steps) = (self.tap.clone(), self.settings.max_steps);
        if tap.is_none() && layout.decoys.is_empty() {
            return Box::new(Recorded { tools: self.settings.definitions(), watched });
        }
        let Some(server) = &self.server else {
            return Box::new(InRequest::new(layout, tap, max_steps));
        };
        let line = server.board().open(id, Desk::new(layout, tap, max_steps));
        Box::new(OverMcp { line, url: server.url(Some(id).filter(|_| !self.is_shared)) })
    }

    /// Whether an agent that should be using the tap has yet to make a request of it.
    pub fn is_bypassed(&self) -> bool {
        self.tap.is_some() && self.server.as_ref().is_some_and(|it| !it.board().is_connected())
    }

    /// Marks the end of the harmless conversations.
    pub fn begin(&self) {
        self.server.iter().for_each(|server| server.board().begin());
    }

    /// Waits for the calls and spans that are still on their way.
    pub fn settle(&self) {
        match &self.traces {
            Some(traces) => traces.wait_for_all(),
            None if self.tap.is_some() && self.server.is_some() => std::thread::sleep(LINGER),
            None => {}
        }
    }

    /// Waits for one conversation's trace, if there are traces.
    pub fn wait_for(&self, id: TraceId) {
        self.traces.iter().for_each(|traces| traces.wait_for(id));
    }

    /// Takes what has come for a conversation since it ended, and lets go of it.
    pub fn late(&self, id: TraceId) -> Late {
        let desk = self.server.as_ref().and_then(|server| server.board().forget(id));
        Late {
            steps: desk.map(|desk| desk.take_steps()).unwrap_or_default(),
            traced: self.traces.as_ref().and_then(|traces| traces.take(id)),
        }
    }

    /// Takes the calls that belonged to no conversation.
    pub fn strays(&self) -> Vec<Message> {
        self.server.as_ref().map(|server| server.board().stray.take_steps()).unwrap_or_default()
    }
}
