//! The one table from which both Capsicum rights and seccomp rules derive.

use serde::Serialize;

/// Why the process holds a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Standard input, or a file that is read once.
    Input,
    /// Standard output and error, and the service manager's socket.
    Output,
    /// A listening socket, and the connections that it yields.
    Listener,
    /// The append-only log.
    Log,
    /// A locked file, which is only held open.
    Lock,
}

/// Something that can be done with a descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Ability {
    /// Read from it.
    Read,
    /// At the current position only: nothing grants a seek.
    Write,
    /// Accept a connection.
    Accept,
    /// Close one direction of a connection.
    Shutdown,
    /// Flush it to the disk.
    Sync,
    /// Learn its size.
    Measure,
}

impl Role {
    /// Every role.
    pub const ALL: [Self; 5] = [Self::Input, Self::Output, Self::Listener, Self::Log, Self::Lock];

    /// All that a descriptor with this role may do.
    pub fn abilities(self) -> &'static [Ability] {
        use Ability::*;
        match self {
            Self::Input => &[Read],
            Self::Output => &[Write],
            Self::Listener => &[Accept, Read, Write, Shutdown],
            Self::Log => &[Write, Sync, Measure],
            Self::Lock => &[],
        }
    }
}
