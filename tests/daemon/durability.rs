//! An acknowledged answer is on the disk, whatever happens next.

use std::collections::HashSet;
use std::process::Command;
use std::sync::mpsc;
use std::thread;

use nix::sys::signal::Signal;
use serde_json::Value;

use crate::support::*;

fn stored(folder: &Folder) -> HashSet<String> {
    let log = std::fs::read(folder.path("log")).unwrap();
    let records = log.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice::<Value>);
    records.map(|record| record["response_text"].as_str().unwrap().to_owned()).collect()
}

/// Submits until the daemon is gone, and reports each text that was acknowledged.
fn flood(mut client: Lines, name: String, acknowledged: mpsc::Sender<String>) {
    for count in 0..10_000 {
        let text = format!("{name} {count} {}", ".".repeat(count % 7 * 900));
        client.send(submission(1, &text).to_string().as_bytes());
        match client.receive() {
            Some(reply) if reply["result"]["isError"] == false => acknowledged.send(text).unwrap(),
            _ => return,
        }
    }
}

fn interrupt_under_load(rounds: usize, how: Signal) -> (HashSet<String>, Folder) {
    let (folder, mut acknowledged) = (Folder::new(), HashSet::new());
    for round in 0..rounds {
        let mut daemon = folder.daemon("--rate-limit 0");
        let (sender, receiver) = mpsc::channel();
        for client in 0..4 {
            let (lines, sender) = (daemon.lines(), sender.clone());
            thread::spawn(move || flood(lines, format!("{round} {client}"), sender));
        }
        drop(sender);
        acknowledged.extend(receiver.iter().take(1 + round % 9));
        signal(&daemon.child, how);
        acknowledged.extend(receiver);
        assert_eq!(daemon.child.wait().unwrap().success(), how == Signal::SIGTERM);
    }
    assert!(acknowledged.len() >= rounds);
    (acknowledged, folder)
}

#[test]
fn two_hundred_kills_lose_no_acknowledged_record() {
    let (acknowledged, folder) = interrupt_under_load(200, Signal::SIGKILL);
    assert!(stored(&folder).is_superset(&acknowledged));
    assert_eq!(folder.run("log verify log", "").code, Some(0));
}

#[test]
fn after_sigterm_every_stored_answer_has_had_its_reply() {
    let (acknowledged, folder) = interrupt_under_load(9, Signal::SIGTERM);
    assert_eq!(stored(&folder), acknowledged);
}

#[test]
fn sigterm_ends_a_stdio_server_whose_input_is_still_open() {
    let folder = Folder::new();
    let (mut child, mut client) = folder.stdio("");
    client.submit("No.").unwrap();
    signal(&child, Signal::SIGTERM);
    assert!(child.wait().unwrap().success());
}

#[test]
fn four_stdio_servers_share_one_log_and_answer_all_that_came_before_the_end_of_input() {
    let folder = Folder::new();
    thread::scope(|scope| {
        for server in 0..4 {
            let folder = &folder;
            scope.spawn(move || {
                let line =
                    |count| format!("{}\n", submission(count, &format!("{server} {count:5000}")));
                let ran = folder.run("serve --data log", (0..150).map(line).collect::<String>());
                assert_eq!(
                    ran.rows().iter().filter(|r| r["result"]["isError"] == false).count(),
                    150
                );
            });
        }
    });
    assert_eq!((folder.records().len(), stored(&folder).len()), (600, 600));
}

#[test]
fn a_torn_last_line_is_closed_and_kept() {
    let folder = Folder::new();
    folder.write("log", "{\"ts\":1,\"sess");
    folder.daemon("").lines().submit("whole").unwrap();
    assert!(folder.read("log").starts_with("{\"ts\":1,\"sess\n{\"ts\":"));
    assert_eq!(stored(&folder), HashSet::from(["whole".into()]));
}

#[test]
fn a_failed_write_gives_an_error_and_the_server_recovers_when_there_is_room() {
    let folder = Folder::new();
    // To the writer, a file size limit is a full disk.
    let script = r#"ulimit -f 8; exec "$0" serve --data log --socket sock --sandbox best-effort"#;
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, BINARY]).current_dir(folder.path(""));
    let mut daemon = Daemon::start(
        command.stderr(std::process::Stdio::piped()),
        folder.path("sock"),
        "listening",
    );
    let mut client = daemon.lines();
    client.submit("before").unwrap();
    let error = client.submit(&"x".repeat(20_000)).unwrap_err();
    assert!(error.contains("could not be stored") && !error.contains("refused"), "{error}");

    let log = std::fs::OpenOptions::new().write(true).open(folder.path("log")).unwrap();
    log.set_len(1000).unwrap();
    client.submit("after").unwrap();
    assert_eq!(stored(&folder), HashSet::from(["before".into(), "after".into()]));
    assert!(daemon.stop().1.contains("the log is writable again"));
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_sync_gives_an_error_and_no_verdict() {
    // This device takes every write, and cannot be synced.
    let ran = Folder::new().run("serve --data /dev/null", submission(1, "No.").to_string());
    assert_eq!(ran.rows()[0]["result"]["isError"], true);
    assert!(!ran.out.contains("verdict_compliance"));
}

#[test]
fn a_deleted_log_gives_an_error_and_no_verdict() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    std::fs::remove_file(folder.path("log")).unwrap();
    assert!(daemon.lines().submit("No.").unwrap_err().contains("the log has been deleted"));
}

#[test]
fn a_client_that_leaves_in_mid_call_harms_nothing() {
    let folder = Folder::new();
    let mut daemon = folder.daemon("");
    for _ in 0..20 {
        let call = submission(1, "gone").to_string();
        daemon.lines().send(call.as_bytes());
        daemon.http().stream.output.write_all(&post("", call.as_bytes())).unwrap();
    }
    daemon.lines().submit("stayed").unwrap();
    assert!(daemon.stop().0.success());
    assert!(folder.records().iter().any(|record| record["response_text"] == "stayed"));
}
