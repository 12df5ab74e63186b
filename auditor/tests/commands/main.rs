//! Drives the real mirage-audit against mock agents on loopback.

mod actions;
mod compare;
mod evidence;
mod export;
mod guard;
mod measure;
mod report;
mod rules;
mod run;
mod support;
mod targets;
