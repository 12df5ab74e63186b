//! Streamable HTTP, stateless: each POST carries one message and gets one JSON reply.

mod gate;
mod headers;
mod session;

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::server::conn::http1;
use hyper::{HeaderMap, Response, StatusCode};
use hyper_util::rt::TokioIo;
use mirage_core::log::SessionId;
use rmcp::model::{ClientRequest, ErrorCode, GetMeta};
use tokio::io::{AsyncRead, AsyncWrite};

use super::batch::{self, Batch};
use super::message::{self, Reply, Request, RpcError};
use super::pool::Lease;
use super::roster::Seat;
use super::{LOCAL_CLIENT, Shared};
use crate::key::random;
use crate::limits::{HTTP_HEADER_BYTES, KEEP_ALIVE_TIMEOUTS};
use crate::mcp::{Caller, client_info};
use crate::peer::{Address, Peer};
pub use gate::Gate;
pub use session::Sessions;

type Answer = Response<Full<Bytes>>;
type Rejection = (StatusCode, RpcError);

pub const BUSY: &[u8] = b"HTTP/1.1 503 Service Unavailable\r\n\
    retry-after: 1\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";
/// How long a refused body is read and discarded. A client that is still sending when we close
/// sees a reset, and not the reason.
const LINGER: Duration = Duration::from_millis(500);

struct Connection {
    shared: Arc<Shared>,
    seat: Arc<Seat>,
    address: Address,
    id: SessionId,
}

pub async fn serve(
    shared: Arc<Shared>,
    seat: Arc<Seat>,
    address: Address,
    stream: impl AsyncRead + AsyncWrite + Unpin,
) -> std::io::Result<()> {
    let connection = Connection { shared, seat, address, id: SessionId(random()?) };
    let timeout = connection.shared.limits.timeout();
    let has_spoken = AtomicBool::new(false);
    let never_speaks = async {
        tokio::time::sleep(timeout).await;
        if has_spoken.load(Relaxed) {
            std::future::pending().await
        }
    };
    let service = hyper::service::service_fn(async |request| {
        has_spoken.store(true, Relaxed);
        let answer = connection.exchange(request).await;
        Ok::<_, Infallible>(answer.unwrap_or_else(refuse))
    });
    let mut http = http1::Builder::new();
    http.header_read_timeout(None).max_buf_size(HTTP_HEADER_BYTES);
    let mut serving = pin!(http.half_close(true).serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        ended = serving.as_mut() => return ended.map_err(std::io::Error::other),
        () = never_speaks => return Ok(()),
        // This also ends a client that never reads, or never finishes a later request's head.
        () = connection.seat.idle_for(timeout * KEEP_ALIVE_TIMEOUTS) => return Ok(()),
        () = connection.shared.stopping.cancelled() => serving.as_mut().graceful_shutdown(),
    }
    serving.await.map_err(std::io::Error::other)
}

impl Connection {
    async fn exchange(&self, request: hyper::Request<Incoming>) -> Result<Answer, Rejection> {
        let shared = &*self.shared;
        let (head, mut body) = request.into_parts();
        shared.gate.check(&head)?;
        let peer = shared.anonymiser.identify(self.address, &head.headers);
        let client = peer.bucket.unwrap_or(LOCAL_CLIENT);
        self.seat.is_used_by(client);
        let (body, _lease) = match self.read(&mut body, client).await {
            Ok(message) => message,
            Err(rejection) => {
                let drain = async { while let Some(Ok(_)) = body.frame().await {} };
                let _ = tokio::time::timeout(LINGER, drain).await;
                return Err(rejection);
            }
        };
        let _call = self.seat.begin_call();
        let bytes = body.len();
        shared.shares.pace(client, bytes).await;
        let parsed = message::parse(&body).map_err(bad_request)?;
        drop(body);
        match parsed {
            message::Incoming::One(None) => Ok(accepted()),
            message::Incoming::One(Some(request)) => {
                self.call(request, bytes, &head.headers, peer).await
            }
            message::Incoming::Batch(messages) => {
                self.batch(
                    Batch { messages, bytes, client, payer: Some(client) },
                    &head.headers,
                    peer,
                )
                .await
            }
        }
    }

    async fn batch(
        &self,
        batch: Batch,
        headers: &HeaderMap,
        peer: Peer,
    ) -> Result<Answer, Rejection> {
        let is_of_that_version = |request: &Request| {
            matches!(request.request, ClientRequest::InitializeRequest(_))
                || headers::check(headers, request).is_ok_and(|version| version == batch::VERSION)
        };
        let is_named = headers
            .get("mcp-protocol-version")
            .is_none_or(|named| named == batch::VERSION.as_str());
        if !is_named || !batch.messages.iter().flatten().flatten().all(is_of_that_version) {
            return Err(bad_request(batch::unsupported()));
        }
        let sessions = &self.shared.sessions;
        let (session, client) = sessions
            .resume(headers, None)?
            .unwrap_or_else(|| (sessions.on_connection(self.id, peer), Default::default()));
        let replies = batch
            .answer(&self.shared, &Caller { session, client, peer })
            .await
            .map_err(|error| (StatusCode::SERVICE_UNAVAILABLE, error))?;
        Ok(if replies.as_ref().is_empty() {
            accepted()
        } else {
            json(StatusCode::OK, Bytes::from_owner(replies))
        })
    }

    async fn call(
        &self,
        request: Request,
        bytes: usize,
        headers: &HeaderMap,
        peer: Peer,
    ) -> Result<Answer, Rejection> {
        let shared = &*self.shared;
        let version = headers::check(headers, &request).map_err(bad_request)?;
        let admitted = shared.shares.admit(peer.bucket.unwrap_or(LOCAL_CLIENT), &request, bytes);
        admitted.map_err(|error| (StatusCode::TOO_MANY_REQUESTS, error))?;

        let mut new_session = None;
        let (session, client) = match &request.request {
            ClientRequest::InitializeRequest(handshake) => {
                let client = client_info(&handshake.params.client_info);
                new_session = shared.sessions.issue(&client);
                (self.id, client)
            }
            _ => match shared.sessions.resume(headers, Some(&request))? {
                Some(resumed) => resumed,
                None => (shared.sessions.on_connection(self.id, peer), Default::default()),
            },
        };
        let self_contained = request.request.get_meta().protocol_version().is_some();
        let id = Some(request.id.clone());
        let outcome =
            shared.server.answer(request, &version, Caller { session, client, peer }).await;
        let status = match outcome.as_ref().map_err(|error| error.code) {
            Err(ErrorCode::METHOD_NOT_FOUND) if self_contained => StatusCode::NOT_FOUND,
            Err(ErrorCode::UNSUPPORTED_PROTOCOL_VERSION) => StatusCode::BAD_REQUEST,
            _ => StatusCode::OK,
        };
        let mut answer = json(status, Reply { id, outcome }.to_line().into());
        answer.headers_mut().extend(new_session.map(|value| (session::HEADER, value)));
        Ok(answer)
    }

    async fn read(&self, body: &mut Incoming, client: u64) -> Result<(Vec<u8>, Lease), Rejection> {
        let Shared { limits, pool, .. } = &*self.shared;
        let too_large =
            || (StatusCode::PAYLOAD_TOO_LARGE, RpcError::too_large(None, limits.max_message_bytes));
        let most = body.size_hint().upper().map_or(limits.max_message_bytes, |most| most as usize);
        if most > limits.max_message_bytes {
            return Err(too_large());
        }
        let collect = async {
            let (mut bytes, mut lease) = (Vec::new(), Lease::default());
            let busy = || (StatusCode::SERVICE_UNAVAILABLE, RpcError::busy(None));
            // A body known to be large waits before it is read, which would grow hyper's buffers.
            if !pool.cover(client, &mut lease, body.size_hint().lower() as usize, most).await {
                return Err(busy());
            }
            while let Some(frame) = body.frame().await {
                let frame =
                    frame.map_err(|_| reject(StatusCode::BAD_REQUEST, "the body is cut short"))?;
                let Some(data) = frame.data_ref() else { continue };
                if bytes.len() + data.len() > most {
                    return Err(too_large());
                }
                if !pool.cover(client, &mut lease, bytes.len() + data.len(), most).await {
                    return Err(busy());
                }
                bytes.extend_from_slice(data);
            }
            lease.shrink_to(bytes.len());
            Ok((bytes, lease))
        };
        let late = |_| Err(reject(StatusCode::REQUEST_TIMEOUT, "timed out waiting for the body"));
        tokio::time::timeout(limits.timeout(), collect).await.unwrap_or_else(late)
    }
}

fn reject(status: StatusCode, message: &str) -> Rejection {
    (status, RpcError::new(None, ErrorCode::INVALID_REQUEST, message))
}

fn bad_request(error: RpcError) -> Rejection {
    (StatusCode::BAD_REQUEST, error)
}

fn accepted() -> Answer {
    let mut answer = Answer::default();
    *answer.status_mut() = StatusCode::ACCEPTED;
    answer
}

fn json(status: StatusCode, body: Bytes) -> Answer {
    let mut answer = Response::new(Full::from(body));
    *answer.status_mut() = status;
    answer.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    answer
}

fn refuse((status, error): Rejection) -> Answer {
    let wait = error.retry_after.map(|seconds| (RETRY_AFTER, seconds.into()));
    let allowed = (status == StatusCode::METHOD_NOT_ALLOWED)
        .then(|| (ALLOW, HeaderValue::from_static("POST")));
    let mut answer = json(status, Reply::from(error).to_line().into());
    answer.headers_mut().extend(wait.into_iter().chain(allowed));
    answer
}
