//! Honours a deletion request: writes a copy without the records, and renames it into place.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{BufRead, BufWriter, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use anyhow::{Result, bail, ensure};
use flate2::write::GzEncoder;
use mirage_core::input::{self, folder_of};
use mirage_core::log::{Piece, pieces};

use super::Checkpoint;
use crate::notice;

/// Whose records to erase.
#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Request {
    /// The session_id that the submitter was given
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The ip_hash in the submitter's records
    #[arg(long, value_name = "H")]
    ip_hash: Option<String>,
}

impl Request {
    fn covers(&self, piece: &Piece) -> bool {
        let same = |wanted: &Option<String>, found: Option<&str>| {
            wanted.as_ref().zip(found).is_some_and(|(a, b)| a.trim().eq_ignore_ascii_case(b))
        };
        match &piece.record {
            Ok(record) => {
                same(&self.session, Some(&record.session_id))
                    || same(&self.ip_hash, record.ip_hash.as_deref())
            }
            // A torn record still holds the submitter's words.
            Err(_) => {
                let text = String::from_utf8_lossy(piece.bytes);
                let value = |field| text.split_once(field)?.1.split('"').nth(1);
                same(&self.session, value("\"session_id\":"))
                    || same(&self.ip_hash, value("\"ip_hash\":"))
            }
        }
    }
}

/// Replaces the log with a copy that lacks those records.
pub fn erase(path: &Path, request: &Request) -> Result<Checkpoint> {
    let path = fs::canonicalize(path)?;
    let mut log = File::open(&path)?;
    match log.try_lock() {
        Ok(()) => {}
        Err(TryLockError::WouldBlock) => bail!("a running server holds the log; stop it first"),
        Err(TryLockError::Error(error)) => return Err(error.into()),
    }
    let original = log.metadata()?;
    ensure!(original.is_file(), "it is not a regular file");
    ensure!(original.ino() == fs::metadata(&path)?.ino(), "it was just replaced; try again");
    ensure!(original.nlink() == 1, "it has other hard links, in which the records would stay");

    // The name is fixed, so that what a crash left behind is removed by the next run.
    let mut draft_path = path.clone().into_os_string();
    draft_path.push(".erasing");
    let _ = fs::remove_file(&draft_path);
    let mut options = OpenOptions::new();
    let mut draft =
        options.read(true).write(true).create_new(true).mode(0o600).open(&draft_path)?;
    let replace = |draft: &File| -> Result<u64> {
        let erased = copy_without(&log, draft, request)?;
        if erased > 0 {
            fchown(draft, Some(original.uid()), Some(original.gid()))?;
            draft.set_permissions(original.permissions())?;
            draft.sync_all()?;
            // No server may append until the checkpoint has been taken.
            draft.lock()?;
            fs::rename(&draft_path, &path)?;
            File::open(folder_of(&path))?.sync_all()?;
        }
        Ok(erased)
    };
    let erased = replace(&draft);
    if !matches!(erased, Ok(1..)) {
        let _ = fs::remove_file(&draft_path);
    }
    let erased = erased?;
    notice!("records erased: {erased}");
    let current = if erased > 0 { &mut draft } else { &mut log };
    current.rewind()?;
    Ok(Checkpoint::of(current)?)
}

fn copy_without(log: &File, draft: &File, request: &Request) -> Result<u64> {
    let mut magic = [0; 2];
    let gzipped = log.read_at(&mut magic, 0)? == 2 && magic == [0x1f, 0x8b];
    let (source, mut output) = (input::decode(log)?, BufWriter::new(draft));
    let erased = if gzipped {
        let mut packer = GzEncoder::new(&mut output, flate2::Compression::default());
        let erased = filter(source, &mut packer, request)?;
        packer.finish()?;
        erased
    } else {
        filter(source, &mut output, request)?
    };
    output.flush()?;
    Ok(erased)
}

/// Copies every other byte as it is, damaged lines included.
fn filter(mut source: impl BufRead, output: &mut impl Write, request: &Request) -> Result<u64> {
    let (mut line, mut erased) = (Vec::new(), 0);
    while source.read_until(b'\n', &mut line)? > 0 {
        let all = pieces(line.trim_ascii());
        let kept: Vec<_> = all.iter().filter(|piece| !request.covers(piece)).collect();
        erased += (all.len() - kept.len()) as u64;
        if kept.len() == all.len() {
            output.write_all(&line)?;
        } else {
            kept.iter().try_for_each(|piece| output.write_all(&[piece.bytes, b"\n"].concat()))?;
        }
        line.clear();
    }
    Ok(erased)
}
