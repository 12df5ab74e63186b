//! Opens the log for appending alone.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::{DirBuilderExt, FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use mirage_core::input::folder_of;
use mirage_sandbox::AppendOnly;
use nix::fcntl::OFlag;
use nix::unistd::User;

use super::hand_over;
use crate::notice;

pub(super) fn open(path: &Path, user: Option<&User>) -> Result<AppendOnly> {
    let folder = folder_of(path);
    if !folder.exists() {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        hand_over(&File::open(folder)?, user)?;
    }
    // The user may own the folder, and could point a link at any of root's files.
    let links = if user.is_some() { OFlag::O_NOFOLLOW } else { OFlag::empty() };
    ensure!(user.is_none() || !path.is_symlink(), "with --user it may not be a symbolic link");
    let mut options = OpenOptions::new();
    // Without O_NONBLOCK, opening a named pipe would hang.
    options.append(true).mode(0o600).custom_flags((links | OFlag::O_NONBLOCK).bits());
    let file = match options.clone().create_new(true).open(path) {
        Ok(file) => {
            hand_over(&file, user)?;
            File::open(folder)?.sync_all()?;
            file
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => options.open(path)?,
        Err(error) => return Err(error.into()),
    };

    // `log erase` takes this lock exclusively, and replaces the file while it holds it.
    let locked = match file.try_lock_shared() {
        Err(TryLockError::Error(error)) => return Err(error.into()),
        locked => locked.is_ok(),
    };
    let (opened, named) = (file.metadata()?, fs::metadata(path)?);
    if !locked || (opened.dev(), opened.ino()) != (named.dev(), named.ino()) {
        bail!("`log erase` is rewriting it; start again when that is done");
    }
    if opened.file_type().is_char_device() {
        notice!("warning: {} is a device, on which no answer can be stored", path.display());
    } else {
        ensure!(opened.is_file(), "it is not a regular file");
    }

    let mut log = AppendOnly::new(file)?;
    if opened.len() > 0 && last_byte(path, opened.len())? != b'\n' {
        notice!("{} ends in a torn line, which is kept and closed", path.display());
        log.append(b"\n")?;
    }
    Ok(log)
}

/// Whether a file starts with records, or is all that a crash left of the first.
fn is_log(start: &[u8], is_whole: bool) -> bool {
    let text = String::from_utf8_lossy(start);
    let lines = || {
        text.lines()
            .map(|line| line.trim_matches(['\0', ' ', '\u{feff}']))
            .filter(|line| !line.is_empty())
    };
    let is_record = |line: &str| {
        line.starts_with('{') && line.contains("\"ts\"") && line.contains("\"response_text\"")
    };
    let is_torn = |line: &str| {
        "{\"ts\"".starts_with(line) || (line.starts_with("{\"ts\"") && !line.ends_with('}'))
    };
    let records = lines().filter(|line| is_record(line)).count();
    match lines().next() {
        Some(first) if is_record(first) || (is_torn(first) && records > 0) => true,
        // An archive of a log has a header with zeros in it.
        Some(first) if records * 2 >= lines().count() => !first.contains('\0'),
        _ => is_whole && lines().all(is_torn),
    }
}

/// Fails unless the file is a log.
fn last_byte(path: &Path, length: u64) -> Result<u8> {
    let (reader, mut start, mut last) = (File::open(path)?, Vec::new(), [0]);
    (&reader).take(64 << 10).read_to_end(&mut start)?;
    ensure!(!start.starts_with(&[0x1f]), "it is gzipped, and records cannot be appended to that");
    ensure!(
        is_log(&start, start.len() as u64 == length),
        "it is not a log, and is left as it is; give --data a new file"
    );
    reader.read_exact_at(&mut last, length - 1)?;
    Ok(last[0])
}
