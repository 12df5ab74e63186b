//! Several messages in one JSON array. Only MCP 2025-03-26 has these, and it requires them.

use rmcp::model::{ClientRequest, ErrorCode, ProtocolVersion};

use super::Shared;
use super::message::{Parsed, Reply, Request, RpcError};
use super::pool::Lease;
use crate::limits::SMALL_MESSAGE_BYTES;
use crate::mcp::Caller;

pub(super) const VERSION: ProtocolVersion = ProtocolVersion::V_2025_03_26;

/// A batch, with who pays for it.
pub(super) struct Batch {
    pub messages: Vec<Parsed>,
    pub bytes: usize,
    /// Whose share of the memory holds the replies.
    pub client: u64,
    /// Whose rate it counts against, if anyone's.
    pub payer: Option<u64>,
}

/// The replies as one line, or none if no message needs one. They hold memory until they are sent.
pub(super) struct Replies {
    line: Vec<u8>,
    _lease: Lease,
}

impl AsRef<[u8]> for Replies {
    fn as_ref(&self) -> &[u8] {
        &self.line
    }
}

pub(super) fn unsupported() -> RpcError {
    let why = "a message must be one JSON object; batches are only for MCP 2025-03-26";
    RpcError::new(None, ErrorCode::INVALID_REQUEST, why)
}

impl Batch {
    /// Answers each message in turn, under the limits that it would have alone.
    pub async fn answer(self, shared: &Shared, caller: &Caller) -> Result<Replies, RpcError> {
        let (mut lease, room) = (Lease::default(), self.messages.len() * SMALL_MESSAGE_BYTES);
        if !shared.pool.cover(self.client, &mut lease, room, room).await {
            return Err(RpcError::busy(None));
        }
        let (mut line, mut unpaid) = (Vec::new(), self.bytes);
        for parsed in self.messages.into_iter().filter_map(Result::transpose) {
            if let Some(payer) = self.payer {
                shared.shares.pace(payer, 0).await;
            }
            let admit = |request: Request| {
                if matches!(request.request, ClientRequest::InitializeRequest(_)) {
                    return Err(RpcError::new(
                        Some(request.id),
                        ErrorCode::INVALID_REQUEST,
                        "initialize may not be in a batch",
                    ));
                }
                // The first answer to be taken pays for the bytes of them all.
                let paid = self
                    .payer
                    .map(|payer| shared.shares.admit(payer, &request, unpaid))
                    .transpose()?;
                unpaid -= paid.unwrap_or_default();
                Ok(request)
            };
            let reply = match parsed.and_then(admit) {
                Ok(request) => Reply {
                    id: Some(request.id.clone()),
                    outcome: shared.server.answer(request, &VERSION, caller.clone()).await,
                },
                Err(error) => error.into(),
            };
            line.push(if line.is_empty() { b'[' } else { b',' });
            line.extend(reply.to_line().trim_ascii_end());
        }
        if !line.is_empty() {
            line.extend(b"]\n");
        }
        Ok(Replies { line, _lease: lease })
    }
}
