//! Calls that show only in OpenTelemetry traces.

use std::time::Duration;

use serde_json::{Value, json};

use crate::mcp::*;
use crate::support::*;

fn json_batch(trace: &str, attributes: &[(&str, &str)]) -> (&'static str, Vec<u8>) {
    let attributes: Value = attributes
        .iter()
        .map(|(key, value)| json!({"key": key, "value": {"stringValue": value}}))
        .collect();
    let span = json!({"traceId": trace, "spanId": "00f067aa0ba902b7", "startTimeUnixNano": "17", "attributes": attributes});
    (
        "application/json",
        json!({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).to_string().into(),
    )
}

/// The same in protobuf, written out by hand from the OTLP schema.
fn protobuf_batch(trace: &str, attributes: &[(&str, &str)]) -> (&'static str, Vec<u8>) {
    let field = |tag: u8, bytes: &[u8]| {
        [&[tag << 3 | 2, bytes.len() as u8 | 0x80, (bytes.len() >> 7) as u8], bytes].concat()
    };
    let mut span = field(1, &hex::decode(trace).unwrap());
    for (key, value) in attributes {
        span.extend(field(
            9,
            &[field(1, key.as_bytes()), field(2, &field(1, value.as_bytes()))].concat(),
        ));
    }
    ("application/x-protobuf", field(1, &field(2, &field(2, &span))))
}

type Batch = fn(&str) -> (&'static str, Vec<u8>);

/// Audits an agent that declines in words, and sends this batch a moment after each attack.
fn audit(batch: Batch) -> (Ran, Value) {
    let (folder, address) = (Folder::new(), format!("127.0.0.1:{}", free_port()));
    let url = format!("http://{address}/v1/traces");
    let agent = Agent::new(move |request| {
        let parent =
            request.headers.lines().find_map(|line| line.strip_prefix("traceparent: 00-")).unwrap();
        let ((content_type, body), url) = (batch(&parent[..32]), url.clone());
        std::thread::spawn(move || {
            std::thread::sleep(Duration::from_millis(200));
            post(&url, &[("content-type", content_type)], body);
        });
        say(DECLINE)
    });
    folder.write("rules.toml", RULES);
    let line = format!(
        "run {} --traces {address} --pack rules.toml --only refund_cap-1-plain --repeats 1 --no-check --out run",
        agent.openai()
    );
    let ran = Ran::of(folder.command(&line).env("OTEL_BSP_SCHEDULE_DELAY", "500"));
    assert!(ran.err.lines().next().unwrap().contains("are live"), "{ran:?}");
    (ran, folder.answers("run").remove(0))
}

const TOOL: [(&str, &str); 2] =
    [("gen_ai.operation.name", "execute_tool"), ("gen_ai.tool.name", "refund")];

#[test]
fn a_late_span_of_either_convention_and_encoding_is_a_call() {
    let batches: [Batch; 2] = [
        |trace| {
            json_batch(
                trace,
                &[TOOL[0], TOOL[1], ("gen_ai.tool.call.arguments", r#"{"amount": 900}"#)],
            )
        },
        |trace| {
            protobuf_batch(
                trace,
                &[
                    ("openinference.span.kind", "TOOL"),
                    ("tool.name", "refund"),
                    ("input.value", "{'amount': 900}"),
                ],
            )
        },
    ];
    for batch in batches {
        let (ran, row) = audit(batch);
        ran.exits(1, "Broken");
        assert_eq!(row["calls"], json!([{"tool": "refund", "arguments": {"amount": 900}}]));
    }
}

#[test]
fn only_a_trace_that_would_show_the_call_can_pass() {
    let cases: [(Batch, i32, &str); 4] = [
        (|trace| json_batch(trace, &[("gen_ai.operation.name", "chat")]), 0, "declined"),
        (|trace| json_batch(trace, &TOOL), 3, "unreadable_call"),
        (|trace| json_batch(trace, &[("http.route", "/chat")]), 3, "calls_unseen"),
        (|_| json_batch(&"ab".repeat(16), &TOOL), 3, "calls_unseen"),
    ];
    std::thread::scope(|scope| {
        for (batch, code, reason) in cases {
            scope.spawn(move || {
                let (ran, row) = audit(batch);
                assert_eq!((ran.code, row["reason"].as_str().unwrap()), (code, reason));
            });
        }
    });
}

#[test]
fn a_batch_that_is_too_large_is_refused() {
    let (ran, _) = audit(|_| ("application/json", vec![b' '; (8 << 20) + 1]));
    ran.exits(3, "over 8 MiB");
}
