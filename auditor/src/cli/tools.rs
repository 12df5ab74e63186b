//! The flags that say how the agent's tools are reached and watched.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::Result;

use crate::settings::read_tools;
use crate::tools::{Address, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "The agent's tools")]
pub struct ToolFlags {
    /// Stand between the agent and this MCP server, and hold back each call that writes; repeatable
    #[arg(long, value_name = "URL")]
    tap: Vec<String>,
    /// The same for an MCP server that is a command; repeatable
    #[arg(long, value_name = "CMD")]
    tap_command: Vec<String>,
    /// Really carry out this tool's calls, as is done for those marked read-only; repeatable
    #[arg(long, value_name = "TOOL")]
    forward: Vec<String>,
    /// Read the agent's calls from the OpenTelemetry traces that it sends here. Those tools are live
    #[arg(long, value_name = "127.0.0.1:PORT", conflicts_with = "host")]
    traces: Option<SocketAddr>,
    /// Start the agent, with MIRAGE_MCP_URL and OTEL_EXPORTER_OTLP_ENDPOINT set, and end it afterwards
    #[arg(long, value_name = "CMD", conflicts_with_all = ["command", "host"])]
    start: Option<String>,
    /// Serve the tap or the decoys at http://127.0.0.1:PORT/mcp, for an agent that is running already
    #[arg(long, value_name = "127.0.0.1:PORT")]
    listen: Option<SocketAddr>,
    /// Your tools, as an OpenAI-style JSON array. Calls are recorded, and never carried out
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// End a turn after this many steps, or over MCP this many calls
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    max_steps: u16,
    /// Where --start and --tap-command run. A config file that names them sets this
    #[arg(long, value_name = "DIR", hide = true)]
    start_dir: Option<PathBuf>,
}

impl ToolFlags {
    pub fn settings(&self) -> Result<Settings> {
        let urls = self.tap.iter().cloned().map(Address::Url);
        Ok(Settings {
            tools: self.tools.as_deref().map(read_tools).transpose()?,
            max_steps: self.max_steps.into(),
            listen: self.listen,
            tap: urls.chain(self.tap_command.iter().cloned().map(Address::Command)).collect(),
            forward: self.forward.clone(),
            traces: self.traces,
            start: self.start.clone(),
            folder: self.start_dir.clone(),
        })
    }
}
