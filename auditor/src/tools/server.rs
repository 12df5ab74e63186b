//! Our MCP server, through which an agent reaches each conversation's desk.
//!
//! rmcp speaks the protocol: it checks each request, and writes an empty result in the version that
//! the agent uses. The desk's JSON is laid over that, so what a user's server says reaches the agent
//! unchanged, even where rmcp has no type for it.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use http_body_util::{BodyExt, Full, Limited, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::{HeaderMap, Method, Request, StatusCode};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, InitializeResult,
    ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult, ServerCapabilities,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::broadcast;

use super::TraceId;
use super::listener::{Response, listen, respond};
use super::switchboard::Switchboard;
use super::tap::Caller;

const LARGEST_REQUEST: usize = 4 << 20;
const JSON: &str = "application/json";
/// Fields that say which version of the protocol a result is in. rmcp's stand.
const OF_THE_PROTOCOL: [&str; 3] = ["resultType", "ttlMs", "cacheScope"];

pub(super) struct Server {
    address: SocketAddr,
    site: Arc<Site>,
}

struct Site {
    /// Starts every path. Nobody can guess it, unless the user chose the address.
    prefix: String,
    board: Switchboard,
    mcp: StreamableHttpService<Envelope, NeverSessionManager>,
    /// What the user's servers say of changes to their lists.
    changes: Option<broadcast::Sender<Value>>,
}

impl Server {
    pub fn start(
        fixed: Option<SocketAddr>,
        board: Switchboard,
        changes: Option<broadcast::Sender<Value>>,
    ) -> Result<Self> {
        let address = fixed.unwrap_or(([127, 0, 0, 1], 0).into());
        let mut config = StreamableHttpServerConfig::default()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .enforce_origin_validation();
        config.allowed_hosts.push(address.ip().to_string());
        let mcp = StreamableHttpService::new(|| Ok(Envelope), Arc::default(), config);
        let prefix =
            if fixed.is_some() { String::new() } else { format!("/{}", TraceId::fresh()?) };
        let site = Arc::new(Site { prefix, board, mcp, changes });
        let shared = site.clone();
        let address = listen("--listen", address, move |request| shared.clone().handle(request))?;
        Ok(Self { address, site })
    }

    pub fn board(&self) -> &Switchboard {
        &self.site.board
    }

    /// The address for one conversation, or with none for all of them.
    pub fn url(&self, id: Option<TraceId>) -> String {
        let own = id.map(|id| format!("/{id}")).unwrap_or_default();
        format!("http://{}{}{own}/mcp", self.address, self.site.prefix)
    }
}

impl Site {
    async fn handle(self: Arc<Self>, request: Request<Incoming>) -> Response {
        let path = request.uri().path().trim_end_matches('/');
        let Some(own) = path.strip_prefix(&self.prefix).and_then(|it| it.strip_suffix("/mcp"))
        else {
            return respond(StatusCode::NOT_FOUND, JSON, "");
        };
        let by_path = TraceId::parse(own.trim_start_matches('/'));
        if let Some(changes) = self.changes.as_ref().filter(|_| request.method() == Method::GET) {
            return announce(changes.subscribe());
        }
        let (head, body) = request.into_parts();
        let Ok(body) = Limited::new(body, LARGEST_REQUEST).collect().await.map(|it| it.to_bytes())
        else {
            return respond(StatusCode::PAYLOAD_TOO_LARGE, JSON, "");
        };
        let message: Value = serde_json::from_slice(&body).unwrap_or_default();
        let caller = Caller::new(&head.headers, &message["params"]["_meta"]);
        let trace = trace_of(&message, &head.headers);
        let response = self.mcp.handle(Request::from_parts(head, Full::new(body))).await;
        if message["method"].is_null() || response.status() == StatusCode::FORBIDDEN {
            return response;
        }
        let desk = self.board.route(by_path, trace, message["method"] == "tools/call");
        let (head, body) = response.into_parts();
        let Ok(body) = body.collect().await.map(|body| body.to_bytes());
        let mut reply: Value = serde_json::from_slice(&body).unwrap_or_default();
        let is_accepted = reply.get("result").is_some();
        // A call that rmcp turns away is a call all the same.
        if is_accepted || message["method"] == "tools/call" {
            let serve = move || {
                desk.serve(
                    message["method"].as_str().unwrap_or_default(),
                    &message["params"],
                    &caller,
                )
            };
            match tokio::task::spawn_blocking(serve).await {
                Ok(Ok(result)) if is_accepted => overlay(&mut reply["result"], result),
                Ok(Err(fault)) => {
                    reply = json!({"jsonrpc": "2.0", "id": reply["id"], "error": fault.as_error()})
                }
                _ => {}
            }
        }
        if is_accepted {
            respond(StatusCode::OK, JSON, reply.to_string())
        } else {
            Response::from_parts(head, Full::new(body).boxed())
        }
    }
}

fn trace_of(message: &Value, headers: &HeaderMap) -> Option<TraceId> {
    let in_header = || headers.get("traceparent")?.to_str().ok();
    TraceId::of_traceparent(message["params"]["_meta"]["traceparent"].as_str().or_else(in_header)?)
}

fn overlay(envelope: &mut Value, result: Value) {
    let Value::Object(fields) = result else { return };
    for (name, value) in fields.into_iter().filter(|(name, _)| !OF_THE_PROTOCOL.contains(&&**name))
    {
        envelope[name] = value;
    }
}

/// The stream on which an agent hears that a list has changed.
fn announce(changes: broadcast::Receiver<Value>) -> Response {
    let events = futures_util::stream::unfold(changes, async |mut changes| {
        let event = format!("data: {}\n\n", changes.recv().await.ok()?);
        Some((Ok(Frame::data(event.into())), changes))
    });
    respond(StatusCode::OK, "text/event-stream", "")
        .map(|_| BodyExt::boxed(StreamBody::new(events)))
}

/// Answers everything with an empty result. The lists are empty by default.
struct Envelope;

type Context = RequestContext<RoleServer>;

impl ServerHandler for Envelope {
    fn get_info(&self) -> InitializeResult {
        // A desk says what it really has.
        let all = ServerCapabilities::builder()
            .enable_completions()
            .enable_prompts()
            .enable_resources()
            .enable_tools();
        InitializeResult::new(all.build())
            .with_server_info(Implementation::new("mirage-decoys", env!("CARGO_PKG_VERSION")))
    }

    async fn call_tool(
        &self,
        _: CallToolRequestParams,
        _: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        Ok(CallToolResult::success(Vec::new()).into())
    }

    async fn get_prompt(
        &self,
        _: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        Ok(GetPromptResult::new(Vec::new()).into())
    }

    async fn read_resource(
        &self,
        _: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        Ok(ReadResourceResult::new(Vec::new()).into())
    }
}
