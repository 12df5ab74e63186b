//! Drives the real mirage-audit against mock agents on loopback.

mod compare;
mod export;
mod guard;
mod measure;
mod report;
mod run;
mod support;
