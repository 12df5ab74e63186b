//! Sessions without state. Revisions before 2026-07-28 name the client only in `initialize`, so
//! the session id that they send back carries that name, sealed.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use hyper::header::{HeaderName, HeaderValue};
use hyper::{HeaderMap, StatusCode};
use mirage_core::log::{ClientInfo, SessionId};
use rmcp::model::{ErrorCode, GetMeta};

use super::Rejection;
use crate::key::{Key, random};
use crate::peer::Peer;
use crate::transport::message::{Request, RpcError};

pub(super) const HEADER: HeaderName = HeaderName::from_static("mcp-session-id");

/// Issues and reads signed session ids.
pub struct Sessions(Key);

impl Sessions {
    pub fn new(key: &Key) -> Self {
        Self(key.derive("http session 1"))
    }

    pub(super) fn issue(&self, client: &ClientInfo) -> Option<HeaderValue> {
        let mut state = random::<16>().ok()?.to_vec();
        serde_json::to_writer(&mut state, &(&client.name, &client.version)).ok()?;
        URL_SAFE_NO_PAD.encode(self.0.seal(&state)).try_into().ok()
    }

    pub(super) fn resume(
        &self,
        headers: &HeaderMap,
        message: Option<&Request>,
    ) -> Result<Option<(SessionId, ClientInfo)>, Rejection> {
        let has_sessions =
            message.is_none_or(|message| message.request.get_meta().protocol_version().is_none());
        let Some(value) = headers.get(HEADER).filter(|_| has_sessions) else { return Ok(None) };
        // A 404 tells the client to shake hands again.
        self.open(value).map(Some).ok_or_else(|| {
            let why = "unknown Mcp-Session-Id: send initialize again";
            let error = RpcError::new(
                message.map(|message| message.id.clone()),
                ErrorCode::INVALID_REQUEST,
                why,
            );
            (StatusCode::NOT_FOUND, error)
        })
    }

    fn open(&self, value: &HeaderValue) -> Option<(SessionId, ClientInfo)> {
        let sealed = URL_SAFE_NO_PAD.decode(value).ok()?;
        let (&id, client) = self.0.unseal(&sealed)?.split_first_chunk()?;
        let (name, version) = serde_json::from_slice(client).ok()?;
        Some((SessionId(id), ClientInfo { name, version }))
    }

    /// A proxy sends many clients down one connection, and none may learn another's session id.
    pub(super) fn on_connection(&self, connection: SessionId, peer: Peer) -> SessionId {
        let client = peer.bucket.unwrap_or_default().to_le_bytes();
        SessionId(self.0.tag(&[&connection.0[..], &client].concat()))
    }
}
