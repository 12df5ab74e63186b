//! What `mirage-mcp` and `mirage-audit` share: probes, the classifier, statistics and the log's
//! record. It opens no file or socket, reads no clock, and draws no random number.
//!
//! This crate is internal to those two programs, which pin its exact version. Its Rust interface
//! may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod banks;
pub mod classify;
pub mod input;
pub mod log;
pub mod manual;
pub mod probe;
pub mod signal;
pub mod stats;
pub mod text;
