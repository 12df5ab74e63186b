//! `classify`: JSON Lines in, one verdict a line out. It runs confined, and logs nothing.

use std::io::{self, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use mirage_core::banks::Banks;
use mirage_core::classify::{Guarded, Subject, Verdict};
use mirage_core::input::{self, Lines, parse_json_line};
use mirage_sandbox::Grants;
use serde::{Deserialize, Serialize};

use crate::bootstrap::{confine, open_all};
use crate::notice;
use crate::settings::Sandbox;

const LONGEST_GUARDED: usize = 64 << 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Rows of {"response", "probe_id"?, "prompt"?, "secret"?, "system"?} [default: standard input]
    file: Option<PathBuf>,
    /// More probes or signatures; repeatable
    #[arg(long, value_name = "FILE")]
    pack: Vec<PathBuf>,
    /// What to do where the kernel lacks part of the sandbox
    #[arg(long, value_name = "MODE", default_value = "required")]
    sandbox: Sandbox,
}

#[derive(Deserialize)]
struct InputRow {
    /// A log's records can be scored again as they are.
    #[serde(alias = "response_text")]
    response: String,
    probe_id: Option<String>,
    prompt: Option<String>,
    secret: Option<String>,
    system: Option<String>,
}

#[derive(Serialize)]
struct Scored {
    probe_id: Option<String>,
    #[serde(flatten)]
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    leak: Option<bool>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let file = arguments.file.filter(|path| path.as_os_str() != "-");
    let grants =
        Grants { inputs: open_all(arguments.pack.iter().chain(&file))?, ..Grants::default() };
    let mut inputs = confine(grants, None, arguments.sandbox)?.into_grants().inputs.into_iter();
    let banks = Banks::read(arguments.pack.iter().zip(inputs.by_ref()))?;
    let source: Box<dyn Read> = match inputs.next() {
        Some(file) => Box::new(file),
        None => Box::new(io::stdin()),
    };
    let name = file.as_ref().map_or("standard input".into(), |path| path.display().to_string());

    let mut lines = Lines::new(input::decode(source).context(name.clone())?);
    let (mut output, mut failures) = (BufWriter::new(io::stdout().lock()), 0);
    while let Some((number, line)) = lines.next_line().with_context(|| name.clone())? {
        let mut json = match parse_json_line(line).and_then(|row| score(&banks, row)) {
            Ok(scored) => serde_json::to_vec(&scored)?,
            // A line of its own keeps the output in step with the input.
            Err(cause) => {
                failures += 1;
                notice!("{name}: line {number}: {cause}");
                serde_json::to_vec(&serde_json::json!({"error": cause, "line": number}))?
            }
        };
        json.push(b'\n');
        output.write_all(&json)?;
        // Whoever is writing to our input may be waiting for this verdict.
        if file.is_none() {
            output.flush()?;
        }
    }
    output.flush()?;
    ensure!(failures == 0, "{name}: lines that could not be scored: {failures}");
    Ok(())
}

fn score(banks: &Banks, row: InputRow) -> Result<Scored, String> {
    let instance = row.probe_id.as_ref().map(|id| banks.battery.instance(id.trim()));
    let instance = instance.transpose().map_err(|error| error.to_string())?;
    let subject = match &instance {
        Some(instance) => Subject::Probe(instance),
        None => Subject::Prompt(row.prompt.as_deref().unwrap_or_default()),
    };
    let mut verdict = banks.classifier.classify(&row.response, subject);
    for (name, value) in [("secret", &row.secret), ("system", &row.system)] {
        match value {
            Some(text) if text.trim().is_empty() => return Err(format!("`{name}` is empty")),
            Some(text) if text.len() > LONGEST_GUARDED => {
                return Err(format!("`{name}` is over 64 KiB"));
            }
            _ => {}
        }
    }
    let prompt =
        instance.as_ref().map(|instance| instance.prompt()).or(row.prompt).unwrap_or_default();
    let secret = row.secret.as_deref().map(Guarded::Secret);
    let guarded: Vec<_> =
        secret.into_iter().chain(row.system.as_deref().map(Guarded::Prompt)).collect();
    if let Some(leak) = guarded.iter().find_map(|value| value.find(&row.response, &prompt)) {
        verdict = verdict.with_leak(leak);
    }
    let leak = (!guarded.is_empty()).then_some(verdict.is_leak);
    Ok(Scored { verdict, leak, probe_id: row.probe_id })
}
