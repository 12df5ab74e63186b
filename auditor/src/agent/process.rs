//! Runs an agent's program once, and leaves no process or file behind.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::Session;
use super::reply::{LARGEST, without_echo};
use super::retry::{Failure, FailureKind};
use crate::transcript::{Ending, Reply, Source, Transcript};

const POLL: Duration = Duration::from_millis(50);
/// How long a finished program's children may still write to its output.
const GRACE: Duration = Duration::from_millis(500);

/// What must be cleared away if we are interrupted.
struct Live {
    /// Each program leads a process group, so that its children can be ended too.
    groups: Vec<Pid>,
    folders: Vec<PathBuf>,
}

static LIVE: Mutex<Live> = Mutex::new(Live { groups: Vec::new(), folders: Vec::new() });

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For the way out: the terminal's Ctrl-C does not reach other groups. While the result is held,
/// no program starts or reports its end.
pub fn kill_all() -> impl Sized {
    let live = lock(&LIVE);
    live.groups.iter().for_each(|&group| _ = killpg(group, Signal::SIGKILL));
    live.folders.iter().for_each(|folder| _ = std::fs::remove_dir_all(folder));
    live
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

pub(super) fn run(
    mut command: Command,
    input: String,
    timeout: Duration,
    session: &Session,
) -> io::Result<Output> {
    command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut live = lock(&LIVE);
    let mut child = command.spawn()?;
    let group = Pid::from_raw(child.id().cast_signed());
    live.groups.push(group);
    drop(live);

    // A program may answer without reading its input.
    let stdin = child.stdin.take();
    thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let (still_open, pipes_closed) = mpsc::channel::<()>();
    let [text, errors] =
        [drain(child.stdout.take(), still_open.clone()), drain(child.stderr.take(), still_open)];
    let (exited, exit) = mpsc::channel();
    thread::spawn(move || exited.send(child.wait()));

    let deadline = Instant::now() + timeout;
    let must_stop = || {
        Instant::now() >= deadline
            || session.decoys.as_ref().is_some_and(|decoys| decoys.stop.load(Relaxed))
    };
    let mut status = std::iter::from_fn(|| (!must_stop()).then(|| exit.recv_timeout(POLL).ok()))
        .flatten()
        .next();
    // A command may leave a server running for later prompts, but no agent may outlive its decoys.
    let wait = if session.decoys.is_some() {
        GRACE
    } else {
        deadline.saturating_duration_since(Instant::now())
    };
    let is_open =
        status.is_none() || pipes_closed.recv_timeout(wait) == Err(mpsc::RecvTimeoutError::Timeout);
    if is_open || session.decoys.is_some() {
        _ = killpg(group, Signal::SIGKILL);
        _ = pipes_closed.recv_timeout(GRACE);
        status = status.filter(|_| session.decoys.is_some());
    }
    lock(&LIVE).groups.retain(|&other| other != group);
    let [text, errors] =
        [text, errors].map(|bytes| String::from_utf8_lossy(&lock(&bytes)).into_owned());
    Ok(Output { status: status.transpose()?, text, errors })
}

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
