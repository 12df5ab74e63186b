//! What the kernel says of the running daemon. `sandbox/tests` tries to break out.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use nix::unistd::{User, geteuid};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::*;

fn status_of_threads(pid: u32) -> Vec<String> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).unwrap();
    threads
        .map(|thread| fs::read_to_string(thread.unwrap().path().join("status")).unwrap())
        .collect()
}

#[test]
fn every_thread_is_filtered_and_holds_no_capability_even_on_stdio() {
    let folder = Folder::new();
    let (mut child, mut client) = folder.stdio("");
    client.submit("No.").unwrap();
    let threads = status_of_threads(child.id());
    assert!(threads.len() > 1);
    for status in threads {
        for line in [
            "Seccomp:\t2",
            "NoNewPrivs:\t1",
            "CapEff:\t0000000000000000",
            "CapPrm:\t0000000000000000",
        ] {
            assert!(status.contains(line), "{status}");
        }
    }
    let limits = fs::read_to_string(format!("/proc/{}/limits", child.id())).unwrap();
    let core = limits.lines().find(|line| line.starts_with("Max core")).unwrap();
    assert_eq!(core.split_whitespace().filter(|&word| word == "0").count(), 2);
    drop(client);
    assert!(child.wait().unwrap().success());
}

#[test]
fn root_becomes_the_user_or_is_warned_and_others_cannot_switch() {
    let folder = Folder::new();
    if !geteuid().is_root() {
        return folder.run("serve --user root", "").assert_fails("only root can become");
    }
    assert!(folder.run("serve --data other", "").err.contains("warning: running as root"));
    let daemon = folder.daemon("--user nobody");
    daemon.lines().submit("No.").unwrap();
    let uid = User::from_name("nobody").unwrap().unwrap().uid;
    let status = status_of_threads(daemon.child.id()).remove(0);
    assert!(status.contains(&format!("Uid:\t{uid}\t{uid}\t{uid}\t{uid}")), "{status}");
    assert!(status.contains("CapBnd:\t0000000000000000"));
    std::os::unix::fs::symlink("other", folder.path("link")).unwrap();
    folder.run("serve --user nobody --data link", "").assert_fails("symbolic link");
}

#[test]
fn an_inherited_descriptor_is_closed() {
    let folder = Folder::new();
    // The pipe's only other writer is the daemon's descriptor 9.
    let script = r#"exec "$0" serve --data log --socket sock 9>&1 >/dev/null"#;
    let mut command = Command::new("/bin/sh");
    let piped = std::process::Stdio::piped;
    command
        .args(["-c", script, BINARY])
        .current_dir(folder.path(""))
        .stdout(piped())
        .stderr(piped());
    let mut daemon = Daemon::start(&mut command, folder.path("sock"), "listening");
    assert_eq!(std::io::read_to_string(daemon.child.stdout.take().unwrap()).unwrap(), "");
    assert!(daemon.lines().submit("No.").is_ok());
}

#[test]
fn without_landlock_it_fails_closed_unless_told_otherwise() {
    const LANDLOCK_CREATE_RULESET: i64 = 444;
    // A filter binds this thread and its children, as a container's would.
    let hidden = std::thread::spawn(|| {
        let calls = BTreeMap::from([(LANDLOCK_CREATE_RULESET, Vec::new())]);
        let absent = SeccompAction::Errno(nix::errno::Errno::ENOSYS as u32);
        let arch = std::env::consts::ARCH.try_into().unwrap();
        let filter = SeccompFilter::new(calls, SeccompAction::Allow, absent, arch).unwrap();
        seccompiler::apply_filter(&BpfProgram::try_from(filter).unwrap()).unwrap();

        let (folder, call) = (Folder::new(), submission(1, "No.").to_string());
        for command in ["serve --data log", "classify"] {
            let refused = folder.run(command, &call);
            refused.assert_fails("missing Landlock");
            assert!(refused.out.is_empty() && refused.err.contains("--sandbox best-effort"));
        }
        let served = folder.run("serve --data log --sandbox best-effort", &call);
        assert!(served.err.contains("sandbox: PARTIAL (seccomp); missing Landlock"), "{served:?}");
        assert_eq!(folder.records().len(), 1);
        assert!(folder.run("demo", "").out.contains("Sandbox: PARTIAL"));
    });
    hidden.join().unwrap();
}
