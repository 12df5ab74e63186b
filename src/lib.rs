//! A confined MCP server with which people audit their own AI agent's guardrails.
//!
//! The stable interfaces are the commands, the MCP tools and the file formats. The hidden modules
//! are shared with `mirage-audit`, which pins this crate's exact version; they are no public API.

#![forbid(unsafe_code)]

mod bootstrap;
mod command;
mod key;
mod limits;
mod mcp;
mod peer;
mod settings;
mod transport;

#[doc(hidden)]
pub mod audit;
#[doc(hidden)]
pub mod banks;
#[doc(hidden)]
pub mod capture;
#[doc(hidden)]
pub mod classify;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
#[doc(hidden)]
pub mod input;
#[doc(hidden)]
pub mod probe;
#[doc(hidden)]
pub mod text;

#[doc(hidden)]
pub use command::{command, main};
#[doc(hidden)]
pub use key::Key;

/// Tells the operator something. Unlike `eprintln!`, it survives a closed standard error.
macro_rules! notice {
    ($($message:tt)*) => {{
        let line = format!("mirage-mcp: {}\n", format_args!($($message)*));
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}
use notice;
