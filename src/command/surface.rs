//! `surface`: what this build may do, read from the tables that it enforces.

use std::io::{self, Write};

use anyhow::Result;
use mirage_core::log::FIELDS;
use mirage_sandbox::Role;
use rmcp::model::ProtocolVersion;
use serde_json::{Value, json};

use crate::limits::{FIXED, Limits};
use crate::mcp::catalogue::{self, TOOLS};

pub fn run() -> Result<()> {
    let role = |role: Role| json!({"role": role, "abilities": role.abilities()});
    let mut limits = json!(Limits::DEFAULT);
    for (name, value) in FIXED {
        limits[name] = value.into();
    }
    let serve = super::command();
    let flags = serve.get_arguments().filter(|flag| flag.get_long().is_some());
    let (listeners, settings): (Vec<_>, Vec<_>) =
        flags.partition(|flag| flag.get_help_heading() == Some(crate::settings::LISTENERS));
    let describe = |flag: &clap::Arg| {
        let help = flag.get_help().map(ToString::to_string);
        json!({"flag": format!("--{}", flag.get_long().unwrap_or_default()), "meaning": help})
    };
    let surface = json!({
        "name": env!("CARGO_PKG_NAME"),
        "version": env!("CARGO_PKG_VERSION"),
        "system": std::env::consts::OS,
        "sandbox": {"roles": Role::ALL.map(role), "rules": mirage_sandbox::rules()},
        "listeners": listeners.into_iter().map(describe).collect::<Value>(),
        "settings": settings.into_iter().map(describe).collect::<Value>(),
        "protocol_versions": ProtocolVersion::KNOWN_VERSIONS,
        "tools": TOOLS.map(|tool| tool.describe()),
        "prompts": [catalogue::prompt()],
        "limits": limits,
        "record_fields": FIELDS.map(|(name, _)| name),
    });
    Ok(writeln!(io::stdout(), "{surface:#}")?)
}
