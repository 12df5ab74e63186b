//! `connect`: copies bytes between the standard streams and a daemon's socket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

/// A refused connection is tried again this many times, with this pause before each.
const RETRIES: usize = 20;
const PAUSE: Duration = Duration::from_millis(100);

/// Bridges until standard input ends and the daemon has sent its last reply.
pub fn run(path: &Path) -> Result<()> {
    // An MCP host starts this without a shell.
    let path = &crate::settings::locate(path, Path::new(""));
    let place = path.display();
    let mut socket = connect(path)?;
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

fn connect(path: &Path) -> Result<UnixStream> {
    let error = match retry_if_refused(|| UnixStream::connect(path)) {
        Ok(socket) => return Ok(socket),
        Err(error) => error,
    };
    let place = path.display();
    let remedy = format!("start `mirage-mcp serve --socket {place}`");
    match error.kind() {
        ErrorKind::NotFound => bail!("no daemon listens on {place}: {remedy}"),
        ErrorKind::ConnectionRefused => {
            bail!("no daemon listens on {place}, or it is too busy: if none runs, {remedy}")
        }
        ErrorKind::PermissionDenied => bail!("{place} is closed to you: join its group"),
        _ => bail!("cannot connect to {place}: {error}"),
    }
}

/// A refusal need not last: the daemon may be restarting, and FreeBSD refuses a connection while the
/// listen queue is full.
fn retry_if_refused<T>(mut attempt: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    for _ in 0..RETRIES {
        match attempt() {
            Err(error) if error.kind() == ErrorKind::ConnectionRefused => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
    attempt()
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

#[cfg(test)]
mod tests {
    use super::*;

    /// How it ends when the first attempts meet these errors, and any later one succeeds.
    fn after(errors: &[ErrorKind]) -> Result<(), ErrorKind> {
        let mut errors = errors.iter();
        retry_if_refused(|| errors.next().map_or(Ok(()), |&kind| Err(kind.into())))
            .map_err(|error| error.kind())
    }

    #[test]
    fn only_a_refusal_is_tried_again_and_not_for_ever() {
        let refused = ErrorKind::ConnectionRefused;
        assert_eq!(after(&[refused; 3]), Ok(()));
        assert_eq!(after(&[refused; RETRIES + 1]), Err(refused));
        assert_eq!(after(&[ErrorKind::NotFound]), Err(ErrorKind::NotFound));
    }
}
