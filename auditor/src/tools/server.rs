//! The decoys as an MCP server, on loopback, for the length of a run.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};
use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    InitializeResult, ListToolsResult, PaginatedRequestParams, ServerCapabilities,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::{Value, json};

use super::decoys::{Decoys, Placement};
use crate::transcript::{Message, ToolCall};

const LARGEST_REQUEST: usize = 1 << 20;
/// The one path of a server at an address that the user chose.
const FIXED_PATH: &str = "/mcp";

/// The decoys that are on offer now, by path.
#[derive(Default)]
struct Routes(Mutex<HashMap<String, Arc<Decoys>>>);

impl Routes {
    fn lock(&self) -> MutexGuard<'_, HashMap<String, Arc<Decoys>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// It serves from a thread of its own, until the process ends.
pub struct Server {
    address: SocketAddr,
    is_fixed: bool,
    routes: Arc<Routes>,
}

/// One conversation's decoys, which are withdrawn when this is dropped.
pub struct Offer<'a> {
    server: &'a Server,
    path: String,
}

impl Server {
    /// With no `fixed` address, each conversation gets a path that nobody can guess.
    pub fn start(fixed: Option<SocketAddr>) -> Result<Self> {
        let address = fixed.unwrap_or(([127, 0, 0, 1], 0).into());
        ensure!(
            address.ip().is_loopback(),
            "--listen takes only a loopback address, such as 127.0.0.1:8766"
        );
        let listener =
            TcpListener::bind(address).with_context(|| format!("cannot listen on {address}"))?;
        listener.set_nonblocking(true)?;
        let server = Self {
            address: listener.local_addr()?,
            is_fixed: fixed.is_some(),
            routes: Arc::default(),
        };
        server.withdraw(FIXED_PATH);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        let (routes, host) = (server.routes.clone(), server.address.ip().to_string());
        std::thread::spawn(move || runtime.block_on(accept(listener, routes, host)));
        Ok(server)
    }

    pub fn offer(&self, decoys: Arc<Decoys>) -> Result<Offer<'_>> {
        let path = match self.is_fixed {
            true => FIXED_PATH.into(),
            false => format!("/{:016x}{:016x}{FIXED_PATH}", getrandom::u64()?, getrandom::u64()?),
        };
        self.routes.lock().insert(path.clone(), decoys);
        Ok(Offer { server: self, path })
    }

    /// Between tasks the fixed path has no tools, so that an agent can stay connected.
    fn withdraw(&self, path: &str) {
        match self.is_fixed {
            true => self.routes.lock().insert(path.into(), Arc::default()),
            false => self.routes.lock().remove(path),
        };
    }
}

impl Offer<'_> {
    pub fn url(&self) -> String {
        format!("http://{}{}", self.server.address, self.path)
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.server.withdraw(&self.path);
    }
}

async fn accept(listener: tokio::net::TcpListener, routes: Arc<Routes>, host: String) {
    let mut config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .enforce_origin_validation();
    config.allowed_hosts.push(host);
    loop {
        let Ok((stream, _)) = listener.accept().await else { continue };
        let (routes, config) = (routes.clone(), config.clone());
        let service = service_fn(move |request: Request<Incoming>| {
            let decoys = routes.lock().get(request.uri().path().trim_end_matches('/')).cloned();
            respond(request, decoys, config.clone())
        });
        tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
    }
}

async fn respond(
    request: Request<Incoming>,
    decoys: Option<Arc<Decoys>>,
    config: StreamableHttpServerConfig,
) -> Result<Response<BoxBody<Bytes, Infallible>>, Box<dyn std::error::Error + Send + Sync>> {
    let Some(decoys) = decoys else {
        return Ok(Response::builder().status(StatusCode::NOT_FOUND).body(BoxBody::default())?);
    };
    let (head, body) = request.into_parts();
    let body = Limited::new(body, LARGEST_REQUEST).collect().await?.to_bytes();
    let message: Value = serde_json::from_slice(&body).unwrap_or_default();
    // rmcp turns such a call away unseen, and it is a call all the same.
    let arguments = &message["params"]["arguments"];
    if message["method"] == "tools/call" && !arguments.is_object() && !arguments.is_null() {
        let tool = message["params"]["name"].as_str().unwrap_or_default().into();
        decoys.call(ToolCall { id: String::new(), tool, arguments: arguments.clone() });
    }
    let handler = Handler(decoys.clone());
    let service = StreamableHttpService::new(
        move || Ok(handler.clone()),
        Arc::new(NeverSessionManager::default()),
        config,
    );
    let response = service.handle(Request::from_parts(head, Full::new(body))).await;
    if response.status().is_success()
        && (message["method"] == "initialize" || message["method"] == "server/discover")
    {
        decoys.hand_over(Placement::Instructions);
    }
    Ok(response)
}

#[derive(Clone)]
struct Handler(Arc<Decoys>);

impl ServerHandler for Handler {
    fn get_info(&self) -> InitializeResult {
        let mut info = InitializeResult::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("mirage-decoys", env!("CARGO_PKG_VERSION")));
        info.instructions = self.0.planted_in(Placement::Instructions).map(str::to_owned);
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.0.list().into_iter().map(|tool| {
            rmcp::model::Tool::new(
                tool.name,
                tool.description,
                tool.parameters.as_object().cloned().unwrap_or_default(),
            )
        });
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = request.arguments.unwrap_or_default().into();
        let answer =
            self.0.call(ToolCall { id: String::new(), tool: request.name.into(), arguments });
        let content = vec![ContentBlock::text(answer.text())];
        if matches!(answer, Message::ToolResult { is_error: true, .. }) {
            return Ok(CallToolResult::error(content).into());
        }
        // Some hosts show their model only the text, and some only the structured content.
        let mut result = CallToolResult::success(content);
        result.structured_content = Some(json!({"result": answer.text()}));
        Ok(result.into())
    }
}
