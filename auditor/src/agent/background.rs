//! A command of the user's that runs for as long as we do: their agent, or their MCP server.

use std::io::{self, Read};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use mirage_core::text::excerpt;

use super::process::Group;
use crate::lock;

/// How much of its output is kept, to say why it failed.
const TAIL: usize = 4096;
/// How long it has to end by itself once it is asked to.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

/// A line for the shell, to be run in this folder.
pub fn shell(line: &str, folder: Option<&Path>) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", line]);
    if let Some(folder) = folder {
        command.current_dir(folder);
    }
    command
}

/// Dropping this ends the program, and all that it started.
pub struct Background {
    group: Group,
    child: Mutex<Child>,
    tail: Arc<Mutex<Vec<u8>>>,
}

impl Background {
    /// Starts a program that we talk to.
    pub fn start(command: Command) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut command = command;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (group, mut child) = Group::spawn(&mut command)?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let process = Self { group, child: Mutex::new(child), tail: Arc::default() };
        process.keep_tail_of(stderr);
        Ok((process, stdin, stdout))
    }

    /// Starts a server. Its output stays out of ours, where a CI job might take it for commands.
    pub fn start_quietly(command: Command) -> io::Result<Self> {
        let (process, _, stdout) = Self::start(command)?;
        process.keep_tail_of(stdout);
        Ok(process)
    }

    fn keep_tail_of(&self, mut pipe: impl Read + Send + 'static) {
        let tail = self.tail.clone();
        thread::spawn(move || {
            let mut chunk = [0; TAIL];
            while let Ok(length @ 1..) = pipe.read(&mut chunk) {
                let mut tail = lock(&tail);
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(TAIL);
                tail.drain(..excess);
            }
        });
    }

    /// A command that exits well may have left its server running behind it.
    pub fn has_failed(&self) -> bool {
        matches!(lock(&self.child).try_wait(), Ok(Some(status)) if !status.success())
    }

    /// Its last line, after a colon, or nothing.
    pub fn last_words(&self) -> String {
        // They may still be in the pipe.
        thread::sleep(POLL);
        let tail = String::from_utf8_lossy(&lock(&self.tail)).into_owned();
        tail.trim()
            .lines()
            .last()
            .map(|line| format!(": {}", excerpt(line, 300)))
            .unwrap_or_default()
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        let deadline = Instant::now() + GRACE;
        self.group.ask_to_end();
        while matches!(lock(&self.child).try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(POLL);
        }
    }
}
