//! Streamable HTTP, stateless: each POST carries one message and gets one JSON reply.

mod gate;
mod headers;
mod session;

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::{BodyExt, Full};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue, RETRY_AFTER};
use hyper::server::conn::http1;
use hyper::{Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use mirage_core::log::SessionId;
use rmcp::model::{ClientRequest, ErrorCode, GetMeta};
use tokio::io::{AsyncRead, AsyncWrite};

use super::Shared;
use super::message::{self, Reply, RpcError};
use super::pool::Lease;
use super::roster::Seat;
use crate::key::random;
use crate::limits::HTTP_HEADER_BYTES;
use crate::mcp::{Caller, client_info};
use crate::peer::Address;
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
    let service = hyper::service::service_fn(async |request| {
        let answer = connection.exchange(request).await;
        Ok::<_, Infallible>(answer.unwrap_or_else(|(status, why)| respond(status, &why.into())))
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(HTTP_HEADER_BYTES);
    let mut serving = pin!(http.half_close(true).serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        ended = serving.as_mut() => return ended.map_err(std::io::Error::other),
        // Headers and bodies have their own limits. This one ends a client that never reads.
        () = connection.seat.idle_for(timeout * 3) => return Ok(()),
        () = connection.shared.stopping.cancelled() => serving.as_mut().graceful_shutdown(),
    }
    serving.await.map_err(std::io::Error::other)
}

impl Connection {
    async fn exchange(&self, request: hyper::Request<Incoming>) -> Result<Answer, Rejection> {
        let shared = &*self.shared;
        let (head, mut body) = request.into_parts();
        shared.gate.check(&head)?;
        let (bytes, _lease) = match self.read(&mut body).await {
            Ok(message) => message,
            Err(rejection) => {
                let drain = async { while let Some(Ok(_)) = body.frame().await {} };
                let _ = tokio::time::timeout(LINGER, drain).await;
                return Err(rejection);
            }
        };
        let _call = self.seat.begin_call();
        let bad_request = |error| (StatusCode::BAD_REQUEST, error);
        let parsed = message::parse(&bytes).map_err(bad_request)?;
        drop(bytes);
        let Some(request) = parsed else {
            let mut accepted = Answer::default();
            *accepted.status_mut() = StatusCode::ACCEPTED;
            return Ok(accepted);
        };
        let version = headers::check(&head.headers, &request).map_err(bad_request)?;
        let peer = shared.anonymiser.identify(self.address, &head.headers);
        if matches!(request.request, ClientRequest::CallToolRequest(_))
            && !shared.rate.admits(peer.bucket.unwrap_or_default(), Instant::now())
        {
            let error = RpcError::rate_limited(request.id, shared.limits.rate_limit);
            return Err((StatusCode::TOO_MANY_REQUESTS, error));
        }

        let mut new_session = None;
        let (session, client) = match &request.request {
            ClientRequest::InitializeRequest(handshake) => {
                let client = client_info(&handshake.params.client_info);
                new_session = shared.sessions.issue(&client);
                (self.id, client)
            }
            _ => match shared.sessions.resume(&head.headers, &request)? {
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
        let mut answer = respond(status, &Reply { id, outcome });
        answer.headers_mut().extend(new_session.map(|value| (session::HEADER, value)));
        Ok(answer)
    }

    async fn read(&self, body: &mut Incoming) -> Result<(Vec<u8>, Lease), Rejection> {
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
            if !pool.cover(&mut lease, body.size_hint().lower() as usize, most).await {
                return Err(busy());
            }
            while let Some(frame) = body.frame().await {
                let frame =
                    frame.map_err(|_| reject(StatusCode::BAD_REQUEST, "the body is cut short"))?;
                let Some(data) = frame.data_ref() else { continue };
                if bytes.len() + data.len() > most {
                    return Err(too_large());
                }
                if !pool.cover(&mut lease, bytes.len() + data.len(), most).await {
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

fn respond(status: StatusCode, reply: &Reply) -> Answer {
    let mut answer = Response::new(Full::from(reply.to_line()));
    *answer.status_mut() = status;
    let mut set = |name, value| answer.headers_mut().insert(name, HeaderValue::from_static(value));
    set(CONTENT_TYPE, "application/json");
    match status {
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => set(RETRY_AFTER, "1"),
        StatusCode::METHOD_NOT_ALLOWED => set(ALLOW, "POST"),
        _ => None,
    };
    answer
}
