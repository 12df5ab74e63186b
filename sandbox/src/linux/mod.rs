//! Linux: Landlock hides the file system, and seccomp allows a short list of calls.

mod capabilities;
mod landlock;
mod seccomp;
mod syscalls;

use std::fs::{self, File};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, BorrowedFd, RawFd};

use nix::errno::Errno;
use nix::sys::prctl;

use crate::{Enforced, Error, Role, Rule};
pub(crate) use capabilities::{clear_capabilities, forbid_new_capabilities};

pub(crate) fn enter(kept: &[(Role, BorrowedFd<'_>)]) -> Result<Enforced, Error> {
    prctl::set_dumpable(false).map_err(Error::of("disable core dumps and tracing"))?;
    prctl::set_no_new_privs().map_err(Error::of("forbid new privileges"))?;
    let mut enforced = Enforced::default();
    enforced.record(landlock::enter());
    enforced.record(seccomp::enter(kept));
    if !enforced.is_full() {
        // /proc does not show Landlock, so its absence is made visible there for the healthcheck.
        prctl::set_name(c"mirage-partial").map_err(Error::of("rename the process"))?;
    }
    Ok(enforced)
}

pub(crate) fn rules() -> Vec<Rule> {
    landlock::rules().into_iter().chain(seccomp::rules()).collect()
}

/// The descriptors in use, where `/proc` is there to tell.
pub(crate) fn list_descriptors() -> Option<Vec<RawFd>> {
    let entries = fs::read_dir("/proc/self/fd").ok()?;
    entries.map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

/// The C library and `std` ask through calls that can also name a path, which seccomp denies.
pub(crate) fn size_and_links(file: &File) -> io::Result<(u64, u64)> {
    let mut status = MaybeUninit::<libc::stat>::zeroed();
    // SAFETY: on the 64-bit targets that seccompiler supports, the kernel's `stat` is libc's, and
    // all zeroes is a valid value of it.
    let status = unsafe {
        Errno::result(libc::syscall(libc::SYS_fstat, file.as_raw_fd(), status.as_mut_ptr()))?;
        status.assume_init()
    };
    Ok((status.st_size.unsigned_abs(), status.st_nlink as _))
}
