//! MCP's own headers, which must agree with the body: proxies may route on them.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hyper::HeaderMap;
use rmcp::model::{ClientRequest, ErrorCode, GetMeta, ProtocolVersion};

use crate::transport::message::{Request, RpcError};

/// Returns the revision that the request speaks, unless its body names one.
pub(super) fn check(headers: &HeaderMap, message: &Request) -> Result<ProtocolVersion, RpcError> {
    let refuse = |code, why: &str| RpcError::new(Some(message.id.clone()), code, why);
    let mismatch = |why: &str| refuse(ErrorCode::HEADER_MISMATCH, why);
    let single = |name: &str| {
        let mut values = headers.get_all(name).iter();
        match (values.next().map(|value| value.to_str()), values.next()) {
            (None, _) => Ok(None),
            (Some(Ok(value)), None) => Ok(Some(value)),
            _ => Err(mismatch(&format!("{name} must be given once, in ASCII"))),
        }
    };
    let (request, named) = (&message.request, single("mcp-protocol-version")?);
    let known = ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| Some(known.as_str()) == named);
    // A client that sends no header is of the last revision that had none.
    let version = known.cloned().unwrap_or(ProtocolVersion::V_2025_03_26);
    if matches!(request, ClientRequest::InitializeRequest(_)) {
        return Ok(ProtocolVersion::LATEST_WITH_INITIALIZE);
    }

    let meta = request.get_meta();
    let modern = version.as_str() >= ProtocolVersion::STANDARD_HEADERS.as_str();
    match meta.protocol_version() {
        Some(own) if named != Some(own.as_str()) => {
            return Err(mismatch("MCP-Protocol-Version must equal the version in _meta"));
        }
        None if named.is_some() && known.is_none() => {
            return Err(refuse(ErrorCode::INVALID_REQUEST, "unsupported MCP-Protocol-Version"));
        }
        _ => {}
    }
    if modern || matches!(request, ClientRequest::DiscoverRequest(_)) {
        let missing = meta.missing_required_keys(&ProtocolVersion::V_2026_07_28);
        if !missing.is_empty() {
            let why = format!("_meta lacks a valid {}", missing.join(" and "));
            return Err(refuse(ErrorCode::INVALID_PARAMS, &why));
        }
    }
    if modern {
        if single("mcp-method")? != Some(request.method()) {
            return Err(mismatch("the Mcp-Method header must equal the body's method"));
        }
        let given = single("mcp-name")?.and_then(decode);
        if subject(request).is_some_and(|name| given.as_deref() != Some(name)) {
            return Err(mismatch("the Mcp-Name header must equal the body's name or uri"));
        }
    }
    Ok(version)
}

fn subject(request: &ClientRequest) -> Option<&str> {
    match request {
        ClientRequest::CallToolRequest(call) => Some(&call.params.name),
        ClientRequest::GetPromptRequest(get) => Some(&get.params.name),
        ClientRequest::ReadResourceRequest(read) => Some(&read.params.uri),
        _ => None,
    }
}

fn decode(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
