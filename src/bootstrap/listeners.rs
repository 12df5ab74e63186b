//! Binds the listeners, or takes them over from the service manager.

use std::fs::File;
use std::io::ErrorKind;
use std::net::TcpListener;
use std::os::unix::net::UnixDatagram;
use std::path::Path;

use anyhow::{Context, Result, bail};
use mirage_sandbox::Listener;
use nix::unistd::User;

use super::socket;
use crate::settings::Options;
use crate::transport::Protocol;

type Endpoint = (Protocol, String);

/// The listeners, what each speaks, and the locks of the Unix sockets that were bound here.
pub(super) fn open(
    options: &Options,
    inherited: Vec<(String, Listener)>,
    user: Option<&User>,
) -> Result<(Vec<Listener>, Vec<Endpoint>, Vec<File>)> {
    let adopt = |(name, listener)| match listener {
        Listener::Unix(_) if name != "http" => (listener, Protocol::Lines),
        _ => (listener, Protocol::Http),
    };
    let mut all: Vec<_> = inherited.into_iter().map(adopt).collect();
    let mut locks = Vec::new();
    if let Some(http) = &options.http {
        let listener = match http.strip_prefix("unix:") {
            Some(path) => bind_unix(Path::new(path), user, &mut locks),
            None => bind_tcp(http),
        };
        all.push((listener.with_context(|| format!("cannot listen on {http}"))?, Protocol::Http));
    }
    if let Some(path) = &options.socket {
        let listener = bind_unix(path, user, &mut locks)
            .with_context(|| format!("cannot listen on {}", path.display()))?;
        all.push((listener, Protocol::Lines));
    }
    let finish = |(listener, protocol): (Listener, Protocol)| {
        listener.prepare()?;
        let place = describe(&listener, protocol)?;
        Ok((listener, (protocol, place)))
    };
    let (listeners, endpoints) = all.into_iter().map(finish).collect::<Result<_>>()?;
    Ok((listeners, endpoints, locks))
}

fn bind_tcp(address: &str) -> Result<Listener> {
    match TcpListener::bind(address) {
        Err(error) if error.kind() == ErrorKind::InvalidInput => {
            bail!("give HOST:PORT, such as 127.0.0.1:8765, or unix:PATH")
        }
        bound => Ok(Listener::Tcp(bound?)),
    }
}

fn bind_unix(path: &Path, user: Option<&User>, locks: &mut Vec<File>) -> Result<Listener> {
    let (listener, lock) = socket::bind(path, user)?;
    locks.push(lock);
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
