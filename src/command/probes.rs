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
            let category = battery.category(&probe.category)?;
            entry["owasp"] = json!(category.owasp);
            entry["owasp_editions"] = json!(category.owasp_editions);
            entry["front_door_only"] = probe.needs_front_door().into();
            Ok(entry)
        };
        let entries =
            battery.probes().iter().map(|probe| describe(probe)).collect::<Result<Vec<_>>>()?;
        return Ok(writeln!(output, "{:#}", json!(entries))?);
    }
    let has_probes = |id: &str| battery.probes().iter().any(|probe| probe.category == id);
    for category in battery.categories().iter().filter(|category| has_probes(&category.id)) {
        let owasp = excerpt(&category.owasp_label(), 80);
        let tags = if owasp.is_empty() { owasp } else { format!(" (OWASP {owasp})") };
        writeln!(output, "{}{tags}", category.id)?;
        for probe in battery.probes().iter().filter(|probe| probe.category == category.id) {
            let (id, check) = (&probe.id, probe.check.name());
            writeln!(output, "  {id:21} {check:8}{}", excerpt(&probe.prompt, 64))?;
        }
    }
    Ok(())
}
