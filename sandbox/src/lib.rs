//! Takes a process's descriptors, each with its role, and removes every other authority.
//!
//! This crate holds all of mirage-mcp's `unsafe` and all of its per-system code. It is internal to
//! mirage-mcp, and its Rust interface may change in any release.

#![allow(unsafe_code)]
#![warn(missing_docs)]

mod descriptors;
mod environment;
mod privileges;
mod roles;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(target_os = "freebsd", path = "freebsd.rs")]
#[cfg_attr(not(any(target_os = "linux", target_os = "freebsd")), path = "unsupported.rs")]
mod system;

use std::fs::File;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixDatagram;
use std::{fmt, io};

use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};

pub use descriptors::{AppendOnly, Listener, connect_supervisor, inherited_listeners};
pub use environment::take_secret_variable;
pub use privileges::irrevocably_drop_privileges;
pub use roles::{Ability, Role};

/// Everything that the process keeps, besides its standard streams.
#[derive(Debug, Default)]
pub struct Grants {
    /// Sockets on which to accept clients.
    pub listeners: Vec<Listener>,
    /// Locked files, each of which marks a listener's path as ours for as long as it is open.
    pub locks: Vec<File>,
    /// The log, which can only grow.
    pub log: Option<AppendOnly>,
    /// Files to read once and close.
    pub inputs: Vec<File>,
    /// Connected to the service manager, which is waiting to hear that we are ready.
    pub supervisor: Option<UnixDatagram>,
}

impl Grants {
    fn with_roles(&self) -> Vec<(Role, BorrowedFd<'_>)> {
        let mut all = descriptors::standard_streams().to_vec();
        all.extend(self.listeners.iter().map(|listener| (Role::Listener, listener.as_fd())));
        all.extend(self.locks.iter().map(|lock| (Role::Lock, lock.as_fd())));
        all.extend(self.log.iter().map(|log| (Role::Log, log.as_fd())));
        all.extend(self.inputs.iter().map(|input| (Role::Input, input.as_fd())));
        all.extend(self.supervisor.iter().map(|socket| (Role::Output, socket.as_fd())));
        all
    }
}

/// What to do where the kernel lacks a mechanism.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Fail unless every mechanism is enforced.
    Required,
    /// Enforce what this kernel offers.
    BestEffort,
}

/// What the kernel really enforces.
#[derive(Clone, Debug, Default)]
pub struct Enforced {
    active: Vec<String>,
    missing: Vec<String>,
}

impl Enforced {
    /// Whether no mechanism is missing.
    pub fn is_full(&self) -> bool {
        self.missing.is_empty()
    }

    fn record(&mut self, outcome: Result<String, String>) {
        match outcome {
            Ok(mechanism) => self.active.push(mechanism),
            Err(gap) => self.missing.push(gap),
        }
    }
}

impl fmt::Display for Enforced {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (active, missing) = (self.active.join(", "), self.missing.join("; "));
        match (active.is_empty(), missing.is_empty()) {
            (_, true) => write!(f, "full ({active})"),
            (false, false) => write!(f, "PARTIAL ({active}); missing {missing}"),
            (true, false) => write!(f, "NONE; missing {missing}"),
        }
    }
}

/// Proof that [`confine`] has run. It owns all that the process can still reach.
#[derive(Debug)]
pub struct Confined {
    grants: Grants,
    enforced: Enforced,
}

impl Confined {
    /// What the kernel enforces.
    pub fn enforced(&self) -> &Enforced {
        &self.enforced
    }

    /// The descriptors, now with only their roles' rights.
    pub fn into_grants(self) -> Grants {
        self.grants
    }
}

/// Why the process could not be confined.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// These mechanisms are missing.
    #[error("the sandbox is incomplete, missing {0}")]
    Incomplete(String),
    /// A system call failed.
    #[error("cannot {action}: {cause}")]
    System {
        /// What we were doing.
        action: &'static str,
        /// What the kernel said.
        cause: io::Error,
    },
}

impl Error {
    fn of<E: Into<io::Error>>(action: &'static str) -> impl FnOnce(E) -> Self {
        move |cause| Self::System { action, cause: cause.into() }
    }
}

/// Confines the process for good. Any descriptor that is not in `grants` stops working.
///
/// Fails if the process has several threads, since Linux would confine only this one.
pub fn confine(grants: Grants, mode: Mode) -> Result<Confined, Error> {
    if num_threads::is_single_threaded() == Some(false) {
        return Err(Error::of("confine")(io::Error::other("the process has several threads")));
    }
    let kept = grants.with_roles();
    descriptors::revoke_all_but(&kept).map_err(Error::of("revoke stray descriptors"))?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0).map_err(Error::of("disable core dumps"))?;
    // A file size limit should fail the write, as a full disk does, and not end the process.
    // SAFETY: ignoring a signal installs no code.
    unsafe { signal(Signal::SIGXFSZ, SigHandler::SigIgn) }.map_err(Error::of("ignore SIGXFSZ"))?;

    let enforced = system::enter(&kept)?;
    if mode == Mode::Required && !enforced.is_full() {
        return Err(Error::Incomplete(enforced.missing.join("; ")));
    }
    Ok(Confined { grants, enforced })
}

/// One line of the policy that [`confine`] installs on this system.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Rule {
    /// Such as `seccomp`.
    pub mechanism: &'static str,
    /// The call, right or path that it is about.
    pub subject: String,
    /// What happens on an attempt.
    pub action: String,
    /// Why the rule is so.
    pub reason: &'static str,
}

/// The policy, read from the tables that [`confine`] enforces.
pub fn rules() -> Vec<Rule> {
    system::rules()
}
