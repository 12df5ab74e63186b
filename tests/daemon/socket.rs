//! A socket belongs to the daemon that holds its lock.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use nix::sys::stat::Mode;
use nix::unistd::mkfifo;

use crate::support::*;

const SERVE: &str = "serve --data log --socket sock";

/// Leaves a socket that refuses connections: a stale one, or on FreeBSD one whose queue is full.
fn refusing_socket(path: &Path) {
    drop(UnixListener::bind(path).unwrap());
}

#[test]
fn a_second_daemon_leaves_a_live_socket_alone() {
    let folder = Folder::new();
    let daemon = folder.daemon("");
    folder.run(SERVE, "").assert_fails("another server is listening");
    assert!(daemon.lines().submit("No.").is_ok());
}

#[test]
fn a_socket_that_refuses_is_replaced_only_once_its_daemon_is_gone() {
    let folder = Folder::new();
    let (daemon, socket) = (folder.daemon(""), folder.path("sock"));
    fs::remove_file(&socket).unwrap();
    refusing_socket(&socket);
    let inode = fs::metadata(&socket).unwrap().ino();
    for second in [SERVE, "serve --data log --http unix:sock"] {
        folder.run(second, "").assert_fails("holds sock.lock");
    }
    assert_eq!(fs::metadata(&socket).unwrap().ino(), inode);

    drop(daemon);
    assert!(folder.daemon("").lines().submit("No.").is_ok());
}

#[test]
fn a_server_that_takes_no_lock_keeps_its_socket() {
    let folder = Folder::new();
    let _other = UnixListener::bind(folder.path("sock")).unwrap();
    folder.run(SERVE, "").assert_fails("another server is listening");
    assert!(UnixStream::connect(folder.path("sock")).is_ok());
}

#[test]
fn only_an_empty_file_of_its_own_serves_as_the_lock() {
    let impostors: [fn(&Path, &Path); 4] = [
        |_, lock| fs::write(lock, "private").unwrap(),
        |_, lock| mkfifo(lock, Mode::S_IRWXU).unwrap(),
        |other, lock| symlink(other, lock).unwrap(),
        |other, lock| fs::hard_link(other, lock).unwrap(),
    ];
    for plant in impostors {
        let folder = Folder::new();
        folder.write("other", "");
        plant(&folder.path("other"), &folder.path("sock.lock"));
        folder.run(SERVE, "").assert_fails("sock.lock is no lock of yours");
    }
}

#[test]
fn connect_gives_up_on_a_socket_that_goes_on_refusing() {
    let folder = Folder::new();
    refusing_socket(&folder.path("sock"));
    folder.run("connect sock", "").assert_fails("no daemon listens on sock, or it is too busy");
}
