//! Systems with no mechanism of ours, such as macOS. Only best-effort mode runs here.

use std::fs::File;
use std::io;
use std::os::fd::{BorrowedFd, RawFd};
use std::os::unix::fs::MetadataExt;

use crate::{Enforced, Error, Role, Rule};

pub(crate) fn enter(_: &[(Role, BorrowedFd<'_>)]) -> Result<Enforced, Error> {
    let mut enforced = Enforced::default();
    enforced.record(Err(format!("Capsicum or Landlock, which {} lacks", std::env::consts::OS)));
    Ok(enforced)
}

pub(crate) fn rules() -> Vec<Rule> {
    Vec::new()
}

pub(crate) fn list_descriptors() -> Option<Vec<RawFd>> {
    None
}

pub(crate) fn size_and_links(file: &File) -> io::Result<(u64, u64)> {
    file.metadata().map(|found| (found.len(), found.nlink()))
}

pub(crate) fn forbid_new_capabilities() {}

pub(crate) fn clear_capabilities() -> io::Result<()> {
    Ok(())
}
