//! What `mirage-mcp` and `mirage-audit` share: probes, the classifier, statistics and the log's
//! record. It opens no file or socket, reads no clock, and draws no random number.
//!
//! Imports point one way: `banks`, `classify`, `voice`, `stance`, `find`, `probe`.
//!
//! This crate is internal to those two programs, which pin its exact version. Its Rust interface
//! may change in any release.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

pub mod banks;
pub mod classify;
mod find;
pub mod input;
mod lexicon;
pub mod log;
pub mod manual;
pub mod probe;
pub mod signal;
mod stance;
pub mod stats;
pub mod subject;
pub mod text;
mod thresholds;
pub mod voice;
mod work;
