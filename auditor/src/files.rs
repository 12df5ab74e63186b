//! Reading and writing the files that commands name, with errors that say which.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use mirage_core::input::{self, Lines, parse_json_line};
use serde::de::DeserializeOwned;

/// The device and inode of each file that this command has read, under whatever name.
static INPUTS: Mutex<Vec<[u64; 2]>> = Mutex::new(Vec::new());

/// Opens a file to read.
pub fn open(path: &Path) -> Result<File> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let found = file.metadata()?;
    ensure!(!found.is_dir(), "{} is a folder, not a file", path.display());
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push([found.dev(), found.ino()]);
    Ok(file)
}

/// Reads a small text file whole.
pub fn read_text(path: &Path) -> Result<String> {
    input::read_text(open(path)?).with_context(|| path.display().to_string())
}

/// Hands over each line of a file with its number, and says where an error arose.
pub fn each_line(
    path: &Path,
    mut take: impl FnMut(usize, Option<&[u8]>) -> Result<()>,
) -> Result<()> {
    let name = || path.display().to_string();
    let mut lines = Lines::new(input::decode(open(path)?).with_context(name)?);
    while let Some((number, line)) = lines.next_line().with_context(name)? {
        take(number, line).with_context(|| format!("{}:{number}", name()))?;
    }
    Ok(())
}

/// Hands over each line of a JSON Lines file, parsed.
pub fn each_row<T: DeserializeOwned>(
    path: &Path,
    mut take: impl FnMut(usize, T) -> Result<()>,
) -> Result<()> {
    each_line(path, |number, line| take(number, parse_json_line(line).map_err(|e| anyhow!(e))?))
}

/// Fails if writing here would destroy an input of this command, answers, or someone's labels.
pub fn ensure_expendable(path: &Path) -> Result<()> {
    let Some(found) = path.metadata().ok().filter(|found| found.is_file()) else { return Ok(()) };
    let refuse = |why| Err(anyhow!("{} {why}, and will not be overwritten", path.display()));
    if INPUTS.lock().unwrap_or_else(PoisonError::into_inner).contains(&[found.dev(), found.ino()]) {
        return refuse("is read by this command");
    }
    let mut lines = Lines::new(input::decode(File::open(path)?)?);
    while let Some((_, line)) = lines.next_line()? {
        let row: serde_json::Value = parse_json_line(line).unwrap_or_default();
        if ["response_text", "mirage_run", "outcome"].iter().any(|field| row.get(field).is_some()) {
            return refuse("holds answers");
        } else if !row["label"].is_null() {
            return refuse("holds labels");
        }
    }
    Ok(())
}

/// Writes to a file, or with none to standard output.
pub fn emit(path: Option<&Path>, text: &str) -> Result<()> {
    path.map(ensure_expendable).transpose()?;
    match path {
        Some(path) => {
            std::fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
        }
        None => Ok(io::stdout().write_all(text.as_bytes())?),
    }
}

/// Writes a file that only its owner can read, even where a readable one stood before.
pub fn emit_private(path: &Path, text: &str) -> Result<()> {
    ensure_expendable(path)?;
    let write = || -> io::Result<()> {
        let mut file =
            File::options().write(true).create(true).truncate(true).mode(0o600).open(path)?;
        // A terminal's or a pipe's mode is not ours to change.
        if file.metadata()?.is_file() {
            file.set_permissions(Permissions::from_mode(0o600))?;
        }
        file.write_all(text.as_bytes())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Text on which neither a terminal nor a CI runner will act. A runner takes a line for a command if
/// it starts with `::`, after any spaces, or holds `##[`.
pub fn inert(text: &str) -> String {
    let defuse = |line: &str| match line.trim_start().starts_with("::") {
        true => line.replacen("::", "\\::", 1),
        false => line.to_owned(),
    };
    mirage_core::text::printable(text)
        .replace("##[", "##\\[")
        .split_inclusive('\n')
        .map(defuse)
        .collect()
}

/// JSON in which no character can act on a terminal.
pub fn json_line(value: &impl serde::Serialize) -> String {
    escape_controls(&serde_json::to_string(value).expect("our maps have strings for keys"))
}

/// As [`json_line`], indented.
pub fn json_pretty(value: &impl serde::Serialize) -> String {
    escape_controls(&serde_json::to_string_pretty(value).expect("our maps have strings for keys"))
}

fn escape_controls(json: &str) -> String {
    let json = &json.replace("##[", "#\\u0023[");
    if json.bytes().all(|byte| byte < 0x7f) {
        return [json, "\n"].concat();
    }
    let mut escaped = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        match c {
            '\x7f'.. if mirage_core::text::is_control(c) => {
                escaped += &format!("\\u{:04x}", u32::from(c))
            }
            _ => escaped.push(c),
        }
    }
    escaped + "\n"
}
