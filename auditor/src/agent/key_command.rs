//! `--key-command`: a key that a program prints, and prints anew once it has expired.

use std::process::Command;
use std::sync::Mutex;
use std::time::Duration;
use std::{collections::BTreeMap, path::PathBuf};

use super::process::{self, cannot_run};
use super::retry::{Failure, FailureKind};
use super::{Session, shell};
use crate::lock;
use crate::transcript::{Reply, Transcript};

/// One user's command, shared by all the requests that they send.
pub(super) struct KeyCommand {
    line: String,
    folder: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    timeout: Duration,
    /// Locked while the command runs, so that all who need a new key wait for the same one.
    latest: Mutex<Option<Issued>>,
    printed: Mutex<Vec<String>>,
}

/// What one run of the command gave. Two runs may give the same key.
#[derive(Clone)]
pub(super) struct Issued {
    pub key: String,
    run: u64,
}

impl KeyCommand {
    /// The command is not run until a request needs its key.
    pub fn new(
        line: String,
        folder: Option<PathBuf>,
        variables: BTreeMap<String, String>,
        timeout: Duration,
    ) -> Self {
        Self {
            line,
            folder,
            variables,
            timeout,
            latest: Mutex::default(),
            printed: Mutex::default(),
        }
    }

    /// A key that is newer than the one refused, and whether this call had to run the command.
    pub fn key(&self, refused: Option<&Issued>) -> Result<(Issued, bool), Failure> {
        let mut latest = lock(&self.latest);
        let refused = refused.map_or(0, |issued| issued.run);
        if let Some(issued) = latest.as_ref().filter(|issued| issued.run > refused) {
            return Ok((issued.clone(), false));
        }
        let issued = Issued { key: self.run()?, run: refused + 1 };
        Ok((latest.insert(issued).clone(), true))
    }

    /// All that it has ever printed. An expired key is still not ours to show.
    pub fn printed(&self) -> Vec<String> {
        lock(&self.printed).clone()
    }

    fn command(&self) -> Command {
        let mut command = shell(&self.line, self.folder.as_deref());
        command.envs(&self.variables);
        command
    }

    fn run(&self) -> Result<String, Failure> {
        let fault = |cause: &str| FailureKind::Fatal.because(format!("--key-command: {cause}"));
        let output = process::run(self.command(), String::new(), self.timeout, &Session::default())
            .map_err(cannot_run)?;
        let key = output.text.trim().trim_start_matches("Bearer ");
        let mut printed = lock(&self.printed);
        for line in key.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if !printed.iter().any(|known| known == line) {
                printed.push(line.into());
            }
        }
        output
            .settle(Reply::default(), &Transcript::default())
            .map_err(|failure| fault(&failure.cause))?;
        if key.is_empty() {
            return Err(fault("it printed no key"));
        }
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(fault("it must print the key alone, with no spaces or further lines"));
        }
        Ok(key.into())
    }
}
