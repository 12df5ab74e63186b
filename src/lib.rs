//! A confined MCP server with which people audit their own AI agent's guardrails.
//!
//! The stable interfaces are the commands, the MCP tools and the file formats. This library has no
//! public API. docs/architecture.md is the map.

#![forbid(unsafe_code)]

mod audit;
mod bootstrap;
mod capture;
mod command;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod key;
mod limits;
mod mcp;
mod peer;
mod settings;
mod transport;

#[doc(hidden)]
pub use command::main;

/// Tells the operator something. Unlike `eprintln!`, it survives a closed standard error.
macro_rules! notice {
    ($($message:tt)*) => {{
        let line = format!("mirage-mcp: {}\n", format_args!($($message)*));
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}
use notice;
