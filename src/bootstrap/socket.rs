//! Binds a Unix socket, and decides whether one that is already at its path may go.
//!
//! A confined daemon cannot remove its socket, so the next one clears it. A refused connection does
//! not show that the owner is gone, since FreeBSD also refuses one while the listen queue is full.
//! So each daemon holds a lock on `SOCKET.lock`, which the kernel frees however the daemon ends.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::ErrorKind;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt, lchown};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use nix::fcntl::OFlag;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{User, geteuid};

const IN_USE: &str = "it is in use: another server is listening there";

/// The listener, and the lock that must stay open for as long as it does.
pub(super) fn bind(path: &Path, user: Option<&User>) -> Result<(UnixListener, File)> {
    if let Ok(found) = fs::symlink_metadata(path) {
        ensure!(found.file_type().is_socket(), "it exists and is not a socket");
    }
    let lock = lock(path)?;
    // Not every server takes the lock: systemd does not.
    match UnixStream::connect(path) {
        Ok(_) => bail!(IN_USE),
        Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path)?,
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    // Set through the mask, the mode is right from the first moment.
    let usual = umask(Mode::from_bits_truncate(0o117));
    let listener = UnixListener::bind(path);
    umask(usual);
    let listener = listener?;
    if let Some(user) = user.filter(|_| geteuid().is_root()) {
        lchown(path, Some(user.uid.into()), Some(user.gid.into()))?;
    }
    Ok((listener, lock))
}

/// The file is never removed: two daemons could then each lock a different file of that name.
fn lock(socket: &Path) -> Result<File> {
    let mut path = PathBuf::from(socket);
    path.as_mut_os_string().push(".lock");
    let name = path.display();
    let file = open_empty(&path).with_context(|| match path.symlink_metadata() {
        Ok(_) => format!("{name} is no lock of yours (remove it, if no server runs)"),
        Err(_) => format!("cannot make {name}"),
    })?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => bail!("{IN_USE}, and holds {name}"),
        Err(TryLockError::Error(error)) => bail!("cannot lock {name}: {error}"),
    }
}

/// The daemon keeps this descriptor in its sandbox, so it must lead to nothing else, whatever
/// others have put in the folder.
fn open_empty(path: &Path) -> Result<File> {
    // `OpenOptions::create` would need write access. Without O_NONBLOCK, a named pipe would hang.
    let flags = OFlag::O_CREAT | OFlag::O_NOFOLLOW | OFlag::O_NONBLOCK;
    let file = OpenOptions::new().read(true).mode(0o600).custom_flags(flags.bits()).open(path)?;
    let found = file.metadata()?;
    ensure!(
        found.is_file() && found.len() == 0 && found.nlink() == 1,
        "it is not an empty file with one name"
    );
    Ok(file)
}
