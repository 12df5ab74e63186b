//! Newline-framed MCP, on standard input and output or on a Unix connection.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use mirage_core::log::{ClientInfo, SessionId};
use rmcp::model::{ClientRequest, ErrorCode, ProtocolVersion, ServerResult};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};

use super::batch::{self, Batch};
use super::framing::{Frame, Framer, within};
use super::message::{self, Incoming, Reply, Request, RpcError};
use super::pool::Lease;
use super::roster::Seat;
use super::{LOCAL_CLIENT, Shared};
use crate::key::random;
use crate::limits::CALLS_IN_FLIGHT;
use crate::mcp::{Caller, client_info};
use crate::peer::Peer;

/// The right to have one call in flight. It is given back once the reply has been written.
struct CallSlot {
    _of_connection: OwnedSemaphorePermit,
    /// A connection's first call needs none.
    _of_server: Option<OwnedSemaphorePermit>,
}

type Outgoing = (Box<dyn AsRef<[u8]> + Send>, CallSlot);

struct Session {
    shared: Arc<Shared>,
    seat: Arc<Seat>,
    caller: Caller,
    version: ProtocolVersion,
    /// Standard input belongs to the host that started us: it has no time-outs or rate.
    public: bool,
    first_slot: Arc<Semaphore>,
    further_slots: Arc<Semaphore>,
    /// Never holds more than there are slots.
    replies: mpsc::UnboundedSender<Outgoing>,
}

/// Serves until the input ends or the daemon stops, and then until every call has its reply.
pub async fn serve(
    shared: Arc<Shared>,
    seat: Option<Arc<Seat>>,
    input: impl AsyncRead + Unpin,
    output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (replies, outgoing) = mpsc::unbounded_channel();
    let session = SessionId(random()?);
    let session = Session {
        shared,
        public: seat.is_some(),
        seat: seat.unwrap_or_else(Seat::unlisted),
        caller: Caller { session, client: ClientInfo::default(), peer: Peer::default() },
        version: ProtocolVersion::LATEST_WITH_INITIALIZE,
        first_slot: Arc::new(Semaphore::new(1)),
        further_slots: Arc::new(Semaphore::new(CALLS_IN_FLIGHT - 1)),
        replies,
    };
    let writing = write_replies(outgoing, output, session.timeout());
    // A failed read must not cut off the replies that are still owed.
    let (read, ()) = tokio::try_join!(session.read_requests(input).map(Ok), writing)?;
    read
}

async fn write_replies(
    mut outgoing: mpsc::UnboundedReceiver<Outgoing>,
    mut output: impl AsyncWrite + Unpin,
    timeout: Option<Duration>,
) -> io::Result<()> {
    let mut batch = Vec::new();
    while outgoing.recv_many(&mut batch, CALLS_IN_FLIGHT).await > 0 {
        let bytes = batch.iter().map(|(line, _)| (**line).as_ref()).collect::<Vec<_>>().concat();
        within(timeout, async { output.write_all(&bytes).await.and(output.flush().await) }).await?;
        batch.clear();
    }
    Ok(())
}

impl Session {
    fn timeout(&self) -> Option<Duration> {
        self.public.then(|| self.shared.limits.timeout())
    }

    async fn read_requests(mut self, input: impl AsyncRead + Unpin) -> io::Result<()> {
        let shared = self.shared.clone();
        let mut framer = Framer::new(input, &shared.pool, shared.limits.max_message_bytes);
        // Hosts keep a session open for days, so only silence before the first message counts.
        let mut idle_limit = self.timeout();
        loop {
            let next = async {
                if !within(idle_limit.take(), framer.has_more()).await? {
                    return Ok(None);
                }
                let slot = self.slot().await?;
                io::Result::Ok(Some((within(self.timeout(), framer.line()).await?, slot)))
            };
            match shared.stopping.run_until_cancelled(next).await.unwrap_or(Ok(None)) {
                Ok(None) => return Ok(()),
                Ok(Some((Frame::Line(line, lease), slot))) => self.take(&line, lease, slot).await,
                Ok(Some((Frame::Refused(error), slot))) => self.send(&error.into(), slot),
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    let late = "timed out waiting for a whole message";
                    let late = RpcError::new(None, ErrorCode::INVALID_REQUEST, late);
                    self.send(&late.into(), self.slot().await?);
                    return Err(error);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Each connection always has one slot of its own, whatever the others hold.
    async fn slot(&self) -> io::Result<CallSlot> {
        let further = async {
            let own = self.further_slots.clone().acquire_owned().await?;
            let shared = self.shared.pipelined.clone().acquire_owned().await?;
            Ok(CallSlot { _of_connection: own, _of_server: Some(shared) })
        };
        let slot = tokio::select! {
            biased;
            first = self.first_slot.clone().acquire_owned() => {
                first.map(|own| CallSlot { _of_connection: own, _of_server: None })
            }
            further = further => further,
        };
        slot.map_err(io::Error::other)
    }

    async fn take(&mut self, line: &[u8], lease: Lease, slot: CallSlot) {
        if line.trim_ascii().is_empty() {
            return;
        }
        // Each connection to the socket has a rate of its own.
        let payer = self.public.then(|| self.caller.session.bucket());
        if let Some(payer) = payer {
            self.shared.shares.pace(payer, line.len()).await;
        }
        match message::parse(line) {
            Ok(Incoming::One(None)) => {}
            Ok(Incoming::One(Some(request))) => {
                match payer.map(|payer| self.shared.shares.admit(payer, &request, line.len())) {
                    Some(Err(error)) => self.send(&error.into(), slot),
                    _ if matches!(request.request, ClientRequest::InitializeRequest(_)) => {
                        self.initialize(request, slot).await
                    }
                    _ => self.start(request, lease, slot),
                }
            }
            Ok(Incoming::Batch(_)) if self.version != batch::VERSION => {
                self.send(&batch::unsupported().into(), slot)
            }
            Ok(Incoming::Batch(messages)) => {
                let (batch, _call) = (
                    Batch { messages, bytes: line.len(), client: LOCAL_CLIENT, payer },
                    self.seat.begin_call(),
                );
                match batch.answer(&self.shared, &self.caller).await {
                    Ok(replies) => _ = self.replies.send((Box::new(replies), slot)),
                    Err(error) => self.send(&error.into(), slot),
                }
            }
            Err(error) => self.send(&error.into(), slot),
        }
    }

    /// Runs before the next line is read, since that may rely on it.
    async fn initialize(&mut self, request: Request, slot: CallSlot) {
        let (id, _call) = (Some(request.id.clone()), self.seat.begin_call());
        if let ClientRequest::InitializeRequest(handshake) = &request.request {
            self.caller.client = client_info(&handshake.params.client_info);
        }
        let outcome = self.shared.server.answer(request, &self.version, self.caller.clone()).await;
        if let Ok(ServerResult::InitializeResult(result)) = &outcome {
            self.version = result.protocol_version.clone();
        }
        self.send(&Reply { id, outcome }, slot);
    }

    fn start(&self, request: Request, lease: Lease, slot: CallSlot) {
        let (shared, replies) = (self.shared.clone(), self.replies.clone());
        let (version, caller) = (self.version.clone(), self.caller.clone());
        let held = (lease, self.seat.begin_call());
        let mut call = Box::pin(async move {
            let id = Some(request.id.clone());
            let outcome = shared.server.answer(request, &version, caller).await;
            let _ = replies.send((Box::new(Reply { id, outcome }.to_line()), slot));
            drop(held);
        });
        // The first poll does all but wait for the disk, so records keep the order of their
        // requests. The wait is a task's, which a client that stops reading cannot hold up.
        if call.as_mut().now_or_never().is_none() {
            self.shared.tasks.spawn(call);
        }
    }

    fn send(&self, reply: &Reply, slot: CallSlot) {
        // If the writer has gone, so has the client.
        let _ = self.replies.send((Box::new(reply.to_line()), slot));
    }
}
