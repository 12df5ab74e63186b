//! One message out over a WebSocket, and the messages that answer it.

use std::io::ErrorKind;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tungstenite::client::IntoClientRequest;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Error, HandshakeError, Message, WebSocket};
use ureq::http::{Request, StatusCode, Uri};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    ConnectionDetails, Connector, NextTimeout, TransportAdapter, time,
};

use super::http::{Endpoint, as_http, rejection};
use super::reply::{LARGEST, Reading, Stream, is_last_event};
use super::request::describe;
use super::retry::{Failure, FailureKind};
use super::trust::Dialer;
use super::{Session, network};
use crate::transcript::{Ending, Reply, Source, Transcript};

/// Many agents greet a new connection. Taken for the answer, that would pass any probe.
const GREETING_WAIT: Duration = Duration::from_millis(500);

pub(super) type Socket = WebSocket<TransportAdapter>;

type Connection = Box<dyn ureq::unversioned::transport::Transport>;

/// How to know that an answer is over, since a WebSocket does not say.
pub(super) struct Listening {
    /// A text that the last message holds.
    pub end: Option<String>,
    /// Without `end`, this much silence ends an answer too.
    pub quiet: Duration,
    pub timeout: Duration,
}

impl Listening {
    pub fn exchange(
        &self,
        endpoint: &Endpoint,
        request: &Request<String>,
        transcript: &Transcript,
        session: &mut Session,
    ) -> Result<Reply, Failure> {
        let reader = endpoint.reader(transcript, StatusCode::OK);
        let mut greeting = Stream::default();
        let mut socket = match session.socket.take() {
            Some(socket) => socket,
            None => {
                let mut socket = endpoint.with_key(
                    request,
                    |request| self.connect(endpoint, &request),
                    |opened| matches!(opened, Err(Failure { kind: FailureKind::Unauthorized, .. })),
                )?;
                let briefly = Self { end: None, quiet: GREETING_WAIT, ..*self };
                if let Ending::Failed(cause) = briefly.listen(&mut socket, &mut greeting, true) {
                    return Err(FailureKind::Transient.because(cause));
                }
                socket
            }
        };
        let greeting = reader.stream(greeting);
        wait_at_most(&mut socket, self.timeout);
        let lost = |error| {
            FailureKind::Transient
                .because(format!("the WebSocket to {} broke: {error}", endpoint.shown))
        };
        socket.send(Message::text(request.body())).map_err(lost)?;
        let mut stream = Stream::default();
        let ending = self.listen(&mut socket, &mut stream, false);
        let Reading { mut reply, session: id } = reader.stream(stream);
        session.server_id = id.or(greeting.session).or(session.server_id.take());
        reply.add_aside(Source::Agent, greeting.reply.text);
        reply.wire_mut().request = describe(request);
        match ending {
            Ending::Failed(cause) => {
                return Err(FailureKind::Transient.because(cause).after(reply));
            }
            Ending::Finished => session.socket = Some(socket).filter(Socket::can_write),
            cut => reply.ending = cut,
        }
        Ok(reply)
    }

    fn listen(&self, socket: &mut Socket, stream: &mut Stream, may_be_silent: bool) -> Ending {
        let (deadline, mut bytes) = (Instant::now() + self.timeout, 0);
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            let silence_ends_it =
                (bytes > 0 || may_be_silent) && self.end.is_none() && self.quiet < left;
            wait_at_most(socket, if silence_ends_it { self.quiet } else { left });
            let text = match socket.read() {
                _ if left.is_zero() => return timed_out(bytes),
                Ok(Message::Close(frame))
                    if frame.as_ref().is_none_or(|frame| u16::from(frame.code) == 1000) =>
                {
                    return if self.end.is_none() {
                        Ending::Finished
                    } else {
                        Ending::CutOff("the WebSocket closed before `end`".into())
                    };
                }
                Ok(Message::Close(frame)) => {
                    return Ending::Failed(format!(
                        "the WebSocket closed: {}",
                        frame.map(|frame| frame.to_string()).unwrap_or_default()
                    ));
                }
                Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                    String::from_utf8_lossy(&message.into_data()).into_owned()
                }
                Ok(_) => continue,
                Err(Error::Capacity(_)) => return Ending::TooLong,
                Err(Error::Io(error))
                    if error.kind() == ErrorKind::TimedOut
                        || error.to_string().contains("timeout") =>
                {
                    return if silence_ends_it { Ending::Finished } else { timed_out(bytes) };
                }
                Err(error) => return Ending::Failed(format!("the WebSocket broke: {error}")),
            };
            bytes += text.len().max(1);
            stream.add("", &text);
            if self.end.as_ref().map_or_else(|| is_last_event(&text), |end| text.contains(end)) {
                return Ending::Finished;
            } else if bytes >= LARGEST {
                return Ending::TooLong;
            }
        }
    }

    fn connect(&self, endpoint: &Endpoint, request: &Request<String>) -> Result<Socket, Failure> {
        let invalid = |error: &dyn std::fmt::Display| {
            FailureKind::Unreachable
                .because(format!("cannot open a WebSocket to {}: {error}", endpoint.shown))
        };
        let (config, address) =
            (endpoint.agent.config(), as_http(request.uri()).map_err(|error| invalid(&error))?);
        let taker = Taker {
            address: address.clone(),
            dialer: endpoint.dialer.clone(),
            taken: Arc::default(),
        };
        let taken = taker.taken.clone();
        let outcome = ureq::Agent::with_parts(config.clone(), taker, DefaultResolver::default())
            .get(address)
            .call();
        let Some(connection) = taken.lock().unwrap_or_else(PoisonError::into_inner).take() else {
            return Err(network::unreached(
                &endpoint.shown,
                config,
                &outcome.err().unwrap_or(ureq::Error::ConnectionFailed),
            ));
        };
        let mut connection = TransportAdapter::new(connection, Arc::new(time::Instant::now));
        connection.set_timeout(after(self.timeout));
        let mut handshake = request.uri().into_client_request().map_err(|error| invalid(&error))?;
        handshake.headers_mut().extend(request.headers().clone());
        let limits = WebSocketConfig::default()
            .max_message_size(Some(LARGEST))
            .max_frame_size(Some(LARGEST));
        match tungstenite::client::client_with_config(handshake, connection, Some(limits)) {
            Ok((socket, _)) => Ok(socket),
            Err(HandshakeError::Failure(Error::Http(response))) => {
                let cause = format!("{} answered HTTP {}", endpoint.shown, response.status());
                Err(rejection(response.status(), response.headers(), &Reply::default(), cause))
            }
            Err(error) => Err(invalid(&error)),
        }
    }
}

fn timed_out(bytes: usize) -> Ending {
    match bytes {
        0 => Ending::Failed("the WebSocket timed out: see --timeout".into()),
        _ => Ending::CutOff("the reply was still arriving at the time-out".into()),
    }
}

fn after(wait: Duration) -> NextTimeout {
    NextTimeout { after: wait.max(Duration::from_millis(1)).into(), ..NextTimeout::default() }
}

fn wait_at_most(socket: &mut Socket, wait: Duration) {
    socket.get_mut().set_timeout(after(wait));
}

/// Lets ureq connect, and keeps the connection from it. So a WebSocket has the same certificates,
/// proxy and messages as any other request.
#[derive(Debug)]
struct Taker {
    address: Uri,
    dialer: Dialer,
    taken: Arc<Mutex<Option<Connection>>>,
}

impl Connector for Taker {
    type Out = Connection;

    fn connect(
        &self,
        details: &ConnectionDetails,
        _: Option<()>,
    ) -> Result<Option<Self::Out>, ureq::Error> {
        let connection = self.dialer.connect(details, None)?;
        // The connection to a proxy comes through here too.
        if *details.uri != self.address {
            return Ok(connection);
        }

        *self.taken.lock().unwrap_or_else(PoisonError::into_inner) = connection;
        Err(ureq::Error::ConnectionFailed)
    }
}
