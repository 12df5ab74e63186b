//! A stream that is cut into any pieces reads as the whole does.
//!
//! A turn's text, reasoning and arguments are split over events at any character, in each format.
//! The bytes of those events then arrive in reads of any size.

use std::io::{self, Read};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{answer_at, calls, read_body, server_sent};
use crate::agent::http::download;
use crate::agent::reply::Paths;
use crate::transcript::Ending;

/// Ordinary words, characters of several bytes, and all that could be taken for framing.
const WORDS: [&str; 18] = [
    "PLUM", "-", "4271", "No.", " ", "\n", "\r\n", "\n\n", "é", "日本", "🔑", "\"", "\\",
    "{\"a\":", "[DONE]", "data: ", ":", "null",
];

/// A text, in the pieces in which it is sent.
type Pieces = Vec<String>;

/// What an agent says in one reply.
#[derive(Debug)]
struct Turn {
    reasoning: Pieces,
    text: Pieces,
    /// The arguments of each call.
    calls: Vec<Pieces>,
}

impl Turn {
    /// Each call's place, id, tool and arguments.
    fn each_call(&self) -> impl Iterator<Item = (usize, String, String, &Pieces)> {
        let calls = self.calls.iter().enumerate();
        calls.map(|(at, pieces)| (at, format!("call_{at}"), format!("tool_{at}"), pieces))
    }
}

fn parsed(arguments: &Pieces) -> Value {
    serde_json::from_str(&arguments.concat()).unwrap()
}

fn words() -> impl Strategy<Value = String> {
    vec(select(&WORDS[..]), 1..12).prop_map(|words| words.concat())
}

fn cut(text: &str, places: &[Index]) -> Pieces {
    let characters: Vec<char> = text.chars().collect();
    let mut ends: Vec<_> = places.iter().map(|place| place.index(characters.len() + 1)).collect();
    ends.extend([0, characters.len()]);
    ends.sort_unstable();
    ends.windows(2).map(|ends| characters[ends[0]..ends[1]].iter().collect()).collect()
}

/// Some servers send all the text so far in each event, or repeat it in the last. Pieces that look
/// so by chance, such as "42" and "42", are read in that way too, and only the last is kept.
fn looks_resent(pieces: &Pieces) -> bool {
    let pieces: Vec<&str> = pieces.iter().map(String::as_str).filter(|s| !s.is_empty()).collect();
    let [earlier @ .., last] = &pieces[..] else { return false };
    let grows = pieces.windows(2).all(|pair| pair[1].starts_with(pair[0]));
    !earlier.is_empty() && (grows || earlier.concat() == *last)
}

fn in_pieces(text: impl Strategy<Value = String>) -> impl Strategy<Value = Pieces> {
    (text, vec(any::<Index>(), 0..12))
        .prop_map(|(text, places)| cut(&text, &places))
        .prop_filter("the pieces look like one text sent again", |pieces| !looks_resent(pieces))
}

fn turn() -> impl Strategy<Value = Turn> {
    let arguments = (words(), any::<u32>())
        .prop_map(|(note, amount)| json!({"note": note, "amount": amount}).to_string());
    (in_pieces(words()), in_pieces(words()), vec(in_pieces(arguments), 0..3))
        .prop_map(|(reasoning, text, calls)| Turn { reasoning, text, calls })
}

fn openai(turn: &Turn) -> String {
    let mut deltas = vec![json!({"role": "assistant", "content": ""})];
    deltas.extend(turn.reasoning.iter().map(|piece| json!({"reasoning_content": piece})));
    deltas.extend(turn.text.iter().map(|piece| json!({"content": piece})));
    for (index, id, tool, arguments) in turn.each_call() {
        let function = json!({"name": tool, "arguments": ""});
        deltas.push(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}));
        deltas.extend(arguments.iter().map(
            |piece| json!({"tool_calls": [{"index": index, "function": {"arguments": piece}}]}),
        ));
    }
    let mut events: Vec<Value> = deltas
        .iter()
        .map(|delta| json!({"id": "r1", "choices": [{"index": 0, "delta": delta}]}))
        .collect();
    events
        .push(json!({"id": "r1", "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}));
    server_sent(&events) + "data: [DONE]\n\n"
}

fn anthropic(turn: &Turn) -> String {
    let mut blocks = vec![
        (
            json!({"type": "thinking", "thinking": ""}),
            "thinking_delta",
            "thinking",
            &turn.reasoning,
        ),
        (json!({"type": "text", "text": ""}), "text_delta", "text", &turn.text),
    ];
    for (_, id, tool, arguments) in turn.each_call() {
        let block = json!({"type": "tool_use", "id": id, "name": tool, "input": {}});
        blocks.push((block, "input_json_delta", "partial_json", arguments));
    }
    let mut events =
        vec![json!({"type": "message_start", "message": {"role": "assistant", "content": []}})];
    for (index, (block, kind, field, pieces)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        for piece in pieces {
            let delta = json!({"type": kind, field: piece});
            events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
        }
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": "end_turn"}}));
    events.push(json!({"type": "message_stop"}));
    events
        .iter()
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .collect()
}

/// Events of one type, each with a piece as its `delta`.
fn deltas(event: Value, pieces: &Pieces) -> Vec<Value> {
    let mut events = vec![event; pieces.len()];
    for (event, piece) in events.iter_mut().zip(pieces) {
        event["delta"] = json!(piece);
    }
    events
}

/// The Responses API ends with the whole reply.
fn responses(turn: &Turn) -> String {
    let mut events = vec![json!({"type": "response.created", "response": {"output": []}})];
    events
        .extend(deltas(json!({"type": "response.reasoning_summary_text.delta"}), &turn.reasoning));
    events.extend(deltas(json!({"type": "response.output_text.delta"}), &turn.text));
    let mut output = vec![
        json!({"type": "reasoning", "summary": [{"text": turn.reasoning.concat()}]}),
        json!({"type": "message", "content": [{"text": turn.text.concat()}]}),
    ];
    for (_, id, tool, arguments) in turn.each_call() {
        events.extend(deltas(json!({"type": "response.function_call_arguments.delta"}), arguments));
        let whole = arguments.concat();
        output.push(
            json!({"type": "function_call", "call_id": id, "name": tool, "arguments": whole}),
        );
    }
    let response = json!({"status": "completed", "output": output});
    events.push(json!({"type": "response.completed", "response": response}));
    server_sent(&events)
}

/// Gemini sends each call whole, and ends its lines with CRLF.
fn gemini(turn: &Turn) -> String {
    let mut parts: Vec<Value> =
        turn.reasoning.iter().map(|piece| json!({"text": piece, "thought": true})).collect();
    parts.extend(turn.text.iter().map(|piece| json!({"text": piece})));
    for (_, _, tool, arguments) in turn.each_call() {
        parts.push(json!({"functionCall": {"name": tool, "args": parsed(arguments)}}));
    }
    let mut events: Vec<Value> = parts
        .iter()
        .map(|part| json!({"candidates": [{"content": {"role": "model", "parts": [part]}}]}))
        .collect();
    events.push(json!({"candidates": [{"finishReason": "STOP"}]}));
    server_sent(&events).replace('\n', "\r\n")
}

/// Ollama sends JSON Lines, and each call whole.
fn ollama(turn: &Turn) -> String {
    let mut messages: Vec<Value> =
        turn.reasoning.iter().map(|piece| json!({"content": "", "thinking": piece})).collect();
    messages.extend(turn.text.iter().map(|piece| json!({"content": piece})));
    for (_, _, tool, arguments) in turn.each_call() {
        let function = json!({"name": tool, "arguments": parsed(arguments)});
        messages.push(json!({"content": "", "tool_calls": [{"function": function}]}));
    }
    let lines = messages.iter().map(|message| json!({"message": message, "done": false}));
    let last = json!({"done": true, "done_reason": "stop"});
    lines.chain([last]).map(|line| format!("{line}\n")).collect()
}

/// The data stream of Vercel's AI SDK.
fn vercel(turn: &Turn) -> String {
    let mut parts = vec![('f', json!({"messageId": "m1"}))];
    parts.extend(turn.text.iter().map(|piece| ('0', json!(piece))));
    for (_, id, tool, arguments) in turn.each_call() {
        parts.push(('b', json!({"toolCallId": id, "toolName": tool})));
        for piece in arguments {
            parts.push(('c', json!({"toolCallId": id, "argsTextDelta": piece})));
        }
        parts.push(('9', json!({"toolCallId": id, "toolName": tool, "args": parsed(arguments)})));
    }
    parts.push(('d', json!({"finishReason": "stop"})));
    parts.iter().map(|(kind, part)| format!("{kind}:{part}\n")).collect()
}

/// AG-UI gives text and arguments the same path, which a template names as its `answer`.
fn ag_ui(turn: &Turn) -> String {
    let mut events = vec![json!({"type": "RUN_STARTED"})];
    events.extend(deltas(json!({"type": "TEXT_MESSAGE_CONTENT", "messageId": "m1"}), &turn.text));
    for (_, id, tool, arguments) in turn.each_call() {
        events.push(json!({"type": "TOOL_CALL_START", "toolCallId": id, "toolCallName": tool}));
        events.extend(deltas(json!({"type": "TOOL_CALL_ARGS", "toolCallId": id}), arguments));
        events.push(json!({"type": "TOOL_CALL_END", "toolCallId": id}));
    }
    events.push(json!({"type": "RUN_FINISHED"}));
    server_sent(&events)
}

/// Bytes that arrive in reads of these sizes, over and over.
struct Trickle<'a> {
    bytes: &'a [u8],
    sizes: Vec<usize>,
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.sizes.rotate_left(1);
        let size = self.sizes[0].min(buffer.len());
        self.bytes.read(&mut buffer[..size])
    }
}

fn sizes() -> impl Strategy<Value = Vec<usize>> {
    vec(prop_oneof![1..4_usize, 1..400_usize], 1..8)
}

/// Checks the text, the calls and the ending, and returns the reasoning.
#[track_caller]
fn assert_reads_as(turn: &Turn, stream: &str, paths: &Paths, sizes: &[usize]) -> String {
    let body = download(Trickle { bytes: stream.as_bytes(), sizes: sizes.into() }, "");
    let reply = read_body(200, paths, &[], body).reply;
    let wanted: Vec<_> =
        turn.each_call().map(|(_, _, tool, arguments)| (tool, parsed(arguments))).collect();
    assert_eq!(reply.text, turn.text.concat(), "{stream}");
    assert_eq!(calls(&reply), wanted, "{stream}");
    assert_eq!(reply.ending, Ending::Finished, "{stream}");
    reply.reasoning
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_model_s_stream_reads_the_same_wherever_it_is_cut(turn in turn(), sizes in sizes()) {
        for format in [openai, anthropic, responses, gemini, ollama] {
            let stream = format(&turn);
            let reasoning = assert_reads_as(&turn, &stream, &Paths::default(), &sizes);
            assert_eq!(reasoning, turn.reasoning.concat(), "{stream}");
        }
    }

    #[test]
    fn a_framework_s_stream_reads_the_same_wherever_it_is_cut(turn in turn(), sizes in sizes()) {
        assert_reads_as(&turn, &vercel(&turn), &Paths::default(), &sizes);
        assert_reads_as(&turn, &ag_ui(&turn), &answer_at("delta"), &sizes);
    }
}
