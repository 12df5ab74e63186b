//! `connect`: copies bytes between the standard streams and a daemon's socket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};

pub fn run(path: &Path) -> Result<()> {
    // An MCP host starts this without a shell.
    let path = &crate::settings::locate(path, Path::new(""));
    let place = path.display();
    let mut socket = match UnixStream::connect(path) {
        Ok(socket) => socket,
        Err(error) => match error.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => {
                bail!("no daemon listens on {place}: start `mirage-mcp serve --socket {place}`")
            }
            ErrorKind::PermissionDenied => bail!("{place} is closed to you: join its group"),
            _ => bail!("cannot connect to {place}: {error}"),
        },
    };
    let (mut upstream, input_ended) = (socket.try_clone()?, Arc::new(AtomicBool::new(false)));
    // The daemon drops a connection that stays silent; an empty line asks it to wait.
    socket.write_all(b"\n")?;
    let ended = input_ended.clone();
    std::thread::spawn(move || {
        ended.store(pump(&mut io::stdin(), &mut upstream).is_ok(), Ordering::SeqCst);
        // The daemon then finishes the calls in flight, and closes.
        let _ = upstream.shutdown(Shutdown::Write);
    });
    pump(&mut socket, &mut io::stdout()).context("the bridge to the daemon broke")?;
    ensure!(input_ended.load(Ordering::SeqCst), "the daemon on {place} closed the connection");
    Ok(())
}

/// Unlike `io::copy`, this passes each piece on at once.
fn pump(from: &mut impl Read, to: &mut impl Write) -> io::Result<()> {
    let mut buffer = [0; 16 << 10];
    loop {
        match from.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&buffer[..length]).and_then(|()| to.flush())?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
