//! An agent that is a program. The prompt goes to its standard input, never onto a command line.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::{Failure, Transport, openai};
use crate::transcript::{Reply, Transcript};

const LARGEST_OUTPUT: u64 = 8 << 20;

/// Each command leads a process group, so that a time-out ends its children too.
static GROUPS: Mutex<Vec<Pid>> = Mutex::new(Vec::new());

fn groups() -> MutexGuard<'static, Vec<Pid>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For the way out: the terminal's Ctrl-C does not reach other groups. While the result is held,
/// no command starts or reports its end.
pub fn kill_all() -> impl Sized {
    let groups = groups();
    for &group in groups.iter() {
        let _ = killpg(group, Signal::SIGKILL);
    }
    groups
}

pub(super) struct Program {
    pub line: String,
    pub json: bool,
    pub timeout: Duration,
}

struct Output {
    status: ExitStatus,
    text: String,
    errors: String,
}

impl Transport for Program {
    fn send(&self, transcript: &Transcript) -> Result<Reply, Failure> {
        let input = match self.json {
            true => serde_json::json!({"messages": openai::messages(transcript)}).to_string(),
            false => transcript.prompt().to_owned(),
        };
        let Output { status, text, errors } =
            self.run(input + "\n").map_err(|error| match error.kind() {
                io::ErrorKind::TimedOut => Failure::Transient {
                    cause: "the command timed out: see --timeout".into(),
                    rate_limited: false,
                    wait: None,
                },
                _ => Failure::Fatal(format!("cannot run the command: {error}")),
            })?;
        let cause = format!(
            "the command failed ({status}): {}",
            errors.trim().lines().last().unwrap_or_default()
        );
        match status.code() {
            Some(0) => Ok(Reply { text: text.trim_end().into(), ..Reply::default() }),
            // The shell's codes for a program that it cannot find or run.
            Some(126 | 127) => Err(Failure::Denied(cause)),
            _ => Err(Failure::Final(cause)),
        }
    }
}

impl Program {
    fn run(&self, input: String) -> io::Result<Output> {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", &self.line]).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut running = groups();
        let mut child = command.spawn()?;
        let group = Pid::from_raw(child.id().cast_signed());
        running.push(group);
        drop(running);

        let (stdin, stdout, stderr) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take());
        let (done, outcome) = mpsc::channel();
        // A command may answer without reading its input.
        thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        thread::spawn(move || {
            let errors = thread::spawn(|| read(stderr));
            let text = read(stdout);
            done.send(child.wait().map(|status| Output {
                status,
                text,
                errors: errors.join().unwrap_or_default(),
            }))
        });
        let outcome = outcome.recv_timeout(self.timeout).unwrap_or_else(|_| {
            let _ = killpg(group, Signal::SIGKILL);
            Err(io::ErrorKind::TimedOut.into())
        });
        groups().retain(|&other| other != group);
        outcome
    }
}

/// Past the limit the pipe is closed, and the command fails on its next write.
fn read(pipe: Option<impl Read>) -> String {
    let mut bytes = Vec::new();
    let _ = pipe.map(|pipe| pipe.take(LARGEST_OUTPUT).read_to_end(&mut bytes));
    String::from_utf8_lossy(&bytes).into_owned()
}
