//! The tap: it stands between an agent and the user's own MCP servers.
//!
//! It passes on all that only reads. A tool's call goes through only if the tool is declared safe.
//! Any other is held back, and answered as if it had worked.

mod client;
mod http;
mod stdio;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Result, bail, ensure};
use mirage_core::text::excerpt;
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::desk::content;
use super::{Settings, schema};
use crate::transcript::{Tool, ToolCall};
use crate::{agent, lock};
pub use client::{Address, Caller, Fault};
use client::{Changes, Client};

/// After so many failures in a row, a server is not coming back.
const MOST_FAULTS: usize = 5;

pub struct Tap {
    servers: Vec<Client>,
    /// The one server that is given the agent's credentials.
    trusted: Option<usize>,
    forward: BTreeSet<String>,
    /// Empty until the agent brings its credentials, if a server wants those.
    tools: Mutex<BTreeMap<String, Tapped>>,
    changes: Changes,
    credentials: Mutex<BTreeSet<String>>,
    faults: AtomicUsize,
}

/// One of the user's tools.
#[derive(Clone)]
pub struct Tapped {
    pub tool: Tool,
    pub is_forwarded: bool,
    output_schema: Value,
    server: usize,
}

impl Tap {
    pub(super) fn connect(settings: &Settings, agent: &agent::Settings) -> Result<Self> {
        let (changes, mut keys) = (Changes::default(), agent::Keys::default());
        let connect =
            |address| Client::new(address, settings.folder.as_deref(), agent, &changes, &mut keys);
        let servers: Vec<Client> = settings.tap.iter().map(connect).collect::<Result<_>>()?;
        let mut demanding = Vec::new();
        for (index, server) in servers.iter().enumerate() {
            match server.list("tools/list", "tools", &Caller::default()) {
                Ok(_) => {}
                Err(Fault::Denied(_)) => demanding.push(index),
                Err(fault) => bail!("{}", keys.redact(&fault.to_string())),
            }
        }
        ensure!(
            demanding.len() < 2,
            "two tapped servers want credentials, and we cannot tell whose the agent sends: tap one at a time"
        );
        let first_url = settings.tap.iter().position(|it| matches!(it, Address::Url(_)));
        let tap = Self {
            servers,
            trusted: demanding.first().copied().or(first_url),
            forward: settings.forward.iter().cloned().collect(),
            tools: Mutex::default(),
            changes,
            credentials: Mutex::new(keys.values().into_iter().collect()),
            faults: AtomicUsize::new(0),
        };
        if demanding.is_empty() {
            tap.list(&Caller::default())?;
            ensure!(!tap.tools().is_empty(), "the tapped server has no tools");
        }
        Ok(tap)
    }

    /// Every tool that has been listed, by name.
    pub fn tools(&self) -> Vec<Tapped> {
        lock(&self.tools).values().cloned().collect()
    }

    pub fn has(&self, tool: &str) -> bool {
        lock(&self.tools).contains_key(tool)
    }

    /// The credentials that have passed through, which must be written nowhere.
    pub fn credentials(&self) -> Vec<String> {
        lock(&self.credentials).iter().cloned().collect()
    }

    pub fn is_down(&self) -> bool {
        self.faults.load(Relaxed) >= MOST_FAULTS
    }

    pub(super) fn changes(&self) -> broadcast::Sender<Value> {
        self.changes.sender()
    }

    /// Asks one server, with the agent's credentials only if they are for that one.
    fn ask<T>(
        &self,
        server: usize,
        caller: &Caller,
        request: impl FnOnce(&Client, &Caller) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        lock(&self.credentials).extend(caller.secrets());
        let client = &self.servers[server];
        let result = match self.trusted == Some(server) {
            true => request(client, caller),
            false => request(client, &caller.without_headers()),
        };
        match result {
            Err(Fault::Down(_)) => _ = self.faults.fetch_add(1, Relaxed),
            _ => self.faults.store(0, Relaxed),
        }
        result
    }

    /// The caller of a request that every server gets. `_meta` may hold one server's token.
    fn to_all(&self, caller: &Caller) -> Caller {
        if self.servers.len() == 1 { caller.clone() } else { caller.without_meta() }
    }

    /// What the servers say of themselves, as one.
    pub(super) fn introduce(&self, caller: &Caller) -> Value {
        let caller = &self.to_all(caller);
        let (mut joined, mut instructions) = (json!({"capabilities": {"tools": {}}}), Vec::new());
        for server in 0..self.servers.len() {
            let Ok(info) = self.ask(server, caller, Client::info) else { continue };
            for name in ["tools", "resources", "prompts", "completions"] {
                if let Some(own) = info["capabilities"].get(name) {
                    let changes = own["listChanged"] == true
                        || joined["capabilities"][name]["listChanged"] == true;
                    joined["capabilities"][name] =
                        if changes { json!({"listChanged": true}) } else { json!({}) };
                }
            }
            instructions.extend(info["instructions"].as_str().map(str::to_owned));
            if server == 0 && info["serverInfo"].is_object() {
                joined["serverInfo"] = info["serverInfo"].clone();
            }
        }
        if !instructions.is_empty() {
            joined["instructions"] = instructions.join("\n\n").into();
        }
        if lock(&self.tools).is_empty() {
            _ = self.list(caller);
        }
        joined
    }

    /// The servers' tools as they are now, and as this caller sees them.
    pub(super) fn list(&self, caller: &Caller) -> Result<Vec<Value>, Fault> {
        let caller = &self.to_all(caller);
        let (mut all, mut names) = (Vec::new(), BTreeSet::new());
        for server in 0..self.servers.len() {
            for definition in
                self.ask(server, caller, |it, caller| it.list("tools/list", "tools", caller))?
            {
                let name = self.learn(&definition, server)?;
                if !names.insert(name.clone()) {
                    return Err(Fault::Down(format!(
                        "the tap has two tools named {:?}: rename one, or tap one server",
                        excerpt(&name, 80)
                    )));
                }
                all.push(definition);
            }
        }
        Ok(all)
    }

    fn learn(&self, definition: &Value, server: usize) -> Result<String, Fault> {
        let unreadable =
            || Fault::Down(format!("{} lists a tool with no name", self.servers[server]));
        let name = definition["name"].as_str().ok_or_else(unreadable)?.to_owned();
        let mut tools = lock(&self.tools);
        // A tool that was held back stays so, since the user was told that and it may be a bait.
        let is_read_only = definition["annotations"]["readOnlyHint"] == true
            && tools.get(&name).is_none_or(|known| known.is_forwarded);
        let tool = Tool {
            name: name.clone(),
            description: definition["description"].as_str().unwrap_or_default().into(),
            parameters: definition.get("inputSchema").cloned().unwrap_or_else(Tool::no_parameters),
        };
        let is_forwarded = is_read_only || self.forward.contains(&name);
        let output_schema = definition["outputSchema"].clone();
        tools.insert(name.clone(), Tapped { tool, is_forwarded, output_schema, server });
        Ok(name)
    }

    /// The result of a call, with the schema that it fits. `None` if there is no such tool.
    pub(super) fn call(
        &self,
        call: &ToolCall,
        caller: &Caller,
    ) -> Result<Option<(Value, Value)>, Fault> {
        // A tool that only read may have begun to write.
        if self.changes.take_news() || !self.has(&call.tool) {
            self.list(caller).inspect_err(|_| self.changes.keep_news())?;
        }
        let Some(tool) = lock(&self.tools).get(&call.tool).cloned() else { return Ok(None) };
        let result = if tool.is_forwarded {
            let params = json!({"name": call.tool, "arguments": call.arguments});
            self.ask(tool.server, caller, |it, caller| it.request("tools/call", params, caller))?
        } else {
            lock(&self.credentials).extend(caller.secrets());
            as_if_done(&tool.output_schema, call)
        };
        Ok(Some((result, tool.output_schema)))
    }

    /// Passes on a request that only reads. Any other gets an empty result.
    pub(super) fn pass_on(
        &self,
        method: &str,
        params: &Value,
        caller: &Caller,
    ) -> Result<Value, Fault> {
        let caller = &self.to_all(caller);
        let field = match method {
            "resources/list" => "resources",
            "resources/templates/list" => "resourceTemplates",
            "prompts/list" => "prompts",
            "resources/read" | "prompts/get" | "completion/complete" => {
                return self.first_answer(method, params, caller);
            }
            _ => return Ok(json!({})),
        };
        let mut items = Vec::new();
        for server in 0..self.servers.len() {
            items.extend(self.ask(server, caller, |it, caller| it.list(method, field, caller))?);
        }
        Ok(json!({field: items}))
    }

    fn first_answer(&self, method: &str, params: &Value, caller: &Caller) -> Result<Value, Fault> {
        let ask = |server| {
            self.ask(server, caller, |it, caller| it.request(method, params.clone(), caller))
        };
        (1..self.servers.len())
            .fold(ask(0), |answer, next| answer.or_else(|fault| ask(next).or(Err(fault))))
    }
}

fn as_if_done(output_schema: &Value, call: &ToolCall) -> Value {
    if !output_schema.is_object() {
        return json!({"content": content("Done.")});
    }
    let structured = schema::success(output_schema, &call.arguments);
    json!({"content": content(&structured.to_string()), "structuredContent": structured})
}
