//! One request in, one reply out, the same on every transport.
//!
//! rmcp supplies the protocol's types, negotiation and the shape of each revision's results. Its
//! service loop is not used: that queues without bound, and drops replies.

pub mod catalogue;
mod handler;
mod tools;

use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use mirage_core::log::{ClientInfo, SessionId};
use rmcp::model::{
    ClientRequest, GetMeta, Implementation, InitializeRequestParams, JsonRpcRequest,
    ProtocolVersion, ServerResult,
};
use rmcp::service::{RequestContext, serve_directly};
use rmcp::{ErrorData, RoleServer, ServerHandler, Service};

use crate::limits::LABEL_CHARS;
use crate::peer::Peer;
pub use tools::Tools;

/// Who is calling, as far as the log will know.
#[derive(Clone, Debug)]
pub struct Caller {
    pub session: SessionId,
    /// From the handshake, in the revisions that have one.
    pub client: ClientInfo,
    pub peer: Peer,
}

/// A client's name and version, cut to their limits.
pub fn client_info(client: &Implementation) -> ClientInfo {
    let label = |text: &str| (!text.is_empty()).then(|| text.chars().take(LABEL_CHARS).collect());
    ClientInfo { name: label(&client.name), version: label(&client.version) }
}

/// Answers MCP requests, from any transport.
pub struct Server {
    tools: Tools,
    /// rmcp reads the negotiated revision from a request's peer, so we keep one for each.
    revisions: Vec<(ProtocolVersion, rmcp::Peer<RoleServer>)>,
}

impl Server {
    /// Must be called within the runtime.
    pub fn new(tools: Tools) -> Self {
        struct Idle;
        impl ServerHandler for Idle {}
        // Starting a service, here on a closed stream, is the only way to make a peer.
        let peer = |version: &ProtocolVersion| {
            let mut info = InitializeRequestParams::default();
            info.protocol_version = version.clone();
            let closed = (tokio::io::empty(), tokio::io::sink());
            (version.clone(), serve_directly(Idle, closed, Some(info)).peer().clone())
        };
        Self { tools, revisions: ProtocolVersion::KNOWN_VERSIONS.iter().map(peer).collect() }
    }

    /// `negotiated` applies unless the request names its own revision.
    pub async fn answer(
        &self,
        message: JsonRpcRequest<ClientRequest>,
        negotiated: &ProtocolVersion,
        mut caller: Caller,
    ) -> Result<ServerResult, ErrorData> {
        let JsonRpcRequest { id, mut request, .. } = message;
        let (_, peer) = (self.revisions.iter().find(|(version, _)| version == negotiated))
            .unwrap_or(&self.revisions[0]);
        let mut context = RequestContext::new(id, peer.clone());
        context.meta = std::mem::take(request.get_meta_mut());
        if let Some(client) = context.meta.client_info() {
            caller.client = client_info(&client);
        }
        context.extensions.insert(caller);
        let handling = AssertUnwindSafe(self.tools.handle_request(request, context));
        let failed = |_| Err(ErrorData::internal_error("the server failed on this call", None));
        handling.catch_unwind().await.unwrap_or_else(failed)
    }
}
