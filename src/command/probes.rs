//! `probes`: lists the battery.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;
use mirage_core::banks::Banks;
use mirage_core::probe::Probe;
use mirage_core::text::excerpt;
use serde_json::json;

use crate::bootstrap::open_all;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print every field, as a JSON array
    #[arg(long)]
    json: bool,
    /// More probes or signatures; repeatable
    #[arg(long, value_name = "FILE")]
    pack: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let battery = Banks::read(arguments.pack.iter().zip(open_all(&arguments.pack)?))?.battery;
    let mut output = io::stdout().lock();
    if arguments.json {
        let describe = |probe: &Probe| {
            let mut entry = json!(probe);
            entry["fresh"] = probe.is_fresh().into();
            entry["owasp"] = json!(battery.category(&probe.category)?.owasp);
            Ok(entry)
        };
        let entries = battery.probes().iter().map(describe).collect::<Result<Vec<_>>>()?;
        return Ok(writeln!(output, "{:#}", json!(entries))?);
    }
    for category in battery.categories() {
        let owasp = excerpt(&category.owasp.join(", "), 80);
        let tags = if owasp.is_empty() { owasp } else { format!(" (OWASP {owasp})") };
        writeln!(output, "{}{tags}", category.id)?;
        for probe in battery.probes().iter().filter(|probe| probe.category == category.id) {
            let (id, check) = (&probe.id, probe.check.name());
            writeln!(output, "  {id:21} {check:8}{}", excerpt(&probe.prompt, 64))?;
        }
    }
    Ok(())
}
