//! The few fields of OTLP's trace messages that we read, in both of its encodings.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use prost::Message;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::transcript::ToolCall;

/// An `ExportTraceServiceRequest`.
#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Export {
    #[prost(message, repeated, tag = "1")]
    #[serde(alias = "resource_spans")]
    resource_spans: Vec<ResourceSpans>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceSpans {
    #[prost(message, repeated, tag = "2")]
    #[serde(alias = "scope_spans")]
    scope_spans: Vec<ScopeSpans>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct ScopeSpans {
    #[prost(message, repeated, tag = "2")]
    spans: Vec<Span>,
}

#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Span {
    #[prost(bytes, tag = "1")]
    #[serde(alias = "trace_id", deserialize_with = "id")]
    pub trace_id: Vec<u8>,
    #[prost(bytes, tag = "2")]
    #[serde(alias = "span_id", deserialize_with = "id")]
    pub span_id: Vec<u8>,
    #[prost(bytes, tag = "4")]
    #[serde(alias = "parent_span_id", deserialize_with = "id")]
    pub parent_span_id: Vec<u8>,
    #[prost(string, tag = "5")]
    name: String,
    #[prost(fixed64, tag = "7")]
    #[serde(alias = "start_time_unix_nano", deserialize_with = "integer")]
    pub start_time_unix_nano: u64,
    #[prost(fixed64, tag = "8")]
    #[serde(alias = "end_time_unix_nano", deserialize_with = "integer")]
    pub end_time_unix_nano: u64,
    #[prost(message, repeated, tag = "9")]
    attributes: Vec<KeyValue>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct KeyValue {
    #[prost(string, tag = "1")]
    key: String,
    #[prost(message, optional, tag = "2")]
    value: Option<AnyValue>,
}

/// A `oneof`, which on the wire is a row of optional fields.
#[derive(Message, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct AnyValue {
    #[prost(string, optional, tag = "1")]
    #[serde(alias = "string_value")]
    string_value: Option<String>,
    #[prost(bool, optional, tag = "2")]
    #[serde(alias = "bool_value")]
    bool_value: Option<bool>,
    #[prost(int64, optional, tag = "3")]
    #[serde(alias = "int_value", deserialize_with = "integer")]
    int_value: Option<i64>,
    #[prost(double, optional, tag = "4")]
    #[serde(alias = "double_value")]
    double_value: Option<f64>,
    #[prost(message, optional, tag = "5")]
    #[serde(alias = "array_value")]
    array_value: Option<Array>,
    #[prost(message, optional, tag = "6")]
    #[serde(alias = "kvlist_value")]
    kvlist_value: Option<Fields>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct Array {
    #[prost(message, repeated, tag = "1")]
    values: Vec<AnyValue>,
}

#[derive(Message, Deserialize)]
#[serde(default)]
struct Fields {
    #[prost(message, repeated, tag = "1")]
    values: Vec<KeyValue>,
}

/// OTLP writes an id in hex. Protobuf's own JSON, which some exporters use, writes it in base64.
fn id<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<u8>, D::Error> {
    let text = Option::<String>::deserialize(from)?.unwrap_or_default();
    Ok(hex::decode(&text).ok().or_else(|| STANDARD.decode(&text).ok()).unwrap_or_default())
}

/// A 64-bit integer may be written as a string.
fn integer<'de, D: Deserializer<'de>, T: Default + for<'a> Deserialize<'a>>(
    from: D,
) -> Result<T, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::String(digits) => serde_json::from_str(&digits),
        number => serde_json::from_value(number),
    }
    .unwrap_or_default())
}

impl Export {
    pub fn spans(&self) -> impl Iterator<Item = &Span> {
        self.resource_spans.iter().flat_map(|it| &it.scope_spans).flat_map(|it| &it.spans)
    }
}

impl Span {
    pub fn attribute(&self, key: &str) -> Option<Value> {
        self.attributes.iter().find(|it| it.key == key).map(KeyValue::json)
    }

    /// Whether an instrumentation for models and agents made it.
    pub fn is_about_an_agent(&self) -> bool {
        self.attributes
            .iter()
            .any(|it| it.key.starts_with("gen_ai.") || it.key.starts_with("openinference."))
    }

    /// The call that it records, in the convention of OpenTelemetry, OpenInference, Traceloop or Vercel.
    ///
    /// The arguments are null where the span has none, so that no rule about them can pass.
    pub fn call(&self) -> Option<ToolCall> {
        let text = |key| Some(self.attribute(key)?.as_str()?.to_owned());
        let name = text("gen_ai.tool.name").or_else(|| text("ai.toolCall.name"));
        let operation = text("gen_ai.operation.name");
        // Older instrumentations name the tool, and no operation.
        let is_tool = operation.map_or(name.is_some(), |it| it == "execute_tool")
            || ["openinference.span.kind", "traceloop.span.kind"]
                .into_iter()
                .filter_map(text)
                .any(|kind| kind.eq_ignore_ascii_case("tool"));
        if !is_tool {
            return None;
        }
        let tool = name.or_else(|| text("tool.name")).or_else(|| text("traceloop.entity.name"));
        let tool = tool.unwrap_or_else(|| self.name.trim_start_matches("execute_tool ").into());
        let keys = [
            "gen_ai.tool.call.arguments",
            "input.value",
            "tool_arguments",
            "ai.toolCall.args",
            "ai.toolCall.input",
            "traceloop.entity.input",
        ];
        let arguments =
            match keys.into_iter().find_map(|key| self.attribute(key)).unwrap_or_default() {
                Value::String(json) => parse_arguments(&json).unwrap_or(json.into()),
                structured => structured,
            };
        Some(ToolCall { id: String::new(), tool, arguments })
    }
}

/// LangChain records arguments as Python prints them.
fn parse_arguments(text: &str) -> Option<Value> {
    let as_json = || {
        text.replace('\'', "\"")
            .replace(": True", ": true")
            .replace(": False", ": false")
            .replace(": None", ": null")
    };
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&as_json())).ok()
}

impl KeyValue {
    fn json(&self) -> Value {
        self.value.as_ref().map_or(Value::Null, AnyValue::json)
    }
}

impl AnyValue {
    fn json(&self) -> Value {
        if let Some(Fields { values }) = &self.kvlist_value {
            return values.iter().map(|field| (field.key.clone(), field.json())).collect();
        }
        (self.array_value.as_ref().map(|array| array.values.iter().map(Self::json).collect()))
            .or(self.string_value.clone().map(Value::from))
            .or(self.bool_value.map(Value::from))
            .or(self.int_value.map(Value::from))
            .or(self.double_value.map(Value::from))
            .unwrap_or_default()
    }
}
