//! Capsicum: limit each descriptor's rights, then enter capability mode.

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;

use capsicum::{CapRights, Fcntl, FcntlRights, FileRights, Right};
use nix::sys::resource::{Resource, setrlimit};

use crate::{Ability, Enforced, Error, Role, Rule};

fn rights(role: Role) -> impl Iterator<Item = Right> {
    let of = |ability: &Ability| -> &'static [Right] {
        use Right::*;
        match ability {
            Ability::Read => &[Read],
            Ability::Write => &[Write],
            // Connections inherit these. Fcntl is narrowed to F_GETFL, which tokio checks.
            Ability::Accept => {
                &[Accept, Event, Getsockopt, Setsockopt, Getpeername, Getsockname, Fcntl]
            }
            Ability::Shutdown => &[Shutdown],
            Ability::Sync => &[Fsync],
            Ability::Measure => &[Fstat],
        }
    };
    role.abilities().iter().flat_map(of).copied()
}

fn limit(role: Role, fd: BorrowedFd<'_>) -> io::Result<()> {
    if role == Role::Listener {
        FcntlRights::new().allow(Fcntl::GetFL).limit(&fd)?;
    }
    let mut allowed = FileRights::new();
    for right in rights(role) {
        allowed.allow(right);
    }
    allowed.limit(&fd)
}

pub(crate) fn enter(kept: &[(Role, BorrowedFd<'_>)]) -> Result<Enforced, Error> {
    // Capability mode allows fork. This limit stops it, for all but root, and spares threads.
    setrlimit(Resource::RLIMIT_NPROC, 0, 0).map_err(Error::of("forbid new processes"))?;
    let entered = kept.iter().try_for_each(|&(role, fd)| limit(role, fd));
    let mut enforced = Enforced::default();
    enforced.record(match entered.and_then(|()| capsicum::enter()) {
        Ok(()) => Ok("Capsicum".into()),
        Err(cause) => Err(format!("Capsicum: {cause}")),
    });
    Ok(enforced)
}

pub(crate) fn rules() -> Vec<Rule> {
    let rule = |role: Role| Rule {
        mechanism: "capsicum",
        subject: format!("{role:?}"),
        action: format!("allow {:?}", rights(role).collect::<Vec<_>>()),
        reason: "the rights behind this role's abilities",
    };
    Role::ALL.map(rule).into()
}

pub(crate) fn list_descriptors() -> Option<Vec<RawFd>> {
    None
}

pub(crate) fn size_and_links(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|found| (found.len(), found.nlink()))
}

// FreeBSD has no capability sets in Linux's sense: privilege goes with the user id.
pub(crate) fn forbid_new_capabilities() {}

pub(crate) fn clear_capabilities() -> io::Result<()> {
    Ok(())
}
