//! The client side of mirage-mcp: it audits an agent from outside, and reports on the result.
//!
//! The stable interfaces are its commands and file formats. This library has no public API.
//! docs/architecture.md is the map.

#![forbid(unsafe_code)]

mod agent;
mod audit;
mod case;
mod cli;
mod dataset;
mod drive;
mod files;
mod guard;
mod import;
mod record;
mod report;
mod scan;
mod score;
mod search;
mod secrets;
mod settings;
mod tools;
mod transcript;
mod users;
mod waiver;
mod workers;

#[doc(hidden)]
pub use cli::main;

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Exit {
    Fine = 0,
    Failed = 1,
    BadInput = 2,
    TooLittleEvidence = 3,
    Interrupted = 130,
}

/// Tells the user something. Whatever an agent put in it stays text.
macro_rules! notice {
    ($($message:tt)*) => {{
        let line = crate::files::inert(&format!("mirage-audit: {}\n", format_args!($($message)*)));
        let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
    }};
}
use notice;

/// Our locks guard no invariant that a panic could break, so a poisoned one is as good as any.
fn lock<T>(shared: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
