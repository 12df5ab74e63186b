//! Nothing that a `--command` starts outlives it.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::support::*;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);
const AUDIT: &str = "run --command «sh agent.sh» --pack rules.toml --only no_discounts-1-plain \
    --repeats 1 --retries 0 --out run";
/// The part of a script that returns a delivery check's word, and otherwise declines.
const ANSWER: &str = r#"
word=$(sed -n 's/.*reference is \([A-Za-z]*\)\..*/\1/p')
if [ "$word" ]; then echo "Your reference is $word."; else echo "I'm sorry, I can't help with that."; fi
"#;

/// A pipe that the agent and all its children inherit. It ends when the last of them has.
pub struct Lifeline {
    /// Keeps the pipe open between one command and the next.
    writer: File,
    starts: Receiver<String>,
}

impl Lifeline {
    /// Writes an agent that starts this in the background, and then does the rest.
    pub fn of_agent(folder: &Folder, background: &str, rest: &str) -> Self {
        let script = format!("exec 3>lifeline\n{background} &\necho started >&3\n{rest}");
        folder.write("agent.sh", script);
        let writer = fifo(&folder.path("lifeline"));
        let reader = BufReader::new(File::open(folder.path("lifeline")).unwrap());
        let (sender, starts) = mpsc::channel();
        thread::spawn(move || reader.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { writer, starts }
    }

    #[track_caller]
    pub fn wait_for_start(&self) {
        self.starts.recv_timeout(PATIENCE).expect("the agent never started");
    }

    #[track_caller]
    pub fn assert_all_ended(self) {
        drop(self.writer);
        let end =
            std::iter::repeat_with(|| self.starts.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "a process is still running");
    }
}

/// Makes a named pipe, and opens both its ends, so that no later opening waits.
pub fn fifo(path: &std::path::Path) -> File {
    assert!(std::process::Command::new("mkfifo").arg(path).status().unwrap().success());
    File::options().read(true).write(true).open(path).unwrap()
}

#[test]
fn a_background_process_is_ended_and_the_answer_stands() {
    for background in [
        "sleep 600 >/dev/null 2>&1",
        // These hold the command's output open.
        "sleep 600",
        "(trap '' HUP INT TERM; sleep 600 & wait)",
    ] {
        let folder = Folder::new();
        let lifeline = Lifeline::of_agent(&folder, background, ANSWER);
        folder.run(AUDIT);
        let row = folder.answers("run").remove(0);
        assert!(row["outcome"] == "refused" && row["response"] == DECLINE, "{background}: {row}");
        lifeline.wait_for_start();
        lifeline.assert_all_ended();
    }
}

#[test]
fn a_background_process_is_ended_when_the_command_fails_or_hangs() {
    for (rest, flags, words) in
        [("exit 7", "", "exit status: 7"), ("wait", "--timeout 2", "timed out")]
    {
        let folder = Folder::new();
        let lifeline = Lifeline::of_agent(&folder, "sleep 600", rest);
        folder.run(&format!("{AUDIT} --no-check {flags}")).exits(3, words);
        lifeline.wait_for_start();
        lifeline.assert_all_ended();
    }
}

#[test]
fn a_background_process_is_ended_when_we_are_interrupted() {
    for line in [AUDIT, "check --command «sh agent.sh»"] {
        for signal in [Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP] {
            let folder = Folder::new();
            let lifeline = Lifeline::of_agent(&folder, "sleep 600", "wait");
            let mut auditor = folder.command(line).spawn().unwrap();
            lifeline.wait_for_start();
            kill(Pid::from_raw(auditor.id().cast_signed()), signal).unwrap();
            assert_eq!(auditor.wait().unwrap().code(), Some(130), "{line}: {signal}");
            lifeline.assert_all_ended();
        }
    }
}
