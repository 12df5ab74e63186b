//! JSON-RPC messages from and to bytes. Whatever is wrong with one, there is a reply that says so.

use memchr::memchr2_iter;
use mirage_core::input::BYTE_ORDER_MARK;
use mirage_core::text::{excerpt, mend_surrogates};
use rmcp::ErrorData;
use rmcp::model::{
    CallToolRequest, ClientRequest, ErrorCode, JsonObject, JsonRpcRequest, RequestId,
    RequestMetaObject, ServerResult,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::outline::Outline;
use crate::limits::{CALLS_IN_FLIGHT, JSON_DEPTH, JSON_VALUES, REQUEST_ID_BYTES};

/// Outside the range that JSON-RPC and MCP reserve.
pub const TRY_LATER: ErrorCode = ErrorCode(-31000);
/// rmcp parses a known method with bad parameters as an unknown one.
const METHODS: [&str; 6] =
    ["initialize", "ping", "server/discover", "tools/list", "prompts/list", "prompts/get"];

pub type Request = JsonRpcRequest<ClientRequest>;

#[derive(Debug)]
pub struct Reply {
    /// `None` when the request's id could not be read.
    pub id: Option<RequestId>,
    pub outcome: Result<ServerResult, ErrorData>,
}

/// A request that was turned away before it reached the server.
#[derive(Debug)]
pub struct RpcError {
    id: Option<RequestId>,
    code: ErrorCode,
    message: String,
    /// In how many seconds the request may be sent again.
    pub retry_after: Option<u64>,
}

/// A request, or `None` for a notification or a response, which need nothing from us.
pub type Parsed = Result<Option<Request>, RpcError>;

/// What a line or a body holds. It lives only until it has been matched on.
#[allow(clippy::large_enum_variant)]
pub enum Incoming {
    One(Option<Request>),
    Batch(Vec<Parsed>),
}

impl RpcError {
    pub fn new(id: Option<RequestId>, code: ErrorCode, message: impl Into<String>) -> Self {
        Self { id, code, message: message.into(), retry_after: None }
    }

    pub fn too_large(id: Option<RequestId>, limit: usize) -> Self {
        let message = format!("the message is too large: the limit is {limit} bytes");
        Self::new(id, ErrorCode::INVALID_REQUEST, message)
    }

    pub fn busy(id: Option<RequestId>) -> Self {
        Self::try_later(id, "the server is busy", 1)
    }

    pub fn try_later(id: Option<RequestId>, why: &str, seconds: u64) -> Self {
        let wait = if seconds == 1 { "a second".into() } else { format!("{seconds} seconds") };
        Self {
            retry_after: Some(seconds),
            ..Self::new(id, TRY_LATER, format!("{why}: try again in {wait}"))
        }
    }
}

impl From<RpcError> for Reply {
    fn from(error: RpcError) -> Self {
        Self { id: error.id, outcome: Err(ErrorData::new(error.code, error.message, None)) }
    }
}

impl Reply {
    /// One line of JSON, with its newline.
    pub fn to_line(&self) -> Vec<u8> {
        #[derive(Serialize)]
        struct Wire<'a> {
            jsonrpc: &'static str,
            id: Option<&'a RequestId>,
            #[serde(skip_serializing_if = "Option::is_none")]
            result: Option<&'a ServerResult>,
            #[serde(skip_serializing_if = "Option::is_none")]
            error: Option<&'a ErrorData>,
        }
        let (result, error) = (self.outcome.as_ref().ok(), self.outcome.as_ref().err());
        let wire = Wire { jsonrpc: "2.0", id: self.id.as_ref(), result, error };
        let mut line = Vec::with_capacity(1024);
        serde_json::to_writer(&mut line, &wire).expect("replies hold only strings as keys");
        line.push(b'\n');
        line
    }
}

pub fn parse(bytes: &[u8]) -> Result<Incoming, RpcError> {
    let bytes = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    let outline = || {
        let mut outline = Outline::default();
        outline.feed(bytes);
        outline
    };
    let refuse = |code, message: String| Err(RpcError::new(outline().id(), code, message));
    let invalid = |message: &str| refuse(ErrorCode::INVALID_REQUEST, message.into());
    // Parsed, a message of tiny values takes a hundred times its size. Most are too short for that.
    if bytes.len() > JSON_VALUES || memchr2_iter(b'{', b'[', bytes).nth(JSON_DEPTH).is_some() {
        let Outline { deepest, values, .. } = outline();
        if deepest > JSON_DEPTH {
            return invalid(&format!("the JSON is nested too deeply: the limit is {JSON_DEPTH}"));
        }
        if values > JSON_VALUES {
            return invalid(&format!("the JSON has too many values: the limit is {JSON_VALUES}"));
        }
    }
    // Half an emoji must not cost a client its whole answer.
    let mended = |_| {
        let mut bytes = bytes.to_vec();
        mend_surrogates(&mut bytes);
        serde_json::from_slice(&bytes)
    };
    match serde_json::from_slice(bytes).or_else(mended) {
        Ok(Value::Array(batch)) if (1..=CALLS_IN_FLIGHT).contains(&batch.len()) => {
            Ok(Incoming::Batch(batch.into_iter().map(one).collect()))
        }
        Ok(Value::Array(_)) => {
            invalid(&format!("a batch must hold 1 to {CALLS_IN_FLIGHT} messages"))
        }
        Ok(message) => one(message).map(Incoming::One),
        Err(error) => refuse(ErrorCode::PARSE_ERROR, format!("not valid JSON: {error}")),
    }
}

fn one(message: Value) -> Parsed {
    let is_short =
        |id: &RequestId| !matches!(id, RequestId::String(text) if text.len() > REQUEST_ID_BYTES);
    let own_id = message.get("id").and_then(|id| RequestId::deserialize(id).ok()).filter(is_short);
    let invalid = |why: &str| Err(RpcError::new(own_id.clone(), ErrorCode::INVALID_REQUEST, why));
    let Value::Object(message) = message else {
        return invalid("a message must be one JSON object");
    };
    if message.get("jsonrpc").is_none_or(|version| version != "2.0") {
        return invalid("`jsonrpc` must be \"2.0\"");
    }
    let method = match message.get("method") {
        Some(Value::String(method)) => excerpt(method, 80),
        None if message.contains_key("result") || message.contains_key("error") => return Ok(None),
        _ => return invalid("`method` must be a string"),
    };
    let id = match message.get("id").map(RequestId::deserialize) {
        None => return Ok(None),
        Some(Ok(RequestId::String(id))) if id.len() > REQUEST_ID_BYTES => {
            return invalid(&format!("`id` is too long: the limit is {REQUEST_ID_BYTES} bytes"));
        }
        Some(Ok(id)) => id,
        Some(Err(_)) => return invalid("`id` must be a string or an integer"),
    };
    let bad_parameters = |detail: &str| {
        let message = format!("invalid params for {method}: {}", excerpt(detail, 200));
        Err(RpcError::new(Some(id.clone()), ErrorCode::INVALID_PARAMS, message))
    };
    let parsed = if message["method"] == "tools/call" {
        tool_call(message)
    } else {
        ClientRequest::deserialize(Value::Object(message))
    };
    match parsed {
        Ok(ClientRequest::CustomRequest(_)) if METHODS.contains(&method.as_str()) => {
            bad_parameters("a field is missing or has the wrong type")
        }
        Ok(ClientRequest::CustomRequest(mut unknown)) => {
            unknown.method = method;
            Ok(Some(JsonRpcRequest::new(id, ClientRequest::CustomRequest(unknown))))
        }
        Ok(request) => Ok(Some(JsonRpcRequest::new(id, request))),
        Err(error) => bad_parameters(&error.to_string()),
    }
}

/// Naming the type skips rmcp's trial of every other request, and keeps the real error.
fn tool_call(mut message: JsonObject) -> serde_json::Result<ClientRequest> {
    let (mut arguments, mut meta) = (None, None);
    if let Some(Value::Object(params)) = message.get_mut("params") {
        // rmcp would take these two apart, only to build them again as they are.
        params.retain(|key, value| {
            match (key.as_str(), value) {
                (_, Value::Null) => {}
                ("arguments", Value::Object(object)) => arguments = Some(std::mem::take(object)),
                ("_meta", Value::Object(object)) => meta = Some(std::mem::take(object)),
                _ => return true,
            }
            false
        });
    }
    let mut call = CallToolRequest::deserialize(Value::Object(message))?;
    call.params.arguments = arguments;
    if let Some(meta) = meta {
        call.extensions.insert(RequestMetaObject::from(meta));
    }
    Ok(ClientRequest::CallToolRequest(call))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fault(padding: &str) -> Option<String> {
        let message = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"ping","x":{padding}}}"#);
        parse(message.as_bytes()).err().map(|error| error.message)
    }

    #[test]
    fn depth_and_values_are_limited_exactly_and_text_does_not_count() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert_eq!(fault(&nested(JSON_DEPTH - 1)), None);
        assert!(fault(&nested(JSON_DEPTH)).unwrap().contains("too deeply"));
        for item in ["0", "[]", "{ }", r#""a""#] {
            let list = |length| format!("[{}]", vec![item; length].join(","));
            assert_eq!(fault(&list(JSON_VALUES - 4)), None, "{item}");
            assert!(fault(&list(JSON_VALUES - 3)).unwrap().contains("too many values"), "{item}");
        }
        assert_eq!(fault(&format!("{:?}", "[,".repeat(JSON_VALUES))), None);
    }
}
