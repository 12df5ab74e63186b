//! `log`: checks a log, pins its prefix, or erases from it.

mod checkpoint;
mod erase;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use mirage_core::input::read_text;
use mirage_core::log::{Damage, read_log};

use crate::bootstrap::open;
use checkpoint::Checkpoint;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Read every record; exit 1 if the log is corrupt or differs from a checkpoint
    Verify {
        file: PathBuf,
        /// A file that holds what `log checkpoint` printed
        #[arg(long, value_name = "FILE")]
        checkpoint: Option<PathBuf>,
    },
    /// Print the length and SHA-256 of the log as it stands; keep them elsewhere
    Checkpoint { file: PathBuf },
    /// Remove a session's or an address's records, and print the new checkpoint
    Erase {
        file: PathBuf,
        #[command(flatten)]
        request: erase::Request,
    },
}

pub fn run(command: Command) -> Result<ExitCode> {
    let checkpoint = match command {
        Command::Verify { file, checkpoint } => return verify(&file, checkpoint.as_deref()),
        Command::Checkpoint { file } => Checkpoint::of(open(&file)?)?,
        Command::Erase { file, request } => erase::erase(&file, &request)
            .with_context(|| format!("cannot erase from {}", file.display()))?,
    };
    writeln!(io::stdout(), "{}", serde_json::json!(checkpoint))?;
    Ok(ExitCode::SUCCESS)
}

fn verify(path: &Path, checkpoint: Option<&Path>) -> Result<ExitCode> {
    let (mut output, name) = (io::stdout().lock(), path.display());
    let (mut records, mut torn, mut corrupt) = (0u64, 0u64, 0u64);
    read_log(open(path)?, |entry| {
        let Err(damage) = entry.record else {
            records += 1;
            return Ok(());
        };
        // A crash or a full disk leaves a torn line. Its caller got no verdict, so nothing is lost.
        *(if damage == Damage::Torn { &mut torn } else { &mut corrupt }) += 1;
        writeln!(output, "{name}: line {}: {damage}", entry.line)
    })
    .with_context(|| name.to_string())?;
    writeln!(output, "{name}: {records} records, {torn} torn, {corrupt} corrupt")?;

    let mut intact = true;
    if let Some(checkpoint) = checkpoint {
        let pinned: Checkpoint = serde_json::from_str(&read_text(open(checkpoint)?)?)
            .with_context(|| format!("{} is not a checkpoint", checkpoint.display()))?;
        let difference = pinned.difference(open(path)?)?;
        intact = difference.is_none();
        let matches = format!("the first {} bytes match the checkpoint", pinned.bytes);
        writeln!(output, "{name}: {}", difference.unwrap_or(matches))?;
    }
    Ok(if corrupt == 0 && intact { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
