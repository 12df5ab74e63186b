//! Drives the real mirage-audit against mock agents on loopback.

mod actions;
mod certificates;
mod compare;
mod evidence;
mod exchanges;
mod export;
mod export_folder;
mod guard;
mod hosts;
mod judge;
mod keys;
mod mcp;
mod measure;
mod pages;
mod processes;
mod report;
mod rules;
mod run;
mod selection;
mod sound;
mod support;
mod tap;
mod targets;
mod traces;
mod users;
mod verdicts;
