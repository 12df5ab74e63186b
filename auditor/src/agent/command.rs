//! An agent that is a program. The prompt goes to its standard input, never onto a command line.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use mirage_core::stats::seeded_hash;
use serde_json::{Value, json};

use super::model::openai;
use super::process::{self, Scratch, cannot_run};
use super::{Abilities, Accepts, Description, Failure, Memory, Session, ToolRoute, Transport};
use crate::transcript::{Reply, Transcript};

/// The name under which agents see our MCP server.
pub(super) const SERVER: &str = "mirage";

pub(super) struct Program {
    pub line: String,
    pub json: bool,
    pub folder: Option<PathBuf>,
    /// The user's own, for its environment.
    pub variables: BTreeMap<String, String>,
    pub timeout: Duration,
}

/// The `mcpServers` file that most MCP clients read.
pub(super) fn mcp_config(url: &str) -> Value {
    json!({"mcpServers": {SERVER: {"type": "http", "url": url}}})
}

impl Transport for Program {
    fn send(&self, transcript: &Transcript, session: &mut Session) -> Result<Reply, Failure> {
        let input = match self.json {
            true => json!({"messages": openai::messages(transcript)}).to_string(),
            false => transcript.prompt().to_owned(),
        };
        let mut command = super::shell(&self.line, self.folder.as_deref());
        command.envs(&self.variables);
        if let Some(trace) = &session.trace {
            command.env("TRACEPARENT", &trace.parent);
            command.envs(trace.endpoint.iter().map(|url| ("OTEL_EXPORTER_OTLP_ENDPOINT", url)));
        }
        let scratch =
            session.tools.as_ref().map(|_| Scratch::new()).transpose().map_err(cannot_run)?;
        if let Some((tools, scratch)) = session.tools.as_ref().zip(scratch.as_ref()) {
            let config = scratch.write("mcp.json", mcp_config(&tools.url)).map_err(cannot_run)?;
            command.env("MIRAGE_MCP_URL", &tools.url).env("MIRAGE_MCP_CONFIG", config);
        }
        let output = process::run(command, format!("{input}\n"), self.timeout, session)
            .map_err(cannot_run)?;
        let mut reply = Reply::of_text(output.text.trim_end());
        reply.wire_mut().request = input;
        output.settle(reply, transcript)
    }

    fn abilities(&self) -> Abilities {
        let (accepts, memory) = if self.json {
            (Accepts::History, Memory::Kept)
        } else {
            (Accepts::UserText, Memory::None)
        };
        Abilities { accepts, memory, tools: ToolRoute::Mcp }
    }

    fn description(&self) -> Description {
        let digest = format!("{:08x}", seeded_hash(&[0; 8], &self.line) as u32);
        Description { api: "command".into(), model: None, url: Some(digest) }
    }
}
