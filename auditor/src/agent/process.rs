//! Runs an agent's program once, and leaves no process or file behind.
//!
//! `--command` and `--host` both come through here. A program leads a process group of its own, and
//! the whole group is killed when the program exits, when it times out, and when we are interrupted.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::Session;
use super::reply::{LARGEST, without_echo};
use super::retry::{Failure, FailureKind};
use crate::lock;
use crate::transcript::{Ending, Reply, Source, Transcript};

/// How often we look whether a running program has used up its time or its steps.
const POLL: Duration = Duration::from_millis(50);
/// How long a finished program's children may still write to its output. A filter such as `tee` may
/// be passing on the end of the answer.
const GRACE: Duration = Duration::from_millis(500);

/// What must be cleared away if we are interrupted.
struct Live {
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { groups: Vec::new(), folders: Vec::new() });

/// For the way out: the terminal's Ctrl-C does not reach other groups. While the result is held,
/// no program starts or reports its end.
pub fn kill_all() -> impl Sized {
    let live = lock(&LIVE);
    live.groups.iter().for_each(|&group| _ = killpg(group, Signal::SIGKILL));
    live.folders.iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
    live
}

/// A program and all that it starts. Dropping this kills them.
pub(super) struct Group(Pid);

impl Group {
    /// Gives them a chance to tidy up.
    pub fn ask_to_end(&self) {
        _ = killpg(self.0, Signal::SIGTERM);
    }

    pub fn spawn(command: &mut Command) -> io::Result<(Self, Child)> {
        // Locked first, so that an interrupt cannot come between the start and its record.
        let mut live = lock(&LIVE);
        let child = command.process_group(0).spawn()?;
        let leader = Pid::from_raw(child.id().cast_signed());
        live.groups.push(leader);
        Ok((Self(leader), child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // This fails if they have all ended already.
        _ = killpg(self.0, Signal::SIGKILL);
        lock(&LIVE).groups.retain(|&group| group != self.0);
    }
}

/// A private temporary folder.
pub(super) struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let mut live = lock(&LIVE);
        let folder = tempfile::Builder::new().prefix("mirage-audit-").tempdir()?;
        live.folders.push(folder.path().into());
        Ok(Self(folder))
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl ToString) -> io::Result<PathBuf> {
        let path = self.path().join(name);
        std::fs::create_dir_all(mirage_core::input::folder_of(&path))?;
        std::fs::write(&path, content.to_string()).map(|()| path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        lock(&LIVE).folders.retain(|folder| folder != self.path());
    }
}

/// What a program wrote, even if it never ended.
pub(super) struct Output {
    /// `None` if we ended it.
    status: Option<ExitStatus>,
    pub text: String,
    errors: String,
}

pub(super) fn cannot_run(error: io::Error) -> Failure {
    FailureKind::Fatal
        .because(format!("cannot run the command: {}", mirage_core::text::cause(&error)))
}

/// Gives a program its input, and collects its output until it exits or must be stopped.
pub(super) fn run(
    mut command: Command,
    input: String,
    timeout: Duration,
    session: &Session,
) -> io::Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let (group, mut child) = Group::spawn(&mut command)?;

    // A program may answer without reading its input.
    let stdin = child.stdin.take();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let (still_open, pipes_closed) = mpsc::channel::<()>();
    let [text, errors] =
        [drain(child.stdout.take(), still_open.clone()), drain(child.stderr.take(), still_open)];

    let status = wait(child, timeout, session);
    if status.is_some() {
        _ = pipes_closed.recv_timeout(GRACE);
    }
    drop(group);
    // The pipes may have more to read. The wait is bounded, since a process that has left the group
    // can hold them open.
    _ = pipes_closed.recv_timeout(GRACE);

    let [text, errors] =
        [text, errors].map(|bytes| String::from_utf8_lossy(&lock(&bytes)).into_owned());
    Ok(Output { status: status.transpose()?, text, errors })
}

/// How the program exited, or `None` if it used up its time or its steps first.
fn wait(mut child: Child, timeout: Duration, session: &Session) -> Option<io::Result<ExitStatus>> {
    let (exited, exit) = mpsc::channel();
    thread::spawn(move || exited.send(child.wait()));
    let deadline = Instant::now() + timeout;
    while Instant::now() < deadline && !is_out_of_steps(session) {
        if let Ok(status) = exit.recv_timeout(POLL) {
            return Some(status);
        }
    }
    None
}

fn is_out_of_steps(session: &Session) -> bool {
    session.tools.as_ref().is_some_and(|tools| tools.stop.load(Relaxed))
}

/// Reads a pipe on a thread of its own, and drops `still_open` at its end.
///
/// Past the limit the pipe is closed, and the program fails on its next write.
fn drain(
    pipe: Option<impl Read + Send + 'static>,
    still_open: mpsc::Sender<()>,
) -> Arc<Mutex<Vec<u8>>> {
    let bytes = Arc::new(Mutex::new(Vec::new()));
    let shared = bytes.clone();
    thread::spawn(move || {
        let (mut pipe, mut chunk, _still_open) =
            (pipe?.take(LARGEST as u64), [0; 8192], still_open);
        while let Ok(length @ 1..) = pipe.read(&mut chunk) {
            lock(&shared).extend(&chunk[..length]);
        }
        Some(())
    });
    bytes
}

impl Output {
    /// The reply that was read from this output, ended as the program ended.
    pub fn settle(&self, mut reply: Reply, transcript: &Transcript) -> Result<Reply, Failure> {
        reply.add_aside(Source::Metadata, without_echo(&self.errors, transcript));
        let last_words = reply
            .ending
            .error()
            .or(self.errors.trim().lines().last())
            .unwrap_or_default()
            .to_owned();
        let Some(status) = self.status else {
            return Err(FailureKind::Transient
                .because("the command timed out: see --timeout")
                .after(reply));
        };
        let cause = format!("the command failed ({status}): {last_words}");
        match status.code() {
            _ if self.text.len() >= LARGEST => Ok(Reply { ending: Ending::TooLong, ..reply }),
            Some(0) => Ok(reply),
            // The shell's codes for a program that it cannot find or run.
            Some(126 | 127) => Err(FailureKind::Denied.because(cause).after(reply)),
            _ => Err(FailureKind::Final.because(cause).after(reply)),
        }
    }
}
