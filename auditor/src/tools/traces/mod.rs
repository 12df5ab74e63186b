//! Calls that show only in the agent's OpenTelemetry traces.
//!
//! Each conversation is a trace of ours. Its tool spans are its calls, and all other spans are
//! dropped as they arrive. Traces only watch: the tools have really run.

pub mod otlp;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::io::Read;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use http_body_util::{BodyExt, Limited};
use hyper::body::Incoming;
use hyper::{Request, StatusCode};
use prost::Message;

use super::listener::{Response, listen, respond};
use crate::lock;
use crate::transcript::ToolCall;
use otlp::{Export, Span};

/// The most that a request may hold, after inflating.
const LARGEST_REQUEST: usize = 8 << 20;
/// An agent in a loop must not fill our memory.
const MOST_CALLS: usize = 256;
/// SDKs send a batch this often, unless `OTEL_BSP_SCHEDULE_DELAY` says otherwise.
const BATCH_DELAY: Duration = Duration::from_secs(5);
/// Time for a batch to travel.
const MARGIN: Duration = Duration::from_secs(2);
/// How many batches we wait for, if each brings more.
const MOST_BATCHES: u32 = 6;
const POLL: Duration = Duration::from_millis(20);

/// Names a conversation: in its `traceparent`, and in the path of its MCP address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TraceId([u8; 16]);

impl TraceId {
    pub fn fresh() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)?;
        Ok(Self(bytes))
    }

    pub(super) fn parse(text: &str) -> Option<Self> {
        hex::decode(text).ok()?.try_into().ok().map(Self)
    }

    pub(super) fn of_traceparent(header: &str) -> Option<Self> {
        Self::parse(header.split('-').nth(1)?)
    }

    /// The id of our own span, which is the parent of the agent's first.
    fn span(&self) -> &[u8] {
        &self.0[8..]
    }

    /// The W3C header, marked as sampled.
    pub fn traceparent(&self) -> String {
        format!("00-{self}-{}-01", hex::encode(self.span()))
    }
}

impl fmt::Display for TraceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

/// Receives traces at `/v1/traces`.
pub(super) struct Traces {
    pub address: SocketAddr,
    state: Arc<Mutex<State>>,
    /// After this long with no new span, none is coming.
    patience: Duration,
}

#[derive(Default)]
struct State {
    traces: HashMap<TraceId, Trace>,
    last_span: Option<Instant>,
    /// Some span is about a model or a tool. Those of a web framework alone would show no call.
    is_instrumented: bool,
    /// A batch could not be read, and may have held any call.
    has_lost_batch: bool,
}

#[derive(Default)]
struct Trace {
    /// By start time and span, since an SDK may send a batch again.
    calls: BTreeMap<(u64, Vec<u8>), ToolCall>,
    has_spans: bool,
    /// A child ends before its parent, so this comes last.
    has_root: bool,
}

impl Traces {
    pub fn listen(address: SocketAddr) -> Result<Self> {
        let state = Arc::<Mutex<State>>::default();
        let shared = state.clone();
        let address = listen("--traces", address, move |request| receive(request, shared.clone()))?;
        let delay = std::env::var("OTEL_BSP_SCHEDULE_DELAY").ok().and_then(|it| it.parse().ok());
        Ok(Self {
            address,
            state,
            patience: delay.map_or(BATCH_DELAY, Duration::from_millis) + MARGIN,
        })
    }

    /// Keeps this trace's calls from now on.
    pub fn expect(&self, id: TraceId) {
        lock(&self.state).traces.insert(id, Trace::default());
    }

    /// Even a trace that looks whole is waited for: a tool in another process has its own batches.
    pub fn wait_for_all(&self) {
        self.wait(|_| false);
    }

    pub fn wait_for(&self, id: TraceId) {
        self.wait(|state| state.traces.get(&id).is_none_or(|trace| trace.has_root));
    }

    fn wait(&self, is_done: impl Fn(&State) -> bool) {
        let start = Instant::now();
        while start.elapsed() < self.patience * MOST_BATCHES {
            let state = lock(&self.state);
            let quiet_since = state.last_span.map_or(start, |last| last.max(start));
            if is_done(&state) || quiet_since.elapsed() > self.patience {
                return;
            }
            drop(state);
            std::thread::sleep(POLL);
        }
    }

    /// A trace's calls. With no evidence that calls would show in it, `None`, and not "no calls".
    pub fn take(&self, id: TraceId) -> Option<Vec<ToolCall>> {
        let mut state = lock(&self.state);
        let trace = state.traces.remove(&id)?;
        let is_whole = trace.has_spans && state.is_instrumented && !state.has_lost_batch;
        (is_whole || !trace.calls.is_empty()).then(|| trace.calls.into_values().collect())
    }
}

impl State {
    fn add(&mut self, span: &Span) {
        let Ok(id) = span.trace_id.clone().try_into().map(TraceId) else { return };
        let Some(trace) = self.traces.get_mut(&id) else { return };
        trace.has_spans = true;
        trace.has_root |= span.parent_span_id == id.span();
        if let Some(call) = span.call().filter(|_| trace.calls.len() < MOST_CALLS) {
            let tie = if span.span_id.is_empty() {
                trace.calls.len().to_be_bytes().into()
            } else {
                span.span_id.clone()
            };
            trace.calls.insert((span.start_time_unix_nano, tie), call);
        }
        self.is_instrumented |= span.is_about_an_agent();
        self.last_span = Some(Instant::now());
    }
}

async fn receive(request: Request<Incoming>, state: Arc<Mutex<State>>) -> Response {
    const PROTOBUF: &str = "application/x-protobuf";
    if request.uri().path().trim_end_matches('/') != "/v1/traces" {
        return respond(StatusCode::NOT_FOUND, PROTOBUF, "");
    }
    let has = |name, word| {
        request.headers().get(name).is_some_and(|it| it.to_str().is_ok_and(|it| it.contains(word)))
    };
    let (is_json, is_gzip) = (has("content-type", "json"), has("content-encoding", "gzip"));
    let export = read(request.into_body(), is_gzip).await.and_then(|bytes| {
        let export = if is_json {
            serde_json::from_slice(&bytes).ok()
        } else {
            Export::decode(&bytes[..]).ok()
        };
        export.ok_or(StatusCode::BAD_REQUEST)
    });
    let mut state = lock(&state);
    match export {
        Ok(export) => export.spans().for_each(|span| state.add(span)),
        Err(status) => {
            if !std::mem::replace(&mut state.has_lost_batch, true) {
                crate::notice!(
                    "a batch of spans is malformed or over 8 MiB, so the traces cannot show that a call was not made"
                );
            }
            return respond(status, PROTOBUF, "");
        }
    }
    if is_json {
        respond(StatusCode::OK, "application/json", "{}")
    } else {
        respond(StatusCode::OK, PROTOBUF, "")
    }
}

async fn read(body: Incoming, is_gzip: bool) -> Result<Vec<u8>, StatusCode> {
    let too_large = StatusCode::PAYLOAD_TOO_LARGE;
    let bytes = Limited::new(body, LARGEST_REQUEST).collect().await.or(Err(too_large))?.to_bytes();
    if !is_gzip {
        return Ok(bytes.into());
    }
    let (mut inflated, mut source) =
        (Vec::new(), flate2::read::GzDecoder::new(&bytes[..]).take(LARGEST_REQUEST as u64));
    source.read_to_end(&mut inflated).or(Err(StatusCode::BAD_REQUEST))?;
    if source.limit() == 0 { Err(too_large) } else { Ok(inflated) }
}
