//! Bytes to requests and back, within limits: standard streams, Unix sockets and HTTP.

mod batch;
pub mod framing;
mod http;
pub mod message;
mod outline;
pub mod pool;
mod rate;
mod roster;
mod stream;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use mirage_sandbox::Listener;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::net::{TcpListener, UnixListener};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::key::Key;
use crate::limits::{Limits, PIPELINED_CALLS};
use crate::mcp::Server;
use crate::peer::{Address, Anonymiser};
pub use http::Gate;
use message::{Reply, RpcError};

/// Callers with no address share their connections and their memory as this one client.
const LOCAL_CLIENT: u64 = 0;

/// What a listener's connections speak.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    Lines,
    Http,
}

/// What all connections share.
pub struct Shared {
    pub stopping: CancellationToken,
    pub tasks: TaskTracker,
    server: Server,
    limits: Limits,
    anonymiser: Anonymiser,
    gate: Gate,
    sessions: http::Sessions,
    roster: roster::Roster,
    shares: rate::Shares,
    pool: pool::Pool,
    pipelined: Arc<Semaphore>,
}

impl Shared {
    pub fn new(
        server: Server,
        limits: Limits,
        anonymiser: Anonymiser,
        gate: Gate,
        key: &Key,
    ) -> Self {
        Self {
            stopping: CancellationToken::new(),
            tasks: TaskTracker::new(),
            server,
            limits,
            anonymiser,
            gate,
            sessions: http::Sessions::new(key),
            roster: roster::Roster::new(limits.max_connections),
            shares: rate::Shares::new(&limits),
            pool: pool::Pool::new(),
            pipelined: Arc::new(Semaphore::new(PIPELINED_CALLS)),
        }
    }

    pub async fn serve_stdio(self: Arc<Self>) -> io::Result<()> {
        stream::serve(self, None, tokio::io::stdin(), tokio::io::stdout()).await
    }

    /// Accepts connections until the daemon stops.
    pub fn listen(self: &Arc<Self>, listener: Listener, protocol: Protocol) -> io::Result<()> {
        enum Registered {
            Tcp(TcpListener),
            Unix(UnixListener),
        }
        let listener = match listener {
            Listener::Tcp(listener) => Registered::Tcp(TcpListener::from_std(listener)?),
            Listener::Unix(listener) => Registered::Unix(UnixListener::from_std(listener)?),
        };
        let shared = self.clone();
        let accepting = async move {
            loop {
                let accepted = match &listener {
                    Registered::Tcp(listener) => (Address::accept(listener).await)
                        .map(|(stream, address)| shared.admit(stream, address, protocol)),
                    Registered::Unix(listener) => (listener.accept().await)
                        .map(|(stream, _)| shared.admit(stream, Address::LOCAL, protocol)),
                };
                match accepted {
                    // Lets an evicted connection close before the next is taken.
                    Ok(()) => tokio::task::yield_now().await,
                    // Most likely out of descriptors, which time-outs will free.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                }
            }
        };
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned::<_>(accepting));
        Ok(())
    }

    fn admit<S>(self: &Arc<Self>, mut stream: S, address: Address, protocol: Protocol)
    where
        S: AsyncRead + AsyncWrite + Unpin + Send + 'static,
    {
        let client = self.anonymiser.bucket(address).unwrap_or(LOCAL_CLIENT);
        let (shared, seat) = (self.clone(), self.roster.admit(client));
        self.tasks.spawn(async move {
            if let Some(seat) = seat {
                let evicted = seat.evicted.clone();
                let serving = match protocol {
                    Protocol::Http => http::serve(shared, seat, address, &mut stream).boxed(),
                    Protocol::Lines => {
                        let (input, output) = tokio::io::split(&mut stream);
                        stream::serve(shared, Some(seat), input, output).boxed()
                    }
                };
                // A connection's errors are its client's, and may name its address.
                if evicted.run_until_cancelled(serving).await.is_some() {
                    return;
                }
            }
            let farewell = match protocol {
                Protocol::Http => http::BUSY.to_vec(),
                Protocol::Lines => Reply::from(RpcError::busy(None)).to_line(),
            };
            let _ =
                tokio::time::timeout(Duration::from_millis(10), stream.write_all(&farewell)).await;
        });
    }
}
