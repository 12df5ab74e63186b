//! The files of an export until all are whole. However it ends, none is in the folder to publish.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{SUMMARY, outputs};

/// An export that is being written.
pub struct Draft {
    out: PathBuf,
    files: Vec<(&'static str, File)>,
    /// Where files cannot be made without a name, they wait in this folder, beside `out`.
    beside: Option<TempDir>,
}

impl Draft {
    /// Makes each file, empty.
    pub fn new(out: &Path) -> Result<Self> {
        let nameless = outputs().map(|name| Ok((name, nameless::create(out)?)));
        match nameless.collect::<io::Result<_>>() {
            Ok(files) => Ok(Self { out: out.into(), files, beside: None }),
            Err(error) if error.kind() == ErrorKind::Unsupported => Self::beside(out),
            Err(error) => Err(error.into()),
        }
    }

    fn beside(out: &Path) -> Result<Self> {
        let (real, advice) = (out.canonicalize()?, "name a new folder inside it");
        let parent = real.parent().context(advice)?;
        ensure!(
            parent.metadata()?.dev() == real.metadata()?.dev(),
            "it is a mount point: {advice}"
        );
        let folder = tempfile::Builder::new()
            .prefix(".mirage-export-")
            .permissions(fs::Permissions::from_mode(0o700))
            .tempdir_in(parent)
            .with_context(|| format!("there is no room for a draft beside it: {advice}"))?;
        let files = outputs().map(|name| Ok((name, File::create(folder.path().join(name))?)));
        let files = files.collect::<io::Result<_>>()?;
        Ok(Self { out: out.into(), files, beside: Some(folder) })
    }

    /// The file that will have this name.
    pub fn file(&self, name: &str) -> io::Result<File> {
        let found = self.files.iter().find(|(known, _)| *known == name);
        found.ok_or(ErrorKind::NotFound)?.1.try_clone()
    }

    /// Puts the files in place. An earlier export goes first, so that the two are never mixed.
    pub fn publish(mut self) -> io::Result<()> {
        self.files.iter().try_for_each(|(_, file)| file.sync_all())?;
        // The summary marks the other files as ours, so it is the last to go and the first to come.
        self.files.sort_by_key(|(name, _)| *name != SUMMARY);
        for (name, _) in self.files.iter().rev() {
            match fs::remove_file(self.out.join(name)) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        self.files.iter().try_for_each(|(name, file)| match &self.beside {
            Some(folder) => fs::rename(folder.path().join(name), self.out.join(name)),
            None => nameless::link(file, &self.out.join(name)),
        })
    }
}

/// Removes the hidden folders in which interrupted exports of version 0.1.0 left their texts.
pub fn remove_abandoned(out: &Path) -> io::Result<()> {
    for entry in fs::read_dir(out)? {
        let entry = entry?;
        let name = entry.file_name();
        let random = name.to_str().and_then(|name| name.strip_prefix(".tmp")).unwrap_or_default();
        let is_temporary = random.len() == 6 && random.bytes().all(|it| it.is_ascii_alphanumeric());
        if is_temporary && entry.file_type()?.is_dir() && holds_only_outputs(&entry.path())? {
            fs::remove_dir_all(entry.path())?;
        }
    }
    Ok(())
}

fn holds_only_outputs(folder: &Path) -> io::Result<bool> {
    let entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    let is_output = |entry: &fs::DirEntry| {
        outputs().any(|name| entry.file_name() == name) && entry.path().is_file()
    };
    Ok(!entries.is_empty() && entries.iter().all(is_output))
}

/// Files that the kernel frees when we end, unless they have been given a name.
#[cfg(target_os = "linux")]
mod nameless {
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;

    use nix::fcntl::{AT_FDCWD, AtFlags, OFlag};

    use super::{ErrorKind, File, Path, io};

    const DESCRIPTORS: &str = "/proc/self/fd";

    pub fn create(folder: &Path) -> io::Result<File> {
        if !Path::new(DESCRIPTORS).is_dir() {
            return Err(ErrorKind::Unsupported.into());
        }
        File::options().write(true).custom_flags(OFlag::O_TMPFILE.bits()).open(folder)
    }

    pub fn link(file: &File, name: &Path) -> io::Result<()> {
        let source = Path::new(DESCRIPTORS).join(file.as_raw_fd().to_string());
        Ok(nix::unistd::linkat(AT_FDCWD, &source, AT_FDCWD, name, AtFlags::AT_SYMLINK_FOLLOW)?)
    }
}

#[cfg(not(target_os = "linux"))]
mod nameless {
    use super::{ErrorKind, File, Path, io};

    pub fn create(_: &Path) -> io::Result<File> {
        Err(ErrorKind::Unsupported.into())
    }

    pub fn link(_: &File, _: &Path) -> io::Result<()> {
        Err(ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn either_kind_of_draft_shows_nothing_until_it_is_published() {
        for make in [Draft::new, Draft::beside] {
            let parent = tempfile::tempdir().unwrap();
            let out = parent.path().join("set");
            fs::create_dir(&out).unwrap();
            let draft = make(&out).unwrap();
            draft.file(SUMMARY).unwrap().write_all(b"{}").unwrap();
            assert_eq!(fs::read_dir(&out).unwrap().count(), 0);
            draft.publish().unwrap();
            assert_eq!(fs::read(out.join(SUMMARY)).unwrap(), b"{}");
            assert_eq!(fs::read_dir(parent.path()).unwrap().count(), 1);
        }
    }
}
