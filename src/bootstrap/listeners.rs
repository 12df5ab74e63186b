//! Binds the listeners, or takes them over from the service manager.

use std::fs;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::fs::{FileTypeExt, lchown};
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mirage_sandbox::Listener;
use nix::sys::stat::{Mode, umask};
use nix::unistd::{User, geteuid};

use crate::settings::Options;
use crate::transport::Protocol;

type Endpoint = (Protocol, String);

pub(super) fn open(
    options: &Options,
    inherited: Vec<(String, Listener)>,
    user: Option<&User>,
) -> Result<(Vec<Listener>, Vec<Endpoint>)> {
    let adopt = |(name, listener)| match listener {
        Listener::Unix(_) if name != "http" => (listener, Protocol::Lines),
        _ => (listener, Protocol::Http),
    };
    let mut all: Vec<_> = inherited.into_iter().map(adopt).collect();
    if let Some(http) = &options.http {
        let listener = match http.strip_prefix("unix:") {
            Some(path) => bind_unix(Path::new(path), user),
            None => bind_tcp(http),
        };
        all.push((listener.with_context(|| format!("cannot listen on {http}"))?, Protocol::Http));
    }
    if let Some(path) = &options.socket {
        let listener = bind_unix(path, user)
            .with_context(|| format!("cannot listen on {}", path.display()))?;
        all.push((listener, Protocol::Lines));
    }
    let finish = |(listener, protocol): (Listener, Protocol)| {
        listener.prepare()?;
        let place = describe(&listener, protocol)?;
        Ok((listener, (protocol, place)))
    };
    all.into_iter().map(finish).collect()
}

fn bind_tcp(address: &str) -> Result<Listener> {
    match TcpListener::bind(address) {
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            bail!("give HOST:PORT, such as 127.0.0.1:8765, or unix:PATH")
        }
        bound => Ok(Listener::Tcp(bound?)),
    }
}

fn bind_unix(path: &Path, user: Option<&User>) -> Result<Listener> {
    // A confined daemon cannot remove its socket, so the next one clears it.
    if let Ok(found) = fs::symlink_metadata(path) {
        ensure!(found.file_type().is_socket(), "it exists and is not a socket");
        match UnixStream::connect(path) {
            Ok(_) => bail!("it is in use: another server is listening there"),
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => fs::remove_file(path)?,
            Err(error) => return Err(error.into()),
        }
    }
    // Set through the mask, the mode is right from the first moment.
    let usual = umask(Mode::from_bits_truncate(0o117));
    let listener = UnixListener::bind(path);
    umask(usual);
    let listener = listener?;
    if let Some(user) = user.filter(|_| geteuid().is_root()) {
        lchown(path, Some(user.uid.into()), Some(user.gid.into()))?;
    }
    Ok(Listener::Unix(listener))
}

fn describe(listener: &Listener, protocol: Protocol) -> Result<String> {
    Ok(match listener {
        Listener::Tcp(listener) => format!("http://{}/mcp", listener.local_addr()?),
        Listener::Unix(listener) => {
            let address = listener.local_addr()?;
            let path = address.as_pathname().unwrap_or(Path::new("(unnamed)")).display();
            if protocol == Protocol::Http {
                format!("unix:{path} (HTTP)")
            } else {
                format!("unix:{path}")
            }
        }
    })
}

/// Connects to the socket on which systemd waits to hear that we are ready.
pub(super) fn supervisor(path: String) -> Result<UnixDatagram> {
    mirage_sandbox::connect_supervisor(&path).with_context(|| format!("NOTIFY_SOCKET {path}"))
}
