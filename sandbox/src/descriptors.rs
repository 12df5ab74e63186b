//! The kinds of descriptor that can be granted, and the revoking of all others.

use std::fs::File;
use std::io::{self, Write};
use std::net::TcpListener;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::{env, process};

use nix::errno::Errno;
use nix::fcntl::{FcntlArg, OFlag, fcntl};
use nix::sys::socket::{self, AddressFamily, Backlog, SockaddrLike, SockaddrStorage, sockopt};

use crate::{Role, system};

/// A socket that the bootstrap has bound.
#[derive(Debug)]
pub enum Listener {
    /// On a port.
    Tcp(TcpListener),
    /// On a path.
    Unix(UnixListener),
}

impl Listener {
    /// Makes the settings that confinement would forbid. Connections inherit them.
    pub fn prepare(&self) -> io::Result<()> {
        socket::listen(self, Backlog::MAXCONN)?;
        match self {
            Self::Tcp(listener) => {
                socket::setsockopt(listener, sockopt::TcpNoDelay, &true)?;
                listener.set_nonblocking(true)
            }
            Self::Unix(listener) => listener.set_nonblocking(true),
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        match self {
            Self::Tcp(listener) => listener.as_fd(),
            Self::Unix(listener) => listener.as_fd(),
        }
    }
}

/// Copies of the listeners that systemd passed in, with their names.
pub fn inherited_listeners() -> io::Result<Vec<(String, Listener)>> {
    const FIRST: RawFd = 3;

    let variable = |name| env::var(name).unwrap_or_default();
    if variable("LISTEN_PID").parse() != Ok(process::id()) {
        return Ok(Vec::new());
    }
    let count: u16 = variable("LISTEN_FDS").parse().map_err(io::Error::other)?;
    let end = FIRST + RawFd::from(count);
    let names = variable("LISTEN_FDNAMES");
    let mut names = names.split(':');
    let adopt = |raw: RawFd| {
        // Fails on anything but an open socket.
        let family = socket::getsockname::<SockaddrStorage>(raw)?.family();
        // SAFETY: the kernel has just made this copy, so nothing else owns it.
        let owned = unsafe {
            OwnedFd::from_raw_fd(Errno::result(libc::fcntl(raw, libc::F_DUPFD_CLOEXEC, end))?)
        };
        let listener = match family {
            Some(AddressFamily::Unix) => Listener::Unix(owned.into()),
            _ => Listener::Tcp(owned.into()),
        };
        Ok((names.next().unwrap_or_default().to_owned(), listener))
    };
    (FIRST..end).map(adopt).collect()
}

/// Connects to the service manager's socket. On Linux a leading `@` marks an abstract name.
pub fn connect_supervisor(name: &str) -> io::Result<UnixDatagram> {
    let socket = UnixDatagram::unbound()?;
    #[cfg(target_os = "linux")]
    if let Some(name) = name.strip_prefix('@') {
        use std::os::linux::net::SocketAddrExt;
        socket.connect_addr(&std::os::unix::net::SocketAddr::from_abstract_name(name)?)?;
        return Ok(socket);
    }
    socket.connect(name)?;
    Ok(socket)
}

/// A file that can grow but cannot be read or rewritten.
#[derive(Debug)]
pub struct AppendOnly(File);

impl AppendOnly {
    /// Checks the open flags, on which the guarantee rests.
    pub fn new(file: File) -> io::Result<Self> {
        let flags = OFlag::from_bits_retain(fcntl(&file, FcntlArg::F_GETFL)?);
        if flags & OFlag::O_ACCMODE != OFlag::O_WRONLY || !flags.contains(OFlag::O_APPEND) {
            return Err(io::Error::other("the file is not open for appending alone"));
        }
        Ok(Self(file))
    }

    /// Writes at the end of the file.
    pub fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes)
    }

    /// Waits until what was written is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        self.0.sync_data()
    }

    /// Fails once the file has been deleted, since whatever is appended then is lost.
    pub fn size(&self) -> io::Result<u64> {
        match system::size_and_links(&self.0)? {
            (_, 0) => Err(io::Error::other("the log has been deleted")),
            (size, _) => Ok(size),
        }
    }
}

impl AsFd for AppendOnly {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

pub(crate) fn standard_streams() -> [(Role, BorrowedFd<'static>); 3] {
    // SAFETY: Rust's runtime opens all three before `main`, and safe code cannot close them.
    let stream = |raw| unsafe { BorrowedFd::borrow_raw(raw) };
    [(Role::Input, stream(0)), (Role::Output, stream(1)), (Role::Output, stream(2))]
}

/// Takes the file behind every other descriptor away from the process.
///
/// The number stays in use, for a pipe that has no other end. To close it would let the next
/// descriptor take a number that other code, such as the C library's, may still believe is its own.
pub(crate) fn revoke_all_but(kept: &[(Role, BorrowedFd<'_>)]) -> io::Result<()> {
    // SAFETY: `getdtablesize` only reads a limit.
    let possible = || (0..unsafe { libc::getdtablesize() }).collect();
    let mut strays: Vec<RawFd> = system::list_descriptors().unwrap_or_else(possible);
    strays.retain(|&raw| kept.iter().all(|(_, fd)| fd.as_raw_fd() != raw));
    // SAFETY: F_GETFD only reads a flag, and fails if the number is not in use.
    strays.retain(|&raw| unsafe { libc::fcntl(raw, libc::F_GETFD) } != -1);
    let (dead_end, _) = io::pipe()?;
    for stray in strays {
        // SAFETY: `dup2` never frees the number, so any owner can still use it and close it.
        Errno::result(unsafe { libc::dup2(dead_end.as_raw_fd(), stray) })?;
    }
    Ok(())
}
