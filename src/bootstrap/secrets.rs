//! The salt of the address hash, and the key that signs tokens.

use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use mirage_core::input::{BYTE_ORDER_MARK, folder_of};
use nix::unistd::User;
use tempfile::NamedTempFile;
use zeroize::Zeroizing;

use super::{hand_over, open};
use crate::key::{Key, random};
use crate::notice;

type Secret = Zeroizing<Vec<u8>>;

const LONGEST: usize = 4096;
const SHORTEST_SAFE: usize = 16;

pub(super) fn salt(variable: Option<Secret>, file: Option<&Path>) -> Result<Option<Key>> {
    let Some(salt) = variable.map(Ok).or_else(|| file.map(read)).transpose()? else {
        return Ok(None);
    };
    // Trimming it now would change every hash of a log that was begun with it.
    if salt.starts_with(BYTE_ORDER_MARK)
        || salt.starts_with(b"\xff\xfe")
        || salt.starts_with(b"\xfe\xff")
    {
        notice!(
            "warning: the salt starts with a byte order mark, which is part of it, and changes every hash"
        );
    } else if salt.trim_ascii().len() < salt.len() {
        notice!(
            "warning: the salt starts or ends with white space, which is part of it, and changes every hash"
        );
    }
    if salt.len() < SHORTEST_SAFE {
        notice!("warning: a salt of under {SHORTEST_SAFE} bytes can be guessed");
    }
    Ok(Some(Key::new(&salt)))
}

/// Tokens must outlive the process, so with no key and no salt, a key is kept beside the log.
pub(super) fn token_key(
    file: Option<&Path>,
    salt: Option<&Key>,
    log: &Path,
    user: Option<&User>,
) -> Result<Key> {
    if let Some(file) = file {
        return Ok(Key::new(&read(file)?));
    }
    if let Some(salt) = salt {
        // No address has this spelling, so no `ip_hash` can reveal the key.
        return Ok(salt.derive("token key"));
    }
    kept_beside(log, user).or_else(|error| {
        let cause = mirage_core::text::cause(&error);
        notice!("warning: audits will not survive a restart ({cause}); give --key-file");
        Ok(Key::new(&random::<32>()?))
    })
}

fn kept_beside(log: &Path, user: Option<&User>) -> Result<Key> {
    ensure!(log.is_file(), "the log is not a file");
    let mut path = log.as_os_str().to_owned();
    path.push(".key");
    let path = Path::new(&path);
    if !path.exists() {
        // Written whole and then linked, so that servers starting together agree on one key.
        let mut draft = NamedTempFile::new_in(folder_of(log))?;
        draft.write_all(Zeroizing::new(hex::encode(random::<32>()?)).as_bytes())?;
        hand_over(draft.as_file(), user)?;
        draft.as_file().sync_all()?;
        match draft.persist_noclobber(path) {
            Err(lost) if lost.error.kind() != ErrorKind::AlreadyExists => Err(lost.error)?,
            _ => {}
        }
    }
    Ok(Key::new(&read(path)?))
}

fn read(path: &Path) -> Result<Secret> {
    // Room for all of it, so that growing leaves no copy behind.
    let mut secret = Zeroizing::new(Vec::with_capacity(2 * LONGEST));
    (open(path)?.take(LONGEST as u64 + 1).read_to_end(&mut secret))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(secret.len() <= LONGEST, "{} is over {LONGEST} bytes: it is no key", path.display());
    if secret.pop_if(|last| *last == b'\n').is_some() {
        secret.pop_if(|last| *last == b'\r');
    }
    ensure!(!secret.is_empty(), "{} is empty: fill it with `openssl rand -hex 32`", path.display());
    Ok(secret)
}
