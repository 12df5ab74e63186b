//! All that runs with authority, and the only place where `serve` names a path.
//!
//! It opens what the daemon needs, leaves root, and enters the sandbox. Packs and geo data are
//! only opened here: they are parsed afterwards.

mod listeners;
mod log;
mod secrets;
mod socket;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mirage_core::input::read_text;
use mirage_sandbox::{Confined, Grants, Mode, irrevocably_drop_privileges};
use nix::unistd::{User, geteuid};

use crate::key::Key;
use crate::limits::Limits;
use crate::notice;
use crate::peer::Proxies;
use crate::settings::{Options, Sandbox};
use crate::transport::{Gate, Protocol};

/// A confined process, and what it needs to know to serve.
pub struct Ready {
    pub confined: Confined,
    /// For each granted listener, what it speaks and how to describe it.
    pub endpoints: Vec<(Protocol, String)>,
    /// The granted inputs are these packs, followed by these geo files.
    pub packs: Vec<PathBuf>,
    pub geo: Vec<PathBuf>,
    pub log_path: PathBuf,
    pub salt: Option<Key>,
    pub key: Key,
    pub limits: Limits,
    pub proxies: Proxies,
    pub gate: Gate,
}

pub fn bootstrap(flags: Options) -> Result<Ready> {
    let inherited = mirage_sandbox::inherited_listeners().context("cannot use LISTEN_FDS")?;
    let salt_variable = mirage_sandbox::take_secret_variable(c"IP_SALT");
    // The variable beats the settings file, but not the flag.
    let salt_variable = salt_variable.filter(|salt| !salt.is_empty() && flags.salt_file.is_none());
    let options = settle(flags)?;
    let (limits, proxies, gate) = (options.limits()?, options.proxies()?, options.gate()?);
    let user = options.user.as_deref().map(find_user).transpose()?;
    if user.as_ref().map_or(geteuid(), |user| user.uid).is_root() {
        notice!("warning: running as root; give --user an ordinary account");
    }

    let salt = secrets::salt(salt_variable, options.salt_file.as_deref())?;
    let inputs = open_all(options.pack.iter().chain(&options.geo))?;
    let (listeners, endpoints, locks) = listeners::open(&options, inherited, user.as_ref())?;
    let log_path = options.log_path(&variable)?;
    let log = log::open(&log_path, user.as_ref())
        .with_context(|| format!("cannot open the log {}", log_path.display()))?;
    let key =
        secrets::token_key(options.key_file.as_deref(), salt.as_ref(), &log_path, user.as_ref())?;
    let supervisor = variable("NOTIFY_SOCKET").map(listeners::supervisor).transpose()?;

    let grants = Grants { listeners, locks, log: Some(log), inputs, supervisor };
    let confined = confine(grants, user.as_ref(), options.sandbox.unwrap_or_default())?;
    let (packs, geo) = (options.pack, options.geo);
    Ok(Ready { confined, endpoints, packs, geo, log_path, salt, key, limits, proxies, gate })
}

pub fn confine(grants: Grants, user: Option<&User>, sandbox: Sandbox) -> Result<Confined> {
    irrevocably_drop_privileges(user)?;
    let mode = if sandbox == Sandbox::Required { Mode::Required } else { Mode::BestEffort };
    mirage_sandbox::confine(grants, mode).map_err(|error| match error {
        mirage_sandbox::Error::Incomplete(_) => {
            anyhow!("{error}. To run without it, give --sandbox best-effort")
        }
        other => other.into(),
    })
}

pub fn open_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<File>> {
    paths.into_iter().map(|path| open(path)).collect()
}

pub fn open(path: &Path) -> Result<File> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(!file.metadata()?.is_dir(), "{} is a folder, not a file", path.display());
    Ok(file)
}

fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn settle(flags: Options) -> Result<Options> {
    let flags = flags.with_paths_from(Path::new(""));
    let file = match &flags.config {
        Some(path) => {
            let text = read_text(open(path)?).with_context(|| path.display().to_string())?;
            Options::from_file(path, &text)?
        }
        None => Options::default(),
    };
    let lower = file.with_variables(&variable, &flags)?;
    Ok(flags.over(lower))
}

fn find_user(name: &str) -> Result<User> {
    let user =
        User::from_name(name)?.with_context(|| format!("there is no user named {name:?}"))?;
    ensure!(geteuid().is_root() || geteuid() == user.uid, "only root can become {name:?}");
    Ok(user)
}

/// Gives what root made on a user's behalf to that user.
fn hand_over(file: &File, user: Option<&User>) -> std::io::Result<()> {
    match user.filter(|_| geteuid().is_root()) {
        Some(user) => std::os::unix::fs::fchown(file, Some(user.uid.into()), Some(user.gid.into())),
        None => Ok(()),
    }
}
